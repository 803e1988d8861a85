package vector

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var dims = []int{1, 3, 8, 15, 16, 17, 100, 384, 768, 1536, 4096}

func random(rng *rand.Rand, dim int) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(rng.NormFloat64())
	}
	return v
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func one(v []float32) Stored { return Encode([][]float32{v}) }

func TestEncodingIsStable(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		chunks, dim := make([][]float32, 1+rng.IntN(3)), dims[rng.IntN(8)]
		for i := range chunks {
			chunks[i] = random(rng, dim)
			scale := float32(math.Pow(10, rng.Float64()*80-43))
			for j := range chunks[i] {
				chunks[i][j] *= scale
			}
		}
		data := Encode(chunks)
		decoded, err := Decode(data)
		if err != nil || !bytes.Equal(Encode(decoded), data) {
			t.Fatalf("%v changed on a round trip (%v)", chunks, err)
		}
	}
}

func TestSimilarityIsTheCosineOfTheClosestChunk(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, dim := range dims {
		for range 50 {
			q, a, b := random(rng, dim), random(rng, dim), random(rng, dim)
			got, ok := NewQuery(q).Similarity(Encode([][]float32{a, b}))
			if want := max(cosine(q, a), cosine(q, b)); !ok || math.Abs(float64(got)-want) > 0.04/math.Sqrt(float64(dim)) {
				t.Fatalf("dimension %d: got %v, want %v", dim, got, want)
			}
		}
		// The largest possible dot product must not overflow.
		flat := slices.Repeat([]float32{-1}, dim)
		if got, _ := NewQuery(flat).Similarity(one(flat)); got < 0.9999 {
			t.Errorf("dimension %d: a flat vector has cosine %v with itself", dim, got)
		}
	}
}

func TestUnusableVectorsResembleNothing(t *testing.T) {
	good := []float32{1, 2, 3}
	for _, bad := range [][]float32{{0, 0, 0}, {1, float32(math.NaN()), 3}, {float32(math.Inf(-1)), 2, 3}} {
		asStored, _ := NewQuery(good).Similarity(one(bad))
		asQuery, _ := NewQuery(bad).Similarity(one(good))
		if asStored != 0 || asQuery != 0 {
			t.Errorf("%v: cosines %v and %v, want 0", bad, asStored, asQuery)
		}
	}
	if _, ok := NewQuery(good).Similarity(one([]float32{1, 2})); ok {
		t.Error("vectors of two dimensions were compared")
	}
}

func TestKernelsAgreeWithPortableCode(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	eachKernel(t, func(t *testing.T) {
		for _, dim := range dims {
			q, stored := NewQuery(random(rng, dim)), one(random(rng, dim)).chunk(0)[chunkHeader:]
			if got, want := dot(q.values, stored), dotPortable(q.values, stored); got != want {
				t.Errorf("dimension %d: dot is %d, want %d", dim, got, want)
			}
			const groups = 3
			signs := make([]byte, groups*lanes*width(dim))
			for i := range signs {
				signs[i] = byte(rng.Uint32())
			}
			got, want := make([]byte, groups*lanes*2), make([]byte, groups*lanes*2)
			scanKernel(signs, newTable(q.unit).sums, got)
			scanPortable(signs, newTable(q.unit).sums, want)
			if !bytes.Equal(got, want) {
				t.Errorf("dimension %d: the scan differs", dim)
			}
		}
	})
}

func estimates(c *Codes, q *Query, floor float32) map[int]float32 {
	all := map[int]float32{}
	c.Scan(q, floor, func(i int, estimate float32) float32 {
		all[i] = estimate
		return floor
	})
	return all
}

func TestScanEstimatesCosines(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, dim := range []int{100, 384, 1536} {
		// A crowd of near copies must not hide the few vectors that are apart from it.
		crowd := random(rng, dim)
		vectors, stored := make([][]float32, 700), make([]Stored, 700)
		for i := range vectors {
			if vectors[i] = random(rng, dim); i%10 != 0 {
				for j, x := range crowd {
					vectors[i][j] = x + vectors[i][j]/20
				}
			}
			stored[i] = one(vectors[i])
		}
		built := NewCodes(dim, stored[:400])
		built.Add(stored[400:]...)
		codes, err := ParseCodes(built.AppendTo(nil), dim, len(stored))
		if err != nil {
			t.Fatal(err)
		}
		for _, query := range [][]float32{vectors[10], vectors[690], crowd} {
			all := estimates(codes, NewQuery(query), -2)
			if len(all) != len(vectors) {
				t.Fatalf("%d estimates for %d vectors", len(all), len(vectors))
			}
			for i, estimate := range all {
				if want := cosine(query, vectors[i]); math.Abs(float64(estimate)-want) > 5/math.Sqrt(float64(dim)) {
					t.Fatalf("dimension %d: vector %d is estimated at %v, want about %v", dim, i, estimate, want)
				}
			}
			for _, floor := range []float32{-0.05, 0.05, 0.5, 0.99} {
				passed := estimates(codes, NewQuery(query), floor)
				for i, estimate := range all {
					if _, ok := passed[i]; ok != (estimate > floor) {
						t.Fatalf("estimate %v against floor %v: found is %v", estimate, floor, ok)
					}
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(Encode([][]float32{{1, -2, 3}, {0, 0, 1}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		chunks, err := Decode(data)
		if err != nil || len(chunks) == 0 {
			return
		}
		if got, ok := NewQuery(chunks[0]).Similarity(data); ok && !(-1 <= got && got <= 1) {
			t.Errorf("cosine %v", got)
		}
	})
}

func BenchmarkScan100K(b *testing.B) {
	rng := rand.New(rand.NewPCG(5, 5))
	stored := make([]Stored, 1000)
	for i := range stored {
		stored[i] = one(random(rng, 384))
	}
	codes, q := NewCodes(384, slices.Repeat(stored, 100)), NewQuery(random(rng, 384))
	eachKernel(b, func(b *testing.B) {
		for b.Loop() {
			codes.Scan(q, 0.25, func(int, float32) float32 { return 0.25 })
		}
	})
}
