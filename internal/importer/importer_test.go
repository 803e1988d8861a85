package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"cortex/internal/memory"
)

// A listing is a sink that writes a line for each thing that it is given.
type listing struct {
	lines, origins []string
}

func (l *listing) Memory(r Record) error {
	if err := memory.CheckText(r.Text); err != nil {
		return err
	}
	line := []string{r.Time.UTC().Format(time.RFC3339Nano), r.Speaker, r.Namespace, string(r.Tier), string(r.Kind), strings.Join(r.Tags, ",")}
	if r.Privacy != memory.Private {
		line = append(line, string(r.Privacy), r.Scope)
	}
	l.lines = append(l.lines, strings.Join(strings.Fields(strings.Join(line, " ")), " ")+" | "+r.Text)
	l.origins = append(l.origins, r.ID+r.Origin)
	return nil
}

func (l *listing) Person(p Person) error {
	l.lines = append(l.lines, fmt.Sprintf("person %s %v %d", p.Name, p.Identities, p.Interactions))
	return nil
}

func (l *listing) Belief(b Belief) error {
	l.lines = append(l.lines, fmt.Sprintf("belief %s %v %d", b.Key, b.Probability, len(b.Observations)))
	return nil
}

func (l *listing) Backup(io.Reader) error {
	l.lines = append(l.lines, "backup")
	return nil
}

const saved = "2026-06-01T00:00:00Z" // when every test file was last changed

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	when, _ := parseTime(saved)
	if err := errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, when, when)); err != nil {
		t.Fatal(err)
	}
	return path
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func load(t testing.TB, path string) (*listing, Report, error) {
	var got listing
	im := New(t.Context(), &got)
	err := im.Path(path)
	return &got, im.Report, err
}

var samples = map[string][]string{
	"chatgpt.json": {
		"2024-05-01T09:30:02.25Z user | I keep bees in Malmö",
		"2024-05-01T09:30:06Z assistant | Inspect the hive in May.",
		"2024-06-01T09:30:00Z user | 下周三去杭州看牙医 \uFFFD",
	},
	"claude.json": {
		"2025-03-01T10:01:00Z user | I play viola with Zoë",
		"2025-03-01T10:02:00Z assistant | Try the Telemann.",
		"2024-01-05T08:00:00Z user | Where is Tartu?",
		"2024-01-05T08:00:09Z assistant | In Estonia.",
	},
	"claude-memories.json": {
		saved + " | ## Work\nWorks at Cedar Bank.",
		saved + " | ## Home\nLives in Malmö.",
		saved + " | Writing a novel.",
		"2026-09-01T00:00:00Z | Allergic to walnuts.",
	},
	"transcript.jsonl": {
		"2026-02-01T09:00:02Z user | Zoë deploys on Tuesdays",
		"2026-02-01T09:00:05Z user | Never on a holiday",
		"2026-02-01T09:00:07Z assistant | The schedule is in deploy.yml.",
	},
	"memory.jsonl": {
		saved + " | Mira (person): Plays viola",
		saved + " | Mira (person): Born in Malmö",
		saved + " | Cedar Bank (company)",
		saved + " semantic fact | Mira works_at Cedar Bank",
	},
	"mem0.json": {
		"2025-07-20T08:23:45.123456Z mira food | Likes café au lait",
		"2025-07-21T00:00:00Z archived | Is in Oslo this week",
		saved + " semantic fact | mira lives_in malmo",
	},
	"note.md": {
		"2026-03-04T00:00:00Z home,bikes | # Shed\n\nplace: Malmö\n\nThe bike lock is in the shed.",
		"2026-03-04T00:00:00Z home,bikes | ## Tools\n\n```sh\n# not a heading\n\noil the chain\n```",
	},
	"original.json": {
		"2026-05-01T09:30:00.123456Z garden episodic personal shared home | Mira keeps bees in Malmö",
		"2026-05-01T09:31:00Z semantic fact public | User works_at Cedar Bank",
		"2026-05-01T09:32:00Z archived preference | tea = green",
		"person Mira [{slack U1 mira.k }] 3",
		"belief likes_honey 0.9 1",
		`2026-05-01T09:35:00Z procedural | When "monday": plan, run (seen 3 times)`,
		"2026-05-01T09:33:00Z semantic fact | Mira sister_of Noor",
	},
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return s
		}
	}
	for name, want := range samples {
		clean, _, _ := load(t, save(t, name, sample(t, name)))
		for form, change := range map[string]func(string) string{
			"clean":       func(s string) string { return s },
			"BOM":         func(s string) string { return "\ufeff" + s },
			"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
			"UTF-16LE":    utf16(unicode.LittleEndian),
			"UTF-16BE":    utf16(unicode.BigEndian),
			"blank lines": func(s string) string { return "\n \n" + strings.Replace(s, "\n", "\n\n", 2) + "\n\n" },
			"no last LF":  strings.TrimSpace,
		} {
			got, report, err := load(t, save(t, name, change(sample(t, name))))
			if err != nil || !slices.Equal(got.lines, want) || !slices.Equal(got.origins, clean.origins) {
				t.Errorf("%s, %s: %v\n%s", name, form, err, strings.Join(got.lines, "\n"))
			}
			if lent := name == "original.json"; (report.Skipped != 0) != lent {
				t.Errorf("%s, %s: skipped %v", name, form, report.Skips)
			}
		}
	}
}

func TestAnotherEncodingIsNamed(t *testing.T) {
	for name := range samples {
		latin, _ := charmap.Windows1252.NewEncoder().String(strings.ReplaceAll(sample(t, name), "下周三去杭州看牙医", ""))
		bare16, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(sample(t, name))
		for _, content := range []string{latin, bare16} {
			if _, report, err := load(t, save(t, name, content)); !strings.Contains(fmt.Sprint(err, report.Skips), "save the file as UTF-8") {
				t.Errorf("%s: %v, %v", name, err, report.Skips)
			}
		}
	}
}

func TestCutOff(t *testing.T) {
	for _, name := range []string{"memory.jsonl", "memory.json"} {
		got, report, err := load(t, save(t, name, sample(t, "memory.jsonl")+"\n"+`{"type":"entity","name":"No`))
		if err != nil || len(got.lines) != 4 || len(report.Skips) != 1 || !strings.HasSuffix(report.Skips[0].Place, "line 4") || report.Skips[0].Cause != "it is cut off" {
			t.Errorf("%s: %v, %v, %v", name, err, got.lines, report.Skips)
		}
	}
	whole := sample(t, "chatgpt.json")
	got, _, err := load(t, save(t, "conversations.json", whole[:len(whole)-40]))
	if len(got.lines) != 2 || !errors.Is(err, memory.ErrInvalid) || !strings.Contains(err.Error(), "item 3: the file is cut off") {
		t.Errorf("%v, %v", err, got.lines)
	}
}

func TestBadRecordCostsOnlyItself(t *testing.T) {
	content := strings.Replace(sample(t, "claude.json"), `"2025-03-01T10:00:00Z"`, `"01/03/2025"`, 1)
	got, report, err := load(t, save(t, "conversations.json", content))
	if err != nil || len(got.lines) != 2 || !strings.Contains(fmt.Sprint(report.Skips), `item 1 the field /created_at cannot be read: "01/03/2025"`) {
		t.Errorf("%v, %v, %v", err, got.lines, report.Skips)
	}
}

func TestRefusals(t *testing.T) {
	const unknown = "the format is not recognised"
	for _, c := range []struct{ name, content, cause string }{
		{"a.json", `[{"title":"x","messages":[{"role":"user","content":"hi"}]}]`, unknown},
		{"a.json", `{"memories":[{"text":"hi"}]}`, unknown},
		{"a.json", `{"results":[{"name":"x"}]}`, unknown},
		{"a.json", `{"mapping":{"a":{}}}`, unknown},
		{"a.json", `{"memory":"512M"}`, unknown},
		{"a.json", `[]`, unknown},
		{"a.json", `"text"`, unknown},
		{"a.jsonl", "{\"type\":\"user\",\"id\":1}\n{\"type\":\"click\"}", unknown},
		{"a.txt", `{"some":"json"}`, unknown},
		{"a.csv", "a,b\n1,2", unknown},
		{"a.pdf", "%PDF\x00", unknown},
		{"a.md", " \n", "empty"},
		{"a.json", `[{"a":1},]x`, "not valid JSON at byte"},
		{"a.json", strings.Repeat("[", 20_000), "10,000 levels"},
		{"a.json", `{"data_files":[]}`, "download those zip files"},
		{"a.zip", "PK\x03\x04 cut", "damaged or incomplete"},
	} {
		got, report, err := load(t, save(t, c.name, c.content))
		if !errors.Is(err, memory.ErrInvalid) || !strings.Contains(err.Error(), c.cause) || got.lines != nil || report.Files+report.Skipped != 0 {
			t.Errorf("%.50s: %v, %v, %+v", c.content, err, got.lines, report)
		}
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(b)}, len(p))), nil
}

func TestOversizedRecordIsRefused(t *testing.T) {
	err := New(t.Context(), new(listing)).Stream("input", io.MultiReader(strings.NewReader(`[{"title":`), endless(' ')))
	if !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestNotes(t *testing.T) {
	got, _, _ := load(t, save(t, "2026-02-03 Dentist.txt", "Dr. Lee, second floor.  \n\n\n\nBring the card."))
	if want := "2026-02-03T00:00:00Z | # Dentist\n\nDr. Lee, second floor.\n\nBring the card."; !slices.Equal(got.lines, []string{want}) {
		t.Errorf("got %q", got.lines)
	}
	before, _, _ := load(t, save(t, "a.md", "# A\none\n## B\ntwo\n## C\nthree"))
	after, _, _ := load(t, save(t, "b.md", "# A\none\n## B\nedited\n## C\nthree"))
	if same := func(i int) bool { return before.origins[i] == after.origins[i] }; !same(0) || same(1) || !same(2) {
		t.Error("an edit must change the origin of its own passage only")
	}
}

func TestLongMessageIsSplit(t *testing.T) {
	got, _, err := load(t, save(t, "a.json", strings.Replace(sample(t, "claude.json"), "In Estonia.", strings.Repeat(`Tartu.\n\n`, 30_000), 1)))
	if n := strings.Count(strings.Join(got.lines, ""), "Tartu."); err != nil || n != 30_000 || len(slices.Compact(slices.Clone(got.origins))) != len(got.origins) {
		t.Errorf("%v: %d of the paragraphs, with origins %v", err, n, got.origins)
	}
}

func TestSplitLosesNothing(t *testing.T) {
	pem := "-----BEGIN KEY-----\n" + strings.Repeat("QUJD\n", 40) + "-----END KEY-----"
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"word", " ", "\n", "\n\n", "\n# h", "牙医", "。", ". ", "\n" + pem + "\n"})).Draw(t, "text"), "")
		parts := split(text, rapid.IntRange(48, 200).Draw(t, "size"))
		if slices.ContainsFunc(parts, func(p string) bool { return p == "" || !utf8.ValidString(p) }) ||
			strings.Join(strings.Fields(strings.Join(parts, "")), "") != strings.Join(strings.Fields(text), "") ||
			strings.Count(strings.Join(parts, "|"), pem) != strings.Count(text, pem) {
			t.Fatalf("%q", parts)
		}
	})
}

// No input is a silent success, and none fails with an error that is not the input's.
func FuzzStream(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name), name)
	}
	f.Fuzz(func(t *testing.T, content, name string) {
		im := New(t.Context(), new(listing))
		if err := im.Stream(name, strings.NewReader(content)); err == nil && im.Files == 0 || err != nil && !errors.Is(err, memory.ErrInvalid) {
			t.Fatalf("%d files, %v", im.Files, err)
		}
	})
}
