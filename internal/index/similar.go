package index

import (
	"cmp"
	"math"
	"slices"

	"cortex/internal/vector"
)

const (
	// A view of up to this many memories is compared exactly.
	exactRows = 2048
	// A slab is loaded once fetching its vectors one by one has cost about as much.
	fetchesPerSlab = 256
	// Slabs are loaded only if those of all the view's blocks fit in so many bytes. A
	// search reads a few hundred vectors whatever the archive's size, so in a large
	// one they would take most of the process's memory to save a millisecond.
	slabBytes = 8 << 20
)

// Similar compares one vector with the memories of a View.
type Similar struct {
	view  *View
	key   spaceKey
	query *vector.Query
}

// Similar prepares a comparison of query with the vectors in a space.
func (v *View) Similar(space int64, query []float32) *Similar {
	return &Similar{v, spaceKey{space, len(query)}, vector.NewQuery(query)}
}

// Of returns the cosine between the query and the closest chunk of a memory. It
// reports false if the row is not in the view or has no vector in the space.
func (s *Similar) Of(row Row) (cosine float32, ok bool) {
	s.view.withVector(s.key, row, func(v vector.Stored) { cosine, ok = s.query.Similarity(v) })
	return cosine, ok
}

// Vectors returns a memory's chunks in the query's space, each of length 1.
func (s *Similar) Vectors(row Row) (chunks [][]float32) {
	s.view.withVector(s.key, row, func(v vector.Stored) {
		for i := 0; i < v.Chunks() && v.Dim() == s.key.dim; i++ {
			chunks = append(chunks, make([]float32, v.Dim()))
			v.Unit(i, chunks[i])
		}
	})
	return chunks
}

// withVector calls fn with a row's vectors if it may have any.
func (v *View) withVector(key spaceKey, row Row, fn func(vector.Stored)) {
	b := v.packed(row)
	if b == nil {
		if e := find(v.tail, row); e != nil {
			fn(e.vector(key.space))
		}
		return
	}
	i := b.space(key)
	if i < 0 {
		return
	}
	if slab := v.slab(b, i); slab != nil && !slab.void.has(offsetOf(row)) {
		fn(slab.vector(offsetOf(row)))
		return
	}
	v.failed(eachVector(v.tx, key.space, row, row, func(_ Row, stored vector.Stored) { fn(stored) }))
}

// slab returns a block's vectors in spaces[i] if they are loaded or worth
// loading. One search loads at most one slab, so that none is very slow.
func (v *View) slab(b *blockSelection, i int) *slab {
	in := &b.inSpace[i]
	if s := in.slab.Load(); s != nil {
		return s
	}
	if v.slabbed || int(in.fetches.Add(1)) < min(fetchesPerSlab, len(b.records)/16) {
		return nil
	}
	if v.slabbed = true; !v.fitsInSlabs(b.spaces[i]) {
		return nil
	}
	s, err := b.loadSlab(v.tx, i, b.void)
	v.failed(err)
	return s
}

func (v *View) fitsInSlabs(key spaceKey) bool {
	room := slabBytes / vector.Size(key.dim)
	for _, b := range v.blocks {
		if codes := v.sketch(b, key); codes != nil {
			if room -= len(codes.owners); room < 0 {
				return false
			}
		}
	}
	return true
}

// A Match is a memory and its cosine with a query.
type Match struct {
	Row    Row
	Cosine float32
}

// Nearest returns the k memories closest to the query, closest first. In a large
// view they are chosen among the best by their 1-bit codes, so a few may be
// missed; their cosines are exact.
func (s *Similar) Nearest(k int) []Match {
	v := s.view
	if k <= 0 || s.key.dim == 0 {
		return nil
	}
	best := newShortlist(k)
	compare := func(row Row) (cosine float32, ok bool) {
		if cosine, ok = s.Of(row); ok && cosine >= best.floor {
			best.add(Match{row, cosine})
		}
		return cosine, ok
	}
	if n := s.candidates(k); v.memories <= max(exactRows, 2*n) {
		for row := range v.Rows() {
			compare(row)
		}
	} else {
		for _, e := range v.tail {
			compare(e.row)
		}
		var misses estimateErrors
		for _, m := range s.scan(n) {
			if m.Cosine+misses.most() < best.floor {
				break
			}
			if cosine, ok := compare(m.Row); ok {
				misses.add(cosine - m.Cosine)
			}
		}
	}
	return closest(best.matches(), k)
}

// closest returns the first n matches by cosine, and the newer of two equals.
func closest(matches []Match, n int) []Match {
	slices.SortFunc(matches, func(a, b Match) int {
		if a.Cosine == b.Cosine {
			return cmp.Compare(b.Row, a.Row)
		}
		return cmp.Compare(b.Cosine, a.Cosine)
	})
	return matches[:min(n, len(matches))]
}

// estimateErrors learns, within one search, how far the codes' estimates fall
// short of the cosines. That depends on the model, so no constant would do.
type estimateErrors struct{ count, sum, squares float64 }

func (e *estimateErrors) add(shortfall float32) {
	x := float64(shortfall)
	e.count, e.sum, e.squares = e.count+1, e.sum+x, e.squares+x*x
}

// most returns a shortfall that hardly any estimate exceeds. Copies of one text
// all err alike, so a small spread is not believed.
func (e *estimateErrors) most() float32 {
	const fairSample, deviations, leastVariance = 32, 3, 0.015 * 0.015
	if e.count < fairSample {
		return math.MaxFloat32
	}
	mean := e.sum / e.count
	return float32(mean + deviations*math.Sqrt(max(e.squares/e.count-mean*mean, leastVariance)))
}

// candidates returns how many memories to compare exactly so as to find the k
// nearest. Codes tell less apart when they are short, and when the vectors all
// lean one way.
func (s *Similar) candidates(k int) int {
	n := float64(160 + 3*k)
	if s.key.dim < 384 {
		n *= 384 * 384 / float64(s.key.dim*s.key.dim)
	}
	for _, b := range s.view.blocks {
		if codes := s.view.sketch(b, s.key); codes != nil && codes.centred >= 256 {
			spread := max(1-float64(codes.codes.Lean()), 0.1)
			return int(n / (spread * spread))
		}
	}
	return int(n)
}

func (v *View) sketch(b *blockSelection, key spaceKey) *sketch {
	if b == nil {
		return nil
	}
	i := b.space(key)
	if i < 0 {
		return nil
	}
	codes, err := b.sketch(v.tx, i)
	v.failed(err)
	return codes
}

// scan returns about n packed memories whose codes are closest to the query,
// closest first.
func (s *Similar) scan(n int) []Match {
	best := newShortlist(n)
	var places [blockRows]int32 // where in best each offset may already be, by another chunk
	for _, b := range s.view.blocks {
		codes := s.view.sketch(b, s.key)
		if codes == nil {
			continue
		}
		codes.codes.Scan(s.query, best.floor, func(i int, estimate float32) float32 {
			offset := int(codes.owners[i])
			if !b.allowed.has(offset) {
				return best.floor
			}
			m := Match{rowAt(b.number, offset), estimate}
			if place := int(places[offset]); place < len(best.all) && best.all[place].Row == m.Row {
				best.raise(place, estimate)
			} else {
				places[offset] = int32(len(best.all))
				best.add(m)
			}
			return best.floor
		})
	}
	return closest(best.matches(), 2*n) // there are more if one text has many near copies
}
