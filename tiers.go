package cortex

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"cortex/internal/knowledge"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// usageLog holds the recalls that are yet to be written.
type usageLog struct {
	mu   sync.Mutex
	rows map[int64]struct{}
}

// noteUse counts a recall without waiting for a write.
func (a *Archive) noteUse(results []Result) {
	fresh := time.Now().Add(-knowledge.UseGrain)
	a.usage.mu.Lock()
	defer a.usage.mu.Unlock()
	for _, r := range results {
		if r.Time.Before(fresh) {
			if a.usage.rows == nil {
				a.usage.rows = map[int64]struct{}{}
			}
			a.usage.rows[r.Row] = struct{}{}
		}
	}
}

// flushUse writes the recalls noted so far. It runs when idle and at Close. If
// it cannot, they are dropped: that costs a little rank and nothing else.
func (a *Archive) flushUse(ctx context.Context) {
	a.usage.mu.Lock()
	rows := a.usage.rows
	a.usage.rows = nil
	a.usage.mu.Unlock()
	if len(rows) == 0 {
		return
	}
	now := memory.Now()
	var due []int64
	_ = a.read(ctx, func(tx *store.Tx) error {
		for row := range rows {
			if lately, err := knowledge.UsedLately(tx, row, now); err != nil {
				return err
			} else if !lately {
				due = append(due, row)
			}
		}
		return nil
	})
	_ = inBatches(ctx, a, due, func(tx *store.Tx, row int64) error { return knowledge.NoteUse(tx, row, now, 0) })
}

// inBatches calls fn for each item in a series of short writes, so that other
// writers never wait for the whole of a long job.
func inBatches[T any](ctx context.Context, a *Archive, items []T, fn func(*store.Tx, T) error) error {
	for batch := range slices.Chunk(items, 2000) {
		if err := a.write(ctx, func(tx *store.Tx) error {
			for _, item := range batch {
				if err := fn(tx, item); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// SetTier moves a memory to a tier. One that is Archived is kept, but leaves
// searches and context and states no facts, until it is moved back.
func (a *Archive) SetTier(ctx context.Context, id string, tier Tier) error {
	return a.write(ctx, func(tx *store.Tx) error {
		m, err := a.find(tx, id)
		if err != nil {
			return err
		}
		return a.setTier(tx, m, tier)
	})
}

func (a *Archive) setTier(tx *store.Tx, old *Memory, tier Tier) error {
	m := *old
	m.Tier = tier
	if err := a.rewrite(tx, old, &m); err != nil {
		return err
	}
	return knowledge.NoteUse(tx, m.Row, memory.Now(), 0)
}

// Decay lowers the rank of episodic memories by how long they have gone
// unused, and returns how many changed. It hides none.
func (a *Archive) Decay(ctx context.Context) (int, error) {
	a.flushUse(ctx)
	var due []knowledge.Fading
	if err := a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) (err error) {
		due, err = knowledge.Fadings(tx, reach, time.Now())
		return err
	}); err != nil {
		return 0, err
	}
	return len(due), inBatches(ctx, a, due, func(tx *store.Tx, f knowledge.Fading) error { return knowledge.SetDecay(tx, f.Row, f.Decay) })
}

// Consolidation counts what [Archive.Consolidate] did.
type Consolidation struct {
	Scanned  int `json:"episodes_scanned"`
	Decayed  int `json:"decayed_updated"`
	Promoted int `json:"promoted_to_semantic"`
	Patterns int `json:"patterns_detected"` // promoted to procedural
}

// Consolidate promotes what was said three times out of the episodic tier, and
// lets the rest decay. It removes and hides nothing.
func (a *Archive) Consolidate(ctx context.Context) (c Consolidation, err error) {
	var repeated []int64
	if err := a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) (err error) {
		repeated, c.Scanned, err = knowledge.Repeated(tx, reach)
		return err
	}); err != nil {
		return c, err
	}
	if err := inBatches(ctx, a, repeated, func(tx *store.Tx, row int64) error {
		m, err := tx.MemoryAt(row)
		if err != nil || m == nil || m.Tier != Episodic {
			return err
		}
		tier := knowledge.SettledTier(m)
		if tier == Procedural {
			c.Patterns++
		} else {
			c.Promoted++
		}
		return a.setTier(tx, m, tier)
	}); err != nil {
		return c, err
	}
	c.Decayed, err = a.Decay(ctx)
	return c, err
}

// A Summary is the most telling lines of an old conversation.
type Summary = knowledge.Summary

// Compress gives a summary to each conversation, or channel's day, that ended
// before a time and has at least so many episodes. The episodes stay. It
// returns how many summaries it made and how many episodes they cover.
func (a *Archive) Compress(ctx context.Context, before time.Time, least int) (summaries, episodes int, err error) {
	var sessions []knowledge.Session
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) (err error) {
		sessions, err = knowledge.Sessions(tx, reach, before, least)
		return err
	})
	for some := range slices.Chunk(sessions, 100) {
		err = cmp.Or(err, inBatches(ctx, a, some, func(tx *store.Tx, session knowledge.Session) error {
			covered, err := knowledge.Summarize(tx, session)
			summaries, episodes = summaries+min(covered, 1), episodes+covered
			return err
		}))
		if err != nil {
			break
		}
	}
	return summaries, episodes, err
}

// Summaries returns up to limit summaries, the latest first.
func (a *Archive) Summaries(ctx context.Context, limit int) (summaries []Summary, err error) {
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) error {
		summaries, err = knowledge.Summaries(tx, reach, time.Time{}, limit)
		return err
	})
	return summaries, err
}
