package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ncruces/go-sqlite3"
	"pgregory.net/rapid"

	"cortex/internal/memory"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openTemp(t *testing.T) *DB {
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "archive.db"), nil)
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func note(text string) *memory.Memory {
	now := memory.Now()
	return &memory.Memory{ID: memory.NewID(), Text: text, Time: now, Created: now, Updated: now, Tier: memory.Episodic, Privacy: memory.Private}
}

func countAll(t *testing.T, db *DB) (n int) {
	must(t, db.Read(t.Context(), func(tx *Tx) (err error) {
		n, err = tx.Count(memory.Filter{})
		return err
	}))
	return n
}

func TestForeignFilesAreLeftAlone(t *testing.T) {
	folder := t.TempDir()
	other, err := sqlite3.Open(filepath.Join(folder, "other.db"))
	must(t, err)
	must(t, errors.Join(other.Exec("PRAGMA journal_mode=WAL; CREATE TABLE memories (id)"), other.Close()))
	must(t, os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("my notes"), 0o600))

	for name, want := range map[string]string{"other.db": "another program's database", "notes.txt": "not a Cortex archive", ".": "is not a file"} {
		path := filepath.Join(folder, name)
		before, _ := os.ReadFile(path)
		if _, err := Open(t.Context(), path, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", name)
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 2 {
		t.Errorf("files were added: %v", entries)
	}
}

func TestMigrations(t *testing.T) {
	db := openTemp(t)
	must(t, db.Write(t.Context(), func(tx *Tx) error { return tx.Insert(note("kept")) }))
	next := func(script string) fs.FS {
		return fstest.MapFS{"schema/1/done.sql": {Data: []byte("never run again")}, "schema/2/step.sql": {Data: []byte(script)}}
	}
	if err := db.migrate(t.Context(), next("DELETE FROM memories; broken")); err == nil || countAll(t, db) != 1 {
		t.Fatalf("a failed migration gave %v and left %d memories", err, countAll(t, db))
	}
	for range 2 {
		must(t, db.migrate(t.Context(), next("ALTER TABLE memories ADD COLUMN mood")))
	}
	if countAll(t, db) != 1 {
		t.Error("the migration lost a memory")
	}
	if _, err := Open(t.Context(), db.Path(), nil); err == nil || !strings.Contains(err.Error(), "schema version 2, from a newer Cortex") {
		t.Errorf("a newer archive gave %v", err)
	}
}

func TestFailedWritesChangeNothing(t *testing.T) {
	db := openTemp(t)
	refusal := errors.New("no")
	if err := db.Write(t.Context(), func(tx *Tx) error { return errors.Join(tx.Insert(note("a")), refusal) }); !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	func() {
		defer func() { _ = recover() }()
		_ = db.Write(t.Context(), func(tx *Tx) error { panic(tx.Insert(note("b"))) })
	}()
	must(t, db.Write(t.Context(), func(tx *Tx) error { return tx.Insert(note("c")) }))
	if n := countAll(t, db); n != 1 {
		t.Errorf("%d memories, want 1", n)
	}
}

func TestLogOfARemovedArchiveIsNotReplayed(t *testing.T) {
	db := openTemp(t)
	must(t, db.Write(t.Context(), func(tx *Tx) error { return tx.Insert(note("old")) }))
	log, err := os.ReadFile(db.Path() + "-wal")
	must(t, errors.Join(err, db.Close(), os.Remove(db.Path()), os.WriteFile(db.Path()+"-wal", log, 0o600)))
	fresh, err := Open(t.Context(), db.Path(), nil)
	must(t, err)
	defer fresh.Close()
	if n := countAll(t, fresh); n != 0 {
		t.Errorf("the new archive has %d memories", n)
	}
}

func TestWhereAgreesWithMatches(t *testing.T) {
	db := openTemp(t)
	label := rapid.SampledFrom([]string{"", "a", "b", `c"'%`})
	tags := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"x", "y", `z"`}), 0, 2, rapid.ID)
	day := rapid.Map(rapid.Int64Range(1, 5), func(d int64) time.Time { return time.Unix(d*86400, 0).UTC() })
	var all []*memory.Memory
	must(t, db.Write(t.Context(), func(tx *Tx) error {
		for i := range 300 {
			m := note("text")
			m.Namespace, m.Channel, m.Person = label.Example(i), label.Example(i+1000), label.Example(i+2000)
			m.Speaker, m.Conversation, m.Tags, m.Time = label.Example(i+3000), label.Example(i+4000), tags.Example(i), day.Example(i)
			all = append(all, m)
			must(t, tx.Insert(m))
		}
		return nil
	}))
	for seed := range 300 {
		f := rapid.Custom(func(t *rapid.T) (f memory.Filter) {
			for _, field := range rapid.SliceOfN(rapid.IntRange(0, 7), 1, 3).Draw(t, "fields") {
				switch field {
				case 0:
					f.Namespaces = append([]string{}, rapid.SliceOfN(label, 0, 2).Draw(t, "namespaces")...)
				case 1:
					f.Tags = tags.Draw(t, "tags")
				case 2, 3:
					*[]*time.Time{&f.Since, &f.Until}[field-2] = day.Draw(t, "day")
				default:
					*[]*string{&f.Channel, &f.Person, &f.Speaker, &f.Conversation}[field-4] = label.Draw(t, "label")
				}
			}
			return f
		}).Example(seed)
		must(t, db.Read(t.Context(), func(tx *Tx) error {
			selected, err := tx.Select(f)
			for _, m := range all {
				if got := slices.ContainsFunc(selected, func(s *memory.Memory) bool { return s.ID == m.ID }); got != f.Matches(m) {
					t.Fatalf("filter %+v on %+v: SQL says %v", f, m, got)
				}
			}
			return err
		}))
	}
}
