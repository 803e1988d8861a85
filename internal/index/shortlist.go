package index

import (
	"math"
	"slices"
)

// Cosines are counted in bins of this width from -1 up. Estimates can pass 1.
const (
	binsPerUnit = 512
	bins        = 3 * binsPerUnit
)

// A shortlist keeps the n best of a stream of matches, and any that are within
// a bin of the last of those. Counting in bins costs a few instructions for each
// match, where a heap would cost several mispredicted branches.
type shortlist struct {
	floor  float32 // a match below this cannot be among the best
	all    []Match // includes those that the floor has since passed
	n      int
	lowest int // the bin at the floor
	above  int // the matches from that bin up
	counts [bins]int32
}

func newShortlist(n int) *shortlist {
	return &shortlist{n: n, floor: -math.MaxFloat32, all: make([]Match, 0, min(8*n, 4096))}
}

func binOf(cosine float32) int { return min(max(int(cosine*binsPerUnit+binsPerUnit), 0), bins-1) }

func (s *shortlist) add(m Match) {
	s.all = append(s.all, m)
	s.count(m.Cosine, 1)
	for s.above-int(s.counts[s.lowest]) >= s.n {
		s.above -= int(s.counts[s.lowest])
		s.lowest++
		s.floor = float32(s.lowest-binsPerUnit) / binsPerUnit
	}
}

// raise gives the match at a place in all a better cosine, if this one is.
func (s *shortlist) raise(place int, cosine float32) {
	if m := &s.all[place]; cosine > m.Cosine {
		s.count(m.Cosine, -1)
		s.count(cosine, 1)
		m.Cosine = cosine
	}
}

func (s *shortlist) count(cosine float32, change int) {
	if bin := binOf(cosine); bin >= s.lowest {
		s.counts[bin] += int32(change)
		s.above += change
	}
}

// matches returns the best in their order of arrival, and ends the shortlist.
func (s *shortlist) matches() []Match {
	return slices.DeleteFunc(s.all, func(m Match) bool { return binOf(m.Cosine) < s.lowest })
}
