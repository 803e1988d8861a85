package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"cortex"
	"cortex/internal/cortextest"
)

type session struct {
	*cortextest.Device
	t *testing.T
}

func start(t *testing.T) session { return session{cortextest.NewDevice(t), t} }

// file writes a file under the home folder and returns its path.
func (s session) file(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s session) repository(name string) string {
	s.file(name+"/.git/HEAD", "ref: refs/heads/main\n")
	return filepath.Join(s.Home, name)
}

// send returns the context that the hook adds.
func (s session) send(e Event, flags ...string) string {
	s.t.Helper()
	input, _ := json.Marshal(e)
	out := s.Try(string(input), append([]string{"hook"}, flags...)...)
	var answer struct {
		HookSpecificOutput struct{ HookEventName, AdditionalContext string }
	}
	if out.Status != 0 || out.Stderr != "" || out.Stdout != "" && (json.Unmarshal([]byte(out.Stdout), &answer) != nil || answer.HookSpecificOutput.HookEventName != e.Name) {
		s.t.Fatal(out)
	}
	return answer.HookSpecificOutput.AdditionalContext
}

func (s session) ask(dir, prompt string) string {
	s.t.Helper()
	return s.send(Event{Name: "UserPromptSubmit", Dir: dir, Prompt: prompt})
}

// stop returns the event that follows these turns, each "speaker: text".
func (s session) stop(dir string, turns ...string) Event {
	var lines strings.Builder
	for i, turn := range turns {
		speaker, text, _ := strings.Cut(turn, ": ")
		line, _ := json.Marshal(map[string]any{
			"type": speaker, "sessionId": "s", "cwd": dir, "timestamp": fmt.Sprintf("2026-02-01T09:%02d:00Z", i),
			"message": map[string]string{"role": speaker, "content": text},
		})
		fmt.Fprintf(&lines, "%s\n", line)
	}
	return Event{Name: "Stop", Session: "s", Dir: dir, Transcript: s.file("transcript.jsonl", lines.String())}
}

func (s session) texts() (texts []string) {
	var list struct{ Results []cortex.Memory }
	s.JSON(&list, "list", "-l", "100")
	for _, m := range list.Results {
		texts = append(texts, m.Text)
	}
	slices.Sort(texts)
	return texts
}

func TestRecall(t *testing.T) {
	s := start(t)
	if got := s.send(Event{Name: "SessionStart"}); got != "" {
		t.Errorf("with no archive: %q", got)
	}
	s.Run("ingest", "My bike lock is in the shed")
	for _, got := range []string{s.send(Event{Name: "SessionStart"}), s.ask("", "where is my bike lock?")} {
		if !strings.HasPrefix(got, cortex.BlockStart) || !strings.Contains(got, "in the shed") {
			t.Errorf("got %q", got)
		}
	}
	for _, prompt := range []string{"how do I reverse a linked list in Rust?", "ok", ""} {
		if got := s.ask("", prompt); got != "" {
			t.Errorf("%q recalled %q", prompt, got)
		}
	}
	for i := range 8 {
		s.Run("ingest", fmt.Sprint(i, strings.Repeat(" 自行车 bike lock", 2000)))
	}
	if n := len(s.ask("", "bike lock")); n == 0 || n >= 10_000 {
		t.Errorf("long memories gave %d bytes", n)
	}
}

func TestCaptureKeepsOnlyWhatWasSaid(t *testing.T) {
	s := start(t)
	s.Run("ingest", "The spare key is with Noor")
	turns := []string{
		"user: ok", "user: Thanks!", "assistant: Sure. Let me check the file.",
		"user: " + s.ask("", "spare key") + "\nMy bike lock is in the shed",
		"user: Staging is postgres://app:hunter2secret@db.example.com/app",
	}
	for range 30 {
		turns = append(turns, "assistant: All 12 checks passed.")
	}
	e := s.stop("", turns...)
	e.Reply = "The shed is noted."
	if s.send(e); len(s.texts()) != 1 {
		t.Fatalf("captured without being asked: %q", s.texts())
	}
	for range 5 {
		if got := s.send(e, "--capture"); got != "" {
			t.Errorf("an answer to Stop makes the model go on: %q", got)
		}
		e = s.stop("", append(turns, "assistant: The shed is noted.")...)
	}
	got := s.texts()
	staging := slices.IndexFunc(got, func(text string) bool { return strings.HasPrefix(text, "Staging") })
	if staging < 0 || cortextest.FilesHolding(t, filepath.Dir(s.Archive), "hunter2secret") != nil {
		t.Fatalf("the credential's note: %q", got)
	}
	want := []string{"All 12 checks passed.", "My bike lock is in the shed", "The shed is noted.", "The spare key is with Noor"}
	if got = slices.Delete(got, staging, staging+1); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCaptureStaysWithItsRepository(t *testing.T) {
	s := start(t)
	site, hobby := s.repository("clientA/site"), s.repository("hobby/site")
	s.file("clientA/site/.git/worktrees/fix/commondir", "../..\n")
	worktree := filepath.Dir(s.file("fix/.git", "gitdir: ../clientA/site/.git/worktrees/fix\n"))
	s.Run("ingest", "The spare key is with Noor")
	s.send(s.stop(site, "user: I work at Pelican Freight, which deploys on Tuesdays"), "--capture")

	for dir, want := range map[string]bool{site: true, worktree: true, hobby: false, s.Home: false} {
		byHook := s.ask(dir, "when does Pelican Freight deploy?") + s.send(Event{Name: "SessionStart", Dir: dir})
		there := *s.Device
		there.Home = dir
		byMCP := strings.Join(there.MCP().Search("Pelican Freight"), "")
		if strings.Contains(byHook, "Pelican") != want || strings.Contains(byMCP, "Pelican") != want || !strings.Contains(s.ask(dir, "spare key"), "Noor") {
			t.Errorf("in %s the hook gave %q and MCP %q", dir, byHook, byMCP)
		}
	}
}

func TestNothingFailsAPrompt(t *testing.T) {
	s := start(t)
	const event = `{"hook_event_name":"UserPromptSubmit","prompt":"where is the key?"}`
	for _, c := range []struct {
		input string
		args  []string
	}{
		{"", nil}, {"{", nil}, {`{"prompt":5}`, nil}, {`{"hook_event_name":"Later"}`, nil},
		{event, []string{"--newer-flag", "argument"}}, {event, []string{"--db"}},
		{event, []string{"--db", s.file("other.db", "not a database, and long enough to tell")}},
		{`{"hook_event_name":"Stop","transcript_path":"."}`, []string{"--capture"}},
	} {
		if out := s.Try(c.input, append([]string{"hook"}, c.args...)...); out.Status != 0 || out.Stdout != "" {
			t.Errorf("%q %v: %v", c.input, c.args, out)
		}
	}
	silent := s.Command("hook")
	if _, err := silent.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if out, err := silent.CombinedOutput(); err != nil || !strings.Contains(string(out), "gave up") {
		t.Errorf("with input that never comes: %v, %s", err, out)
	}
}

func TestInstalledHookRuns(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hooks use no shell on Windows")
	}
	s := start(t)
	program, err := os.ReadFile(s.Binary)
	if err != nil {
		t.Fatal(err)
	}
	s.Binary = s.file("Zoë O'Park/cortex", string(program))
	s.Run("ingest", "The spare key is with Noor")
	settings := s.file(".claude/settings.json", "{}")
	if first, second := s.Run("setup"), s.Run("setup"); !strings.Contains(first, "+ hooks.UserPromptSubmit") || second != "Claude Code: already connected" {
		t.Fatalf("setup printed %q, then %q", first, second)
	}
	var written struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if data, err := os.ReadFile(settings); err != nil || json.Unmarshal(data, &written) != nil || written.Hooks["Stop"] != nil {
		t.Fatalf("%v: %s", err, data)
	}
	shell := exec.Command("sh", "-c", written.Hooks["UserPromptSubmit"][0].Hooks[0].Command)
	shell.Env = []string{"HOME=" + t.TempDir(), "CORTEX_NO_EMBEDDINGS=1"}
	shell.Stdin = strings.NewReader(`{"hook_event_name":"UserPromptSubmit","prompt":"who has the spare key?"}`)
	if out, err := shell.Output(); err != nil || !strings.Contains(string(out), "Noor") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestFiller(t *testing.T) {
	for text, want := range map[string]bool{
		"ok": true, "Yes please, go ahead!": true, "👍": true, "好的，谢谢": true, "/compact": true, "that's great": true,
		"/etc/hosts": false, "use tabs": false, "No nuts": false, "4711": false, "我住在杭州": false,
	} {
		if isFiller(text) != want {
			t.Errorf("isFiller(%q) = %v", text, !want)
		}
	}
	for text, want := range map[string]bool{
		"Now I’ll run the tests.": true, "Perfect! Next, let me read main.go": true, "The cache key lacked the locale. Let me fix it.": false,
	} {
		if isNarration(text) != want {
			t.Errorf("isNarration(%q) = %v", text, !want)
		}
	}
}
