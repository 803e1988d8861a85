package knowledge

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"
	"time"

	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// UseGrain is the precision of a memory's last use. Recalling it again within
// that time costs no write.
const UseGrain = 24 * time.Hour

// A Use says when a memory was last recalled or said again, and how often it was said again.
type Use struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"used_at"`
	Repeats int       `json:"repeats,omitempty"`
}

// NoteUse records that the memory in this row was used and said again so many
// times, which undoes its decay. A row that is gone is ignored.
func NoteUse(tx *store.Tx, row int64, now time.Time, repeats int) error {
	if err := tx.Exec(`INSERT INTO uses SELECT row, ?2, ?3 FROM memories WHERE row = ?1
		ON CONFLICT DO UPDATE SET time = max(time, ?2), repeats = repeats + ?3`, row, now, repeats); err != nil {
		return err
	}
	return SetDecay(tx, row, 1)
}

// UsedLately reports whether the row's last recorded use is within UseGrain.
func UsedLately(tx *store.Tx, row int64, now time.Time) (bool, error) {
	return tx.Query("SELECT 1 FROM uses WHERE row = ? AND time > ?", row, now.Add(-UseGrain)).Scan()
}

// EachUse calls fn for every use in the archive.
func EachUse(tx *store.Tx, fn func(Use) error) error {
	return tx.Query("SELECT m.id, u.time, u.repeats FROM uses u JOIN memories m USING (row)").Each(func(r store.Row) error {
		return fn(Use{r.Text(0), r.Time(1), r.Int(2)})
	})
}

// RestoreUse adds a use from a backup.
func RestoreUse(tx *store.Tx, u Use) error {
	return tx.Exec(`INSERT INTO uses SELECT row, ?2, ?3 FROM memories WHERE id = ?1
		ON CONFLICT DO UPDATE SET time = max(time, ?2), repeats = max(repeats, ?3)`, u.ID, u.Time, u.Repeats)
}

// SetDecay sets the factor by which disuse lowers a memory's rank.
func SetDecay(tx *store.Tx, row int64, decay float64) error {
	return tx.Exec("UPDATE memories SET decay = ?2 WHERE row = ?1 AND decay != ?2", row, decay)
}

// decayAfter halves every 3 to 9 days of disuse, the slower the more salient
// the memory. It moves in steps, since each change has the memory indexed again.
func decayAfter(disuse time.Duration, salience float64) float64 {
	halfLife := 72 + 144*salience
	return max(math.Round(10*math.Exp2(-max(disuse.Hours(), 0)/halfLife))/10, 0.01)
}

// A Fading is a memory whose decay is due to change.
type Fading struct {
	Row   int64
	Decay float64
}

// Fadings returns the changes of decay that are due in reach. Only episodic memories decay.
func Fadings(tx *store.Tx, reach Reach, now time.Time) (due []Fading, err error) {
	err = tx.Query(`SELECT row, decay, salience, max(m.time, coalesce(u.time, m.time)), tier = 'episodic'
		FROM memories m LEFT JOIN uses u USING (row) WHERE `+within+" AND tier != 'archived'", reach.list()).Each(func(r store.Row) error {
		decay := 1.0
		if r.Bool(4) {
			decay = decayAfter(now.Sub(r.Time(3)), r.Float(2))
		}
		if decay != r.Float(1) {
			due = append(due, Fading{r.Int64(0), decay})
		}
		return nil
	})
	return due, err
}

const (
	// promoteAt is how many times something must have been said to be settled.
	promoteAt = 3
	// minPromoted is the length in bytes below which a repeated text is filler.
	minPromoted = 12
)

// Repeated returns the episodic memories in reach that repetition has settled:
// the latest of each text, and of each lasting fact, that was said three times
// in one namespace. It also counts the episodes.
func Repeated(tx *store.Tx, reach Reach) (rows []int64, episodes int, err error) {
	type tally struct {
		latest  int64
		times   int32
		settled bool
	}
	texts, seed := map[uint64]tally{}, maphash.MakeSeed()
	err = tx.Query(`SELECT row, tier = 'episodic', 1 + coalesce(repeats, 0), namespace, speaker, text
		FROM memories LEFT JOIN uses USING (row) WHERE `+within+" AND tier != 'archived' AND kind = '' ORDER BY row", reach.list()).Each(func(r store.Row) error {
		if r.Bool(1) {
			episodes++
		}
		if text := strings.TrimRight(strings.TrimSpace(r.Text(5)), ".!。！"); len(text) >= minPromoted {
			key := maphash.Comparable(seed, [3]string{r.Text(3), r.Text(4), strings.ToLower(text)})
			t := texts[key]
			texts[key] = tally{r.Int64(0), t.times + int32(r.Int(2)), t.settled || !r.Bool(1)}
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	rows, err = store.Column[int64](tx.Query(`SELECT max(row) FROM statements s WHERE `+within+` AND shelf > 0 AND effect <= ?2
		GROUP BY topic, namespace, value
		HAVING count(*) >= ?3 AND min((SELECT tier = 'episodic' FROM memories WHERE row = s.row))`, reach.list(), extract.Adds, promoteAt))
	for _, t := range texts {
		if t.times >= promoteAt && !t.settled {
			rows = append(rows, t.latest)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows), episodes, err
}

// SettledTier returns where repetition takes a memory: a rule or a routine
// becomes procedural, and anything else semantic.
func SettledTier(m *memory.Memory) memory.Tier {
	if extract.IsRoutine(m.Text) {
		return memory.Procedural
	}
	return memory.Semantic
}

// Routines returns the latest procedural memories in reach.
func Routines(tx *store.Tx, reach Reach, limit int) ([]*memory.Memory, error) {
	return tx.Query("SELECT "+store.MemoryColumns+" FROM memories m INDEXED BY memories_of_routine WHERE tier = 'procedural' AND "+
		within+" ORDER BY time DESC LIMIT ?2", reach.list(), limit).Memories()
}
