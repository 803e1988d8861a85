package rank

import (
	"math"
	"slices"

	"cortex/internal/index"
)

// A shortlist keeps the n best rows of a stream, and the newer of two equals.
// An entry packs a score above a row, since positive floats order as their bits do.
type shortlist struct {
	n       int
	floor   uint64 // no entry below this can be among the best
	entries []uint64
}

func (l *shortlist) reset(n int) { *l = shortlist{n: n, entries: l.entries[:0]} }

func entry(row index.Row, score float32) uint64 {
	return uint64(math.Float32bits(score))<<32 | uint64(row)
}

// admits reports whether a row with this score, which is not negative, could be among the best.
func (l *shortlist) admits(row index.Row, score float32) bool { return entry(row, score) >= l.floor }

func (l *shortlist) add(row index.Row, score float32) {
	if l.admits(row, score) {
		if l.entries = append(l.entries, entry(row, score)); len(l.entries) >= 2*l.n {
			l.trim()
		}
	}
}

func (l *shortlist) trim() {
	slices.Sort(l.entries)
	if extra := len(l.entries) - l.n; extra > 0 {
		l.entries = slices.Delete(l.entries, 0, extra)
		l.floor = l.entries[0]
	}
}

// all yields the rows with their scores, best first.
func (l *shortlist) all(yield func(index.Row, float32) bool) {
	l.trim()
	for _, e := range slices.Backward(l.entries) {
		if !yield(index.Row(uint32(e)), math.Float32frombits(uint32(e>>32))) {
			return
		}
	}
}
