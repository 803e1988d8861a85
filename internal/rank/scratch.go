package rank

import (
	"sync"

	"cortex/internal/index"
)

// scratch is the working memory of a search. It outlives the search, so it holds
// no text. Its tables are as large as the archive and all zero between searches:
// a search clears only what it wrote.
type scratch struct {
	postings []index.Posting // of every term
	matched  []index.Row     // the rows that have a term
	turns    []turn          // the candidates, from index 1
	seeds    shortlist
	scored   shortlist

	rough  []float32 // by row: BM25
	turnAt []int32   // by row: its index in turns

	conversations []conversationMatch // by number
	touched       []int32             // the turns or conversations near the current term
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newSearch(v *index.View, q query) *search {
	s := &search{view: v, query: q, scratch: scratches.Get().(*scratch)}
	_, totals := v.Conversations()
	s.rough, s.turnAt = atLeast(s.rough, v.RowLimit()), atLeast(s.turnAt, v.RowLimit())
	s.conversations = atLeast(s.conversations, len(totals))
	s.postings, s.matched, s.turns = s.postings[:0], s.matched[:0], append(s.turns[:0], turn{})
	return s
}

// atLeast returns a table of n or more zeros, with room for the archive to grow.
func atLeast[T any](table []T, n int) []T {
	if len(table) >= n {
		return table
	}
	return make([]T, n+n/8)
}

// release is not deferred, so that a panic cannot return half-cleared tables.
func (s *search) release() {
	for _, row := range s.matched {
		s.rough[row] = 0
	}
	for i := range s.turns {
		s.turnAt[s.turns[i].row] = 0
		s.conversations[s.turns[i].Conversation] = conversationMatch{}
	}
	scratches.Put(s.scratch)
}
