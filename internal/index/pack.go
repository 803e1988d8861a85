package index

import (
	"errors"
	"iter"
	"slices"

	"cortex/internal/store"
	"cortex/internal/vector"
)

// Rebuild makes the whole index anew from the memories and their vectors.
func Rebuild(tx *store.Tx) error {
	if err := dropMalformedVectors(tx); err != nil {
		return err
	}
	rows, err := allRows(tx)
	if err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM index_parts"); err != nil {
		return err
	}
	return packRows(tx, directory{}, rows)
}

// dropMalformedVectors leaves their memories to be embedded again.
func dropMalformedVectors(tx *store.Tx) error {
	var keys []int64
	err := tx.Query("SELECT key, data FROM vectors").Each(func(r store.Row) error {
		if _, malformed := vector.Parse(r.Raw(1)); malformed != nil {
			keys = append(keys, r.Int64(0))
		}
		return nil
	})
	for i := 0; i < len(keys) && err == nil; i++ {
		const rewind = "UPDATE spaces SET through = min(through, v.row - 1) FROM vectors v WHERE v.key = ? AND v.space = spaces.space"
		err = errors.Join(tx.Exec(rewind, keys[i]), tx.Exec("DELETE FROM vectors WHERE key = ?", keys[i]))
	}
	return err
}

// packRows brings rows, which include all in the change feed that their blocks
// have, up to date in those blocks, and empties the feed.
func packRows(tx *store.Tx, dir directory, rows []Row) error {
	r := newReader(tx)
	for number, rows := range byBlock(rows) {
		if number >= len(dir.stamps) {
			dir.stamps = append(dir.stamps, make([]uint64, number+1-len(dir.stamps))...)
		}
		entries, err := r.entries(rows)
		if err != nil {
			return err
		}
		c, err := readContents(tx, number, dir.stamps[number])
		if err != nil {
			return err
		}
		if err := c.update(tx, number, offsets(rows), entries); err != nil {
			return err
		}
		parts := c.parts()
		if dir.stamps[number] = newStamp(); len(c.records) == 0 {
			dir.stamps[number], parts = 0, nil
		}
		if err := writeParts(tx, number, parts); err != nil {
			return err
		}
	}
	if err := dir.write(tx); err != nil {
		return err
	}
	return tx.Exec("DELETE FROM changes")
}

// contents is all of one block, for rewriting.
type contents struct {
	attributes
	shards   [shards]*shard
	sketches []*sketch // one for each of spaces
}

func emptyContents() *contents {
	c := new(contents)
	for i := range c.shards {
		c.shards[i] = new(shard)
	}
	return c
}

// readContents reads a block, which is empty if its stamp is 0.
func readContents(tx *store.Tx, number int, stamp uint64) (*contents, error) {
	c := emptyContents()
	if stamp == 0 {
		return c, nil
	}
	b, err := readBlock(tx, number, stamp)
	if err != nil {
		return nil, err
	}
	c.attributes, c.sketches = b.attributes, make([]*sketch, len(b.spaces))
	for i := 0; i < shards && err == nil; i++ {
		c.shards[i], err = b.shard(tx, i)
	}
	for i := 0; i < len(b.spaces) && err == nil; i++ {
		c.sketches[i], err = b.sketch(tx, i)
	}
	return c, err
}

// update drops what c has at the changed offsets and adds the entries.
func (c *contents) update(tx *store.Tx, number int, changed *bitmap, entries []*entry) error {
	keys, old := c.spaces, c.sketches
	c.updateText(changed, entries)

	added := map[spaceKey]*batch{}
	for _, key := range keys {
		added[key] = new(batch)
	}
	for _, e := range entries {
		for _, v := range e.vectors {
			key := spaceKey{v.space, v.Dim()}
			if added[key] == nil {
				added[key], keys = new(batch), append(keys, key)
			}
			added[key].add(e.row, v.Stored)
		}
	}
	for i, key := range keys {
		var s *sketch
		if i >= len(old) {
			s = added[key].sketch(key.dim)
		} else if s = old[i]; !s.extend(changed, added[key]) {
			all, err := readBatch(tx, number, key, &c.live)
			if err != nil {
				return err
			}
			s = all.sketch(key.dim)
		}
		if len(s.owners) > 0 {
			c.spaces, c.sketches = append(c.spaces, key), append(c.sketches, s)
		}
	}
	return nil
}

// updateText is update for all but the sketches, which it drops.
func (c *contents) updateText(changed *bitmap, entries []*entry) {
	c.attributes, c.sketches = c.with(changed, entries), nil
	inverted := invert(entries)
	for i, s := range c.shards {
		c.shards[i] = s.with(changed, &inverted[i])
	}
}

func (c *contents) parts() [][]byte {
	parts := [][]byte{c.appendTo(nil)}
	for _, s := range c.shards {
		parts = append(parts, s.appendTo(nil))
	}
	for _, s := range c.sketches {
		parts = append(parts, s.appendTo(nil))
	}
	return parts
}

// byBlock splits rows, which ascend, by the number of their block.
func byBlock(rows []Row) iter.Seq2[int, []Row] {
	return func(yield func(int, []Row) bool) {
		for len(rows) > 0 {
			number := blockOf(rows[0])
			n, _ := slices.BinarySearch(rows, rowAt(number+1, 0))
			if !yield(number, rows[:n]) {
				return
			}
			rows = rows[n:]
		}
	}
}

// inBlock returns those of rows, which ascend, that are in a block.
func inBlock(rows []Row, number int) []Row {
	from, _ := slices.BinarySearch(rows, rowAt(number, 0))
	to, _ := slices.BinarySearch(rows, rowAt(number+1, 0))
	return rows[from:to]
}

func offsets(rows []Row) *bitmap {
	m := new(bitmap)
	for _, row := range rows {
		m.add(offsetOf(row))
	}
	return m
}
