package index

import (
	"iter"
	"slices"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/text"
	"cortex/internal/vector"
)

// A record holds the attributes of a memory that are not posted.
type record struct {
	time            int64 // microseconds since 1970
	traits          uint64
	salience, decay float32
	length          uint16
}

// An entry is all that the index knows of one memory.
type entry struct {
	record
	row          Row
	conversation hash   // 0 for none; it covers the namespace too
	speaker      hash   // 0 for none
	number       int32  // of the conversation, for an entry in a tail
	terms        []hash // words, with repeats, and attributes
	name         []hash // the words of the speaker's name
	vectors      []spaceVector
}

type spaceVector struct {
	space int64
	vector.Stored
}

// vector returns the entry's vectors in a space, or none.
func (e *entry) vector(space int64) vector.Stored {
	for _, v := range e.vectors {
		if v.space == space {
			return v.Stored
		}
	}
	return nil
}

// A reader makes entries from the memories and vectors of one transaction.
type reader struct {
	tx       *store.Tx
	hasher   hasher
	analyzer text.Analyzer
	terms    []hash
}

func newReader(tx *store.Tx) *reader { return &reader{tx: tx, hasher: newHasher(tx.Key())} }

// entries reads those of rows, which ascend, that exist and can be searched.
func (r *reader) entries(rows []Row) ([]*entry, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	spaces, err := store.Column[int64](r.tx.Query("SELECT space FROM spaces WHERE vectors != 0"))
	if err != nil {
		return nil, err
	}
	var entries []*entry
	for first, last := range runs(rows) {
		start := len(entries)
		err := r.tx.Query(selectEntries, first, last, memory.Archived).Each(func(row store.Row) error {
			e, err := r.entry(row)
			entries = append(entries, e)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, space := range spaces {
			err := eachVector(r.tx, space, first, last, func(row Row, v vector.Stored) {
				if e := find(entries[start:], row); e != nil {
					e.vectors = append(e.vectors, spaceVector{space, slices.Clone(v)})
				}
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

const selectEntries = `SELECT row, time, salience, decay, namespace, privacy, channel, person, speaker, conversation, tags, text
	FROM memories WHERE row BETWEEN ? AND ? AND tier != ?`

func (r *reader) entry(row store.Row) (*entry, error) {
	e := &entry{row: Row(row.Int64(0))}
	e.time, e.salience, e.decay = row.Int64(1), float32(row.Float(2)), float32(row.Float(3))

	namespace := r.hasher.sum(namespaceField, row.Raw(4)) // a filter can ask for none
	r.terms = append(r.terms[:0], namespace)
	r.post(privacyField, row.Raw(5))
	r.post(channelField, row.Raw(6))
	r.post(personField, row.Raw(7))
	if e.speaker = r.post(speakerField, row.Raw(8)); e.speaker != 0 {
		r.analyzer.Each(row.Text(8), func(term []byte, kind text.Kind) {
			if kind != text.Character {
				e.name = append(e.name, r.hasher.sum(wordField, term))
			}
		})
	}
	if conversation := r.post(conversationField, row.Raw(9)); conversation != 0 {
		e.conversation = conversation ^ namespace
	}
	var tags []string
	if err := row.JSON(10, &tags); err != nil {
		return nil, err
	}
	for _, tag := range tags {
		r.post(tagField, []byte(tag))
	}

	said := row.Text(11)
	e.traits = text.Traits(said, row.Time(1))
	r.analyzer.Each(said, func(term []byte, kind text.Kind) {
		r.terms = append(r.terms, r.hasher.sum(wordField, term))
		if kind == text.Word && e.length < maxLength {
			e.length++
		}
	})
	e.terms = slices.Clone(r.terms)
	return e, nil
}

// post adds an attribute to the entry's terms and returns its hash, or 0 if it is empty.
func (r *reader) post(f field, value []byte) hash {
	if len(value) == 0 {
		return 0
	}
	h := r.hasher.sum(f, value)
	r.terms = append(r.terms, h)
	return h
}

// eachVector calls fn for the rows from first to last that have vectors in the
// space. Their bytes are valid only during the call.
func eachVector(tx *store.Tx, space int64, first, last Row, fn func(Row, vector.Stored)) error {
	base := store.VectorKey(space, 0)
	const query = "SELECT key, data FROM vectors WHERE key BETWEEN ? AND ?"
	return tx.Query(query, base+int64(first), base+int64(last)).Each(func(r store.Row) error {
		row := r.Int64(0) - base
		v, err := vector.Parse(r.Raw(1))
		if err != nil || row < int64(first) || row > int64(last) {
			return errDamaged
		}
		if v.Chunks() > 0 && v.Dim() > 0 {
			fn(Row(row), v)
		}
		return nil
	})
}

// runs yields the first and last of each stretch of consecutive rows.
func runs(rows []Row) iter.Seq2[Row, Row] {
	return func(yield func(first, last Row) bool) {
		for len(rows) > 0 {
			n := 1
			for n < len(rows) && rows[n] == rows[n-1]+1 {
				n++
			}
			if !yield(rows[0], rows[n-1]) {
				return
			}
			rows = rows[n:]
		}
	}
}

// find returns the entry of a row among entries, which ascend, or nil.
func find(entries []*entry, row Row) *entry {
	i, ok := slices.BinarySearchFunc(entries, row, func(e *entry, row Row) int { return int(e.row - row) })
	if !ok {
		return nil
	}
	return entries[i]
}
