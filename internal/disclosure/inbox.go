package disclosure

import (
	"context"
	"crypto/rand"
	"time"
)

// The limits of the inbox.
const (
	MaxProposals     = 200
	MaxProposalChars = 1000
)

// A Proposal is a text that an assistant would like remembered. It comes from
// outside: escape it before showing it.
type Proposal struct {
	ID   string    `json:"id"`
	Time time.Time `json:"ts"`
	Text string    `json:"text"`
}

// Remember puts text in the inbox. A full inbox drops it without telling the
// caller, who is to learn nothing about what the inbox holds.
func (t *Tenant) Remember(ctx context.Context, caller Caller, text string) error {
	return t.call(ctx, caller, ToolRemember, func(tx *Tx, record *Record) error {
		if err := checkLength(text, MaxProposalChars); err != nil {
			return badArguments("text " + err.Error())
		}
		if tx.row.remembers >= tx.store.budgets.Remembers {
			return ErrRememberBudget
		}
		if err := tx.Exec(`UPDATE tenants SET remembers = remembers + 1 WHERE id = $1`, tx.tenant); err != nil {
			return err
		}
		var waiting int
		if err := tx.QueryRow(`SELECT COUNT(*) FROM inbox WHERE tenant = $1`, tx.tenant).Scan(&waiting); err != nil {
			return err
		}
		if waiting >= MaxProposals {
			record.Outcome = "dropped:inbox_full"
			return nil
		}
		record.Outcome, record.Bytes = "accepted", len(text)
		id := randomID()
		return tx.Exec(`INSERT INTO inbox (tenant, id, seq, at, text) VALUES ($1, $2, $3, $4, $5)`,
			tx.tenant, id, tx.row.auditSeq, tx.Now().Unix(), tx.seal("inbox/"+id, []byte(text)))
	})
}

func randomID() string {
	b := make([]byte, 16)
	rand.Read(b)
	return formatID(b)
}

// Inbox returns the proposals that await the owner, oldest first.
func (tx *Tx) Inbox() ([]Proposal, error) {
	return Collect(tx.SQL, func(row Row) (p Proposal, err error) {
		var at int64
		var sealed []byte
		if err := row.Scan(&p.ID, &at, &sealed); err != nil {
			return p, err
		}
		text, err := tx.unseal("inbox/"+p.ID, sealed)
		p.Time, p.Text = unixTime(at), string(text)
		return p, err
	}, `SELECT id, at, text FROM inbox WHERE tenant = $1 ORDER BY seq`, tx.tenant)
}

// Discard takes proposals out of the inbox and returns how many were in it.
func (tx *Tx) Discard(ids ...string) (removed int, err error) {
	waiting, err := Collect(tx.SQL, Column[string], `SELECT id FROM inbox WHERE tenant = $1`, tx.tenant)
	if err != nil {
		return 0, err
	}
	unwanted := setOf(ids)
	for _, id := range waiting {
		if unwanted[id] {
			if err := tx.Exec(`DELETE FROM inbox WHERE tenant = $1 AND id = $2`, tx.tenant, id); err != nil {
				return 0, err
			}
			removed++
		}
	}
	if removed == 0 {
		return 0, nil
	}
	return removed, tx.noteRemoval()
}
