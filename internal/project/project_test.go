package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamespace(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	at := func(path string) string { return filepath.Join(home, path) }
	git := func(dir string, args ...string) {
		t.Helper()
		if err := os.MkdirAll(at(dir), 0o700); err != nil {
			t.Fatal(err)
		}
		args = append([]string{"-C", at(dir), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	git(".", "init")
	git("hobby/site", "init")
	git("Zoë Park/site", "init")
	git("Zoë Park/site/vendor/lib", "init")
	git("Zoë Park/site/src/deep", "commit", "--allow-empty", "-m", "first")
	git("Zoë Park/site", "worktree", "add", at("trees/fix"))

	site := Namespace(at("Zoë Park/site"))
	if !strings.HasPrefix(site, "repo:site-") {
		t.Fatalf("the namespace is %q", site)
	}
	for _, dir := range []string{"Zoë Park/site/src/deep", "Zoë Park/site/deleted", "trees/fix"} {
		if got := Namespace(at(dir)); got != site {
			t.Errorf("%s has %q, want %q", dir, got, site)
		}
	}
	for _, dir := range []string{"hobby/site", "Zoë Park/site/vendor/lib"} {
		if got := Namespace(at(dir)); got == site || got == "" {
			t.Errorf("%s has %q, want a namespace of its own", dir, got)
		}
	}
	for _, dir := range []string{at("."), at("hobby"), ""} {
		if got := Namespace(dir); got != "" {
			t.Errorf("%q has %q, want none", dir, got)
		}
	}
	if os.Symlink(at("Zoë Park/site/src"), at("link")) == nil && Namespace(at("link")) != site {
		t.Errorf("a link into the repository has %q, want %q", Namespace(at("link")), site)
	}
}
