package index

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/vector"
)

var (
	words      = strings.Fields("apple running Zoë getUserName 京都 the not kettle violet heron tax docs/setup.md")
	namespaces = []string{"", "work", "home"}
	labels     = []string{"", "a", "b"}
	speakers   = []string{"", "Ann Lee", "Bo Lee"}
	epoch      = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
)

// An archive is a real store beside a plain model of what it holds.
type archive struct {
	testing.TB
	*rand.Rand
	db       *store.DB
	dim      int
	spaces   []int64
	memories map[Row]*memory.Memory
	vectors  map[int64]map[Row]vector.Stored
	rows     []Row // every row ever used
}

func newArchive(t testing.TB, seed uint64, dim int) *archive {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "archive.db"), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	a := &archive{
		TB: t, Rand: rand.New(rand.NewPCG(seed, 0)), db: db, dim: dim,
		memories: map[Row]*memory.Memory{}, vectors: map[int64]map[Row]vector.Stored{},
	}
	a.write(func(tx *store.Tx) {
		for _, model := range []string{"one", "two"} {
			space, err := tx.EnsureSpace(model, dim)
			a.must(err)
			a.spaces, a.vectors[space.ID] = append(a.spaces, space.ID), map[Row]vector.Stored{}
		}
	})
	return a
}

func (a *archive) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

// write runs fn in a transaction that ends as the library's do.
func (a *archive) write(fn func(*store.Tx)) {
	a.Helper()
	a.must(a.db.Write(a.Context(), func(tx *store.Tx) error {
		fn(tx)
		return Pack(tx)
	}))
}

// packAll empties the change feed.
func (a *archive) packAll(tx *store.Tx) {
	a.Helper()
	a.must(fold(tx, func(changed []Row) ([]Row, error) { return changed, nil }))
}

func (a *archive) view(ix *Index, f Filter, fn func(*View)) error {
	return a.db.Read(a.Context(), func(tx *store.Tx) error {
		v, err := ix.View(tx, f)
		if err != nil {
			return err
		}
		fn(v)
		return v.Err()
	})
}

func pick[T any](a *archive, from []T) T { return from[a.IntN(len(from))] }

func (a *archive) sentence() string {
	s := make([]string, 1+a.IntN(6))
	for i := range s {
		s[i] = pick(a, words)
	}
	return strings.Join(s, " ") + pick(a, []string{".", "?"})
}

func (a *archive) vector() []float32 {
	v := make([]float32, a.dim)
	for i := range v {
		v[i] = float32(a.NormFloat64())
	}
	return v
}

func (a *archive) moment() time.Time {
	return epoch.Add(time.Duration(a.IntN(20)) * time.Microsecond)
}

// relabel gives m random attributes.
func (a *archive) relabel(m *memory.Memory) {
	m.Time, m.Salience = a.moment(), float64(a.IntN(5))/4
	m.Namespace, m.Speaker = pick(a, namespaces), pick(a, speakers)
	m.Conversation, m.Channel = pick(a, labels), pick(a, labels[1:])
	m.Person = pick(a, []string{"", personID})
	m.Tags = pick(a, [][]string{nil, {"a"}, {"b"}, {"a", "b"}})
	m.Privacy = pick(a, []memory.Privacy{memory.Private, memory.Public})
	m.Tier = pick(a, []memory.Tier{memory.Episodic, memory.Episodic, memory.Semantic, memory.Archived})
}

const personID = "00000000-0000-4000-8000-ffffffffffff"

// insert adds a memory with random attributes, after applying edits.
func (a *archive) insert(tx *store.Tx, text string, edits ...func(*memory.Memory)) Row {
	m := &memory.Memory{ID: fmt.Sprintf("00000000-0000-4000-8000-%012d", len(a.rows)), Text: text, Created: epoch, Updated: epoch}
	a.relabel(m)
	for _, edit := range edits {
		edit(m)
	}
	a.must(tx.Insert(m))
	a.memories[Row(m.Row)], a.rows = m, append(a.rows, Row(m.Row))
	return Row(m.Row)
}

func searchable(m *memory.Memory) { m.Tier = memory.Episodic }

func (a *archive) embed(tx *store.Tx, space int64, row Row, chunks ...[]float32) {
	if a.vectors[space][row] == nil {
		a.vectors[space][row] = vector.Encode(chunks)
		a.must(tx.AddVector(space, int64(row), a.vectors[space][row]))
	}
}

func (a *archive) reword(tx *store.Tx, row Row, text string) {
	if m := a.memories[row]; m.Text != text {
		m.Text = text
		a.must(tx.Update(m))
		a.dropVectors(row)
	}
}

func (a *archive) remove(tx *store.Tx, row Row) {
	a.must(tx.Delete(a.memories[row]))
	delete(a.memories, row)
	a.dropVectors(row)
}

func (a *archive) dropVectors(row Row) {
	for _, vectors := range a.vectors {
		delete(vectors, row)
	}
}

// change makes one random change.
func (a *archive) change(tx *store.Tx) {
	var row Row
	if len(a.rows) > 0 {
		row = pick(a, a.rows)
	}
	switch n := a.IntN(200); {
	case n == 0: // leave a gap, so that few memories span many blocks
		a.must(tx.Exec("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'memories'", a.IntN(2*blockRows)))
	case n < 80 || a.memories[row] == nil:
		if row = a.insert(tx, a.sentence()); n%2 == 0 {
			a.embed(tx, a.spaces[0], row, a.vector())
		}
	case n < 130:
		a.embed(tx, pick(a, a.spaces), row, a.vector(), a.vector())
	case n < 150:
		a.reword(tx, row, a.sentence())
	case n < 175:
		a.relabel(a.memories[row])
		a.must(tx.Update(a.memories[row]))
	default:
		a.remove(tx, row)
	}
}

func (a *archive) filter() Filter {
	var f Filter
	for range a.IntN(3) {
		switch a.IntN(9) {
		case 0:
			f.Namespaces = pick(a, [][]string{{}, {""}, {"work"}, {"", "home"}, {"unknown"}})
		case 1:
			f.Tags = pick(a, [][]string{{"a"}, {"a", "b"}, {"apple"}})
		case 2:
			f.Channel = pick(a, labels)
		case 3:
			f.Person = personID
		case 4:
			f.Speaker = pick(a, speakers)
		case 5:
			f.Conversation = pick(a, labels)
		case 6:
			f.Privacy = memory.Public
		case 7:
			f.Since = a.moment()
		case 8:
			f.Until = a.moment()
		}
	}
	return f
}
