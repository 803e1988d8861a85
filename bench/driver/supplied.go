package main

import (
	"cmp"
	"context"

	"cortex"
	"cortex/internal/index"
	"cortex/internal/store"
)

const limit = 10

// timeSupplied times the calls that the Rust original's library also has.
func timeSupplied(ctx context.Context, names []string) (timings, error) {
	queries, err := readEmbedded("queries")
	if err != nil {
		return nil, err
	}
	fresh, err := readEmbedded("fresh")
	if err != nil {
		return nil, err
	}
	a, err := cortex.Open(ctx, *archive, cortex.Options{NoEmbeddings: true})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	return timeNamed([]operation{
		{"search", func(i int) error {
			return failure(a.Search(ctx, cortex.Query{Text: queries[i].Text, Vector: queries[i].Vector, Limit: limit}))
		}},
		{"context", func(int) error { return failure(a.Context(ctx, cortex.ContextQuery{MaxTokens: 2000})) }},
		{"ingest", func(i int) error {
			return failure(a.Ingest(ctx, cortex.Draft{Text: fresh[i].Text, Channel: fresh[i].Channel, Vector: fresh[i].Vector}))
		}},
	}, names)
}

// timeNearest times the vector index alone, transaction included, in a second
// pass over the queries. It also returns the places in the corpus that it found.
func timeNearest(ctx context.Context) (any, error) {
	queries, err := readEmbedded("queries")
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, *archive, nil)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var space store.Space
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		space, err = tx.Space(store.CallerModel)
		return err
	})
	t, ix, found := timings{}, index.New(), make([][]index.Row, len(queries))
	search := func(i int) error {
		return db.Read(ctx, func(tx *store.Tx) error {
			v, err := ix.View(tx, index.Filter{})
			if err != nil {
				return err
			}
			found[i] = found[i][:0]
			for _, m := range v.Similar(space.ID, queries[i].Vector).Nearest(limit) {
				found[i] = append(found[i], m.Row-1)
			}
			return v.Err()
		})
	}
	err = cmp.Or(err, t.measure("first pass", len(queries), search), t.measure("second pass", len(queries), search))
	return map[string]any{"seconds": t["second pass"], "found": found}, err
}
