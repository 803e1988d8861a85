package cortex

import (
	"cmp"
	"context"
	"slices"

	"cortex/internal/knowledge"
	"cortex/internal/store"
)

// A Label is a tag, a namespace or a channel, with how many memories have it.
type Label struct {
	Name  string
	Count int
}

// Tags returns the tags in use, the commonest first, and how many memories
// have any. Archived memories do not count.
func (a *Archive) Tags(ctx context.Context) (tags []Label, tagged int, err error) {
	counts := map[string]int{}
	err = a.readReach(ctx, nil, func(tx *store.Tx, reach knowledge.Reach) error {
		where, args := store.Where(Filter{Namespaces: reach.Namespaces})
		return tx.Query("SELECT tags FROM memories m INDEXED BY memories_with_tags WHERE tags != '' AND tier != 'archived' AND "+where, args...).Each(func(r store.Row) error {
			var names []string
			err := r.JSON(0, &names)
			for _, name := range names {
				counts[name]++
			}
			tagged++
			return err
		})
	})
	return commonestFirst(counts), tagged, err
}

// Namespaces returns those in use, the largest first, where "" is no
// namespace. Archived memories do not count.
func (a *Archive) Namespaces(ctx context.Context) ([]Label, error) {
	counts := map[string]int{}
	err := a.read(ctx, func(tx *store.Tx) error {
		tallies, err := tx.Tallies()
		for _, t := range tallies {
			if a.reaches(t.Namespace) && t.Tier != Archived {
				counts[t.Namespace] += t.Memories
			}
		}
		return err
	})
	return commonestFirst(counts), err
}

func commonestFirst(counts map[string]int) []Label {
	labels := make([]Label, 0, len(counts))
	for name, count := range counts {
		labels = append(labels, Label{name, count})
	}
	slices.SortFunc(labels, func(a, b Label) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return labels
}
