package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"cortex/internal/cortextest"
)

// TestScripts runs the transcripts in testdata/script against the real binary.
func TestScripts(t *testing.T) {
	binary := cortextest.Binary(t, "cortex")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "USERPROFILE="+env.WorkDir, "TZ=UTC", "CORTEX_NO_KEYCHAIN=1", "CORTEX_NO_EMBEDDINGS=1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// keep NAME puts the last command's output in a variable.
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
		},
	})
}

func TestExitStatus(t *testing.T) {
	d := cortextest.NewDevice(t)
	for line, want := range map[string]int{
		"--version": 0, "search nothing": 0, "completion bash": 0,
		"get 42": 1, "ingest -": 1, "decrypt": 1,
		"nonsense": 2, "model nonsense": 2, "ingest": 2, "ingest a b": 2, "ingest a -p secret": 2, "search a -l many": 2, "forget": 2, "mcp --tools some": 2,
	} {
		outcome := d.Try("", strings.Fields(line)...)
		if outcome.Status != want || want != 0 && (outcome.Stdout != "" || outcome.Stderr == "") {
			t.Errorf("cortex %s: want status %d, got %v", line, want, outcome)
		}
	}
}

func TestRecalledTextCannotDriveTheTerminal(t *testing.T) {
	d := cortextest.NewDevice(t)
	const text = "invoice \x1b[2J\u009b\u202e"
	id := d.Run("ingest", text, "--speaker", text, "--tag", text)
	for _, args := range [][]string{{"search", "invoice"}, {"list"}, {"get", id}, {"get", id, "--json"}, {"context"}} {
		if out := d.Run(args...); !strings.Contains(out, "invoice") || strings.ContainsAny(out, "\x1b\u009b\u202e") {
			t.Errorf("cortex %s printed %q", args[0], out)
		}
	}
	var got struct{ Text string }
	if d.JSON(&got, "get", id); got.Text != text {
		t.Errorf("the text came back as %q", got.Text)
	}
}
