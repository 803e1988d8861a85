package cortex

import (
	"cmp"
	"encoding/json"

	"cortex/internal/knowledge"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// KnowledgeStats counts what is known beyond the memories' text.
type KnowledgeStats struct {
	People  int `json:"people"`
	Beliefs int `json:"beliefs"`
}

// reachOf returns the reach of a filter that is already narrowed to the view.
func (v view) reachOf(f Filter) knowledge.Reach {
	return knowledge.Reach{Namespaces: f.Namespaces, Home: cmp.Or(v.confined, v.project)}
}

// reachByID returns all that the view can name, which in a project is more than it lists.
func (v view) reachByID() knowledge.Reach {
	if v.confined == "" {
		return v.reachOf(Filter{})
	}
	return v.reachOf(Filter{Namespaces: []string{v.confined, ""}})
}

// derive records what m says, after it was stored or rewritten.
func (a *Archive) derive(tx *store.Tx, m *Memory) error { return knowledge.Derive(tx, m) }

// underive removes what came from m, before it is rewritten or erased.
func (a *Archive) underive(tx *store.Tx, m *Memory) error { return knowledge.Underive(tx, m.Row) }

// repeats decides whether m, which says the same as earlier, is a mere repeat.
// It is not if storing it would change what is known.
func (a *Archive) repeats(tx *store.Tx, earlier, m *Memory) (bool, error) {
	if earlier.Tier == Archived && m.Tier != Archived || m.Claim != nil && *m.Claim != *earlier.Claim {
		return false, nil
	}
	successors, err := knowledge.Superseding(tx, a.reachByID(), earlier.Row)
	if err != nil {
		return false, err
	}
	for _, s := range successors {
		if !m.Dated || !s.Time.After(m.Time) {
			return false, nil
		}
	}
	if m.Dated {
		return true, nil // the same words at the same time were said once
	}
	return true, knowledge.NoteUse(tx, earlier.Row, m.Time, 1)
}

func (a *Archive) knowledgeStats(tx *store.Tx) (s KnowledgeStats, err error) {
	s.People, s.Beliefs, err = knowledge.Count(tx, a.reachByID())
	return s, err
}

// forgetNamespaces erases the beliefs and people of the namespaces that f
// selects in full.
func forgetNamespaces(tx *store.Tx, f Filter) error {
	namespaces := f.Namespaces
	if f.Namespaces = nil; !f.IsZero() {
		return nil
	}
	for _, namespace := range namespaces {
		if err := knowledge.ForgetNamespace(tx, namespace); err != nil {
			return err
		}
	}
	return nil
}

// knowledgeSectionsBefore holds what decides how memories are read.
func knowledgeSectionsBefore() []backupSection {
	return []backupSection{
		sectionOf("retractions", func(tx *store.Tx, emit func([]knowledge.Retraction) error) error {
			all, err := knowledge.Retractions(tx)
			if err != nil || len(all) == 0 {
				return err
			}
			return emit(all)
		}, knowledge.RestoreRetractions),
		sectionOf("profile", knowledge.EachProfile, ignoreNews(knowledge.AddProfile)),
		sectionOf("identity", knowledge.EachLink, ignoreNews(knowledge.RestoreLink)),
		sectionOf("belief", knowledge.EachBelief, ignoreNews(knowledge.ImportBelief)),
	}
}

// knowledgeSectionsAfter holds what refers to memories.
func knowledgeSectionsAfter() []backupSection {
	return []backupSection{
		sectionOf("use", knowledge.EachUse, knowledge.RestoreUse),
		sectionOf("summary", knowledge.EachSummary, knowledge.RestoreSummary),
	}
}

// sectionOf makes a backup section from the two halves of a record type.
func sectionOf[T any](name string, each func(*store.Tx, func(T) error) error, restore func(*store.Tx, T) error) backupSection {
	return backupSection{
		name: name,
		write: func(_ *Archive, tx *store.Tx, emit func(any) error) error {
			return each(tx, func(record T) error { return emit(record) })
		},
		restore: func(_ *Archive, tx *store.Tx, data json.RawMessage, _ *Restored) error {
			var record T
			if err := json.Unmarshal(data, &record); err != nil {
				return memory.Invalidf("it is not a %s record: %w", name, err)
			}
			return restore(tx, record)
		},
	}
}

func ignoreNews[T any](add func(*store.Tx, T) (bool, error)) func(*store.Tx, T) error {
	return func(tx *store.Tx, record T) error {
		_, err := add(tx, record)
		return err
	}
}
