package foldersync

import (
	"slices"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A merger brings a peer's entries into the archive, within one transaction.
type merger struct {
	archive    Archive
	tx         *store.Tx
	st         *state
	rescanning bool

	applied  int  // memories that changed
	retracts bool // the folder holds text that these entries have ended, or that is theirs and ended
	warnings []string
}

// A meeting is one memory as this archive has it, and as it is to be.
type meeting struct {
	*share
	copy          *memory.Memory // nil if the archive has none
	local, merged *format.Entry
	erased        bool
}

func (g *merger) merge(in *format.Entry) error {
	sh, err := loadShare(g.tx, in.ID)
	if err != nil {
		return err
	}
	before := *sh
	m := &meeting{share: sh}
	if m.copy, err = g.tx.Memory(in.ID); err != nil {
		return err
	}
	if m.local, err = sh.entry(g.tx, m.copy); err != nil {
		return err
	}
	m.merged = format.Merge(m.local, in)

	dead := m.merged.Ended || m.merged.Epoch > in.Epoch
	g.retracts = g.retracts || dead && in.Content != nil || !sh.Ended && m.merged.Ended || m.merged.Epoch > max(sh.Epoch, 1)
	if err := g.retract(m); err != nil {
		return err
	}
	m.adopt()
	if in.Includes(m.merged) {
		sh.sent = sh.revision
	}
	switch {
	case m.merged.Ended && m.copy == nil:
		err = g.tx.Bar(sh.ID)
	case m.merged.Ended:
	case m.copy == nil:
		return g.receive(m, &before)
	case syncs(m.copy):
		err = g.update(m, &before)
	}
	if err != nil {
		return err
	}
	// Saving last undoes what the triggers queued for a change that is not ours.
	return sh.save(g.tx)
}

// retract deals with a copy whose epoch has ended. This is the only way that a
// peer reaches a Private copy: by a forget of the epoch that it was kept from.
func (g *merger) retract(m *meeting) error {
	over := syncs(m.copy) && (m.merged.Ended || m.merged.Epoch > m.Epoch)
	switch {
	case m.copy != nil && slices.Contains(m.merged.Forgotten, m.Held):
		return g.erase(m)
	case !over:
		return nil
	case !slices.Contains(m.Authors, g.st.Device):
		return g.erase(m)
	}
	old, kept := m.copy, *m.copy
	kept.Privacy, kept.Scope = memory.Private, ""
	m.copy = &kept
	g.applied++
	return g.archive.Rewrite(g.tx, old, &kept)
}

func (g *merger) erase(m *meeting) error {
	warnings, err := g.archive.Erase(g.tx, m.copy)
	g.warnings = append(g.warnings, warnings...)
	m.copy, m.Held, m.erased = nil, 0, true
	g.applied++
	return err
}

// adopt makes the share say what the merged entry does. It keeps the stamps of
// content that this device does not hold, to know that the folder has some.
func (m *meeting) adopt() {
	e := m.merged
	if e.Ended || e.Epoch > m.Epoch {
		m.Wording, m.Details = "", ""
	}
	m.Epoch, m.Ended, m.Forgotten, m.Authors, m.Audience = e.Epoch, e.Ended, e.Forgotten, e.Authors, e.Audience
	if e.Content != nil {
		m.Wording, m.Details = max(m.Wording, e.Content.Wording.Stamp), max(m.Details, e.Content.Details.Stamp)
	}
}

// receive stores a memory that the archive lacks, if it is meant for this device.
func (g *merger) receive(m *meeting, before *share) error {
	if !g.st.receives(m.merged) || m.Declined == m.Epoch {
		return m.save(g.tx)
	}
	// Entries that were passed over while it was not meant for this device may
	// say more than this one. A rescan meets them all, unless it has passed some.
	passedOver := before.Epoch == m.Epoch && before.Wording != ""
	if passedOver && (!g.rescanning || m.erased || !g.st.receives(m.local)) {
		g.st.Rescans++
	}
	content := m.merged.Content
	if content == nil {
		return m.save(g.tx)
	}
	m.Held, m.LocalVersions, m.Wording, m.Details = m.Epoch, 0, content.Wording.Stamp, content.Details.Stamp
	// With the share saved first, the trigger finds nothing to queue.
	if err := m.save(g.tx); err != nil {
		return err
	}
	m.copy = m.merged.Memory()
	g.applied++
	if err := g.archive.Put(g.tx, m.copy); err != nil {
		return err
	}
	_, err := g.addEarlier(m)
	return err
}

// update brings a shared copy up to the merged entry.
func (g *merger) update(m *meeting, before *share) error {
	readdressed := m.Audience.Stamp != before.Audience.Stamp
	unsubscribed := slices.Contains(g.st.Leaving, m.Audience.Scope) && m.sent == m.revision
	if !g.st.receives(m.merged) && (readdressed || unsubscribed) {
		return g.erase(m)
	}
	changed := readdressed || m.Wording != before.Wording || m.Details != before.Details
	if changed {
		old := m.copy
		m.copy = m.merged.Memory()
		m.copy.Person = old.Person // people are each device's own
		if err := g.archive.Rewrite(g.tx, old, m.copy); err != nil {
			return err
		}
	}
	added, err := g.addEarlier(m)
	if changed || added {
		g.applied++
	}
	return err
}

// addEarlier keeps the entry's earlier texts as versions, the loser of two
// concurrent edits among them.
func (g *merger) addEarlier(m *meeting) (added bool, err error) {
	if len(m.merged.Content.Earlier) == 0 {
		return false, nil
	}
	have, err := m.earlier(g.tx, m.copy)
	if err != nil {
		return false, err
	}
	for _, v := range m.merged.Content.Earlier {
		if slices.ContainsFunc(have, func(h format.Earlier) bool { return h.Text == v.Text }) {
			continue
		}
		version := memory.Version{Text: v.Text, Privacy: m.copy.Privacy, Written: v.Written, Replaced: v.Replaced}
		if err := g.tx.AddVersion(m.copy.Row, version); err != nil {
			return false, err
		}
		added = true
	}
	return added, nil
}
