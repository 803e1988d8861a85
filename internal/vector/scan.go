package vector

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A table gives the dot product of a query with four signs at a time: 16 sums
// for each half of each byte of a code, as small whole numbers. A shuffle
// instruction looks up 64 of them at once, so the query keeps its precision at
// about the cost of a Hamming distance.
type table struct {
	sums       []byte
	step, base float32 // a total of sums stands for base + total*step
	totals     [batch * lanes * 2]byte
}

// batch is the number of groups scored between two looks at the floor.
const batch = 8

// maxTotal leaves the top bit of a uint16 free for comparing four at once.
const maxTotal = 1<<15 - 1

func newTable(unit []float32) *table {
	nibbles := 2 * width(len(unit))
	padded := make([]float32, 4*nibbles)
	copy(padded, unit)
	var widest, all float32
	for i := range nibbles {
		var span float32
		for _, x := range padded[4*i:][:4] {
			span += max(x, -x)
		}
		widest, all = max(widest, span), all+span
	}
	// Two sums must fit a byte, and all of them maxTotal after rounding.
	step := max(2*widest/127, 2*all/float32(max(maxTotal-nibbles, 1)), smallestPeak)
	t := &table{sums: make([]byte, 16*nibbles), step: step, base: -all}
	inverse := 2 / step
	for i := range nibbles {
		var sums [16]float32
		for _, x := range padded[4*i:][:4] {
			sums[0] += max(-x, 0)
		}
		for signs := range sums {
			if signs > 0 {
				sums[signs] = sums[signs&(signs-1)] + padded[4*i+bits.TrailingZeros(uint(signs))]
			}
			t.sums[16*i+signs] = byte(sums[signs]*inverse + 0.5)
		}
	}
	return t
}

// Scan estimates the cosine between q and each code, and calls found for those
// above floor. What found returns is the floor from then on.
func (c *Codes) Scan(q *Query, floor float32, found func(i int, estimate float32) float32) {
	if q.table == nil {
		q.table = newTable(q.unit)
	}
	t, groupSize := q.table, lanes*width(len(c.centre))
	offset := dotFloats(q.unit, c.centre)
	for first, signs := 0, c.signs; len(signs) > 0; first += batch * lanes {
		groups := min(batch, len(signs)/groupSize)
		totals := t.totals[:groups*lanes*2]
		scanKernel(signs[:groups*groupSize], t.sums, totals)
		signs = signs[groups*groupSize:]

		// Adding bias sets the top bit of each total that may pass the floor.
		const ones, tops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
		bias := uint64(maxTotal+1-t.least(floor-offset, c.top)) * ones
		for at := 0; at < len(totals); at += 32 {
			w := totals[at : at+32 : at+32]
			passed := (binary.LittleEndian.Uint64(w)+bias)&tops>>3 | (binary.LittleEndian.Uint64(w[8:])+bias)&tops>>2 |
				(binary.LittleEndian.Uint64(w[16:])+bias)&tops>>1 | (binary.LittleEndian.Uint64(w[24:])+bias)&tops
			for ; passed != 0; passed &= passed - 1 {
				bit := bits.TrailingZeros64(passed)
				lane := bit%4*4 + bit/16
				i := first + at/2 + lane
				if i >= len(c.factors) {
					continue
				}
				total := float32(binary.LittleEndian.Uint16(w[2*lane:]))
				if estimate := offset + c.factors[i]*(t.base+total*t.step); estimate > floor {
					floor = found(i, estimate)
				}
			}
		}
	}
}

// least returns a total below which no code with a factor up to top can add
// more than need to an estimate.
func (t *table) least(need, top float32) int {
	if !(need > 0) {
		return 0
	}
	return int(math.Min(float64((need/top-t.base)/t.step), maxTotal))
}

// scanPortable is the definition of the scan kernels: for each code in signs,
// it writes the total of its sums as a little-endian uint16.
func scanPortable(signs, sums, totals []byte) {
	w := len(sums) / 32
	for ; len(signs) > 0; signs, totals = signs[w*lanes:], totals[2*lanes:] {
		var group [lanes]uint16
		for j := range w {
			pair := (*[32]byte)(sums[32*j:])
			for lane, b := range (*[lanes]byte)(signs[j*lanes:]) {
				group[lane] += uint16(pair[b&15] + pair[16+b>>4])
			}
		}
		for lane, total := range group {
			binary.LittleEndian.PutUint16(totals[2*(lane/2+lane%2*32):], total)
		}
	}
}
