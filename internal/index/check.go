package index

import (
	"bytes"
	"maps"
	"slices"

	"cortex/internal/store"
)

// Check compares the stored blocks with the memories and vectors that they were
// made from. If they differ, its error matches [store.ErrDamaged], and
// [Rebuild] mends them.
func Check(tx *store.Tx) error {
	dir, err := readDirectory(tx)
	if err != nil {
		return err
	}
	if dir.outdated {
		return errDamaged
	}
	rows, err := allRows(tx)
	if err != nil {
		return err
	}
	changed, err := changedRows(tx, 0)
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool {
		_, void := slices.BinarySearch(changed, row)
		return void
	})
	if len(rows) > 0 && blockOf(rows[len(rows)-1]) >= len(dir.stamps) {
		return errDamaged
	}
	r := newReader(tx)
	for number, stamp := range dir.stamps {
		stored, err := readContents(tx, number, stamp)
		if err != nil {
			return err
		}
		entries, err := r.entries(inBlock(rows, number))
		if err != nil {
			return err
		}
		if !stored.describes(entries, offsets(inBlock(changed, number))) {
			return errDamaged
		}
	}
	return nil
}

// describes reports whether c, but for the void offsets, holds just these
// entries. Codes depend on a centre from earlier vectors, so only their owners
// are compared; their checksums cover the rest.
func (c *contents) describes(entries []*entry, void *bitmap) bool {
	type owner struct {
		spaceKey
		offset int
	}
	have, want := map[owner]int{}, map[owner]int{}
	for i, s := range c.sketches {
		for _, offset := range s.owners {
			if !void.has(int(offset)) {
				have[owner{c.spaces[i], int(offset)}]++
			}
		}
	}
	for _, e := range entries {
		for _, v := range e.vectors {
			want[owner{spaceKey{v.space, v.Dim()}, offsetOf(e.row)}] = v.Chunks()
		}
	}
	fresh := emptyContents()
	fresh.updateText(void, entries)
	c.updateText(void, nil)
	return maps.Equal(have, want) && slices.EqualFunc(c.parts(), fresh.parts(), bytes.Equal)
}
