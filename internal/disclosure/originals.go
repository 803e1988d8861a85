package disclosure

import (
	"slices"
	"strings"
)

// MarkStale notes that a memory has been edited: its copies are stale, but for one
// that has the new text.
func (tx *Tx) MarkStale(memory, newText string) error {
	current, err := tx.ItemIDs(newText)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE originals SET stale = (item <> $3) WHERE tenant = $1 AND memory = $2`, tx.tenant, memory, current[0])
}

// Forget removes the copies of the given memories, and any item or proposal that
// has one of the given texts. It returns the number of items removed.
func (tx *Tx) Forget(memories, texts []string) (int, error) {
	ids, err := tx.ItemIDs(texts...)
	if err != nil {
		return 0, err
	}
	forgotten, forgottenMemory, forgottenText := setOf(ids), setOf(memories), setOf(texts)
	items, err := tx.Items()
	if err != nil {
		return 0, err
	}
	for _, item := range items {
		if slices.ContainsFunc(item.From, func(m string) bool { return forgottenMemory[m] }) {
			forgotten[item.ID] = true
		}
	}
	removed, err := tx.removeWhere(func(id string) bool { return forgotten[id] })
	if err != nil {
		return 0, err
	}
	proposals, err := tx.Inbox()
	if err != nil {
		return 0, err
	}
	var repeats []string
	for _, p := range proposals {
		if forgottenText[p.Text] {
			repeats = append(repeats, p.ID)
		}
	}
	if _, err := tx.Discard(repeats...); err != nil {
		return 0, err
	}
	return removed, tx.renameDisclosed(forgotten)
}

// renameDisclosed gives forgotten items random ids in the audit and the day's
// count. Their own ids would let a reader of the file confirm a guess at the text.
func (tx *Tx) renameDisclosed(forgotten map[string]bool) error {
	lists, err := Collect(tx.SQL, Column[string], `SELECT items FROM audit WHERE tenant = $1 AND items <> ''
		UNION SELECT item FROM disclosed WHERE tenant = $1`, tx.tenant)
	if err != nil {
		return err
	}
	for id := range setOf(strings.Fields(strings.Join(lists, " "))) {
		if !forgotten[id] {
			continue
		}
		alias := randomID()
		if err := tx.Exec(`UPDATE audit SET items = REPLACE(items, $2, $3) WHERE tenant = $1 AND items LIKE $4`, tx.tenant, id, alias, "%"+id+"%"); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE disclosed SET item = $3 WHERE tenant = $1 AND item = $2`, tx.tenant, id, alias); err != nil {
			return err
		}
		if err := tx.noteRemoval(); err != nil {
			return err
		}
	}
	return nil
}
