package vector

import (
	"encoding/binary"
	"math"
	"slices"
)

// lanes is the number of codes that a kernel scores at once.
const lanes = 64

// Codes holds a sketch of each of a list of vectors: the signs of its
// difference from the list's centre, and a factor that turns a dot product with
// those signs into an estimate of the cosine, as in RaBitQ (Gao and Long, 2024).
// Without the centre, a model whose vectors all lean one way would give them
// all the same signs.
type Codes struct {
	centre  []float32
	factors []float32
	top     float32 // no factor is larger
	// signs has groups of 64 codes. A group holds the first byte of each code,
	// then the second of each, and so on; see place.
	signs []byte
}

// NewCodes returns the codes of every chunk in vectors, in order, around their
// mean. The vectors have the given dimension.
func NewCodes(dim int, vectors []Stored) *Codes {
	c := &Codes{centre: make([]float32, dim)}
	unit, n := make([]float32, dim), 0
	for _, s := range vectors {
		for i := range s.Chunks() {
			s.Unit(i, unit)
			for j, x := range unit {
				c.centre[j] += x
			}
			n++
		}
	}
	for j := range c.centre {
		c.centre[j] /= float32(max(n, 1))
	}
	c.Add(vectors...)
	return c
}

// Len returns the number of codes.
func (c *Codes) Len() int { return len(c.factors) }

// Lean returns the mean cosine between the vectors that NewCodes was given.
func (c *Codes) Lean() float32 { return dotFloats(c.centre, c.centre) }

// width returns the bytes in a code.
func width(dim int) int { return (dim + 7) / 8 }

// place returns where code i starts in signs; its bytes are 64 apart. Kernels
// split bytes into even and odd to widen them, so the first half of a group
// takes the even places and the scores come out in order.
func (c *Codes) place(i int) int {
	return i/lanes*lanes*width(len(c.centre)) + i%32*2 + i%lanes/32
}

// Add appends the code of every chunk in vectors.
func (c *Codes) Add(vectors ...Stored) {
	dim := len(c.centre)
	residual := make([]float32, width(dim)*8)
	for _, s := range vectors {
		for i := range s.Chunks() {
			s.Unit(i, residual)
			for j, x := range c.centre {
				residual[j] -= x
			}
			if c.Len()%lanes == 0 {
				c.signs = append(c.signs, make([]byte, lanes*width(dim))...)
			}
			code := c.signs[c.place(c.Len()):]
			var sum float32
			for j := range width(dim) {
				var signs uint32
				var part float32
				for bit, x := range residual[j*8:][:8] {
					bits := math.Float32bits(x)
					signs |= (^bits >> 31) << (bit & 7)
					part += math.Float32frombits(bits &^ (1 << 31))
				}
				code[j*lanes] = byte(signs)
				sum += part
			}
			factor := dotFloats(residual, residual) / max(sum, smallestPeak)
			c.factors = append(c.factors, factor)
			c.top = max(c.top, factor)
		}
	}
}

// AppendTo appends the codes in the form that ParseCodes reads.
func (c *Codes) AppendTo(b []byte) []byte {
	for _, x := range slices.Concat(c.centre, c.factors) {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(x))
	}
	return append(b, c.signs...)
}

// ParseCodes reads n codes of a dimension, keeping no reference to data.
func ParseCodes(data []byte, dim, n int) (*Codes, error) {
	groups := (n + lanes - 1) / lanes
	if dim < 1 || n < 0 || dim > len(data) || n > len(data) || len(data) != 4*(dim+n)+groups*lanes*width(dim) {
		return nil, ErrMalformed
	}
	floats := make([]float32, dim+n)
	for i := range floats {
		floats[i] = getFloat(data[4*i:])
	}
	c := &Codes{centre: floats[:dim:dim], factors: floats[dim:], signs: slices.Clone(data[4*len(floats):])}
	for _, factor := range c.factors {
		if factor > c.top {
			c.top = factor
		}
	}
	return c, nil
}
