package cortex

import (
	"context"
	"time"

	"cortex/internal/index"
	"cortex/internal/store"
	"cortex/internal/wipe"
)

const (
	// idleAfter is how long SQLite's page cache outlives the last transaction.
	idleAfter = 3 * time.Second
	// upkeepEvery is how often an open archive looks for work that another
	// process left: vectors to make and erasures to complete.
	upkeepEvery = 5 * time.Second
	// erasePatience is how long a forget waits for readers of the old pages.
	erasePatience = 3 * time.Second
)

// read runs fn on a snapshot of the archive.
func (e *engine) read(ctx context.Context, fn func(*store.Tx) error) error {
	defer e.idle.Reset(idleAfter)
	return e.db.Read(ctx, fn)
}

// write runs fn in a write transaction and keeps the index in step with it.
func (e *engine) write(ctx context.Context, fn func(*store.Tx) error) error {
	_, err := e.writeAndErase(ctx, fn)
	return err
}

// writeAndErase is write for the caller who wants to know whether what fn
// deleted is already gone from the bytes of the files.
func (e *engine) writeAndErase(ctx context.Context, fn func(*store.Tx) error) (erased bool, err error) {
	defer e.idle.Reset(idleAfter)
	e.sharing.wrote.Store(true)
	var erasing bool
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		if erasing = tx.OwesErasure(); erasing {
			return index.Purge(tx)
		}
		return index.Pack(tx)
	})
	if err != nil || !erasing {
		return err == nil, err
	}
	// The write stands even if this fails. The debt is recorded, and upkeep settles it.
	erased, _ = e.db.Erase(ctx, erasePatience)
	return erased, nil
}

func (a *Archive) startUpkeep() {
	ctx, stop := context.WithCancel(context.Background())
	a.stop, a.idle = stop, time.NewTimer(idleAfter)
	a.workers.Go(func() { a.embedInBackground(ctx) })
	a.workers.Go(func() {
		ticker := time.NewTicker(upkeepEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				_, _ = a.db.Erase(ctx, 0) // tried again at the next tick
			case <-a.idle.C:
				a.rest(ctx, idleAfter)
			}
		}
	})
}

// rest writes what searches left to be written and lets go of cached text.
func (a *Archive) rest(ctx context.Context, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a.flushUse(ctx)
	a.db.Release()
	wipe.Soon()
}

func (a *Archive) stopUpkeep() {
	a.finishEmbedding(time.Second)
	a.stop()
	a.workers.Wait()
	ctx := context.Background()
	_, _ = a.db.Erase(ctx, 0) // left to the next process if it fails
	a.rest(ctx, 100*time.Millisecond)
}
