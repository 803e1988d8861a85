package disclosure

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"cortex/internal/memory"
)

// The limits of an export.
const (
	MaxItems     = 1000
	MaxItemChars = 2000
)

// An Item is a text that the owner has exported.
type Item struct {
	// ID is a hash of Text under the tenant's key, so a text that is removed and
	// added again is the same item to the budget and the audit.
	ID        string    `json:"id"`
	Text      string    `json:"text"`
	CreatedAt time.Time `json:"created_at"`
	// From lists the memories that the text was copied from.
	From []string `json:"from,omitempty"`
	// Stale means that one of them has been edited since.
	Stale bool `json:"stale,omitempty"`
}

// A Copy is a text to export, with the id of its original if it has one.
type Copy struct {
	Text string
	From string
}

// CheckText returns a [memory.ErrInvalid] if text cannot be an item.
func CheckText(text string) error {
	if err := checkLength(text, MaxItemChars); err != nil {
		return memory.Invalidf("the text to share %w", err)
	}
	return nil
}

func checkLength(text string, limit int) error {
	switch n := utf8.RuneCountInString(text); {
	case strings.TrimSpace(text) == "":
		return errors.New("is empty")
	case !utf8.ValidString(text):
		return errors.New("is not valid UTF-8")
	case n > limit:
		return fmt.Errorf("has %d characters, and the limit is %d", n, limit)
	}
	return nil
}

// ItemIDs returns the id that each text has, or would have, in the export.
func (tx *Tx) ItemIDs(texts ...string) ([]string, error) {
	key, err := tx.unseal("key", tx.row.hashKey)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(texts))
	mac := hmac.New(sha256.New, key)
	for i, text := range texts {
		mac.Reset()
		mac.Write([]byte(text))
		ids[i] = formatID(mac.Sum(nil))
	}
	return ids, nil
}

// idLength is the length of what formatID returns.
const idLength = 36

// formatID writes 16 bytes as a version 8 UUID.
func formatID(b []byte) string {
	b[6], b[8] = b[6]&0x0f|0x80, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// Items returns the export, oldest first.
func (tx *Tx) Items() ([]Item, error) {
	rows, err := Collect(tx.SQL, func(row Row) (item Item, err error) {
		var sealed []byte
		var created int64
		var from string
		if err := row.Scan(&item.ID, &sealed, &created, &from, &item.Stale); err != nil {
			return item, err
		}
		if from != "" {
			item.From = []string{from}
		}
		text, err := tx.unseal("item/"+item.ID, sealed)
		item.Text, item.CreatedAt = string(text), unixTime(created)
		return item, err
	}, `SELECT i.id, i.text, i.created_at, COALESCE(o.memory, ''), COALESCE(o.stale, FALSE)
		FROM items i LEFT JOIN originals o ON o.tenant = i.tenant AND o.item = i.id
		WHERE i.tenant = $1 ORDER BY i.created_at, i.seq, o.memory`, tx.tenant)
	if err != nil {
		return nil, err
	}
	items := rows[:0]
	for _, row := range rows {
		if n := len(items); n > 0 && items[n-1].ID == row.ID {
			items[n-1].From = append(items[n-1].From, row.From...)
			items[n-1].Stale = items[n-1].Stale || row.Stale
		} else {
			items = append(items, row)
		}
	}
	return items, nil
}

// item reads the text and date of one item.
func (tx *Tx) item(id string) (Item, error) {
	var sealed []byte
	var created int64
	if err := tx.QueryRow(`SELECT text, created_at FROM items WHERE tenant = $1 AND id = $2`, tx.tenant, id).Scan(&sealed, &created); err != nil {
		return Item{}, ifMissing(err, ErrNotFound)
	}
	text, err := tx.unseal("item/"+id, sealed)
	return Item{ID: id, Text: string(text), CreatedAt: unixTime(created)}, err
}

// Add exports copies and returns their ids, in order, and how many were new.
// Their vectors are made by [Tenant.Embed], or else by the next recall.
func (tx *Tx) Add(copies ...Copy) (ids []string, added int, err error) {
	texts := make([]string, len(copies))
	for i, c := range copies {
		if err := CheckText(c.Text); err != nil {
			return nil, 0, err
		}
		texts[i] = c.Text
	}
	if ids, err = tx.ItemIDs(texts...); err != nil {
		return nil, 0, err
	}
	index, err := tx.readIndex(true)
	if err != nil {
		return nil, 0, err
	}
	for i, c := range copies {
		if !slices.ContainsFunc(index.entries, func(e entry) bool { return string(e.id) == ids[i] }) {
			if len(index.entries) >= MaxItems {
				return nil, 0, memory.Invalidf("at most %d items can be shared: remove some first", MaxItems)
			}
			err := tx.Exec(`INSERT INTO items (tenant, id, text, created_at, seq) VALUES ($1, $2, $3, $4, $5)`,
				tx.tenant, ids[i], tx.seal("item/"+ids[i], []byte(c.Text)), tx.Now().Unix(), len(index.entries))
			if err != nil {
				return nil, 0, err
			}
			index.entries = append(index.entries, newEntry(ids[i], c.Text))
			added++
		}
		if c.From != "" {
			err := tx.Exec(`INSERT INTO originals (tenant, item, memory) VALUES ($1, $2, $3)
				ON CONFLICT (tenant, item, memory) DO UPDATE SET stale = FALSE`, tx.tenant, ids[i], c.From)
			if err != nil {
				return nil, 0, err
			}
		}
	}
	if added > 0 {
		err = tx.writeIndex(index)
	}
	return ids, added, err
}

// Remove takes items out of the export and returns how many were in it.
func (tx *Tx) Remove(ids ...string) (int, error) {
	gone := setOf(ids)
	return tx.removeWhere(func(id string) bool { return gone[id] })
}

// Replace makes texts the whole export and returns its size. Items that stay
// keep their dates and vectors.
func (tx *Tx) Replace(texts []string) (int, error) {
	ids, err := tx.ItemIDs(texts...)
	if err != nil {
		return 0, err
	}
	kept := setOf(ids)
	if _, err := tx.removeWhere(func(id string) bool { return !kept[id] }); err != nil {
		return 0, err
	}
	copies := make([]Copy, len(texts))
	for i, text := range texts {
		copies[i].Text = text
	}
	_, _, err = tx.Add(copies...)
	return len(kept), err
}

func (tx *Tx) removeWhere(unwanted func(id string) bool) (removed int, err error) {
	ids, err := Collect(tx.SQL, Column[string], `SELECT id FROM items WHERE tenant = $1`, tx.tenant)
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		if unwanted(id) {
			if err := tx.Exec(`DELETE FROM items WHERE tenant = $1 AND id = $2`, tx.tenant, id); err != nil {
				return 0, err
			}
			removed++
		}
	}
	if removed == 0 {
		return 0, nil
	}
	index, err := tx.readIndex(true)
	if err != nil {
		return 0, err
	}
	index.entries = slices.DeleteFunc(index.entries, func(e entry) bool { return unwanted(string(e.id)) })
	if err := tx.writeIndex(index); err != nil {
		return 0, err
	}
	return removed, tx.noteRemoval()
}

func setOf(values []string) map[string]bool {
	set := make(map[string]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}
