package kernel

import (
	"math"
	"slices"
	"unsafe"
)

// panelColumns is the width of a panel: sixteen groups of four bytes fill a
// cache line and the widest vector.
const panelColumns = 16

// A Matrix is the weights and bias of a linear layer, quantised to int8 with
// one scale for each output column.
//
// Data is a series of panels, the same for every instruction set. A panel is
//
//	weights [Depth/4][16][4]int8
//	scale   [16]float32
//	sum     [16]float32 // of the column's weights, to apply a row's offset
//	bias    [16]float32
type Matrix struct {
	Data           []byte
	Depth, Columns int
}

func panelSize(depth int) int { return panelColumns * (depth + 3*4) }

// trailer returns the three float rows that end a panel.
func trailer(panel []byte, depth int) (scale, sum, bias []float32) {
	t := panel[panelColumns*depth : panelSize(depth)]
	f := unsafe.Slice((*float32)(unsafe.Pointer(&t[0])), 3*panelColumns)
	return f[:panelColumns], f[panelColumns : 2*panelColumns], f[2*panelColumns:]
}

// Pack quantises a linear layer whose weights hold one output after another.
func Pack(weights, bias []float32) Matrix {
	m := Matrix{Columns: len(bias), Depth: len(weights) / len(bias)}
	m.Data = make([]byte, m.Columns/panelColumns*panelSize(m.Depth))
	q := make([]byte, m.Depth)
	for c := range m.Columns {
		panel, lane := m.Data[c/panelColumns*panelSize(m.Depth):], c%panelColumns
		scale := Narrow(q, weights[c*m.Depth:][:m.Depth])
		total := 0
		for d, v := range q {
			panel[d/4*4*panelColumns+lane*4+d%4] = v
			total += int(int8(v))
		}
		scales, sums, biases := trailer(panel, m.Depth)
		scales[lane], sums[lane], biases[lane] = scale, scale*float32(total), bias[c]
	}
	return m
}

// Narrow quantises weights of any length to int8 in -127..127 and returns the
// scale that restores them. Every machine gives the same bytes.
func Narrow(dst []byte, weights []float32) (scale float32) {
	peak := float32(tiny)
	for _, w := range weights {
		if a := abs(w); a > peak {
			peak = a
		}
	}
	factor := 127 / peak
	for i, w := range weights {
		dst[i] = byte(int8(math.RoundToEven(float64(w * factor))))
	}
	return peak / 127
}

// Rows holds activations quantised to eight bits. Each row has its own scale
// and offset, so an outlier coarsens one token only, and a text's vector does
// not depend on what it was batched with.
type Rows struct {
	data   []byte
	scales []float32 // scale and offset of each row
	depth  int
}

// Quantize fills dst with the rows of x, reusing its memory.
func (s *Set) Quantize(dst *Rows, x []float32, depth int) {
	n := len(x) / depth
	dst.depth = depth
	dst.data = slices.Grow(dst.data[:0], len(x))[:len(x)]
	dst.scales = slices.Grow(dst.scales[:0], 2*n)[:2*n]
	var zero float32
	if s.unsigned {
		zero = 128
	}
	for i := range n {
		scale, middle := s.quantize(dst.data[i*depth:][:depth], x[i*depth:][:depth], zero)
		dst.scales[2*i], dst.scales[2*i+1] = scale, middle-zero*scale
	}
}

// Linear sets dst to rows times m, plus m's bias.
func (s *Set) Linear(dst []float32, rows *Rows, m Matrix) {
	n := len(rows.scales) / 2
	if rows.depth != m.Depth || len(dst) < n*m.Columns {
		panic("kernel: shapes do not match")
	}
	tiles := (n + len(s.multiply) - 1) / len(s.multiply)
	size := s.tileColumns / panelColumns * panelSize(m.Depth)
	for c := 0; c < m.Columns; c += s.tileColumns {
		panels := m.Data[c/s.tileColumns*size:][:size]
		// The weights exceed the inner caches, so the first tiles of these
		// columns fetch those of the next, a panel each.
		for t, r := 0, 0; t < tiles; t++ {
			height := (n - r + tiles - t - 1) / (tiles - t)
			ahead := min(size+t*panelSize(m.Depth), 2*size-panelSize(m.Depth))
			s.multiply[height-1](dst[r*m.Columns+c:], m.Columns, rows.data[r*m.Depth:], m.Depth, rows.scales[2*r:], panels, ahead)
			r += height
		}
	}
}
