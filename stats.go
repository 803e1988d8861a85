package cortex

import (
	"context"
	"time"

	"cortex/internal/store"
)

// Stats counts what a view of the archive holds.
type Stats struct {
	Episodic   int `json:"episodic"`
	Semantic   int `json:"semantic"`
	Procedural int `json:"procedural"`
	Archived   int `json:"archived"`
	Total      int `json:"total"` // without the archived
	KnowledgeStats
	Embeddings EmbeddingStats `json:"embeddings"`
}

// EmbeddingStats describes search by meaning, over the whole archive.
type EmbeddingStats struct {
	Active   bool   `json:"semantic_search_active"`
	Model    string `json:"model,omitempty"`
	Dim      int    `json:"embedding_dim"`
	Embedded int    `json:"embedded_memories"`
	Pending  int    `json:"pending"` // memories that await a vector; 0 with embeddings off
}

// A Day is a date in the device's zone, with how many memories are from it.
type Day struct {
	Date  string `json:"date"`
	Count int    `json:"count"`
}

// Timeline counts the memories that f selects by day, earliest first.
func (a *Archive) Timeline(ctx context.Context, f Filter) (days []Day, err error) {
	err = a.read(ctx, func(tx *store.Tx) error {
		if f, err = a.narrow(tx, f); err != nil {
			return err
		}
		var midnight time.Time
		return tx.EachTime(f, func(t time.Time) {
			if days == nil || !t.Before(midnight) {
				days = append(days, Day{Date: t.Format(time.DateOnly)})
				midnight = time.Date(t.Year(), t.Month(), t.Day()+1, 0, 0, 0, 0, t.Location())
			}
			days[len(days)-1].Count++
		})
	})
	return days, err
}

// Stats counts the memories, in a time that does not depend on their number.
func (a *Archive) Stats(ctx context.Context) (s Stats, err error) {
	modelID := store.CallerModel
	model := a.embedder.load()
	if model != nil {
		modelID = model.ID()
	}
	err = a.read(ctx, func(tx *store.Tx) error {
		tallies, err := tx.Tallies()
		if err != nil {
			return err
		}
		all, inTier := 0, map[Tier]int{}
		for _, t := range tallies {
			if all += t.Memories; a.reaches(t.Namespace) {
				inTier[t.Tier] += t.Memories
			}
		}
		s.Episodic, s.Semantic, s.Procedural, s.Archived = inTier[Episodic], inTier[Semantic], inTier[Procedural], inTier[Archived]
		s.Total = s.Episodic + s.Semantic + s.Procedural

		space, err := tx.Space(modelID)
		if err != nil {
			return err
		}
		s.Embeddings = EmbeddingStats{Model: a.embedder.spec.Name, Dim: space.Dim, Embedded: space.Vectors}
		if model != nil {
			s.Embeddings.Active, s.Embeddings.Dim, s.Embeddings.Pending = true, model.Dim(), all-space.Vectors
		} else if !a.embedder.off {
			s.Embeddings.Pending = all
		}
		s.KnowledgeStats, err = a.knowledgeStats(tx)
		return err
	})
	return s, err
}
