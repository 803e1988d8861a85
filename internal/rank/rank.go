// Package rank orders the memories that the index finds for a query, by keywords,
// meaning and the context in which each was said. It calls no language model.
package rank

import (
	"cmp"
	"math"
	"slices"
	"time"

	"cortex/internal/index"
	"cortex/internal/store"
	"cortex/internal/text"
)

// A Query asks for the memories that are relevant to a text.
type Query struct {
	Text    string
	Vector  []float32 // of Text; nil for keywords alone
	Space   int64     // the space that Vector belongs to
	Model   string    // the model of that space
	Now     time.Time // what "yesterday" is relative to
	Limit   int
	Explain bool // fill in each hit's Signals
	Filter  index.Filter

	Embed        func(string) []float32 // the model, for a query that has no Vector
	Multilingual bool                   // the model reads more than English
}

// A Hit is a relevant memory.
type Hit struct {
	Row     int64
	Score   float64
	Signals []Signal
}

// A Signal is one reason for a hit, with its share of the score.
type Signal struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

const (
	keywords = iota
	meaning
	neighbours
	speaker
	signals
)

var (
	names   = [signals]string{"keywords", "meaning", "neighbours", "speaker"}
	weights = [signals]float64{1, 1, 0.4, 0.25}
)

// Below this cosine, a memory that shares no term with the query is unrelated.
const unrelated = 0.3

// Search returns up to q.Limit relevant memories, best first.
func Search(tx *store.Tx, ix *index.Index, q Query) ([]Hit, error) {
	v, err := ix.View(tx, q.Filter)
	if err != nil {
		return nil, err
	}
	if q.Vector == nil && q.Embed != nil && q.Space != 0 {
		q.Vector = q.Embed(q.Text)
	}
	terms := queryTerms(q.Text)
	matched := bm25(v, terms)
	similar := v.Similar(q.Space, q.Vector)
	own := func(row index.Row) (byKeywords, byMeaning float64) {
		cosine, _ := similar.Of(row)
		return matched[row], max(float64(cosine)-unrelated, 0) / (1 - unrelated)
	}
	for _, m := range similar.Nearest(q.Limit) {
		if m.Cosine > unrelated {
			matched[m.Row] += 0
		}
	}
	var named []uint64
	for _, term := range terms {
		named = append(named, v.Speakers(term)...)
	}

	var hits []Hit
	for _, row := range best(matched, 200+q.Limit) {
		var values [signals]float64
		values[keywords], values[meaning] = own(row)
		for _, step := range []index.Row{-1, 1} {
			if neighbour, ok := v.Neighbour(row, step); ok {
				byKeywords, byMeaning := own(neighbour)
				values[neighbours] = max(values[neighbours], byKeywords+byMeaning)
			}
		}
		if doc, _ := v.Doc(row); slices.Contains(named, doc.Speaker) {
			values[speaker] = 1
		}
		hits = append(hits, newHit(row, values, q.Explain))
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Row, a.Row)) })
	return hits[:min(len(hits), max(q.Limit, 0))], v.Err()
}

func newHit(row index.Row, values [signals]float64, explain bool) Hit {
	hit := Hit{Row: int64(row)}
	for i, value := range values {
		hit.Score += weights[i] * value
	}
	for i, value := range values {
		if explain && value > 0 {
			hit.Signals = append(hit.Signals, Signal{names[i], weights[i] * value / hit.Score})
		}
	}
	return hit
}

// queryTerms returns the distinct terms of a query. Stop words and single
// characters count only when it has no others.
func queryTerms(query string) []string {
	var telling, common []string
	for _, term := range text.Terms(query) {
		if term.Kind == text.Word || term.Kind == text.Compound {
			telling = append(telling, term.Text)
		} else {
			common = append(common, term.Text)
		}
	}
	if len(telling) == 0 {
		telling = common
	}
	slices.Sort(telling)
	return slices.Compact(telling)
}

// bm25 scores the memories that have any of the terms, the best as 1.
func bm25(v *index.View, terms []string) map[index.Row]float64 {
	const k1, b = 1.2, 0.75
	scores, top := map[index.Row]float64{}, 0.0
	meanLength := max(float64(v.Length())/float64(max(v.Len(), 1)), 1)
	var postings []index.Posting
	for _, term := range terms {
		postings = v.Postings(postings[:0], term)
		idf := math.Log(1 + (float64(v.Len()-len(postings))+0.5)/(float64(len(postings))+0.5))
		for _, p := range postings {
			count := float64(p.Count)
			scores[p.Row] += idf * count / (count + k1*(1-b+b*float64(p.Length)/meanLength))
			top = max(top, scores[p.Row])
		}
	}
	for row := range scores {
		scores[row] /= top
	}
	return scores
}

// best returns the n highest-scoring rows, and those found by meaning alone.
func best(scores map[index.Row]float64, n int) []index.Row {
	var scored, unscored []index.Row
	for row, score := range scores {
		if score > 0 {
			scored = append(scored, row)
		} else {
			unscored = append(unscored, row)
		}
	}
	slices.SortFunc(scored, func(a, b index.Row) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a)) })
	return append(scored[:min(n, len(scored))], unscored...)
}
