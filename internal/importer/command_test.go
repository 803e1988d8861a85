package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cortex"
	"cortex/internal/cortextest"
)

func testdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func create(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func imported(d *cortextest.Device, args ...string) (report cortex.ImportReport) {
	d.JSON(&report, append([]string{"import"}, args...)...)
	return report
}

func search(d *cortextest.Device, query string) []cortex.Memory {
	var found struct{ Results []cortex.Memory }
	d.JSON(&found, "search", query)
	return found.Results
}

func TestImportAddsOnceAndDryRunForetells(t *testing.T) {
	for name, memories := range map[string]int{
		"chatgpt.json": 3, "claude.json": 4, "claude-memories.json": 4, "transcript.jsonl": 3,
		"memory.jsonl": 4, "mem0.json": 3, "note.md": 2, "original.json": 5,
	} {
		d := cortextest.NewDevice(t)
		for run, want := range []cortex.Restored{{Added: memories}, {Present: memories}} {
			dry := imported(d, "--dry-run", testdata(t, name))
			if _, err := os.Stat(d.Archive); run == 0 && err == nil {
				t.Errorf("%s: a dry run created the archive", name)
			}
			got := imported(d, testdata(t, name))
			others := 0
			if name == "original.json" && run == 0 {
				others = 1
			}
			if got.Restored != want || dry.Restored != want || [4]int{got.People, got.Beliefs, dry.People, dry.Beliefs} != [4]int{others, others, others, others} {
				t.Errorf("%s, run %d: got %+v, foretold %+v", name, run+1, got, dry)
			}
		}
	}
}

func TestImportedChatIsPrivateDatedAndStaysForgotten(t *testing.T) {
	d := cortextest.NewDevice(t)
	imported(d, testdata(t, "chatgpt.json"))
	m := search(d, "bees")[0]
	if m.Speaker != "user" || m.Time.Unix() != 1714555802 || m.Privacy != cortex.Private || m.Namespace != "" {
		t.Errorf("got %+v", m)
	}
	d.Run("forget", m.ID)
	if got := imported(d, testdata(t, "chatgpt.json")); got.Restored != (cortex.Restored{Present: 2, Forgotten: 1}) {
		t.Errorf("after a forget: %+v", got)
	}
	for _, text := range []string{"I keep bees", "surprise party"} {
		if files := cortextest.FilesHolding(t, d.Home, text); files != nil {
			t.Errorf("%q is in %v", text, files)
		}
	}
}

func TestUnknownShapeFailsButSparesTheOtherPaths(t *testing.T) {
	d := cortextest.NewDevice(t)
	out := d.Try("", "import", create(t, "odd.json", `[{"say":"hello"}]`), testdata(t, "note.md"))
	if out.Status != 1 || !strings.Contains(out.Stderr, "odd.json: the format is not recognised") || !strings.Contains(out.Stdout, "2 memories added") {
		t.Error(out)
	}
}

func TestImportResumesAfterAKill(t *testing.T) {
	const total = 3500
	var lines []string
	for i := range total {
		lines = append(lines, fmt.Sprintf(`{"type":"entity","name":"Hive %d","entityType":"hive","observations":["%s"]}`, i, strings.Repeat("buzz ", 20)))
	}
	d := cortextest.NewDevice(t)
	cmd := d.Command("import", "-")
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// A pipe holds little, so once this returns the first batch is committed.
	fmt.Fprintln(in, strings.Join(lines, "\n"))
	if len(search(d, "hive 7")) == 0 {
		t.Error("a running import cannot be searched")
	}
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatal("the import was not killed:", err)
	}
	if got := imported(d, create(t, "memory.jsonl", strings.Join(lines, "\n"))); got.Present == 0 || got.Added == 0 || got.Present+got.Added != total {
		t.Errorf("resumed with %+v", got.Restored)
	}
}

func TestBackupRoundTrip(t *testing.T) {
	from, to := cortextest.NewDevice(t), cortextest.NewDevice(t)
	imported(from, testdata(t, "claude.json"))
	from.Run("export", "-o", "backup.json")
	backup := filepath.Join(from.Home, "backup.json")
	for _, want := range []cortex.Restored{{Added: 4}, {Present: 4}} {
		if dry, got := imported(to, "--dry-run", backup), imported(to, backup); dry.Restored != want || got.Restored != want {
			t.Errorf("got %+v, foretold %+v, want %+v", got.Restored, dry.Restored, want)
		}
	}
	if out := from.Try("", "export", "-o", from.Archive); out.Status == 0 || len(search(from, "viola")) == 0 {
		t.Errorf("exporting onto the archive: %v", out)
	}
}

func TestMarkdownExportKeepsTextAsText(t *testing.T) {
	d := cortextest.NewDevice(t)
	var ids []any
	for _, args := range [][]string{
		{"Bees\n# swarm", "--time", "2026-05-01T09:30:00Z", "--speaker", "<b>Zoë"},
		{"```\n![x](http://example.com/x)\x1b", "--time", "2026-05-02T10:00:00Z", "--tag", "odd"},
	} {
		ids = append(ids, d.Run(append([]string{"ingest"}, args...)...))
	}
	d.Run("export", "-o", "out.md")
	got, err := os.ReadFile(filepath.Join(d.Home, "out.md"))
	want := fmt.Sprintf("# Memories\n\n## 2026-05-01\n\n**09:30** · \\<b>Zoë · cli · `%s`\n\n> Bees\n> # swarm\n"+
		"\n## 2026-05-02\n\n**10:00** · cli · #odd · `%s`\n\n````\n```\n![x](http://example.com/x)\\x1b\n````\n", ids...)
	if err != nil || string(got) != want {
		t.Errorf("%v\n%s\nwant\n%s", err, got, want)
	}
}

func TestCredentialsAreMasked(t *testing.T) {
	d := cortextest.NewDevice(t)
	note, _ := json.Marshal(map[string]any{"results": []any{map[string]string{"id": "1", "memory": "Staging is postgres://app:hunter2secret@db.example.com/app"}}})
	if got := imported(d, create(t, "mem0.json", string(note))); got.Masked != 1 || cortextest.FilesHolding(t, d.Home, "hunter2secret") != nil {
		t.Errorf("got %+v", got)
	}
}
