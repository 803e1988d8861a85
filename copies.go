package cortex

import (
	"context"
	"errors"
	"fmt"

	"cortex/internal/disclosure"
	"cortex/internal/store"
)

// disclosureSetting holds the identity of the disclosure store that was last lent
// to. Without it, a store that has been moved away would look like one that never
// existed, and a forget would claim to have left no copy.
const disclosureSetting = "disclosure.store"

// removeCopies takes the copies of memories out of the disclosure store, and
// notes in erasure how many there were or why it could not. Copies that an earlier
// forget could not remove go with them.
func (a *Archive) removeCopies(tx *store.Tx, memories []*Memory, erasure *Erasure) error {
	var expected string
	if _, err := tx.Setting(disclosureSetting, &expected); err != nil {
		return err
	}
	path := disclosure.Path(a.Path())
	warn := func(cause error) {
		erasure.Warnings = append(erasure.Warnings, fmt.Sprintf("A copy that was shared with a cloud assistant could not be removed, and may still be readable: %v. "+
			"Stop the gateway; once the store is back in order, `cortex doctor` removes the copy.", cause))
	}
	if !disclosure.Exists(a.Path()) {
		if expected != "" {
			warn(fmt.Errorf("the disclosure store %s is missing", path))
		}
		return nil
	}
	ids, err := store.Column[string](tx.Query("SELECT memory FROM loans WHERE memory NOT IN (SELECT id FROM memories)"))
	if err != nil {
		return err
	}
	var texts []string
	for _, m := range memories {
		ids = append(ids, m.ID)
		if a.confined != "" {
			continue // or saving and forgetting a guess would probe for what others have lent
		}
		texts = append(texts, m.Text)
		versions, err := tx.Versions(m.Row)
		if err != nil {
			return err
		}
		for _, v := range versions {
			texts = append(texts, v.Text)
		}
	}

	ctx := context.Background() // an erasure that has begun is seen through
	local, failure := disclosure.OpenLocal(ctx, a.Path(), disclosure.Options{})
	if failure == nil {
		defer local.Close()
		erasure.Copies, failure = disclosure.Write(ctx, local.Tenant, func(export *disclosure.Tx) (int, error) { return export.Forget(ids, texts) })
	}
	if failure != nil {
		warn(failure)
		return nil
	}
	if err := local.Erase(ctx); err != nil {
		erasure.Warnings = append(erasure.Warnings, fmt.Sprintf("No assistant can read it any more, but %v. That is cleared once the other process is done.", err))
	}
	elsewhere := expected != "" && expected != local.Identity()
	for _, id := range ids {
		if err := tx.Exec("DELETE FROM loans WHERE memory = ? AND store = ?", id, local.Identity()); err != nil {
			return err
		}
	}
	for _, m := range memories {
		lent, err := isLent(tx, m.ID)
		if err != nil {
			return err
		}
		elsewhere = elsewhere || lent
	}
	if elsewhere {
		warn(fmt.Errorf("%s is not the disclosure store that this archive lent to", path))
	}
	return nil
}

func isLent(tx *store.Tx, id string) (bool, error) {
	return tx.Query("SELECT 1 FROM loans WHERE memory = ?", id).Scan(new(int))
}

// RetrieveCopies removes the lent copies that an earlier [Archive.Forget] could
// not, and warns if the disclosure store is still out of reach.
func (a *Archive) RetrieveCopies(ctx context.Context) (erasure Erasure, err error) {
	err = a.write(ctx, func(tx *store.Tx) error { return a.removeCopies(tx, nil, &erasure) })
	return erasure, err
}

// salvageLoans carries over what was lent, which a backup leaves out: the
// salvaged archive will take this one's place beside the disclosure store.
func salvageLoans(wreck, tx *store.Tx) error {
	var identity string
	if found, err := wreck.Setting(disclosureSetting, &identity); err != nil || !found {
		return err
	}
	return errors.Join(tx.SetSetting(disclosureSetting, identity), wreck.Query("SELECT memory, store FROM loans").Each(func(r store.Row) error {
		return tx.Exec("INSERT OR IGNORE INTO loans VALUES (?, ?)", r.Text(0), r.Text(1))
	}))
}

// markCopiesStale notes that the original of some copies has a new text.
func (a *Archive) markCopiesStale(tx *store.Tx, id string) error {
	if lent, err := isLent(tx, id); err != nil || !lent || !disclosure.Exists(a.Path()) {
		return err
	}
	m, err := tx.Memory(id)
	if err != nil {
		return err
	}
	ctx := context.Background()
	local, err := disclosure.OpenLocal(ctx, a.Path(), disclosure.Options{})
	if err == nil {
		err = errors.Join(local.Update(ctx, func(export *disclosure.Tx) error { return export.MarkStale(id, m.Text) }), local.Close())
	}
	if err != nil {
		return fmt.Errorf("the memory was not changed, as its shared copy could not be marked as stale: %w", err)
	}
	return nil
}
