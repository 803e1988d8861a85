package ops

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrDenied marks a call that capabilities.json does not grant.
var ErrDenied = errors.New("permission denied")

// Permit reports why the session may not use an operation. The file is read
// for every call, so an edit holds from the next one.
func (s *Session) Permit(op *Spec) error {
	if s.Owner {
		return nil
	}
	path, grants, err := Grants(s.Archive.Path())
	if err != nil {
		return fmt.Errorf("%w: every tool is refused until %s is mended: %w", ErrDenied, path, err)
	}
	if !slices.ContainsFunc(grants, func(g string) bool { return g == "all" || g == string(op.Group) || g == op.Name }) {
		return fmt.Errorf("%w: %s grants neither %s nor its group %q", ErrDenied, path, op.Name, op.Group)
	}
	return nil
}

// Grants returns the path of the capabilities file for an archive, and what it grants.
func Grants(archive string) (path string, grants []string, err error) {
	named := os.Getenv("CORTEX_CAPABILITIES_FILE")
	path = cmp.Or(named, filepath.Join(filepath.Dir(archive), "capabilities.json"))
	// Lstat, because a link to a missing file is not the absence of a policy.
	if _, err := os.Lstat(path); named == "" && errors.Is(err, fs.ErrNotExist) {
		return path, []string{"all"}, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return path, nil, err
	}
	defer f.Close()
	var file struct {
		Version int      `json:"version"`
		Grants  []string `json:"grants"`
	}
	// An unknown member may be an attempt to deny something.
	err = json.UnmarshalRead(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), &file, json.RejectUnknownMembers(true))
	if err == nil && (file.Version != 1 || file.Grants == nil) {
		err = errors.New(`it must look like {"version": 1, "grants": ["read", "write"]}`)
	}
	if err != nil {
		return path, nil, err
	}
	return path, file.Grants, nil
}
