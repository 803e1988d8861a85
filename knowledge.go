package cortex

import (
	"context"

	"cortex/internal/store"
)

// KnowledgeStats counts what is known beyond the memories' text.
type KnowledgeStats struct {
	People  int `json:"people"`
	Beliefs int `json:"beliefs"`
}

// usageLog holds the recalls that are yet to be written.
type usageLog struct{}

// derive records what m says, after it was stored or rewritten.
func (a *Archive) derive(tx *store.Tx, m *Memory) error { return nil }

// underive removes what came from m, before it is rewritten or erased.
func (a *Archive) underive(tx *store.Tx, m *Memory) error { return nil }

// repeats decides whether m, which says the same as earlier, is a mere repeat.
func (a *Archive) repeats(tx *store.Tx, earlier, m *Memory) (bool, error) { return true, nil }

// personFor returns the id of the person who has this address on m's channel.
func (a *Archive) personFor(tx *store.Tx, m *Memory, userID string) (string, error) { return "", nil }

// currentFirst puts current statements above those that they superseded.
// q's filter is already narrowed to the view.
func (a *Archive) currentFirst(tx *store.Tx, q Query, results []Result) ([]Result, error) {
	return results, nil
}

// noteUse counts a recall without waiting for a write.
func (a *Archive) noteUse(results []Result) {}

// flushUse writes the recalls noted so far. It runs when idle and at Close.
func (a *Archive) flushUse(ctx context.Context) {}

func (a *Archive) knowledgeStats(tx *store.Tx) (KnowledgeStats, error) { return KnowledgeStats{}, nil }

func knowledgeSectionsBefore() []backupSection { return nil }
func knowledgeSectionsAfter() []backupSection  { return nil }
