package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// panelColumns is the width of a panel: sixteen groups of four bytes fill a
// cache line and the widest vector.
const panelColumns = 16

// A Matrix is the weights and bias of a linear layer, rotated like the
// activations in [Rows] and quantised to int8 with a scale for each column.
//
// Data is a series of panels, the same for every instruction set. A panel is
//
//	start   [16]int32 // -128 times the column's sum, which cancels x86's offset
//	weights [Depth/4][16][4]int8
//	scale   [16]float32
//	bias    [16]float32
type Matrix struct {
	Data           []byte
	Depth, Columns int
}

func panelSize(depth int) int { return panelColumns * (depth + 3*4) }

type panel struct {
	start       *[panelColumns]int32
	weights     []byte
	scale, bias *[panelColumns]float32
}

func panelOf(data []byte, depth int) panel {
	const line = 4 * panelColumns
	end := len(data[:panelSize(depth)]) - 2*line
	return panel{
		start:   (*[panelColumns]int32)(unsafe.Pointer(&data[0])),
		weights: data[line:end],
		scale:   (*[panelColumns]float32)(unsafe.Pointer(&data[end])),
		bias:    (*[panelColumns]float32)(unsafe.Pointer(&data[end+line])),
	}
}

// Pack quantises a linear layer whose weights hold one output after another.
func Pack(weights, bias []float32) Matrix {
	m := Matrix{Columns: len(bias), Depth: len(weights) / len(bias)}
	m.Data = make([]byte, m.Columns/panelColumns*panelSize(m.Depth))
	q, rotated := make([]byte, m.Depth), make([]float32, m.Depth)
	for c := range m.Columns {
		p, lane := panelOf(m.Data[c/panelColumns*panelSize(m.Depth):], m.Depth), c%panelColumns
		rotate(rotated, weights[c*m.Depth:][:m.Depth])
		// Rotating both factors multiplies their product by the number mixed.
		p.scale[lane] = narrowWeights(q, rotated) / mixed
		p.bias[lane] = bias[c]
		for d, v := range q {
			p.weights[d/4*4*panelColumns+lane*4+d%4] = v
			p.start[lane] -= 128 * int32(int8(v))
		}
	}
	return m
}

// narrowWeights quantises a column so that x86 without VNNI can sum its
// products four at a time in 16 bits: in each such group the positive weights
// add up to at most 128, and so do the negative ones. That costs less than a
// bit of precision, and makes those kernels nearly twice as fast.
func narrowWeights(dst []byte, column []float32) (scale float32) {
	peak := float32(tiny)
	for eight := range slices.Chunk(column, 8) {
		for _, first := range [...]int{0, 2} {
			var sum, size float32
			for _, i := range [...]int{0, 1, 4, 5} {
				sum, size = sum+eight[first+i], size+abs(eight[first+i])
			}
			if larger := (size + abs(sum)) / 2; larger > peak {
				peak = larger
			}
		}
	}
	const limit = 126 // rounding may add a half to each of the four
	return round(dst, column, peak/limit)
}

// Narrow quantises values of any length to int8 in -127..127 and returns the
// scale that restores them.
func Narrow(dst []byte, values []float32) (scale float32) {
	peak := float32(tiny)
	for _, v := range values {
		if a := abs(v); a > peak {
			peak = a
		}
	}
	return round(dst, values, peak/127)
}

// round writes values as whole numbers of steps, and returns the step.
func round(dst []byte, values []float32, step float32) float32 {
	factor := 1 / step
	for i, v := range values {
		dst[i] = byte(int8(math.RoundToEven(float64(v * factor))))
	}
	return step
}

// Rows holds activations quantised to eight bits.
//
// A few of BERT's activations are fifty times the size of the rest, and would
// leave those only a few steps. So each row has a scale of its own, and is first
// rotated by a small Hadamard transform, which spreads an outlier over several
// values. A row's result never depends on the other rows.
type Rows struct {
	data            []byte
	scales, rotated []float32
	depth           int
}

// Resize makes a buffer n long, with undefined content, and returns it.
func Resize[T any](buffer *[]T, n int) []T {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// Quantize fills dst with the rows of x, reusing its memory.
func (s *Set) Quantize(dst *Rows, x []float32, depth int) {
	dst.depth = depth
	Resize(&dst.data, len(x))
	Resize(&dst.rotated, depth)
	for i := range Resize(&dst.scales, len(x)/depth) {
		dst.scales[i] = s.quantize(dst.data[i*depth:][:depth], x[i*depth:][:depth], dst.rotated, s.zero)
	}
}

// Linear sets dst to rows times m, plus m's bias.
func (s *Set) Linear(dst []float32, rows *Rows, m Matrix) {
	n := len(rows.scales)
	if rows.depth != m.Depth || len(dst) < n*m.Columns {
		panic("kernel: shapes do not match")
	}
	tiles := (n + len(s.multiply) - 1) / len(s.multiply)
	low, taller := n/tiles, n%tiles
	size := s.tileColumns / panelColumns * panelSize(m.Depth)
	for c, data := 0, m.Data; c < m.Columns; c, data = c+s.tileColumns, data[size:] {
		for t, r := 0, 0; t < tiles; t++ {
			height := low
			if t < taller {
				height++
			}
			// The weights exceed the inner caches, so the first tiles of these
			// columns fetch those of the next, a panel each.
			ahead := min(size+t*panelSize(m.Depth), 2*size-panelSize(m.Depth))
			s.multiply[height-1](dst[r*m.Columns+c:], m.Columns, rows.data[r*m.Depth:], m.Depth, rows.scales[r:], data[:size], ahead)
			r += height
		}
	}
}
