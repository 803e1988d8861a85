// Package rank orders the memories that the index finds for a query, by keywords,
// meaning and the context in which each was said. It calls no language model.
//
// A search reads the query, picks a few dozen seeds by keywords, meaning and
// date, adds the turns around them, and gives each of those the weighted sum of
// its signals. docs/ranking.md says what each signal is worth.
package rank

import (
	"time"

	"cortex/internal/index"
	"cortex/internal/store"
)

// A Query asks for the memories that are relevant to a text.
type Query struct {
	Text    string
	Now     time.Time // what "yesterday" is relative to
	Limit   int
	Explain bool // fill in each hit's Signals
	Filter  index.Filter

	Model        string                 // names the vectors to compare
	Space        int64                  // where that model's vectors are; 0 for keywords alone
	Vector       []float32              // the caller's own embedding of Text
	Embed        func(string) []float32 // the model, for a query that has no Vector
	Multilingual bool                   // the model reads more than English
}

// A Hit is a relevant memory.
type Hit struct {
	Row     int64
	Score   float64 // between 0 and 1; it compares only with the same query's
	Signals []Signal
}

// A Signal is one reason for a hit, with its share of the score.
type Signal struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// Search returns up to q.Limit relevant memories, best first, and none if the
// archive holds nothing on the subject.
func Search(tx *store.Tx, ix *index.Index, q Query) ([]Hit, error) {
	v, err := ix.View(tx, q.Filter)
	if err != nil || v.Len() == 0 || q.Limit <= 0 {
		return nil, err
	}
	s := newSearch(v, readQuery(v, q.Text, q.Now))
	s.similar = s.comparison(q)

	s.readPostings()
	s.gather(spareSeeds + min(q.Limit, v.Len()))
	s.matchKeywords()
	s.matchMeaning()
	var hits []Hit
	if top := s.tops(); s.onTopic(top) {
		hits = s.best(q.Limit, top, q.Explain)
	}
	s.release()
	return hits, v.Err()
}

// A search is one query being answered.
type search struct {
	view *index.View
	query
	similar *index.Similar // nil for keywords alone
	found   float32        // the rarity of the terms that some memory has
	*scratch
}
