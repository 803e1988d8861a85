package index

import (
	"slices"

	"cortex/internal/store"
	"cortex/internal/vector"
)

// A sketch holds the 1-bit codes of a block's vectors in one space.
type sketch struct {
	codes   *vector.Codes
	owners  []uint16 // the offset that each code belongs to
	centred int      // how many vectors the centre of the codes is the mean of
}

func (s *sketch) appendTo(b []byte) []byte {
	return s.codes.AppendTo(appendNumbers(appendCount(b, s.centred), s.owners))
}

func (s *sketch) parse(d *decoder, dim int) {
	s.centred, s.owners = d.count(), numbers[uint16](d)
	var err error
	s.codes, err = vector.ParseCodes(d.take(len(d.rest)), dim, len(s.owners))
	d.require(err == nil && allBelow(s.owners, blockRows))
}

// A batch is vectors on their way into a sketch.
type batch struct {
	vectors []vector.Stored
	owners  []uint16 // one for each chunk
}

func (b *batch) add(row Row, v vector.Stored) {
	b.vectors = append(b.vectors, v)
	for range v.Chunks() {
		b.owners = append(b.owners, uint16(offsetOf(row)))
	}
}

func (b *batch) sketch(dim int) *sketch {
	return &sketch{vector.NewCodes(dim, b.vectors), b.owners, len(b.owners)}
}

// extend adds a batch, unless the sketch must be made anew: because its centre
// is the mean of too few of the vectors, or holds a trace of a changed one.
func (s *sketch) extend(changed *bitmap, added *batch) bool {
	if len(s.owners)+len(added.owners) > 2*s.centred ||
		slices.ContainsFunc(s.owners, func(offset uint16) bool { return changed.has(int(offset)) }) {
		return false
	}
	s.codes.Add(added.vectors...)
	s.owners = append(s.owners, added.owners...)
	return true
}

// readBatch reads the vectors of a block's live rows.
func readBatch(tx *store.Tx, number int, key spaceKey, live *bitmap) (*batch, error) {
	b := new(batch)
	return b, eachVector(tx, key.space, rowAt(number, 0), rowAt(number, blockRows-1), func(row Row, v vector.Stored) {
		if live.has(offsetOf(row)) && v.Dim() == key.dim {
			b.add(row, slices.Clone(v))
		}
	})
}
