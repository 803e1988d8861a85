package cortex

import (
	"context"
	"slices"

	"cortex/internal/credential"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// neighbourTurns is how many turns a [Detail] holds on each side.
const neighbourTurns = 2

// A Detail is a memory with its history and the turns around it.
type Detail struct {
	*Memory
	History []Version // oldest first
	Before  []*Memory
	After   []*Memory
}

// Get returns the memory with this id.
func (a *Archive) Get(ctx context.Context, id string) (d Detail, err error) {
	err = a.read(ctx, func(tx *store.Tx) error {
		if d.Memory, err = a.find(tx, id); err != nil {
			return err
		}
		if d.History, err = tx.Versions(d.Row); err != nil {
			return err
		}
		d.Before, d.After, err = tx.Neighbours(d.Memory, neighbourTurns)
		return err
	})
	return d, err
}

// A Page says which part of a list to return.
type Page struct {
	Limit    int // the default is 10
	Offset   int
	Archived bool // list the archived memories instead of the others
}

// List returns the memories that the filter selects, latest first.
func (a *Archive) List(ctx context.Context, f Filter, page Page) (memories []*Memory, err error) {
	if page.Limit <= 0 {
		page.Limit = defaultLimit
	}
	err = a.read(ctx, func(tx *store.Tx) error {
		if f, err = a.narrow(tx, f); err == nil {
			memories, err = tx.List(f, page.Archived, page.Limit, page.Offset)
		}
		return err
	})
	return memories, err
}

// Count returns how many memories the filter selects, archived ones too.
func (a *Archive) Count(ctx context.Context, f Filter) (count int, err error) {
	err = a.read(ctx, func(tx *store.Tx) error {
		if f, err = a.narrow(tx, f); err == nil {
			count, err = tx.Count(f)
		}
		return err
	})
	return count, err
}

// An Edit is a change to a memory. A nil field stays as it is.
type Edit struct {
	Text        *string
	Tags        []string // empty but not nil removes them all
	KeepSecrets bool     // as in [Draft]
}

// Update edits a memory and keeps its earlier text as a version. A fact or a
// preference that gets a new text becomes an ordinary memory.
func (a *Archive) Update(ctx context.Context, id string, edit Edit) (r Receipt, err error) {
	if edit.Text == nil && edit.Tags == nil {
		return r, memory.Invalidf("there is nothing to update; give a new text or tags")
	}
	err = a.write(ctx, func(tx *store.Tx) error {
		old, err := a.find(tx, id)
		if err != nil {
			return err
		}
		m := *old
		r = Receipt{Memory: &m, Status: Stored}
		if edit.Tags != nil {
			m.Tags = tidyTags(edit.Tags)
		}
		if edit.Text != nil {
			if err := memory.CheckText(*edit.Text); err != nil {
				return err
			}
			if m.Text = *edit.Text; !edit.KeepSecrets {
				m.Text, r.Masked = credential.Mask(m.Text)
			}
		}
		if m.Text != old.Text {
			m.Kind, m.Claim = "", nil
		} else if slices.Equal(m.Tags, old.Tags) {
			r.Status = Duplicate
			return nil
		}
		m.Updated = memory.Now()
		return a.rewrite(tx, old, &m)
	})
	return r, err
}
