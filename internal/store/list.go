package store

import (
	"strings"
	"time"

	"cortex/internal/memory"
)

// Where returns the SQL condition on `memories m` that selects what f does,
// and its arguments. The text depends only on which fields of f are set.
func Where(f memory.Filter) (string, []any) {
	conditions, args := []string{"true"}, []any(nil)
	when := func(set bool, condition string, arg any) {
		if set {
			conditions, args = append(conditions, condition), append(args, arg)
		}
	}
	// "!= ''" lets SQLite use the partial indexes.
	if len(f.Namespaces) == 1 && f.Namespaces[0] != "" {
		when(true, "m.namespace != '' AND m.namespace = ?", f.Namespaces[0])
	} else {
		when(f.Namespaces != nil, "m.namespace IN (SELECT value FROM json_each(nullif(?, '')))", jsonList(f.Namespaces))
	}
	when(len(f.Tags) > 0, `m.tags != '' AND NOT EXISTS (SELECT 1 FROM json_each(?) wanted
		WHERE wanted.value NOT IN (SELECT value FROM json_each(nullif(m.tags, ''))))`, jsonList(f.Tags))
	when(f.Conversation != "", "m.conversation != '' AND m.conversation = ?", f.Conversation)
	when(f.Person != "", "m.person != '' AND m.person = ?", f.Person)
	when(f.Channel != "", "m.channel = ?", f.Channel)
	when(f.Speaker != "", "m.speaker = ?", f.Speaker)
	when(f.Privacy != "", "m.privacy = ?", f.Privacy)
	when(!f.Since.IsZero(), "m.time >= ?", f.Since)
	when(!f.Until.IsZero(), "m.time <= ?", f.Until)
	return strings.Join(conditions, " AND "), args
}

// List returns a page of the memories that f selects, latest first: either the
// archived ones or all the others.
func (tx *Tx) List(f memory.Filter, archived bool, limit, offset int) ([]*memory.Memory, error) {
	where, args := Where(f)
	return tx.Query(selectMemories+"WHERE "+where+" AND (m.tier = 'archived') = ? ORDER BY m.time DESC, m.row DESC LIMIT ? OFFSET ?",
		append(args, archived, limit, offset)...).Memories()
}

// LatestSaid returns the n latest memories that f selects, less the explicit
// facts and the archived ones.
func (tx *Tx) LatestSaid(f memory.Filter, n int) ([]*memory.Memory, error) {
	where, args := Where(f)
	return tx.Query(selectMemories+"WHERE "+where+" AND m.tier != 'archived' AND m.claim = '' ORDER BY m.time DESC, m.row DESC LIMIT ?",
		append(args, n)...).Memories()
}

// Select returns all the memories that f selects, archived ones too.
func (tx *Tx) Select(f memory.Filter) ([]*memory.Memory, error) {
	where, args := Where(f)
	return tx.Query(selectMemories+"WHERE "+where, args...).Memories()
}

// Count returns how many memories [Tx.Select] would.
func (tx *Tx) Count(f memory.Filter) (count int, err error) {
	where, args := Where(f)
	_, err = tx.Query("SELECT count(*) FROM memories m WHERE "+where, args...).Scan(&count)
	return count, err
}

// EachTime calls fn with the time of each memory that f selects, earliest first.
func (tx *Tx) EachTime(f memory.Filter, fn func(time.Time)) error {
	where, args := Where(f)
	return tx.Query("SELECT m.time FROM memories m WHERE "+where+" ORDER BY m.time", args...).Each(func(r Row) error {
		fn(time.UnixMicro(r.Int64(0)))
		return nil
	})
}

// A Tally counts the memories of one namespace in one tier.
type Tally struct {
	Namespace string
	Tier      memory.Tier
	Memories  int
}

// Tallies counts the archive without reading it.
func (tx *Tx) Tallies() ([]Tally, error) {
	var tallies []Tally
	err := tx.Query("SELECT namespace, tier, memories FROM tallies").Each(func(r Row) error {
		tallies = append(tallies, Tally{r.Text(0), memory.Tier(r.Text(1)), r.Int(2)})
		return nil
	})
	return tallies, err
}
