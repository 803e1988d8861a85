package disclosure

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"cortex/internal/text"
	"cortex/internal/vector"
)

// An index is what a recall needs to rank a whole export. It is stored as two
// blobs, each a run of fields that begin with their length as a uvarint: words
// has each item's id followed by its terms, and vectors each item's vector.
type index struct {
	model   string // that made the vectors
	entries []entry
}

type entry struct {
	id     []byte
	terms  []byte        // four bytes for each distinct term
	vector vector.Stored // empty until it is made
}

var errDamagedIndex = errors.New("the index of the export is damaged")

// newEntry indexes a text as it would be disclosed, so that no query can probe
// for an address that the reply redacts.
func newEntry(id, itemText string) entry {
	var hashes []uint32
	for _, term := range text.Terms(redact(itemText)) {
		if term.Kind != text.Stop {
			hashes = append(hashes, hashTerm(term))
		}
	}
	slices.Sort(hashes)
	e := entry{id: []byte(id)}
	for _, h := range slices.Compact(hashes) {
		e.terms = binary.LittleEndian.AppendUint32(e.terms, h)
	}
	return e
}

func hashTerm(term text.Term) uint32 { return crc32.ChecksumIEEE([]byte(term.Text)) }

// indexMark is the value of tenants.indexed when every item has current terms
// and, unless model is empty, that model's vector.
func indexMark(model string) string {
	mark := strconv.Itoa(text.Version) + "\n"
	if model != "" {
		mark += model + "\n"
	}
	return mark
}

func (tx *Tx) indexedFor(model string) bool {
	return strings.HasPrefix(tx.row.indexed, indexMark(model))
}

// model names the store's embedder, or is empty if it has none.
func (s *Store) model() string {
	if s.embedder == nil {
		return ""
	}
	return s.embedder.ID()
}

func (tx *Tx) readIndex(withVectors bool) (*index, error) {
	if !tx.indexedFor("") {
		return tx.indexItems()
	}
	x := new(index)
	var words, vectors []byte
	var err error
	if withVectors {
		if err = tx.QueryRow(`SELECT model, words, vectors FROM indexes WHERE tenant = $1`, tx.tenant).Scan(&x.model, &words, &vectors); err == nil {
			vectors, err = tx.unseal("index/vectors", vectors)
		}
	} else {
		err = tx.QueryRow(`SELECT words FROM indexes WHERE tenant = $1`, tx.tenant).Scan(&words)
	}
	if err != nil {
		return nil, err
	}
	if words, err = tx.unseal("index/words", words); err != nil {
		return nil, err
	}
	x.entries, err = unpack(words, vectors)
	return x, err
}

// indexItems makes the index anew from the texts, without vectors.
func (tx *Tx) indexItems() (*index, error) {
	items, err := tx.Items()
	x := new(index)
	for _, item := range items {
		x.entries = append(x.entries, newEntry(item.ID, item.Text))
	}
	return x, err
}

func (tx *Tx) writeIndex(x *index) error {
	words, vectors := pack(x.entries)
	err := tx.Exec(`INSERT INTO indexes (tenant, model, words, vectors) VALUES ($1, $2, $3, $4)
		ON CONFLICT (tenant) DO UPDATE SET model = excluded.model, words = excluded.words, vectors = excluded.vectors`,
		tx.tenant, x.model, tx.seal("index/words", words), tx.seal("index/vectors", vectors))
	if err != nil {
		return err
	}
	tx.row.indexed = indexMark(x.model)
	if slices.ContainsFunc(x.entries, func(e entry) bool { return len(e.vector) == 0 }) {
		tx.row.indexed = indexMark("")
	}
	return tx.Exec(`UPDATE tenants SET indexed = $2 WHERE id = $1`, tx.tenant, tx.row.indexed)
}

func pack(entries []entry) (words, vectors []byte) {
	for _, e := range entries {
		words = append(append(binary.AppendUvarint(words, uint64(len(e.id)+len(e.terms))), e.id...), e.terms...)
		vectors = append(binary.AppendUvarint(vectors, uint64(len(e.vector))), e.vector...)
	}
	return words, vectors
}

// unpack returns entries that point into its arguments. vectors may be empty.
func unpack(words, vectors []byte) ([]entry, error) {
	count := 0
	for rest := words; len(rest) > 0; count++ {
		var ok bool
		if _, rest, ok = cutField(rest); !ok {
			return nil, errDamagedIndex
		}
	}
	entries := make([]entry, count)
	for i := range entries {
		var field []byte
		field, words, _ = cutField(words)
		if len(field) < idLength || (len(field)-idLength)%4 != 0 {
			return nil, errDamagedIndex
		}
		entries[i].id, entries[i].terms = field[:idLength], field[idLength:]
		if len(vectors) > 0 {
			var ok bool
			var err error
			field, vectors, ok = cutField(vectors)
			if len(field) > 0 {
				entries[i].vector, err = vector.Parse(field)
			}
			if !ok || err != nil {
				return nil, errDamagedIndex
			}
		}
	}
	return entries, nil
}

func cutField(b []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(b)
	if n <= 0 || size > uint64(len(b)-n) {
		return nil, nil, false
	}
	return b[n:][:size], b[n:][size:], true
}

// Embed makes the vectors that the export lacks. The slow part runs outside the
// disclosure lock.
func (t *Tenant) Embed(ctx context.Context) error {
	_, err, _ := t.store.filling.Do(t.id, func() (any, error) { return nil, t.embed(ctx) })
	return err
}

func (t *Tenant) embed(ctx context.Context) error {
	model := t.store.model()
	var ids, texts []string
	complete := false
	err := t.View(ctx, func(tx *Tx) error {
		if complete = tx.indexedFor(model); complete || model == "" {
			return nil
		}
		x, err := tx.readIndex(true)
		if err != nil {
			return err
		}
		for _, e := range x.entries {
			if x.model == model && len(e.vector) > 0 {
				continue
			}
			if item, err := tx.item(string(e.id)); err == nil {
				ids, texts = append(ids, item.ID), append(texts, redact(item.Text))
			} else if !errors.Is(err, ErrNotFound) {
				return err
			}
		}
		return nil
	})
	if err != nil || complete {
		return err
	}
	made := make(map[string]vector.Stored, len(ids))
	if len(texts) > 0 {
		vectors, err := t.store.embedder.Passages(ctx, texts)
		if err != nil {
			return err
		}
		for i, id := range ids {
			made[id] = vector.Encode(vectors[i])
		}
	}
	return t.Update(ctx, func(tx *Tx) error {
		x, err := tx.readIndex(true)
		if err != nil {
			return err
		}
		if model != "" {
			for i, e := range x.entries {
				if v, ok := made[string(e.id)]; ok || x.model != model {
					x.entries[i].vector = v
				}
			}
			x.model = model
		}
		return tx.writeIndex(x)
	})
}
