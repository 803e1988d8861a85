package index

import (
	"iter"
	"math/bits"
	"slices"

	"cortex/internal/store"
)

// A View is the memories that one transaction sees through one filter. Every
// count and list covers these alone, as if the archive held no others, and
// archived memories are in no View. It is for one goroutine.
//
// A method that cannot read the archive returns what it has; check [View.Err]
// before using any result.
type View struct {
	tx     *store.Tx
	hasher hasher
	*selection
	slabbed bool // this view has had its one try at loading a slab
	err     error
}

// View returns the memories that pass the filter. It is valid as long as tx.
func (ix *Index) View(tx *store.Tx, f Filter) (*View, error) {
	s, err := ix.snapshot(tx)
	if err != nil {
		return nil, err
	}
	v := &View{tx: tx, hasher: s.hasher}
	v.selection, err = s.selection(tx, newCondition(f, &v.hasher))
	return v, err
}

// Err returns the first failure to read the archive.
func (v *View) Err() error { return v.err }

func (v *View) failed(err error) bool {
	if v.err == nil {
		v.err = err
	}
	return err != nil
}

// Len returns the number of memories.
func (v *View) Len() int { return v.memories }

// Length returns the sum of the memories' lengths.
func (v *View) Length() int { return v.length }

// RowLimit returns a number above every row, for sizing a table by row.
func (v *View) RowLimit() int {
	limit := len(v.blocks) * blockRows
	if len(v.tail) > 0 {
		limit = max(limit, int(v.tail[len(v.tail)-1].row)+1)
	}
	return limit
}

// Conversations returns how many conversations have a memory in the view, and
// the totals of each by its number. Those at 0 are of the memories outside any
// conversation. The caller must not change the slice.
func (v *View) Conversations() (int, []Totals) { return v.conversations, v.byConversation }

// A Doc holds the attributes of a memory.
type Doc struct {
	Time            int64  // microseconds since 1970
	Traits          uint64 // from text.Traits
	Speaker         uint64 // equal for equal names; 0 for none
	Conversation    int32  // a small number that holds only in this process; 0 for none
	Length          int32  // in terms of the kind text.Word, up to 4,095
	Salience, Decay float32
}

func (r *record) doc(speaker hash, conversation int32) Doc {
	return Doc{r.time, r.traits, speaker, conversation, int32(r.length), r.salience, r.decay}
}

// packed returns the block that has a row of the view, or nil.
func (v *View) packed(row Row) *blockSelection {
	if number := blockOf(row); uint(number) < uint(len(v.blocks)) {
		if b := v.blocks[number]; b != nil && b.allowed.has(offsetOf(row)) {
			return b
		}
	}
	return nil
}

// Doc returns the attributes of a row, and whether it is in the view.
func (v *View) Doc(row Row) (Doc, bool) {
	if b, offset := v.packed(row), offsetOf(row); b != nil {
		return b.records[offset].doc(b.speakers[b.speakerAt[offset]], b.numbers[b.conversationAt[offset]]), true
	}
	if e := find(v.tail, row); e != nil {
		return e.doc(e.speaker, e.number), true
	}
	return Doc{}, false
}

// Conversation returns the Conversation of a row's [Doc], or 0, at less cost.
func (v *View) Conversation(row Row) int32 {
	if b := v.packed(row); b != nil {
		return b.numbers[b.conversationAt[offsetOf(row)]]
	}
	if e := find(v.tail, row); e != nil {
		return e.number
	}
	return 0
}

// reach is how many rows of other conversations may lie between two turns that
// still count as neighbours.
const reach = 64

// Neighbour returns the turn of the same conversation that arrived next after
// row if step is 1, or last before it if step is -1.
func (v *View) Neighbour(row, step Row) (Row, bool) {
	conversation := v.Conversation(row)
	if conversation == 0 || v.byConversation[conversation].Memories == 1 {
		return 0, false
	}
	for range reach {
		if row += step; v.Conversation(row) == conversation {
			return row, true
		}
	}
	return 0, false
}

// A Posting says that a memory has a term.
type Posting struct {
	Row          Row
	Conversation int32  // as in Doc
	Count        uint16 // up to 255
	Length       uint16 // as in Doc
}

// Postings appends to list a posting for each memory that has a term from
// package text, in order of row.
func (v *View) Postings(list []Posting, term string) []Posting {
	h := v.hasher.sum(wordField, []byte(term))
	start := len(list)
	for _, b := range v.blocks {
		if b == nil {
			continue
		}
		packed, err := b.postings(v.tx, h)
		if v.failed(err) {
			return list
		}
		n, base := len(list), rowAt(b.number, 0)
		list = slices.Grow(list, len(packed))[:n+len(packed)]
		allowed, places, numbers := &b.allowed, b.conversationAt, b.numbers
		for _, p := range packed {
			if offset := postingOffset(p); allowed.has(offset) {
				list[n] = Posting{base + Row(offset), numbers[places[offset]], postingCount(p), postingLength(p)}
				n++
			}
		}
		list = list[:n]
	}

	var late []Posting
	for _, e := range v.tail {
		count := 0
		for _, t := range e.terms {
			if t == h {
				count++
			}
		}
		if count > 0 {
			late = append(late, Posting{e.row, e.number, uint16(min(count, maxCount)), e.length})
		}
	}
	// Merge from the end, where nearly all of the tail belongs.
	i := len(list) - 1
	list = append(list, late...)
	for to := len(list) - 1; len(late) > 0; to-- {
		if last := len(late) - 1; i >= start && list[i].Row > late[last].Row {
			list[to], i = list[i], i-1
		} else {
			list[to], late = late[last], late[:last]
		}
	}
	return list
}

// Speakers returns the Speaker, as in [Doc], of everyone whose name has a term.
func (v *View) Speakers(term string) []uint64 {
	h := v.hasher.sum(wordField, []byte(term))
	var speakers []hash
	for _, b := range v.blocks {
		if b == nil {
			continue
		}
		for i, _ := slices.BinarySearch(b.nameTerms, h); i < len(b.nameTerms) && b.nameTerms[i] == h; i++ {
			if place := b.nameOwners[i]; b.speaks[place] {
				speakers = append(speakers, b.speakers[place])
			}
		}
	}
	for _, e := range v.tail {
		if slices.Contains(e.name, h) {
			speakers = append(speakers, e.speaker)
		}
	}
	return sortedSet(speakers)
}

// Rows yields every row of the view, in no particular order.
func (v *View) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, b := range v.blocks {
			if b == nil {
				continue
			}
			for offset := range b.allowed.all() {
				if !yield(rowAt(b.number, offset)) {
					return
				}
			}
		}
		for _, e := range v.tail {
			if !yield(e.row) {
				return
			}
		}
	}
}

// Sample returns up to n rows spread evenly over the view, ascending. The caller
// must not change them.
func (v *View) Sample(n int) []Row {
	n = min(n, v.memories)
	if known := v.sample.Load(); known != nil && len(*known) == n {
		return *known
	}
	sample, passed, tail := make([]Row, 0, n), 0, v.tail
	for number := 0; len(sample) < n; number++ {
		var rows bitmap
		if number < len(v.blocks) && v.blocks[number] != nil {
			rows = v.blocks[number].allowed
		}
		for ; len(tail) > 0 && blockOf(tail[0].row) == number; tail = tail[1:] {
			rows.add(offsetOf(tail[0].row))
		}
		for i, word := range rows {
			count := bits.OnesCount64(word)
			for len(sample) < n {
				skip := (2*len(sample)+1)*v.memories/(2*n) - passed
				if skip >= count {
					break
				}
				sample = append(sample, rowAt(number, i*64+nthBit(word, skip)))
			}
			passed += count
		}
	}
	v.sample.Store(&sample)
	return sample
}
