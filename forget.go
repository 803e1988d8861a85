package cortex

import (
	"context"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// An Erasure is the outcome of forgetting.
type Erasure struct {
	Memories int // how many were forgotten
	Copies   int // how many copies were taken back from cloud assistants

	// Warnings name what could not be done yet, and what happens next.
	Warnings []string
}

// Forget erases a memory. When it returns with no warning, the text, its
// earlier versions, its words, its vectors and all that was derived from it
// are gone from the bytes of Cortex's files.
func (a *Archive) Forget(ctx context.Context, id string) (Erasure, error) {
	return a.forget(ctx, func(tx *store.Tx) (Erasure, error) {
		m, err := a.find(tx, id)
		if err != nil {
			return Erasure{}, err
		}
		return a.erase(tx, m)
	})
}

// ForgetAll erases every memory that the filter selects, archived ones too, as
// [Archive.Forget] does. expected is the count that [Archive.Count] gave for
// the preview; if it no longer holds, nothing is forgotten.
func (a *Archive) ForgetAll(ctx context.Context, f Filter, expected int) (Erasure, error) {
	if f.IsZero() {
		return Erasure{}, memory.Invalidf("say what to forget: an id, a conversation, a namespace or a time range")
	}
	return a.forget(ctx, func(tx *store.Tx) (Erasure, error) {
		within, err := a.narrow(tx, f)
		if err != nil {
			return Erasure{}, err
		}
		memories, err := tx.Select(within)
		if err != nil {
			return Erasure{}, err
		}
		if len(memories) != expected {
			return Erasure{}, memory.Invalidf("%d memories match now, not %d, so nothing was forgotten; look at the preview again", len(memories), expected)
		}
		if err := forgetNamespaces(tx, f); err != nil {
			return Erasure{}, err
		}
		return a.erase(tx, memories...)
	})
}

func (a *Archive) forget(ctx context.Context, erase func(*store.Tx) (Erasure, error)) (erasure Erasure, err error) {
	erased, err := a.writeAndErase(ctx, func(tx *store.Tx) (err error) {
		erasure, err = erase(tx)
		return err
	})
	if err != nil {
		return Erasure{}, err
	}
	if !erased {
		erasure.Warnings = append(erasure.Warnings, "It can no longer be recalled, but its bytes are still on disk because another program "+
			"is reading the archive. The erasure completes by itself once that program is done and Cortex runs.")
	}
	return erasure, nil
}
