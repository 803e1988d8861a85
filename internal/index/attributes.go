package index

import (
	"encoding/binary"
	"math"
	"slices"
)

// attributes is the part of a block that every search reads.
type attributes struct {
	live    bitmap   // the offsets that hold a memory
	records []record // by offset, up to the last live one

	// By offset, places in the two lists below, which begin with 0 for none.
	conversationAt, speakerAt []uint16
	conversations, speakers   []hash

	// nameTerms ascend, and each is a word in the name of the speaker whose
	// place is at the same index of nameOwners.
	nameTerms  []hash
	nameOwners []uint16

	spaces []spaceKey // one for each part of codes
}

// A spaceKey names vectors that can be compared with each other.
type spaceKey struct {
	space int64
	dim   int
}

const recordSize = 26

func (a *attributes) appendTo(b []byte) []byte {
	le := binary.LittleEndian
	b = appendNumbers(b, a.live[:])
	b = appendCount(slices.Grow(b, (recordSize+4)*len(a.records)), len(a.records))
	for _, r := range a.records {
		b = le.AppendUint64(le.AppendUint64(b, uint64(r.time)), r.traits)
		b = le.AppendUint32(le.AppendUint32(b, math.Float32bits(r.salience)), math.Float32bits(r.decay))
		b = le.AppendUint16(b, r.length)
	}
	b = appendNumbers(appendNumbers(b, a.conversationAt), a.conversations)
	b = appendNumbers(appendNumbers(b, a.speakerAt), a.speakers)
	b = appendNumbers(appendNumbers(b, a.nameTerms), a.nameOwners)
	b = appendCount(b, len(a.spaces))
	for _, key := range a.spaces {
		b = appendCount(appendCount(b, int(key.space)), key.dim)
	}
	return b
}

func (a *attributes) parse(d *decoder) {
	le := binary.LittleEndian
	live := numbers[uint64](d)
	d.require(len(live) == len(a.live))
	copy(a.live[:], live)
	data := d.take(d.count() * recordSize)
	a.records = make([]record, len(data)/recordSize)
	for i := range a.records {
		r := (*[recordSize]byte)(data[i*recordSize:])
		a.records[i] = record{
			time: int64(le.Uint64(r[0:])), traits: le.Uint64(r[8:]),
			salience: math.Float32frombits(le.Uint32(r[16:])), decay: math.Float32frombits(le.Uint32(r[20:])),
			length: le.Uint16(r[24:]),
		}
	}
	a.conversationAt, a.conversations = numbers[uint16](d), numbers[hash](d)
	a.speakerAt, a.speakers = numbers[uint16](d), numbers[hash](d)
	a.nameTerms, a.nameOwners = numbers[hash](d), numbers[uint16](d)
	for n := d.count(); n > 0 && !d.failed; n-- {
		a.spaces = append(a.spaces, spaceKey{int64(d.count()), d.count()})
	}

	n := len(a.records)
	d.require(n <= blockRows && len(a.conversationAt) == n && len(a.speakerAt) == n && len(a.nameOwners) == len(a.nameTerms))
	d.require(allBelow(a.conversationAt, len(a.conversations)) && allBelow(a.speakerAt, len(a.speakers)))
	d.require(allBelow(a.nameOwners, len(a.speakers)) && len(a.conversations) > 0)
	for offset := n; offset < blockRows; offset++ {
		d.require(!a.live.has(offset))
	}
}

func allBelow(places []uint16, limit int) bool {
	return len(places) == 0 || int(slices.Max(places)) < limit
}

// with returns the attributes without the changed offsets and with the entries,
// and with no spaces. The result does not depend on the order in which memories
// came and went.
func (a *attributes) with(changed *bitmap, entries []*entry) attributes {
	var next attributes
	rows, names := make([]entry, blockRows), map[hash][]hash{}
	for offset := range a.live.all() {
		if !changed.has(offset) {
			next.live.add(offset)
			e := &rows[offset]
			e.record, e.conversation, e.speaker = a.records[offset], a.conversations[a.conversationAt[offset]], a.speakers[a.speakerAt[offset]]
		}
	}
	for i, term := range a.nameTerms {
		speaker := a.speakers[a.nameOwners[i]]
		names[speaker] = append(names[speaker], term)
	}
	for _, e := range entries {
		next.live.add(offsetOf(e.row))
		rows[offsetOf(e.row)], names[e.speaker] = *e, e.name
	}
	for len(rows) > 0 && !next.live.has(len(rows)-1) {
		rows = rows[:len(rows)-1]
	}

	next.records = make([]record, len(rows))
	for offset := range rows {
		next.records[offset] = rows[offset].record
	}
	next.conversationAt, next.conversations = dictionary(len(rows), func(offset int) hash { return rows[offset].conversation })
	next.speakerAt, next.speakers = dictionary(len(rows), func(offset int) hash { return rows[offset].speaker })
	owners := map[hash][]uint16{}
	for place, speaker := range next.speakers {
		for _, term := range sortedSet(slices.Clone(names[speaker])) {
			owners[term] = append(owners[term], uint16(place))
		}
	}
	for _, term := range sortedKeys(owners) {
		for _, place := range owners[term] {
			next.nameTerms, next.nameOwners = append(next.nameTerms, term), append(next.nameOwners, place)
		}
	}
	return next
}

// dictionary returns the distinct values of a column, 0 first, and the place of
// each of its n values among them.
func dictionary(n int, value func(int) hash) (places []uint16, values []hash) {
	places, values = make([]uint16, n), []hash{0}
	known := map[hash]uint16{0: 0}
	for i := range places {
		v := value(i)
		place, ok := known[v]
		if !ok {
			place = uint16(len(values))
			known[v], values = place, append(values, v)
		}
		places[i] = place
	}
	return places, values
}
