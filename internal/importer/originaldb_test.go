package importer_test

import (
	"bytes"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"cortex"
	"cortex/internal/cortextest"
)

var rounds = flag.Int("original.rounds", 20, "how many rounds of writes the original Cortex makes")

// each calls fn with the columns of every row that query selects.
func each(t *testing.T, db *sqlite3.Conn, query string, fn func(columns []string)) (count int) {
	t.Helper()
	rows, _, err := db.Prepare(query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for ; rows.Step(); count++ {
		columns := make([]string, rows.ColumnCount())
		for i := range columns {
			columns[i] = rows.ColumnText(i)
		}
		fn(columns)
	}
	if rows.Err() != nil || count == 0 {
		t.Fatalf("%d rows for %s: %v", count, query, rows.Err())
	}
	return count
}

func open(t *testing.T) *cortex.Archive {
	t.Helper()
	archive, err := cortex.Open(t.Context(), filepath.Join(t.TempDir(), "archive.db"), cortex.Options{NoEmbeddings: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { archive.Close() })
	return archive
}

func near(text string, value float64) bool {
	want, err := strconv.ParseFloat(text, 64)
	return err == nil && math.Abs(want-value) < 1e-6
}

func TestTheRealOriginalImportsWhole(t *testing.T) {
	python := cortextest.Program(t, "python3")
	cortextest.Need(t, exec.Command(python, "-c", "import cortex_ai_memory").Run() == nil, "the Python package cortex-ai-memory")
	path := filepath.Join(t.TempDir(), "memory #1.db")
	if out, err := exec.Command(python, testdata(t, "write_original.py"), path, strconv.Itoa(*rounds)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contents := func() []byte {
		main, _ := os.ReadFile(path)
		wal, _ := os.ReadFile(path + "-wal")
		return append(main, wal...)
	}
	before, archive := contents(), open(t)
	report, err := archive.ImportFiles(t.Context(), []string{path}, cortex.ImportOptions{})
	if err != nil || report.Skipped != 0 || !bytes.Equal(before, contents()) {
		t.Fatalf("%v, %+v, or the database was changed", err, report)
	}

	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	tiers := map[string]int{}
	memories := each(t, db, `SELECT id, coalesce(content_json ->> '$.Text',
			content_json ->> '$.Fact.subject' || ' ' || (content_json ->> '$.Fact.predicate') || ' ' || (content_json ->> '$.Fact.object'),
			content_json ->> '$.Preference.key' || ' = ' || (content_json ->> '$.Preference.value')),
		tier, lower(privacy_json ->> '$'), source_json ->> 'channel', source_json ->> 'identity_id', namespace,
		(SELECT group_concat(value) FROM json_each(tags_json)), temporal_json ->> 'ingestion_time', salience_json ->> 'base_score' FROM memories`,
		func(row []string) {
			m, err := archive.Get(t.Context(), row[0])
			if err != nil {
				t.Fatal(err)
			}
			said, _ := time.Parse(time.RFC3339, row[8])
			got := []string{m.ID, m.Text, string(m.Tier), string(m.Privacy), m.Channel, m.Person, m.Namespace, strings.Join(m.Tags, ",")}
			if tiers[row[2]]++; !slices.Equal(got, row[:8]) || !m.Time.Equal(said.Truncate(time.Microsecond)) || !near(row[9], m.Salience) {
				t.Errorf("the row %q became %+v", row, m.Memory)
			}
		})
	people, err := archive.People(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	identities := each(t, db, `SELECT id, p.display_name, channel, channel_user_id,
		max(interaction_count, (SELECT count(*) FROM memories WHERE source_json ->> 'identity_id' = p.id))
		FROM people p JOIN channel_identities ON person_id = id`, func(row []string) {
		if !slices.ContainsFunc(people, func(p cortex.Person) bool {
			return p.ID == row[0] && p.Name == row[1] && slices.Contains(p.Identities, cortex.Identity{Channel: row[2], UserID: row[3]}) && strconv.Itoa(p.Interactions) == row[4]
		}) {
			t.Errorf("the person %q is missing from %+v", row, people)
		}
	})
	held, err := archive.Beliefs(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	beliefs := each(t, db, "SELECT key, probability, json_array_length(observations_json) FROM beliefs", func(row []string) {
		if !slices.ContainsFunc(held, func(b cortex.Belief) bool {
			return b.Key == row[0] && near(row[1], b.Probability) && strconv.Itoa(b.Observed) == row[2]
		}) {
			t.Errorf("the belief %q is missing from %+v", row, held)
		}
	})
	t.Logf("compared %d memories %v, %d people and %d beliefs", memories, tiers, identities, beliefs)
	if report.Added != memories || report.People != identities || report.Beliefs != beliefs || tiers["archived"] == 0 {
		t.Errorf("reported %+v", report)
	}
}

// The original's Python package cannot share a memory or damage a row, and no
// longer writes a database without namespaces.
func TestOlderOriginalDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	db, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	const id = "00000000-0000-4000-8000-00000000000"
	if err := db.Exec(`PRAGMA journal_mode=WAL;
		CREATE TABLE memories(id, tier, content_json, temporal_json, source_json, salience_json, privacy_json, tags_json);
		INSERT INTO memories VALUES
			('` + id + `1', 'working', '{"Text":"Shared"}', '{}', '{}', '{}', '{"Shared":{"scope":"work"}}', '[]'),
			('` + id + `2', 'episodic', '{"Text":"Cut', '{}', '{}', '{}', '"Private"', '[]'),
			('` + id + `3', 'archived', '{"Event":{"title":"Fair","start":"2026-05-01","end":null}}', '{}', '{}', '{}', '"Public"', NULL)`); err != nil {
		t.Fatal(err)
	}
	db.Close()
	archive := open(t)
	report, err := archive.ImportFiles(t.Context(), []string{path}, cortex.ImportOptions{})
	if err != nil || report.Added != 2 || len(report.Skips) != 1 || !strings.HasSuffix(report.Skips[0].Place, id+"2") {
		t.Fatalf("%v, %+v", err, report)
	}
	shared, _ := archive.Get(t.Context(), id+"1")
	event, _ := archive.Get(t.Context(), id+"3")
	if shared.Privacy != cortex.Shared || shared.Scope != "work" || event.Privacy != cortex.Public || event.Tier != cortex.Archived || event.Text != "Fair (2026-05-01)" {
		t.Errorf("got %+v and %+v", shared.Memory, event.Memory)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the import left %v beside the database", files)
	}
}
