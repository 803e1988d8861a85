package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"cortex"
)

// A session is an archive that is used as a program would use it: text in.
type session struct {
	*cortex.Archive
	queries, fresh []cortex.Draft
	used           int
}

func openSession(ctx context.Context) (s *session, err error) {
	s = new(session)
	if s.queries, err = readTexts("queries"); err != nil {
		return nil, err
	}
	if s.fresh, err = readTexts("fresh"); err != nil {
		return nil, err
	}
	s.Archive, err = cortex.Open(ctx, *archive, cortex.Options{
		ModelDir:   os.Getenv("CORTEX_MODEL_DIR"),
		Passphrase: func() ([]byte, error) { return []byte(os.Getenv("CORTEX_DB_PASSPHRASE")), nil },
	})
	return s, err
}

// draft returns a text that no process has saved.
func (s *session) draft() cortex.Draft {
	s.used++
	return cortex.Draft{Text: fmt.Sprintf("%s (%d %d)", s.fresh[s.used%len(s.fresh)].Text, os.Getpid(), s.used)}
}

func timeOperations(ctx context.Context, names []string) (timings, error) {
	s, err := openSession(ctx)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	// Changes go to memories from all over the archive, as a person's would.
	total, err := s.Count(ctx, cortex.Filter{})
	var ids []string
	for i := 0; i < *count && len(names) == 0 && err == nil; i++ {
		var page []*cortex.Memory
		if page, err = s.List(ctx, cortex.Filter{}, cortex.Page{Limit: 1, Offset: i * total / *count}); len(page) > 0 {
			ids = append(ids, page[0].ID)
		}
	}
	if err != nil {
		return nil, err
	}
	return timeNamed(append(s.reads(ctx, ids), s.writes(ctx, ids)...), names)
}

func (s *session) reads(ctx context.Context, ids []string) []operation {
	search := func(limit int, f cortex.Filter) func(int) error {
		return func(i int) error {
			return failure(s.Search(ctx, cortex.Query{Text: s.queries[i].Text, Limit: limit, Filter: f}))
		}
	}
	return []operation{
		{"search", search(limit, cortex.Filter{})},
		{"search, 100 results", search(100, cortex.Filter{})},
		{"search, one speaker", search(limit, cortex.Filter{Speaker: "user"})},
		{"search, a new time range", func(i int) error {
			since := time.Date(2023, time.May, 1+i, 0, 0, 0, 0, time.UTC)
			return search(limit, cortex.Filter{Since: since, Until: since.AddDate(0, 0, 7)})(i)
		}},
		{"context", func(int) error { return failure(s.Context(ctx, cortex.ContextQuery{})) }},
		{"context with a query", func(i int) error { return failure(s.Context(ctx, cortex.ContextQuery{Text: s.queries[i].Text})) }},
		{"get", func(i int) error { return failure(s.Get(ctx, ids[i])) }},
		{"list", func(int) error { return failure(s.List(ctx, cortex.Filter{}, cortex.Page{})) }},
		{"stats", func(int) error { return failure(s.Stats(ctx)) }},
		{"facts", func(int) error { return failure(s.Facts(ctx, nil, cortex.FactQuery{Entity: "user"})) }},
		{"digest", func(int) error { return failure(s.Digest(ctx, time.Now().AddDate(0, 0, -7))) }},
		{"export", func(int) error { return s.Export(ctx, io.Discard) }},
	}
}

func (s *session) writes(ctx context.Context, ids []string) []operation {
	return []operation{
		{"ingest", func(int) error { return failure(s.Ingest(ctx, s.draft())) }},
		{"ingest, then search", func(i int) error {
			return errors.Join(failure(s.Ingest(ctx, s.draft())), failure(s.Search(ctx, cortex.Query{Text: s.queries[i].Text})))
		}},
		{"update", func(i int) error { return failure(s.Update(ctx, ids[i], cortex.Edit{Text: new(s.draft().Text)})) }},
		{"forget", func(i int) error { return failure(s.Forget(ctx, ids[i])) }},
		{"consolidate", func(int) error { return failure(s.Consolidate(ctx)) }},
	}
}

// writeUntilEOF saves 100 memories a second until standard input ends.
func writeUntilEOF(ctx context.Context) error {
	s, err := openSession(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	ended := make(chan error)
	go func() { ended <- failure(io.Copy(io.Discard, os.Stdin)) }()
	for tick := time.Tick(10 * time.Millisecond); err == nil; {
		select {
		case err := <-ended:
			return err
		case <-tick:
			_, err = s.Ingest(ctx, s.draft())
		}
	}
	return err
}
