package index

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"cortex/internal/store"
)

// Every new process analyses the tail before its first search, and every packing
// rewrites a block. These limits on the tail balance the two.
const (
	maxTailChanges = 256
	maxTailBytes   = 128 << 10
)

// Pack shortens the change feed once it has grown long, by folding its rows
// into the stored blocks. Call it at the end of every write transaction.
func Pack(tx *store.Tx) error {
	// The latest text stands for the sizes of all, which keeps this check to a
	// few look-ups. A directory begins with its version.
	const query = `SELECT seq - (SELECT min(seq) FROM changes) + 1,
		(SELECT octet_length(text) FROM memories m WHERE m.row = c.row),
		coalesce((SELECT substr(data, 1, 4) != ? FROM index_directory), EXISTS (SELECT 1 FROM index_parts))
		FROM changes c ORDER BY seq DESC LIMIT 1`
	var changes, size int
	var outdated bool
	_, err := tx.Query(query, appendCount(nil, version)).Scan(&changes, &size, &outdated)
	limit := min(maxTailChanges, maxTailBytes/max(size, 1))
	if err != nil || changes < limit && !outdated {
		return err
	}
	// Edits fall all over the archive, and one write should not pay for all
	// their blocks. Taking a second block lets stragglers leave in the end.
	return fold(tx, func(changed []Row) (due []Row, err error) {
		blocks := slices.Collect(maps.Values(maps.Collect(byBlock(changed))))
		slices.SortFunc(blocks, func(a, b []Row) int { return cmp.Or(len(b)-len(a), int(a[0]-b[0])) })
		for i := 0; i < len(blocks) && (i < 2 || len(changed)-len(due) > limit/2); i++ {
			due = append(due, blocks[i]...)
		}
		return due, nil
	})
}

// Purge is [Pack] for a transaction that deleted memories. Afterwards the
// blocks hold nothing that was derived from any deleted one.
func Purge(tx *store.Tx) error {
	err := fold(tx, func([]Row) ([]Row, error) {
		return rowSet(tx.Query("SELECT row FROM changes c WHERE NOT EXISTS (SELECT 1 FROM memories WHERE row = c.row)"))
	})
	if err != nil {
		return err
	}
	return Pack(tx)
}

// fold brings up to date the blocks of the rows that choose picks from the change feed.
func fold(tx *store.Tx, choose func(changed []Row) ([]Row, error)) error {
	err := foldChosen(tx, choose)
	if errors.Is(err, errDamaged) {
		// The index is derived, so its damage is no reason to refuse a write.
		return Rebuild(tx)
	}
	return err
}

func foldChosen(tx *store.Tx, choose func([]Row) ([]Row, error)) error {
	changed, err := changedRows(tx, 0)
	if err != nil || len(changed) == 0 {
		return err
	}
	dir, err := readDirectory(tx)
	if err != nil {
		return err
	}
	if dir.outdated {
		return Rebuild(tx)
	}
	chosen, err := choose(changed)
	if err != nil || len(chosen) == 0 {
		return err
	}
	slices.Sort(chosen)
	var due, left []Row
	for number, rows := range byBlock(changed) {
		if len(inBlock(chosen, number)) > 0 {
			due = append(due, rows...)
		} else {
			left = append(left, rows...)
		}
	}
	// The feed is written anew, since Pack takes its length from its numbers.
	err = packRows(tx, dir, due)
	for i := 0; i < len(left) && err == nil; i++ {
		err = tx.Exec("INSERT INTO changes (row) VALUES (?)", left[i])
	}
	return err
}
