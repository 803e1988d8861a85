package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex/internal/safefile"
)

const utf8BOM = "\ufeff"

// A Change is an edit of one file that has not been written yet.
type Change struct {
	Path string
	// Steps describes the edit, one setting a line. It never quotes the
	// user's other settings, which often hold API keys.
	Steps []string

	edit          func(document) error
	before, after []byte // before is nil if there is no file
}

// load reads a configuration file. One that is missing is an empty document.
func load(path string) (raw []byte, doc document, err error) {
	raw, err = os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if filepath.Ext(path) == ".toml" {
		doc, err = parseTOML(text)
	} else {
		doc, err = parseJSON(text)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s is left as it is, since it does not parse (%w); mend it, save it as UTF-8 and run setup again", path, err)
	}
	return raw, doc, nil
}

func (c *Change) prepare() error {
	raw, doc, err := load(c.Path)
	if err != nil {
		return err
	}
	log := &loggedDocument{document: doc}
	if err := c.edit(log); err != nil {
		return fmt.Errorf("%s is left as it is: %w", c.Path, err)
	}
	c.Steps, c.before, c.after = log.steps, raw, doc.bytes()
	// UTF-16 is not written back: the clients read only UTF-8.
	if bytes.HasPrefix(raw, []byte(utf8BOM)) {
		c.after = append([]byte(utf8BOM), c.after...)
	}
	return nil
}

// Apply writes the change atomically. It returns the path of the copy that it
// made first, or "" for a new file.
func (c *Change) Apply() (backup string, err error) {
	// A running client may have rewritten the file while the user was deciding.
	if err := c.prepare(); err != nil {
		return "", err
	}
	if c.before == nil {
		if err := os.MkdirAll(filepath.Dir(c.Path), 0o700); err != nil {
			return "", err
		}
		return "", safefile.WriteBytes(c.Path, c.after, 0o600)
	}
	// The file may be a link into a repository of dotfiles, and must stay one.
	target, err := filepath.EvalSymlinks(c.Path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	backup = c.Path + ".cortex.bak"
	for n := 2; exists(backup); n++ {
		backup = fmt.Sprintf("%s.cortex-%d.bak", c.Path, n)
	}
	if err := safefile.WriteBytes(backup, c.before, 0o600); err != nil {
		return "", err
	}
	return backup, safefile.WriteBytes(target, c.after, info.Mode().Perm())
}
