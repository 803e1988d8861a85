package cortex

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cortex/internal/credential"
	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Copy is a text for cloud assistants to read, with the id of the memory that
// it is taken from, if any.
type Copy = disclosure.Copy

// A Loan is the outcome of [Archive.Lend].
type Loan struct {
	IDs   []string // of the items in the export, one for each copy
	Added int      // how many of them were not in it before
}

// Copies returns exactly what lending these memories and texts would add to the
// export. Credentials in the texts are masked.
func (a *Archive) Copies(ctx context.Context, memoryIDs, texts []string) ([]Copy, error) {
	var copies []Copy
	err := a.read(ctx, func(tx *store.Tx) error {
		for _, id := range memoryIDs {
			m, err := a.find(tx, id)
			if err != nil {
				return err
			}
			copies = append(copies, Copy{Text: m.Text, From: m.ID})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		masked, _ := credential.Mask(strings.TrimSpace(text))
		copies = append(copies, Copy{Text: masked})
	}
	for _, c := range copies {
		if err := disclosure.CheckText(c.Text); err != nil {
			return nil, err
		}
	}
	return copies, nil
}

// Lend adds copies to the export, which is all that a cloud assistant can read.
// The originals stay as they are. Forgetting one takes its copy back.
func (a *Archive) Lend(ctx context.Context, copies ...Copy) (loan Loan, err error) {
	var options disclosure.Options
	if model := a.embedder.load(); model != nil {
		options.Embedder = model
	}
	local, err := disclosure.OpenLocal(ctx, a.Path(), options)
	if err != nil {
		return Loan{}, err
	}
	defer local.Close()
	// The archive's lock is held throughout, so that no original is forgotten
	// between the check and the copy.
	err = a.write(ctx, func(tx *store.Tx) error {
		if err := a.recordLoans(tx, local.Identity(), copies); err != nil {
			return err
		}
		return local.Update(ctx, func(export *disclosure.Tx) (err error) {
			loan.IDs, loan.Added, err = export.Add(copies...)
			return err
		})
	})
	if err != nil {
		return Loan{}, err
	}
	_ = local.Embed(ctx) // the next recall makes any vector that is missing
	return loan, nil
}

func (a *Archive) recordLoans(tx *store.Tx, identity string, copies []Copy) error {
	for _, c := range copies {
		if c.From == "" {
			continue
		}
		m, err := a.find(tx, c.From)
		if err != nil {
			return err
		}
		if m.ID != c.From || m.Text != c.Text {
			return memory.Invalidf("memory %s has changed since it was copied, so nothing was shared; look at it again", m.ID)
		}
		if err := tx.Exec("INSERT OR IGNORE INTO loans VALUES (?, ?)", m.ID, identity); err != nil {
			return err
		}
	}
	return tx.SetSetting(disclosureSetting, identity)
}

// Keep accepts a text that a cloud assistant proposed. It becomes a Private
// memory, and a copy of that is lent. Keeping it again changes nothing.
func (a *Archive) Keep(ctx context.Context, text string) (Receipt, Loan, error) {
	receipt, err := a.Ingest(ctx, Draft{Text: text, Channel: "muse", Privacy: Private})
	if err != nil {
		return Receipt{}, Loan{}, err
	}
	loan, err := a.Lend(ctx, Copy{Text: receipt.Text, From: receipt.ID})
	if errors.Is(err, ErrInvalid) {
		err = memory.Invalidf("it was saved as memory %s, but not shared: %w", receipt.ID, err)
	}
	return receipt, loan, err
}

// Approve keeps the proposal with this id, and takes it out of the gateway's inbox.
func (a *Archive) Approve(ctx context.Context, id string) (Receipt, Loan, error) {
	local, err := disclosure.OpenLocal(ctx, a.Path(), disclosure.Options{})
	if err != nil {
		return Receipt{}, Loan{}, err
	}
	defer local.Close()
	inbox, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Inbox)
	if err != nil {
		return Receipt{}, Loan{}, err
	}
	i := slices.IndexFunc(inbox, func(p disclosure.Proposal) bool { return p.ID == id })
	if i < 0 {
		return Receipt{}, Loan{}, memory.NotFoundf("proposal %.60q was not found; `cortex gateway inbox` gives the ids", id)
	}
	receipt, loan, err := a.Keep(ctx, inbox[i].Text)
	if err == nil {
		_, err = local.Reject(ctx, id)
	}
	return receipt, loan, err
}
