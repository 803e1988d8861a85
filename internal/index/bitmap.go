package index

import (
	"iter"
	"math/bits"
)

// A bitmap is a set of offsets in one block.
type bitmap [blockRows / 64]uint64

func (m *bitmap) has(offset int) bool { return m[offset>>6&63]>>(offset&63)&1 != 0 }
func (m *bitmap) add(offset int)      { m[offset>>6&63] |= 1 << (offset & 63) }
func (m *bitmap) remove(offset int)   { m[offset>>6&63] &^= 1 << (offset & 63) }

func (m *bitmap) intersect(other *bitmap) {
	for i := range m {
		m[i] &= other[i]
	}
}

// all yields the offsets in order. The one just yielded may be removed.
func (m *bitmap) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range m {
			for word := m[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 | bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// nthBit returns the position of the set bit of word that has n set bits below it.
func nthBit(word uint64, n int) int {
	for range n {
		word &= word - 1
	}
	return bits.TrailingZeros64(word)
}
