package cortex

import (
	"context"
	"strings"
	"time"

	"cortex/internal/memory"
	"cortex/internal/rank"
	"cortex/internal/store"
)

const defaultLimit = 10

// A Query is a question to the archive.
type Query struct {
	Text string // any string; with none, the latest memories within Filter are found
	Filter
	Limit   int       // the default is 10
	Now     time.Time // what "yesterday" is relative to; it never filters
	Vector  []float32 // the caller's own embedding of Text; see [Draft]
	Explain bool      // fill in Signals
}

// A Result is a memory that a search found.
type Result struct {
	*Memory
	Score      float64
	Superseded bool // a later memory says otherwise
	Signals    []Signal
}

// A Signal is one reason why a memory was found, with its share of the score.
type Signal = rank.Signal

// Search returns the memories that are relevant to the query, best first, and
// none if none is.
func (a *Archive) Search(ctx context.Context, q Query) (results []Result, err error) {
	ranked, err := a.prepareQuery(ctx, &q)
	if err != nil {
		return nil, err
	}
	err = a.read(ctx, func(tx *store.Tx) error {
		results, err = a.search(tx, q, ranked)
		return err
	})
	if err != nil {
		return nil, err
	}
	if ranked.Text != "" || ranked.Vector != nil {
		a.noteUse(results)
	}
	return results, nil
}

// prepareQuery fills in q's defaults and readies the model, which is the part of
// a search that comes before its transaction.
func (a *Archive) prepareQuery(ctx context.Context, q *Query) (rank.Query, error) {
	if len(q.Text) > memory.MaxText {
		q.Text = q.Text[:memory.MaxText]
	}
	q.Text = strings.TrimSpace(strings.ToValidUTF8(q.Text, " "))
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}
	if q.Now.IsZero() {
		q.Now = time.Now()
	}
	ranked := rank.Query{Text: q.Text, Now: q.Now, Limit: q.Limit, Explain: q.Explain}
	if len(q.Vector) > 0 {
		ranked.Vector, ranked.Model = q.Vector, store.CallerModel
		return ranked, checkVector(q.Vector)
	}
	if q.Text != "" {
		if model := a.embedder.load(); model != nil {
			a.catchUp(ctx, 250*time.Millisecond)
			ranked.Embed, ranked.Model, ranked.Multilingual = model.Query, model.ID(), model.Spec().Multilingual
		}
	}
	return ranked, nil
}

// search runs a prepared query.
func (a *Archive) search(tx *store.Tx, q Query, ranked rank.Query) (results []Result, err error) {
	unfiltered := q.IsZero()
	if q.Filter, err = a.narrow(tx, q.Filter); err != nil {
		return nil, err
	}
	switch {
	case q.Text != "" || ranked.Vector != nil:
		ranked.Filter = q.Filter
		results, err = a.relevant(tx, ranked)
	case !unfiltered:
		results, err = latest(tx, q)
	}
	if err != nil {
		return nil, err
	}
	return a.currentFirst(tx, q, results)
}

func (a *Archive) relevant(tx *store.Tx, q rank.Query) ([]Result, error) {
	if q.Model != "" {
		space, err := tx.Space(q.Model)
		if err != nil {
			return nil, err
		}
		if q.Space = space.ID; space.ID == 0 {
			q.Vector = nil
		} else if q.Vector != nil && len(q.Vector) != space.Dim {
			return nil, wrongSize(space, q.Vector)
		}
	}
	hits, err := rank.Search(tx, a.index, q)
	if err != nil {
		return nil, err
	}
	results := make([]Result, 0, len(hits))
	for _, hit := range hits {
		m, err := tx.MemoryAt(hit.Row)
		if err != nil {
			return nil, err
		}
		// The index compares hashes. The record has the last word on what may be shown.
		if m != nil && q.Filter.Matches(m) {
			results = append(results, Result{Memory: m, Score: hit.Score, Signals: hit.Signals})
		}
	}
	return results, nil
}

func latest(tx *store.Tx, q Query) ([]Result, error) {
	memories, err := tx.List(q.Filter, false, q.Limit, 0)
	results := make([]Result, len(memories))
	for i, m := range memories {
		results[i].Memory = m
	}
	return results, err
}
