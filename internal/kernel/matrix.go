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
// Data is a series of panels, for the set that packed it. A panel is
//
//	start   [16]int32 // cancels what the set's way to multiply adds to a column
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
func (s *Set) Pack(weights, bias []float32) Matrix {
	m := Matrix{Columns: len(bias), Depth: len(weights) / len(bias)}
	m.Data = make([]byte, m.Columns/panelColumns*panelSize(m.Depth))
	q, rotated := make([]byte, m.Depth), make([]float32, m.Depth)
	for c := range m.Columns {
		p, lane := panelOf(m.Data[c/panelColumns*panelSize(m.Depth):], m.Depth), c%panelColumns
		rotate(rotated, weights[c*m.Depth:][:m.Depth])
		// Rotating both factors multiplies their product by the number mixed.
		p.scale[lane] = narrow(q, rotated, s.limit) / mixed
		p.bias[lane] = bias[c]
		if s.rowStart != nil {
			p.start[lane] = pairWeights(q, int32(s.zero))
		} else {
			for _, v := range q {
				p.start[lane] -= int32(s.zero) * int32(int8(v))
			}
		}
		for d, v := range q {
			p.weights[d/4*4*panelColumns+lane*4+d%4] = v
		}
	}
	return m
}

// Narrow quantises values of any length to int8 in -127..127 and returns the
// scale that restores them.
func Narrow(dst []byte, values []float32) (scale float32) { return narrow(dst, values, math.MaxInt8) }

func narrow(dst []byte, values []float32, limit float32) (scale float32) {
	peak := float32(tiny)
	for _, v := range values {
		if a := abs(v); a > peak {
			peak = a
		}
	}
	factor := limit / peak
	for i, v := range values {
		dst[i] = byte(int8(math.RoundToEven(float64(v * factor))))
	}
	return peak / limit
}

// Rows holds activations quantised to a byte.
//
// A few of BERT's activations are fifty times the size of the rest, and would
// leave those only a few steps. So each row has a scale of its own, and is first
// rotated by a small Hadamard transform, which spreads an outlier over several
// values. A row's result never depends on the other rows.
type Rows struct {
	data    []byte
	headers []rowHeader
	rotated []float32
	depth   int
}

// The assembly reads a rowHeader by these offsets.
type rowHeader struct {
	scale float32
	start int32 // what the row's sums start from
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
	for i := range Resize(&dst.headers, len(x)/depth) {
		row := dst.data[i*depth:][:depth]
		dst.headers[i] = rowHeader{scale: s.quantize(row, x[i*depth:][:depth], dst.rotated, s.limit, s.zero)}
		if s.rowStart != nil {
			dst.headers[i].start = int32(s.rowStart(row))
		}
	}
}

// Linear sets dst to rows times m, plus m's bias.
func (s *Set) Linear(dst []float32, rows *Rows, m Matrix) {
	n := len(rows.headers)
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
			s.multiply[height-1](dst[r*m.Columns+c:], m.Columns, rows.data[r*m.Depth:], m.Depth, rows.headers[r:], data[:size], ahead)
			r += height
		}
	}
}
