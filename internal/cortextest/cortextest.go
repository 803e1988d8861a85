// Package cortextest runs the real cortex binary for tests, as a user would.
package cortextest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"cortex/internal/embed"
)

// Need skips a test that lacks something from outside. With CORTEX_TEST_ALL=1,
// as in CI, it fails the test instead.
func Need(t testing.TB, have bool, what string) {
	t.Helper()
	if have {
		return
	}
	if os.Getenv("CORTEX_TEST_ALL") == "1" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Program returns the path of the first of these programs that is installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Need(t, false, names[0]+" on PATH")
	return ""
}

// ModelDir returns the folder of the default model.
func ModelDir(t testing.TB) string {
	t.Helper()
	spec, err := embed.Lookup("")
	if err != nil {
		t.Fatal(err)
	}
	folder := embed.Locate(spec, os.Getenv("CORTEX_MODEL_DIR"))
	model, err := embed.Load(spec, folder)
	Need(t, err == nil, "the model, from `cortex model pull`")
	model.Close()
	return folder
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
}

var built sync.Map // of a binary's name to its path

// Binary builds a command of this module with the given tags and returns its
// path. Test packages share the file, which go build leaves alone when current.
func Binary(t testing.TB, command string, tags ...string) string {
	t.Helper()
	name := strings.Join(append([]string{command}, tags...), "-")
	if path, ok := built.Load(name); ok {
		return path.(string)
	}
	root := Root(t)
	path := filepath.Join(root, ".ci", "cache", "bin", name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	build := exec.Command("go", "build", "-tags", strings.Join(tags, ","), "-o", path, "./cmd/"+command)
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", name, err, out)
	}
	if err := touchSources(root); err != nil {
		t.Fatal(err)
	}
	built.Store(name, path)
	return path
}

// touchSources looks at every source file, because the test cache knows only of
// the files that the test process itself has looked at.
func touchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && path != root && strings.HasPrefix(entry.Name(), ".") && entry.IsDir() {
			return filepath.SkipDir
		}
		return err
	})
}

// A Device is an installation of its own: a home folder with an archive in it,
// no keychain and, until [Device.WithModel], no embeddings.
type Device struct {
	Binary  string
	Home    string // also the working folder
	Archive string
	Env     []string // added to the environment of every command; later entries win

	t testing.TB
}

// NewDevice returns an empty installation.
func NewDevice(t testing.TB) *Device {
	t.Helper()
	d := &Device{t: t, Binary: Binary(t, "cortex"), Home: t.TempDir()}
	d.Archive = filepath.Join(d.Home, ".cortex", "archive.db")
	d.Env = []string{
		"HOME=" + d.Home, "USERPROFILE=" + d.Home, "TZ=UTC", "CORTEX_DB_PATH=" + d.Archive, "CORTEX_NO_KEYCHAIN=1", "CORTEX_NO_EMBEDDINGS=1",
	}
	return d
}

// WithModel turns search by meaning on.
func (d *Device) WithModel() *Device {
	d.t.Helper()
	cache, _ := os.UserCacheDir()
	d.Env = append(d.Env, "CORTEX_NO_EMBEDDINGS=", "CORTEX_MODEL_DIR="+ModelDir(d.t), "XDG_CACHE_HOME="+cache)
	return d
}

// Command returns a cortex command that has yet to be started.
func (d *Device) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(d.Binary, args...)
	cmd.Dir = d.Home
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "CORTEX_") || strings.HasPrefix(v, "XDG_") || strings.HasPrefix(v, "CLAUDE_") ||
			strings.HasPrefix(v, "CODEX_") || strings.Contains(v, "APPDATA=")
	}), d.Env...)
	return cmd
}

// An Outcome is how a command ended.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

func (o Outcome) String() string {
	return fmt.Sprintf("exit status %d\nstdout: %s\nstderr: %s", o.Status, o.Stdout, o.Stderr)
}

// Try runs a command with the given standard input.
func (d *Device) Try(stdin string, args ...string) Outcome {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := d.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		d.t.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its trimmed standard output.
func (d *Device) Run(args ...string) string {
	d.t.Helper()
	outcome := d.Try("", args...)
	if outcome.Status != 0 {
		d.t.Fatalf("cortex %s: %v", strings.Join(args, " "), outcome)
	}
	return strings.TrimSpace(outcome.Stdout)
}

// JSON runs a command with --json and decodes what it prints into result.
func (d *Device) JSON(result any, args ...string) {
	d.t.Helper()
	out := d.Run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), result); err != nil {
		d.t.Fatalf("cortex %s: %v in %s", strings.Join(args, " "), err, out)
	}
}

// FilesHolding returns the files under folder whose bytes contain needle.
func FilesHolding(t testing.TB, folder, needle string) []string {
	t.Helper()
	var files []string
	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(data, []byte(needle)) {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
