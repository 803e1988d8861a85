package cortex

import (
	"slices"

	"cortex/internal/store"
)

// Every way of changing a memory, be it a caller, a backup or a sync peer,
// ends in one of the three functions here. They keep what hangs on a memory in
// step with it.

// put stores a new memory.
func (a *Archive) put(tx *store.Tx, m *Memory) error {
	if err := tx.Insert(m); err != nil {
		return err
	}
	a.embedder.noteBacklog()
	return a.derive(tx, m)
}

// rewrite replaces old with m, which has the same id. If the text or the tags
// differ, the old ones stay as a version.
func (a *Archive) rewrite(tx *store.Tx, old, m *Memory) error {
	m.Row = old.Row
	if err := a.underive(tx, old); err != nil {
		return err
	}
	if err := tx.Update(m); err != nil {
		return err
	}
	if old.Text != m.Text || !slices.Equal(old.Tags, m.Tags) {
		v := Version{Text: old.Text, Tags: old.Tags, Privacy: old.Privacy, Written: old.Updated, Replaced: m.Updated}
		if err := tx.AddVersion(old.Row, v); err != nil {
			return err
		}
	}
	if old.Text != m.Text {
		a.embedder.noteBacklog()
		if err := a.markCopiesStale(tx, m.ID); err != nil {
			return err
		}
	}
	return a.derive(tx, m)
}

// erase removes memories with all that came from them. The copies that were
// lent go first, so that a crash never leaves one without its original.
func (a *Archive) erase(tx *store.Tx, memories ...*Memory) (Erasure, error) {
	erasure := Erasure{Memories: len(memories)}
	if len(memories) == 0 {
		return erasure, nil
	}
	if err := a.removeCopies(tx, memories, &erasure); err != nil {
		return erasure, err
	}
	for _, m := range memories {
		if err := a.underive(tx, m); err != nil {
			return erasure, err
		}
		if err := tx.Delete(m); err != nil {
			return erasure, err
		}
	}
	return erasure, tx.OweErasure()
}
