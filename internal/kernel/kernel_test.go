package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachSet runs a test on every set that the processor has, with the same random numbers.
func eachSet(t *testing.T, test func(t *testing.T, s *Set, rng *rand.Rand)) {
	for _, s := range Available() {
		t.Run(s.Name, func(t *testing.T) { test(t, s, rand.New(rand.NewPCG(1, 2))) })
	}
}

func normal(rng *rand.Rand, n int, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64() * deviation)
	}
	return values
}

func near(t *testing.T, what string, got, want []float32, tolerance float32) {
	t.Helper()
	for i := range want {
		if !(abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("%s: value %d is %g, want %g within %g", what, i, got[i], want[i], tolerance)
		}
	}
}

// portableLike returns the portable set with as many bits as s.
func portableLike(s *Set) *Set {
	p := portable()
	p.limit = s.limit
	return p
}

func linear(s *Set, x []float32, m Matrix) []float32 {
	var rows Rows
	s.Quantize(&rows, x, m.Depth)
	dst := make([]float32, len(x)/m.Depth*m.Columns)
	s.Linear(dst, &rows, m)
	return dst
}

func exactLinear(x, weights, bias []float32) (dst []float32) {
	depth := len(weights) / len(bias)
	for row := range slices.Chunk(x, depth) {
		for c, b := range bias {
			sum := float64(b)
			for d, v := range row {
				sum += float64(v) * float64(weights[c*depth+d])
			}
			dst = append(dst, float32(sum))
		}
	}
	return dst
}

func TestLinearAgreesWithPortableAndExact(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for _, shape := range [][2]int{{128, 128}, {384, 256}, {1536, 128}} {
			depth, columns := shape[0], shape[1]
			weights, bias := normal(rng, depth*columns, 1/math.Sqrt(float64(depth))), normal(rng, columns, 1)
			p := portableLike(s)
			m, plain := s.Pack(weights, bias), p.Pack(weights, bias)
			for rows := 1; rows <= 17; rows++ {
				x, what := normal(rng, rows*depth, 1), fmt.Sprint(rows, shape)
				got := linear(s, x, m)
				// A value halfway between two steps may round either way.
				near(t, what, got, linear(p, x, plain), 0.0047)
				near(t, what, got, exactLinear(x, weights, bias), 8/s.limit)
			}
		}
	})
}

// Activations and weights at either limit throughout would overflow a careless
// sum of 8 or 16 bits. The rotation makes them so from a value in every eighth place.
func TestLinearDoesNotOverflowAtTheExtremes(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		const depth, columns, rows = 384, 128, 7
		extremes := func(n int) []float32 {
			values := make([]float32, n*depth)
			for i := range values {
				if i%Align < panelColumns {
					values[i] = []float32{127, -127, float32(rng.IntN(2)*254 - 127)}[i/depth%3]
				}
			}
			return values
		}
		x, weights, bias := extremes(rows), extremes(columns), make([]float32, columns)
		// An overflow would be off by thousands.
		near(t, "product", linear(s, x, s.Pack(weights, bias)), exactLinear(x, weights, bias), 1)
	})
}

func TestLinearOfZeros(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		weights, bias := normal(rng, Align*Align, 0.1), normal(rng, Align, 1)
		clear(weights[:Align])
		near(t, "product", linear(s, make([]float32, Align), s.Pack(weights, bias)), bias, 0)
	})
}

func TestLayerNormAgreesWithPortable(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for _, deviation := range []float64{0, 0.01, 1, 300} {
			got, delta, gain, bias := normal(rng, 384, deviation), normal(rng, 384, deviation), normal(rng, 384, 1), normal(rng, 384, 1)
			want, factors := slices.Clone(got), normal(rng, 384, 1)
			s.LayerNorm(got, factors, delta, gain, bias, 1e-12)
			portable().LayerNorm(want, factors, delta, gain, bias, 1e-12)
			near(t, fmt.Sprint("deviation ", deviation), got, want, 1e-4)
		}
	})
}

func TestGELUAgreesWithPortable(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		got := append(normal(rng, 50*Align, 2), normal(rng, Align, 200)...)
		want := slices.Clone(got)
		s.GELU(got)
		portable().GELU(want)
		near(t, "GELU", got, want, 1e-3)
	})
}

func exactAttention(qkv []float32, heads, size, tokens int) (dst []float32) {
	part := func(token, kind, head int) []float32 { return qkv[((token*3+kind)*heads+head)*size:][:size] }
	for i := range tokens {
		for h := range heads {
			sums, total := make([]float64, size), 0.0
			for j := range tokens {
				score := exactLinear(part(i, 0, h), part(j, 1, h), []float32{0})[0]
				weight := math.Exp2(float64(score))
				total += weight
				for d, v := range part(j, 2, h) {
					sums[d] += weight * float64(v)
				}
			}
			for _, sum := range sums {
				dst = append(dst, float32(sum/total))
			}
		}
	}
	return dst
}

func TestAttentionAgreesWithExact(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set, rng *rand.Rand) {
		for _, size := range []int{32, 64} {
			a := &Attention{Heads: 2, HeadSize: size}
			width := a.Heads * size
			for _, tokens := range []int{1, 2, 7, 16, 17, 33, 70} {
				for _, deviation := range []float64{0.5, 3} {
					// Whatever follows the text must not reach the result.
					qkv := append(normal(rng, tokens*3*width, deviation), slices.Repeat([]float32{float32(math.NaN())}, Slack*3*width)...)
					first := rng.IntN(tokens/2 + 1)
					got := make([]float32, (tokens-first+Slack)*width)
					s.Attend(a, got, qkv, tokens, first, tokens)
					near(t, fmt.Sprint(size, tokens, deviation), got, exactAttention(qkv, a.Heads, size, tokens)[first*width:], 0.005)
				}
			}
		}
	})
}
