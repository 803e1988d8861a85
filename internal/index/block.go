package index

import (
	"slices"
	"sync/atomic"

	"cortex/internal/store"
	"cortex/internal/vector"
)

// A block is what has been read of one stored block. Any transaction that sees
// its stamp would read the same parts, so whichever needs one first loads it.
type block struct {
	attributes
	number  int
	stamp   uint64
	numbers []int32 // the Index's number for each of conversations

	shards     [shards]atomic.Pointer[shard]
	inSpace    []blockSpace // one for each of spaces
	selections recent[blockSelection]
}

type blockSpace struct {
	sketch  atomic.Pointer[sketch]
	slab    atomic.Pointer[slab]
	fetches atomic.Int32 // vectors read one by one, for want of the slab
}

// A slab holds the 8-bit vectors of a block in one space, but for the rows that
// had changed when it was read. An older transaction may still need those.
type slab struct {
	void bitmap
	data []byte
	ends [blockRows + 1]uint32
}

func (s *slab) vector(offset int) vector.Stored { return s.data[s.ends[offset]:s.ends[offset+1]] }

func readBlock(tx *store.Tx, number int, stamp uint64) (*block, error) {
	b := &block{number: number, stamp: stamp}
	if err := readPart(tx, number, attributesPart, b.parse); err != nil {
		return nil, err
	}
	b.inSpace = make([]blockSpace, len(b.spaces))
	return b, nil
}

func (b *block) shard(tx *store.Tx, i int) (*shard, error) {
	if s := b.shards[i].Load(); s != nil {
		return s, nil
	}
	s := new(shard)
	if err := readPart(tx, b.number, firstShardPart+i, s.parse); err != nil {
		return nil, err
	}
	b.shards[i].Store(s)
	return s, nil
}

func (b *block) postings(tx *store.Tx, term hash) ([]posting, error) {
	s, err := b.shard(tx, shardOf(term))
	if err != nil {
		return nil, err
	}
	return s.lookUp(term), nil
}

// sketch returns the codes of spaces[i].
func (b *block) sketch(tx *store.Tx, i int) (*sketch, error) {
	if s := b.inSpace[i].sketch.Load(); s != nil {
		return s, nil
	}
	s := new(sketch)
	if err := readPart(tx, b.number, firstCodesPart+i, func(d *decoder) { s.parse(d, b.spaces[i].dim) }); err != nil {
		return nil, err
	}
	b.inSpace[i].sketch.Store(s)
	return s, nil
}

// loadSlab reads the vectors of spaces[i], in a transaction for which the void
// rows have changed.
func (b *block) loadSlab(tx *store.Tx, i int, void []Row) (*slab, error) {
	codes, err := b.sketch(tx, i)
	if err != nil {
		return nil, err
	}
	key := b.spaces[i]
	s := &slab{void: *offsets(void), data: make([]byte, 0, len(codes.owners)*vector.Size(key.dim))}
	err = eachVector(tx, key.space, rowAt(b.number, 0), rowAt(b.number, blockRows-1), func(row Row, v vector.Stored) {
		if b.live.has(offsetOf(row)) {
			s.data = append(s.data, v...)
			s.ends[offsetOf(row)+1] = uint32(len(s.data))
		}
	})
	if err != nil {
		return nil, err
	}
	for offset := range blockRows {
		s.ends[offset+1] = max(s.ends[offset+1], s.ends[offset])
	}
	b.inSpace[i].slab.Store(s)
	return s, nil
}

// space returns the index of key in spaces, or -1.
func (b *block) space(key spaceKey) int { return slices.Index(b.spaces, key) }
