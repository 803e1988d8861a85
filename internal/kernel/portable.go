package kernel

import "math"

const (
	portableLanes = 4

	// mixed is the number of values, a panel's width apart, that the rotation mixes.
	mixed = 8

	// tiny keeps the scale of an empty row from being zero.
	tiny = 1e-20
)

func portable() *Set {
	return &Set{
		Name:        "portable",
		lanes:       portableLanes,
		tileColumns: panelColumns,
		limit:       math.MaxInt8,
		multiply:    []multiplyFunc{multiplyGo(1), multiplyGo(2)},
		product:     [2]productFunc{productGo(1), productGo(2)},
		quantize:    quantizeGo,
		transpose:   transposeGo,
		softmax:     softmaxGo,
		layerNorm:   layerNormGo,
		gelu:        geluGo,
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// multiplyGo handles one or two rows. The two share each multiplication, as
// the halves of a 64-bit integer.
func multiplyGo(height int) multiplyFunc {
	return func(dst []float32, stride int, rows []byte, depth int, headers []rowHeader, panels []byte, _ int) {
		p := panelOf(panels, depth)
		var pairs [panelColumns]int64
		upper, lower := rows[(height-1)*depth:][:depth], rows[:depth]
		pair := func(d int) int64 { return int64(int8(upper[d]))<<32 + int64(int8(lower[d])) }
		for d := 0; d < depth; d += 4 {
			a0, a1, a2, a3 := pair(d), pair(d+1), pair(d+2), pair(d+3)
			w := (*[4 * panelColumns]byte)(p.weights[d*panelColumns:])
			for c := range pairs {
				pairs[c] += a0*int64(int8(w[4*c])) + a1*int64(int8(w[4*c+1])) + a2*int64(int8(w[4*c+2])) + a3*int64(int8(w[4*c+3]))
			}
		}
		for c, both := range pairs {
			for r := range height {
				dot := int32(both)
				both = (both - int64(dot)) >> 32
				dst[r*stride+c] = float32(dot)*p.scale[c]*headers[r].scale + p.bias[c]
			}
		}
	}
}

func productGo(vectors int) productFunc {
	return func(dst []float32, stride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int) {
		for i := range rows {
			for j := 0; j < vectors*portableLanes; j += portableLanes {
				var s0, s1, s2, s3 float32
				for d := range depth {
					x, y := a[i*aRow+d*aStep], (*[portableLanes]float32)(b[d*bStride+j:])
					s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
				}
				copy(dst[i*stride+j:], []float32{s0, s1, s2, s3})
			}
		}
	}
}

// quantizeGo rotates x and scales the result to the limit. The sets that need a
// zero other than 0 add it.
func quantizeGo(dst []byte, x, rotated []float32, limit, _ float32) (scale float32) {
	rotate(rotated, x)
	return narrow(dst, rotated, limit)
}

// rotate applies the Hadamard transform that [Rows] describes.
func rotate(rotated, x []float32) {
	copy(rotated, x)
	for distance := panelColumns; distance < Align; distance *= 2 {
		for start := 0; start < len(x); start += 2 * distance {
			a, b := rotated[start:][:distance], rotated[start+distance:][:distance]
			for i := range a {
				a[i], b[i] = a[i]+b[i], a[i]-b[i]
			}
		}
	}
}

// transposeGo turns a square of one vector by one vector. The rows of dst are
// two vectors apart.
func transposeGo(dst, src []float32, stride int) {
	for i := range portableLanes {
		for j := range portableLanes {
			dst[j*2*portableLanes+i] = src[i*stride+j]
		}
	}
}

// softmaxGo normalises, in base 2, each lane of rows that are two vectors apart.
func softmaxGo(x []float32, rows int) {
	const stride = 2 * portableLanes
	for lane := range portableLanes {
		peak, total := x[lane], float32(0)
		for i := lane; i < rows*stride; i += stride {
			peak = max(peak, x[i])
		}
		for i := lane; i < rows*stride; i += stride {
			x[i] = float32(math.Exp2(float64(x[i] - peak)))
			total += x[i]
		}
		for i := lane; i < rows*stride; i += stride {
			x[i] /= total
		}
	}
}

func layerNormGo(x, factors, delta, gain, bias []float32, epsilon float32) {
	var mean, variance float32
	for i := range x {
		x[i] = x[i]*factors[i] + delta[i]
		mean += x[i]
	}
	mean /= float32(len(x))
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	factor := float32(1 / math.Sqrt(float64(variance/float32(len(x))+epsilon)))
	for i, v := range x {
		x[i] = (v-mean)*factor*gain[i] + bias[i]
	}
}

func geluGo(x []float32) {
	for i, v := range x {
		x[i] = v * float32(0.5+0.5*math.Erf(float64(v)/math.Sqrt2))
	}
}
