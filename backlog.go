package cortex

import (
	"context"
	"time"

	"github.com/gofrs/flock"

	"cortex/internal/embed"
	"cortex/internal/store"
)

const (
	// shortBacklog is how many missing vectors a search or Close waits for.
	shortBacklog = 64
	// embedBatch is how many memories are embedded for each commit.
	embedBatch = 256
)

// Embed makes the vectors that are missing, and returns when none is or when
// there is no model. An open archive does so by itself in the background; this
// is for callers who want to wait. progress, if set, learns how many are left.
func (a *Archive) Embed(ctx context.Context, progress func(pending int)) error {
	model := a.embedder.load()
	if model == nil {
		return nil
	}
	// One process at a time works off a long backlog, or all would do the same work.
	turn := flock.New(a.Path() + ".embedding.lock")
	defer turn.Close()
	for {
		pending, err := a.pending(ctx, model)
		if progress != nil && err == nil {
			progress(pending)
		}
		if pending == 0 || err != nil {
			return err
		}
		mine := pending <= shortBacklog
		if !mine {
			if mine, err = turn.TryLock(); err != nil {
				return err
			}
		}
		if mine {
			err = a.embedNext(ctx, model)
		} else {
			err = sleep(ctx, 200*time.Millisecond)
		}
		if err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pending reads no memory, so it does not count as activity.
func (a *Archive) pending(ctx context.Context, model *embed.Model) (pending int, err error) {
	err = a.db.Read(ctx, func(tx *store.Tx) error {
		space, err := tx.Space(model.ID())
		if err == nil {
			pending, err = tx.Pending(space)
		}
		return err
	})
	return pending, err
}

func (a *Archive) embedNext(ctx context.Context, model *embed.Model) error {
	select {
	case a.embedder.working <- struct{}{}:
		defer func() { <-a.embedder.working }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var rows []int64
	var texts []string
	err := a.read(ctx, func(tx *store.Tx) (err error) {
		rows, texts, err = tx.Unembedded(model.ID(), embedBatch)
		return err
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	vectors, err := embedTexts(ctx, model, texts)
	if err != nil {
		return err
	}
	return a.write(ctx, func(tx *store.Tx) error {
		for i, row := range rows {
			// A memory that was edited or forgotten meanwhile must not get this vector.
			same, err := tx.Query("SELECT 1 FROM memories WHERE row = ? AND text = ?", row, texts[i]).Scan()
			if same {
				err = vectors.store(tx, i, row)
			}
			if err != nil {
				return err
			}
		}
		return tx.Advance(vectors.space)
	})
}

// catchUp makes the missing vectors if they are few, so that what was just
// saved, by any process, is found by meaning too.
func (a *Archive) catchUp(ctx context.Context, patience time.Duration) {
	model := a.embedder.load()
	if model == nil {
		return
	}
	pending, _ := a.pending(ctx, model) // the caller's own read meets the same error
	a.embedder.behind.Store(int64(pending))
	if pending > 0 && pending <= shortBacklog {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if a.embedNext(ctx, model) == nil {
			a.embedder.behind.Store(0)
		}
	}
}

func (a *Archive) finishEmbedding(patience time.Duration) {
	if a.embedder.owing.Load() {
		a.catchUp(context.Background(), patience)
	}
}

func (a *Archive) embedInBackground(ctx context.Context) {
	// The pause lets the transaction that asked commit, and a burst of saves gather.
	const gather = 20 * time.Millisecond
	for !a.embedder.off {
		select {
		case <-a.embedder.wanted:
		case <-time.After(upkeepEvery):
		case <-ctx.Done():
		}
		if sleep(ctx, gather) != nil {
			return
		}
		_ = a.Embed(ctx, nil) // tried again at the next turn, and doctor reports a backlog
	}
}
