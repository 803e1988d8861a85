package cortex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"cortex/internal/foldersync"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A PrivacyChange is the outcome of setting the privacy of memories.
type PrivacyChange struct {
	Changed   int // how many had another level or scope
	Retracted int // how many of those were shared and are now Private
	// KeptBy names the other devices that wrote a retracted memory. They keep it
	// as Private; every other device erases it.
	KeptBy []string
}

// SetPrivacy says where a memory may go. scope applies to Shared; if it is
// empty, a Shared memory keeps its scope and any other gets "all".
func (a *Archive) SetPrivacy(ctx context.Context, id string, level Privacy, scope string) (m *Memory, change PrivacyChange, err error) {
	err = a.write(ctx, func(tx *store.Tx) error {
		if m, err = a.find(tx, id); err != nil {
			return err
		}
		change, err = a.setPrivacy(tx, []*Memory{m}, level, scope)
		return err
	})
	return m, change, err
}

// SetPrivacyAll is [Archive.SetPrivacy] for every memory that the filter
// selects. expected is the count that [Archive.Count] gave for the preview; if
// it no longer holds, nothing changes.
func (a *Archive) SetPrivacyAll(ctx context.Context, f Filter, expected int, level Privacy, scope string) (change PrivacyChange, err error) {
	err = a.write(ctx, func(tx *store.Tx) error {
		if f, err = a.narrow(tx, f); err != nil {
			return err
		}
		memories, err := tx.Select(f)
		if err != nil {
			return err
		}
		if len(memories) != expected {
			return memory.Invalidf("%d memories match now, not %d, so nothing was changed; look at the preview again", len(memories), expected)
		}
		// They are published in this order, and a conversation must arrive in its own.
		slices.SortFunc(memories, func(a, b *Memory) int { return cmp.Compare(a.Row, b.Row) })
		change, err = a.setPrivacy(tx, memories, level, scope)
		return err
	})
	return change, err
}

func (a *Archive) setPrivacy(tx *store.Tx, memories []*Memory, level Privacy, scope string) (change PrivacyChange, err error) {
	if err := checkPrivacy(level, scope); err != nil {
		return change, err
	}
	if level == Private {
		if change.KeptBy, err = foldersync.Keepers(tx, memories); err != nil {
			return change, err
		}
	}
	for _, m := range memories {
		old := *m
		if m.Privacy, m.Scope = level, level.ScopeFor(cmp.Or(scope, m.Scope)); m.Privacy == old.Privacy && m.Scope == old.Scope {
			continue
		}
		if change.Changed++; level == Private {
			change.Retracted++
		}
		if err := a.rewrite(tx, &old, m); err != nil {
			return change, err
		}
	}
	return change, nil
}

func checkPrivacy(level Privacy, scope string) error {
	switch {
	case level != Private && !level.Syncs():
		return memory.Invalidf("privacy %.40q is unknown; use private, shared or public", level)
	case level == Public && scope != "" && scope != memory.DefaultScope:
		return memory.Invalidf("a Public memory goes to every device, so it has no scope; use shared with the scope %.40q", scope)
	}
	return memory.CheckLabel("scope", scope)
}

// A DefaultPrivacy is the level of a namespace's new memories that name none.
type DefaultPrivacy struct {
	Namespace string  `json:"namespace"`
	Privacy   Privacy `json:"privacy"`
	Scope     string  `json:"scope,omitempty"`
}

// SetDefaultPrivacy sets a namespace's default, on this device and for new
// memories only.
func (a *Archive) SetDefaultPrivacy(ctx context.Context, d DefaultPrivacy) error {
	if a.confined != "" {
		return a.outside()
	}
	return a.write(ctx, func(tx *store.Tx) error { return d.store(tx, "REPLACE") })
}

// DefaultPrivacies returns the defaults that have been set, by namespace.
func (a *Archive) DefaultPrivacies(ctx context.Context) (defaults []DefaultPrivacy, err error) {
	err = a.read(ctx, func(tx *store.Tx) error {
		return eachDefaultPrivacy(tx, func(d DefaultPrivacy) error {
			if a.reaches(d.Namespace) {
				defaults = append(defaults, d)
			}
			return nil
		})
	})
	return defaults, err
}

// store keeps a default of Private too, so that an old backup cannot undo it.
func (d DefaultPrivacy) store(tx *store.Tx, onConflict string) error {
	if err := cmp.Or(checkPrivacy(d.Privacy, d.Scope), memory.CheckNamespace(d.Namespace)); err != nil {
		return err
	}
	return tx.Exec("INSERT OR "+onConflict+" INTO default_privacy VALUES (?, ?, ?)", d.Namespace, d.Privacy, d.Privacy.ScopeFor(d.Scope))
}

func eachDefaultPrivacy(tx *store.Tx, fn func(DefaultPrivacy) error) error {
	return tx.Query("SELECT namespace, privacy, scope FROM default_privacy").Each(func(r store.Row) error {
		return fn(DefaultPrivacy{r.Text(0), Privacy(r.Text(1)), r.Text(2)})
	})
}

// applyDefaultPrivacy gives a new memory that names no level its namespace's default.
func applyDefaultPrivacy(tx *store.Tx, m *Memory) error {
	_, err := tx.Query("SELECT privacy, scope FROM default_privacy WHERE namespace = ?", m.Namespace).Scan(&m.Privacy, &m.Scope)
	return err
}

func barredFromRestore(tx *store.Tx, m *Memory) (bool, error) {
	return foldersync.BarredFromRestore(tx, m)
}

const defaultsSection = "default_privacy"

func sharingSectionsBefore() []backupSection {
	return []backupSection{{
		name:  "share",
		write: func(_ *Archive, tx *store.Tx, emit func(any) error) error { return foldersync.ExportShares(tx, emit) },
		restore: func(a *Archive, tx *store.Tx, record json.RawMessage, _ *Restored) error {
			retracted, err := foldersync.RestoreShare(tx, record)
			if err != nil || retracted == nil {
				return err
			}
			private := *retracted
			private.Privacy, private.Scope = Private, ""
			return a.rewrite(tx, retracted, &private)
		},
	}, {
		name: defaultsSection,
		write: func(_ *Archive, tx *store.Tx, emit func(any) error) error {
			return eachDefaultPrivacy(tx, func(d DefaultPrivacy) error { return emit(d) })
		},
		restore: func(_ *Archive, tx *store.Tx, record json.RawMessage, _ *Restored) error {
			var d DefaultPrivacy
			if err := json.Unmarshal(record, &d); err != nil {
				return memory.Invalidf("it is not a namespace's default privacy: %w", err)
			}
			// A file must not make an archive that is in use start sharing what comes next.
			if inUse, err := tx.Query("SELECT 1 FROM memories").Scan(); err != nil || inUse && d.Privacy.Syncs() {
				return err
			}
			return d.store(tx, "IGNORE")
		},
	}}
}
