package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"

	"cortex/internal/memory"
)

// MemoryColumns is what a query selects first, from `memories m`, for [Row.Memory].
const MemoryColumns = `m.row, m.id, m.time, m.dated, m.speaker, m.conversation, m.channel, m.namespace, m.person,
	m.tags, m.salience, m.tier, m.privacy, m.scope, m.kind, m.created, m.updated, m.claim, m.text`

const selectMemories = "SELECT " + MemoryColumns + " FROM memories m "

// Memory reads a row that begins with [MemoryColumns].
func (r Row) Memory() (*memory.Memory, error) {
	m := &memory.Memory{
		Row: r.Int64(0), ID: r.Text(1), Time: r.Time(2), Dated: r.Bool(3),
		Speaker: r.Text(4), Conversation: r.Text(5), Channel: r.Text(6), Namespace: r.Text(7), Person: r.Text(8),
		Salience: r.Float(10), Tier: memory.Tier(r.Text(11)), Privacy: memory.Privacy(r.Text(12)), Scope: r.Text(13),
		Kind: memory.Kind(r.Text(14)), Created: r.Time(15), Updated: r.Time(16), Text: r.Text(18),
	}
	if err := r.JSON(9, &m.Tags); err != nil {
		return nil, err
	}
	return m, r.JSON(17, &m.Claim)
}

// JSON decodes a column that holds JSON. An empty one leaves dest as it is.
func (r Row) JSON(col int, dest any) error {
	raw := r.Raw(col)
	if len(raw) == 0 {
		return nil
	}
	if err := json.Unmarshal(raw, dest); err != nil {
		return fmt.Errorf("the archive is %w; run `cortex doctor` to salvage it into a new file: %w", ErrDamaged, err)
	}
	return nil
}

// Memories returns the results of a query that selects [MemoryColumns].
func (r Rows) Memories() ([]*memory.Memory, error) {
	var all []*memory.Memory
	err := r.Each(func(row Row) error {
		m, err := row.Memory()
		all = append(all, m)
		return err
	})
	return all, err
}

func (r Rows) memory() (*memory.Memory, error) {
	all, err := r.Memories()
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return all[0], nil
}

// Memory returns the memory with this id, or nil.
func (tx *Tx) Memory(id string) (*memory.Memory, error) {
	return tx.Query(selectMemories+"WHERE id = ?", id).memory()
}

// MemoryAt returns the memory in this row, or nil.
func (tx *Tx) MemoryAt(row int64) (*memory.Memory, error) {
	return tx.Query(selectMemories+"WHERE row = ?", row).memory()
}

// Repeated returns the latest memory that m would repeat, or nil: one with the
// same text, namespace, speaker, conversation, kind and supplied time.
func (tx *Tx) Repeated(m *memory.Memory) (*memory.Memory, error) {
	return tx.Query(selectMemories+"WHERE fingerprint = ? AND text = ? ORDER BY row DESC LIMIT 1", tx.fingerprint(m), m.Text).memory()
}

func (tx *Tx) fingerprint(m *memory.Memory) int64 {
	var said string
	if m.Dated {
		said = strconv.FormatInt(m.Time.UnixMicro(), 10)
	}
	b := append(make([]byte, 0, 512), tx.Key()...)
	for _, field := range [...]string{m.Namespace, m.Speaker, m.Conversation, string(m.Kind), said, m.Text} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(b)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

const (
	writtenColumns = `(time, dated, speaker, conversation, channel, namespace, person, tags, salience, tier, privacy,
		scope, kind, created, updated, fingerprint, claim, text, id)`
	writtenValues = "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19)"
)

// Insert stores a new memory and sets its Row.
func (tx *Tx) Insert(m *memory.Memory) error {
	if err := tx.writeMemory("INSERT INTO memories "+writtenColumns+" VALUES "+writtenValues, m); err != nil {
		return err
	}
	m.Row = tx.LastRow()
	return nil
}

// Update overwrites the memory that has m's id. A new text drops its vectors.
func (tx *Tx) Update(m *memory.Memory) error {
	return tx.writeMemory("UPDATE memories SET "+writtenColumns+" = "+writtenValues+" WHERE id = ?19", m)
}

func (tx *Tx) writeMemory(sql string, m *memory.Memory) error {
	if err := m.Validate(); err != nil {
		return err
	}
	var claim []byte
	if m.Claim != nil {
		claim, _ = json.Marshal(m.Claim) // validated, so its number is finite
	}
	return tx.Exec(sql, m.Time, m.Dated, m.Speaker, m.Conversation, m.Channel, m.Namespace, m.Person, jsonList(m.Tags),
		m.Salience, m.Tier, m.Privacy, m.Scope, m.Kind, m.Created, m.Updated, tx.fingerprint(m), string(claim), m.Text, m.ID)
}

func jsonList(values []string) string {
	if len(values) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return string(encoded)
}

// Delete removes a memory with its versions and vectors, and bars its id from
// coming back by an import.
func (tx *Tx) Delete(m *memory.Memory) error {
	if err := tx.Exec("DELETE FROM memories WHERE row = ?", m.Row); err != nil {
		return err
	}
	return tx.Bar(m.ID)
}

// Bar keeps imports from storing a memory under this id.
func (tx *Tx) Bar(id string) error {
	return tx.Exec("INSERT OR IGNORE INTO forgotten VALUES (?)", id)
}

// Barred reports whether imports must skip this id.
func (tx *Tx) Barred(id string) (bool, error) {
	return tx.Query("SELECT 1 FROM forgotten WHERE id = ?", id).Scan()
}

// AddVersion keeps an earlier text of the memory in this row.
func (tx *Tx) AddVersion(row int64, v memory.Version) error {
	if err := memory.CheckText(v.Text); err != nil {
		return err
	}
	return tx.Exec("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", row, v.Written, v.Replaced, v.Privacy, jsonList(v.Tags), v.Text)
}

// Versions returns the earlier texts of the memory in this row, oldest first.
func (tx *Tx) Versions(row int64) ([]memory.Version, error) {
	var versions []memory.Version
	err := tx.Query("SELECT written, replaced, privacy, text, tags FROM versions WHERE row = ? ORDER BY replaced, rowid", row).Each(func(r Row) error {
		var v memory.Version
		r.Scan(&v.Written, &v.Replaced, &v.Privacy, &v.Text)
		err := r.JSON(4, &v.Tags)
		versions = append(versions, v)
		return err
	})
	return versions, err
}

// Neighbours returns up to n turns of m's conversation on each side of it, in
// their order of arrival.
func (tx *Tx) Neighbours(m *memory.Memory, n int) (before, after []*memory.Memory, err error) {
	if m.Conversation == "" {
		return nil, nil, nil
	}
	const turns = selectMemories + "INDEXED BY memories_by_conversation WHERE conversation != '' AND conversation = ? AND namespace = ? "
	before, err = tx.Query("SELECT * FROM ("+turns+"AND row < ? ORDER BY row DESC LIMIT ?) ORDER BY row", m.Conversation, m.Namespace, m.Row, n).Memories()
	if err != nil {
		return nil, nil, err
	}
	after, err = tx.Query(turns+"AND row > ? ORDER BY row LIMIT ?", m.Conversation, m.Namespace, m.Row, n).Memories()
	return before, after, err
}
