package knowledge

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// maxSources is how many of a fact's latest sources are named.
const maxSources = 100

// A Fact is a claim with the time for which it held.
type Fact struct {
	ID         string         `json:"id"`
	Subject    string         `json:"subject"`
	Predicate  string         `json:"predicate"`
	Object     string         `json:"object"`
	Confidence float64        `json:"confidence"`
	Current    bool           `json:"current"`
	From       time.Time      `json:"valid_from,omitzero"` // zero for "I used to…"
	Until      time.Time      `json:"valid_until,omitzero"`
	Namespace  string         `json:"namespace,omitempty"`
	Privacy    memory.Privacy `json:"privacy"` // that of its most private source
	Sources    []string       `json:"sources"` // ids of memories, oldest first
}

// A FactQuery selects facts. The zero value selects all the current ones.
type FactQuery struct {
	Entity      string    // part of the subject or the object, in any case
	Preferences bool      // only the owner's preferences; Entity is then part of the key
	History     bool      // the ended ones too
	Since       time.Time // only those stated since then
	Limit       int       // 0 for no limit
	Offset      int
}

// selects reports whether the query asks for s.
func (q FactQuery) selects(s Statement) bool {
	switch {
	case s.Time.Before(q.Since):
		return false
	case q.Preferences:
		return (s.shelf == Settings || s.shelf == Tastes) && strings.Contains(extract.Spelling(s.Predicate), extract.Spelling(q.Entity))
	case s.shelf == Settings:
		return q.Entity == "" // a setting is about no entity
	}
	entity := strings.ToLower(strings.TrimSpace(q.Entity))
	return strings.Contains(strings.ToLower(s.Subject), entity) || strings.Contains(strings.ToLower(s.Object), entity) ||
		extract.Subject(entity) == extract.Subject(s.Subject)
}

// Facts returns what the query selects: lasting facts before events, and a
// topic's values together, the latest first.
func Facts(tx *store.Tx, reach Reach, q FactQuery) (facts []Fact, err error) {
	seen := histories{}
	full := func() bool { return q.Limit > 0 && len(facts) >= q.Offset+q.Limit }
	collect := func(r store.Row) error {
		if full() {
			return errEnough
		}
		s := readStatement(r)
		if !reach.sees(s.Namespace) || !q.selects(s) || !seen.add(reach, s.topic, s.Namespace) {
			return nil
		}
		spells, err := spellsOf(tx, reach, s.topic, s.Namespace)
		for _, spell := range spells {
			if err == nil && (q.History || spell.until.IsZero()) && slices.ContainsFunc(spell.sources, q.selects) {
				var fact Fact
				fact, err = spell.fact(tx)
				facts = append(facts, fact)
			}
		}
		return err
	}
	const all = "SELECT " + statementColumns + " FROM statements "
	shelves := []Shelf{Vitals, Added, Settings, Traits, Tastes, Others}
	if q.Preferences {
		shelves = []Shelf{Settings, Tastes}
	}
	for _, shelf := range shelves {
		if err := scan(tx.Query(all+"WHERE shelf > 0 AND shelf = ? AND time >= ? ORDER BY time DESC", shelf, q.Since), collect); err != nil {
			return nil, err
		}
	}
	if !q.Preferences {
		err = scan(tx.Query(all+"WHERE shelf = 0 AND time >= ? ORDER BY row DESC", q.Since), collect)
	}
	if full() {
		facts = facts[:q.Offset+q.Limit]
	}
	return facts[min(q.Offset, len(facts)):], err
}

// A spell is one stretch of time for which a value held.
type spell struct {
	sources []Statement // oldest first
	until   time.Time
}

// spellsOf replays a topic. The current spells come first, then the latest ended.
func spellsOf(tx *store.Tx, reach Reach, topic, namespace string) ([]spell, error) {
	var said []Statement
	if err := timeline(tx, reach, topic, namespace, func(s Statement) error {
		said = append(said, s)
		return nil
	}); err != nil {
		return nil, err
	}
	var open, closed []spell
	known := map[string]bool{}
	for _, s := range slices.Backward(said) {
		ended := len(closed)
		open = slices.DeleteFunc(open, func(sp spell) bool {
			if sp.until = s.Time; s.ends(sp.sources[0].value) {
				closed = append(closed, sp)
				return true
			}
			return false
		})
		switch same := slices.IndexFunc(open, func(sp spell) bool { return sp.sources[0].value == s.value }); {
		case s.Effect == extract.Denies:
			continue
		case s.Effect == extract.Formerly:
			if ended == len(closed) && !known[s.value] {
				closed = append(closed, spell{[]Statement{s}, s.Time})
			}
		case same >= 0:
			open[same].sources = append(open[same].sources, s)
		default:
			open = append(open, spell{sources: []Statement{s}})
		}
		known[s.value] = true
	}
	spells := append(closed, open...)
	slices.Reverse(spells)
	return spells, nil
}

func (sp spell) fact(tx *store.Tx) (Fact, error) {
	fact, err := FactOf(tx, sp.sources[max(len(sp.sources)-maxSources, 0):]...)
	fact.From, fact.Until, fact.Current = sp.sources[0].Time, sp.until, sp.until.IsZero()
	if sp.sources[0].Effect == extract.Formerly {
		fact.From = time.Time{}
	}
	return fact, err
}

// FactOf returns the current fact that the statements, oldest first, all state.
func FactOf(tx *store.Tx, sources ...Statement) (Fact, error) {
	last := sources[len(sources)-1]
	fact := Fact{
		Subject: last.Subject, Predicate: last.Predicate, Object: last.Object, Confidence: last.Confidence,
		Current: true, From: sources[0].Time, Privacy: memory.Public,
	}
	for _, s := range sources {
		var id string
		var privacy memory.Privacy
		var kind memory.Kind
		if _, err := tx.Query("SELECT id, privacy, kind FROM memories WHERE row = ?", s.Row).Scan(&id, &privacy, &kind); err != nil {
			return Fact{}, err
		}
		if fact.ID = id; kind == "" {
			fact.ID += "." + s.mark()
		}
		fact.Privacy = stricter(fact.Privacy, privacy)
		if s.Namespace != "" {
			fact.Namespace = s.Namespace
		}
		fact.Sources = append(fact.Sources, id)
	}
	fact.Sources = slices.Compact(fact.Sources)
	return fact, nil
}

// mark tells a statement from the others of its memory. Unlike its position,
// it cannot come to mean another one when the memory is edited.
func (s Statement) mark() string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(s.topic+separator+s.value)))
}
