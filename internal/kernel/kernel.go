// Package kernel is the arithmetic of a transformer encoder: int8 matrix
// products, attention, layer normalisation and GELU.
//
// Each operation is built from a few primitives. portable.go defines them in
// Go, and the program in gen writes the same ones in assembly for each
// instruction set. Every length is a multiple of [Align] unless a comment says
// otherwise.
package kernel

//go:generate go run ./gen

// Align divides every row length that the kernels accept.
const Align = mixed * panelColumns

// A Set is the primitives of one instruction set.
type Set struct {
	Name string

	lanes       int     // float32 values in a vector
	tileColumns int     // columns that one call of multiply yields
	limit       float32 // the largest quantised activation or weight
	zero        float32 // how a zero activation is stored: x86 wants them unsigned

	rowStart func(x []byte) int // nil unless the set pairs its steps; see winograd.go

	multiply  []multiplyFunc // by number of rows, from one
	product   [2]productFunc // by number of vectors in a row, from one
	quantize  func(dst []byte, x, rotated []float32, limit, zero float32) (scale float32)
	transpose func(dst, src []float32, stride int)
	softmax   func(x []float32, rows int)
	layerNorm func(x, factors, delta, gain, bias []float32, epsilon float32)
	gelu      func(x []float32)
}

// A multiplyFunc computes one tile of an int8 product from rows of the given
// depth, their headers, and panels of a [Matrix]. While it runs
// it prefetches 16*depth bytes that start ahead bytes after the panels do.
type multiplyFunc func(dst []float32, stride int, rows []byte, depth int, headers []rowHeader, panels []byte, ahead int)

// A productFunc sets dst[i][j] to the sum over d of a[i*aRow+d*aStep] * b[d][j].
// It may round rows up to a multiple of 8.
type productFunc func(dst []float32, stride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int)

// Available lists the sets that this processor can run, fastest first. The
// last is the portable one. GODEBUG=cpu.avx512f=off and the like remove sets.
func Available() []*Set {
	return append(accelerated(), portable())
}

// LayerNorm sets the row x to x*factors + delta, normalised.
func (s *Set) LayerNorm(x, factors, delta, gain, bias []float32, epsilon float32) {
	s.layerNorm(x, factors[:len(x)], delta[:len(x)], gain[:len(x)], bias[:len(x)], epsilon)
}

// GELU applies the Gaussian error linear unit to x in place.
func (s *Set) GELU(x []float32) { s.gelu(x) }
