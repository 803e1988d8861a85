package cortex

import (
	"cmp"
	"context"
	"strings"

	"cortex/internal/credential"
	"cortex/internal/knowledge"
	"cortex/internal/memory"
	"cortex/internal/store"
)

type (
	// A Belief is a guess whose probability moves with the evidence.
	Belief = knowledge.Belief
	// An Observation is one piece of evidence for or against a belief.
	Observation = knowledge.Observation
)

func beliefKey(key string) string {
	key, _ = credential.Mask(strings.TrimSpace(key))
	return key
}

// Observe updates a belief by Bayes' rule. strength runs from 0, which changes
// nothing, to 1. A new belief starts at even odds.
func (a *Archive) Observe(ctx context.Context, key string, supports bool, strength float64) (b Belief, err error) {
	err = a.write(ctx, func(tx *store.Tx) error {
		b, err = knowledge.Observe(tx, beliefKey(key), a.confined, supports, strength)
		return err
	})
	return b, err
}

// Beliefs returns those whose probability is at least threshold or at most
// 1-threshold, the surest first.
func (a *Archive) Beliefs(ctx context.Context, threshold float64) (beliefs []Belief, err error) {
	if err := memory.CheckShare("threshold", threshold); err != nil {
		return nil, err
	}
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) error {
		beliefs, err = knowledge.Beliefs(tx, reach, threshold, -1)
		return err
	})
	return beliefs, err
}

// ImportBelief adds a belief from elsewhere, and reports whether any of it was new.
func (a *Archive) ImportBelief(ctx context.Context, b Belief) (added bool, err error) {
	if b.Namespace, err = a.home(b.Namespace); err != nil {
		return false, err
	}
	b.Key = beliefKey(b.Key)
	err = a.write(ctx, func(tx *store.Tx) error {
		added, err = knowledge.ImportBelief(tx, b)
		return err
	})
	return added, err
}

// ForgetBelief erases a belief with its observations.
func (a *Archive) ForgetBelief(ctx context.Context, key string) (Erasure, error) {
	return a.forget(ctx, func(tx *store.Tx) (Erasure, error) {
		if found, err := knowledge.ForgetBelief(tx, a.reachByID(), beliefKey(key)); !found {
			return Erasure{}, cmp.Or(err, memory.NotFoundf("belief %.60q was not found; belief_list gives the keys", key))
		}
		return Erasure{}, tx.OweErasure()
	})
}
