// Package index finds memories by their terms, attributes and vectors. It says
// what matches; package rank says how well.
//
// The index lives inside the archive, so it commits with the memories. Rows are
// grouped in blocks of 4,096, and a block is stored as separate parts: one of
// attributes, 32 of postings, and one of 1-bit codes for each vector space. A
// new process reads only the parts that its query needs.
//
// Three rules keep every process right:
//
//   - A row that is in the archive's change feed is void in its block. These
//     rows are the tail, which each reader analyses for itself.
//   - [Pack] reads nothing but its transaction, so no process can write a
//     forgotten term back from its RAM.
//   - A block gets a new random stamp whenever it is written, and whatever a
//     reader caches of a block is tied to that stamp.
//
// Terms and attributes are held only as keyed hashes, on disk and in RAM.
package index

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Row is a memory's place in the archive, as in [memory.Memory].
type Row = int32

// A Filter selects the memories of a [View].
type Filter = memory.Filter

// An Index caches what searches of one archive have read. It is safe for
// concurrent use by transactions of different ages.
type Index struct {
	latest  atomic.Pointer[snapshot]
	loading sync.Mutex // held while a snapshot is made

	conversations map[hash]int32 // numbers from 1, guarded by loading
}

// New returns an empty Index, which loads as it is searched.
func New() *Index { return &Index{conversations: map[hash]int32{}} }

// A snapshot is the index as one transaction sees it. It never changes.
type snapshot struct {
	position
	hasher        hasher
	blocks        []*block // by number; nil where there is none
	changed       []Row    // void in the blocks, ascending
	tail          []*entry // the changed rows that can be searched, ascending
	conversations int32    // no conversation has a higher number
	selections    recent[selection]
}

// A position identifies a state of the archive's memories and vectors.
type position struct {
	stamp int64 // of the directory
	seq   int64 // of the last change since then
}

func (ix *Index) snapshot(tx *store.Tx) (*snapshot, error) {
	var at position
	const query = "SELECT (SELECT stamp FROM index_directory), (SELECT max(seq) FROM changes)"
	if _, err := tx.Query(query).Scan(&at.stamp, &at.seq); err != nil {
		return nil, err
	}
	if s := ix.latest.Load(); s != nil && s.position == at {
		return s, nil
	}
	ix.loading.Lock()
	defer ix.loading.Unlock()
	last := ix.latest.Load()
	s := &snapshot{position: at, hasher: newHasher(tx.Key())}
	var err error
	if last != nil && last.stamp == at.stamp && last.seq <= at.seq {
		s.blocks, s.changed, s.tail = last.blocks, last.changed, last.tail
		err = ix.catchUp(tx, s, last.seq)
	} else {
		err = ix.load(tx, s, last)
	}
	if err != nil {
		return nil, err
	}
	s.conversations = int32(len(ix.conversations))
	// A rollback would give the same position to other changes.
	if !tx.Writing() {
		ix.latest.Store(s)
	}
	return s, nil
}

// load fills s from the archive, taking the blocks that are unchanged from last.
func (ix *Index) load(tx *store.Tx, s, last *snapshot) error {
	dir, err := readDirectory(tx)
	if err != nil {
		return err
	}
	if dir.outdated {
		// Until the next write rebuilds the blocks, every row is in the tail.
		rows, err := allRows(tx)
		if err != nil {
			return err
		}
		return ix.refresh(tx, s, rows)
	}
	s.blocks = make([]*block, len(dir.stamps))
	for number, stamp := range dir.stamps {
		if stamp == 0 {
			continue
		}
		if last != nil && number < len(last.blocks) && last.blocks[number] != nil && last.blocks[number].stamp == stamp {
			s.blocks[number] = last.blocks[number]
			continue
		}
		b, err := readBlock(tx, number, stamp)
		if err != nil {
			return err
		}
		b.numbers = make([]int32, len(b.conversations))
		for i, conversation := range b.conversations {
			b.numbers[i] = ix.number(conversation)
		}
		s.blocks[number] = b
	}
	return ix.catchUp(tx, s, 0)
}

// catchUp brings the changes after seq into the tail of s.
func (ix *Index) catchUp(tx *store.Tx, s *snapshot, seq int64) error {
	rows, err := changedRows(tx, seq)
	if err != nil {
		return err
	}
	return ix.refresh(tx, s, rows)
}

// refresh reads rows, which ascend, into the tail of s. It leaves the slices
// that s had alone, since another snapshot may share them.
func (ix *Index) refresh(tx *store.Tx, s *snapshot, rows []Row) error {
	fresh, err := newReader(tx).entries(rows)
	if err != nil {
		return err
	}
	for _, e := range fresh {
		e.number = ix.number(e.conversation)
	}
	kept := slices.DeleteFunc(slices.Clone(s.tail), func(e *entry) bool {
		_, stale := slices.BinarySearch(rows, e.row)
		return stale
	})
	s.tail = append(kept, fresh...)
	slices.SortFunc(s.tail, func(a, b *entry) int { return int(a.row - b.row) })
	s.changed = sortedSet(slices.Concat(s.changed, rows))
	return nil
}

// number returns the small number that stands for a conversation, or 0 for none.
func (ix *Index) number(conversation hash) int32 {
	n, ok := ix.conversations[conversation]
	if !ok && conversation != 0 {
		n = int32(len(ix.conversations)) + 1
		ix.conversations[conversation] = n
	}
	return n
}

// changedRows returns the rows in the change feed after seq, ascending.
func changedRows(tx *store.Tx, seq int64) ([]Row, error) {
	return rowSet(tx.Query("SELECT row FROM changes WHERE seq > ?", seq))
}

// allRows returns the rows of all memories, ascending.
func allRows(tx *store.Tx) ([]Row, error) { return rowSet(tx.Query("SELECT row FROM memories")) }

func rowSet(query store.Rows) ([]Row, error) {
	var rows []Row
	err := query.Each(func(r store.Row) error {
		row := r.Int64(0)
		if row < 0 || row >= maxRows {
			return errDamaged
		}
		rows = append(rows, Row(row))
		return nil
	})
	return sortedSet(rows), err
}

// sortedSet sorts s in place and drops its repeats.
func sortedSet[T Row | hash](s []T) []T {
	slices.Sort(s)
	return slices.Compact(s)
}

func sortedKeys[V any](m map[hash]V) []hash { return slices.Sorted(maps.Keys(m)) }
