package foldersync

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// What the triggers note in a share's `changed` column.
const (
	changedWording = 1 << iota
	changedDetails
	changedAudience
	sharedHere // this device shared it
	promoted   // and it was Private before
	demoted
)

// A share is a row of sync_shares, which explains the fields. A backup carries
// it in JSON.
type share struct {
	ID            string          `json:"id"`
	Epoch         int             `json:"epoch"`
	Ended         bool            `json:"ended,omitempty"`
	Forgotten     []int           `json:"forgotten,omitempty"`
	Held          int             `json:"held,omitempty"`
	Declined      int             `json:"declined,omitempty"`
	Changed       int             `json:"changed,omitempty"`
	ChangedAt     time.Time       `json:"changed_at,omitzero"`
	LocalVersions int             `json:"local_versions,omitempty"`
	Authors       []string        `json:"authors,omitempty"`
	Audience      format.Audience `json:"audience,omitzero"`
	Wording       format.Stamp    `json:"wording,omitempty"`
	Details       format.Stamp    `json:"details,omitempty"`

	revision, sent int64
}

const (
	shareColumns = `epoch, ended, forgotten, held, declined, changed, changed_at, revision, sent, local_versions,
		authors, privacy, scope, set_by, audience_stamp, wording_stamp, details_stamp`
	shareValues  = "?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18"
	selectShares = "SELECT id, " + shareColumns + " FROM sync_shares "
)

func scanShare(r store.Row) *share {
	sh := &share{
		ID: r.Text(0), Epoch: r.Int(1), Ended: r.Bool(2), Held: r.Int(4), Declined: r.Int(5), Changed: r.Int(6),
		revision: r.Int64(8), sent: r.Int64(9), LocalVersions: r.Int(10),
		Audience: format.Audience{Privacy: memory.Privacy(r.Text(12)), Scope: r.Text(13), SetBy: r.Text(14), Stamp: format.Stamp(r.Text(15))},
		Wording:  format.Stamp(r.Text(16)), Details: format.Stamp(r.Text(17)),
	}
	if sh.Changed != 0 {
		sh.ChangedAt = r.Time(7)
	}
	for field := range strings.FieldsSeq(r.Text(3)) {
		epoch, _ := strconv.Atoi(field) // written from an integer
		sh.Forgotten = append(sh.Forgotten, epoch)
	}
	sh.Authors = slices.Collect(strings.FieldsSeq(r.Text(11)))
	return sh
}

func queryShares(tx *store.Tx, clauses string, args ...any) (shares []*share, err error) {
	err = tx.Query(selectShares+clauses, args...).Each(func(r store.Row) error {
		shares = append(shares, scanShare(r))
		return nil
	})
	return shares, err
}

// loadShare returns a share with epoch 0 for a memory that was never shared.
func loadShare(tx *store.Tx, id string) (*share, error) {
	shares, err := queryShares(tx, "WHERE id = ?", id)
	if len(shares) == 0 {
		return &share{ID: id}, err
	}
	return shares[0], err
}

func (sh *share) save(tx *store.Tx) error {
	var forgotten []byte
	for _, epoch := range sh.Forgotten {
		forgotten = strconv.AppendInt(append(forgotten, ' '), int64(epoch), 10)
	}
	var changedAt int64
	if sh.Changed != 0 {
		changedAt = sh.ChangedAt.UnixMicro()
	}
	a := sh.Audience
	return tx.Exec("INSERT INTO sync_shares (id, "+shareColumns+") VALUES (?1, "+shareValues+") "+
		"ON CONFLICT DO UPDATE SET ("+shareColumns+") = ("+shareValues+")",
		sh.ID, sh.Epoch, sh.Ended, string(forgotten), sh.Held, sh.Declined, sh.Changed, changedAt, sh.revision, sh.sent, sh.LocalVersions,
		strings.Join(sh.Authors, " "), a.Privacy, a.Scope, a.SetBy, a.Stamp, sh.Wording, sh.Details)
}

// syncs reports whether m, which may be nil, may reach the folder.
func syncs(m *memory.Memory) bool { return m != nil && m.Privacy.Syncs() }

// entry returns what the folder may know of a stamped share, whose memory is m
// or nil. It is the only way from the archive to the folder.
func (sh *share) entry(tx *store.Tx, m *memory.Memory) (*format.Entry, error) {
	e := &format.Entry{ID: sh.ID, Epoch: sh.Epoch, Ended: sh.Ended, Forgotten: sh.Forgotten}
	if sh.Ended {
		return e, nil
	}
	e.Authors, e.Audience = sh.Authors, sh.Audience
	if !syncs(m) {
		return e, nil
	}
	earlier, err := sh.earlier(tx, m)
	e.Content = format.NewContent(m, sh.Wording, sh.Details, earlier)
	return e, err
}

// earlier returns the versions of m from this epoch. Those from before were
// Private or have been retracted.
func (sh *share) earlier(tx *store.Tx, m *memory.Memory) (texts []format.Earlier, err error) {
	const query = "SELECT privacy, text, written, replaced FROM versions WHERE row = ? ORDER BY rowid LIMIT -1 OFFSET ?"
	err = tx.Query(query, m.Row, sh.LocalVersions).Each(func(r store.Row) error {
		if memory.Privacy(r.Text(0)).Syncs() {
			texts = append(texts, format.Earlier{Text: r.Text(1), Written: r.Time(2), Replaced: r.Time(3)})
		}
		return nil
	})
	return texts, err
}

// stampChanges gives each local change its stamp, as of when it was made. It
// runs before a transaction merges or publishes, so the clock has seen just
// what it had seen then.
func (st *state) stampChanges(tx *store.Tx) error {
	for {
		shares, err := queryShares(tx, "INDEXED BY sync_unstamped WHERE changed != 0 ORDER BY changed_at LIMIT 1000")
		if err != nil || len(shares) == 0 {
			return err
		}
		for _, sh := range shares {
			if err := st.stamp(tx, sh); err != nil {
				return err
			}
		}
	}
}

func (st *state) stamp(tx *store.Tx, sh *share) error {
	changed := sh.Changed
	if sh.Changed = 0; changed == demoted {
		return sh.save(tx)
	}
	if changed&sharedHere != 0 && sh.Audience.Privacy != "" {
		st.Rescans++ // it joins a peer's epoch, whose entries were passed over while it was Private
	}
	reading := st.Clock.Tick(sh.ChangedAt)
	if changed&changedWording != 0 {
		sh.Wording = sh.Wording.Next(reading)
	}
	if changed&changedDetails != 0 {
		sh.Details = sh.Details.Next(reading)
	}
	if changed&sharedHere != 0 && !slices.Contains(sh.Authors, st.Device) {
		sh.Authors = append(sh.Authors, st.Device)
	}
	if changed&changedAudience != 0 {
		sh.Audience = format.Audience{Stamp: sh.Audience.Stamp.Next(reading), SetBy: st.Device}
		var versions int
		const query = "SELECT privacy, scope, (SELECT count(*) FROM versions v WHERE v.row = m.row) FROM memories m WHERE id = ?"
		if _, err := tx.Query(query, sh.ID).Scan(&sh.Audience.Privacy, &sh.Audience.Scope, &versions); err != nil {
			return err
		}
		sh.Audience.Scope = sh.Audience.Privacy.ScopeFor(sh.Audience.Scope)
		if changed&promoted != 0 {
			sh.LocalVersions = versions
		}
	}
	return sh.save(tx)
}
