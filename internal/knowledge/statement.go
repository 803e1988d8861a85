package knowledge

import (
	"cmp"
	"strings"
	"time"

	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Shelf is a group of statements that context lists together. The numbers
// are stored in the archive.
type Shelf int

// The shelves.
const (
	events   Shelf = iota // what happened once, which context leaves to the text
	Settings              // the owner's preferences by key
	Tastes                // what the owner likes, dislikes and prefers
	Vitals                // the owner's one-valued facts
	Added                 // facts that were added explicitly
	Traits                // the owner's other lasting facts
	Others                // lasting facts about other people
)

// A Statement is one thing that one memory says.
type Statement struct {
	extract.Statement
	Row       int64
	Time      time.Time
	Namespace string

	topic, value string
	shelf        Shelf
}

const statementColumns = "row, position, time, namespace, topic, value, effect, shelf, confidence, subject, predicate, object"

func readStatement(r store.Row) Statement {
	return Statement{
		Row: r.Int64(0), Time: r.Time(2), Namespace: r.Text(3), topic: r.Text(4), value: r.Text(5), shelf: Shelf(r.Int(7)),
		Statement: extract.Statement{
			Effect: extract.Effect(r.Int(6)), Confidence: r.Float(8), Subject: r.Text(9), Predicate: r.Text(10), Object: r.Text(11),
		},
	}
}

// separator joins the parts of a topic.
const separator = "\x1f"

// file works out what s competes with and where context lists it. kind is that
// of the memory that says it.
func file(s extract.Statement, kind memory.Kind) Statement {
	relation := extract.RelationOf(s.Predicate)
	if kind == memory.Preference && !relation.Preference {
		// Two keys are two settings, even if they mean the same as predicates.
		relation = extract.Relation{Name: extract.Spelling(s.Predicate), Single: true, Preference: true}
	}
	subject := extract.Subject(s.Subject)
	filed := Statement{Statement: s, shelf: shelfFor(relation, subject == extract.User, kind)}
	prefix, key := strings.ToLower(subject)+separator, extract.Key(s.Object)
	switch {
	case relation.Single && kind == memory.Preference:
		filed.topic, filed.value = prefix+relation.Name, strings.ToLower(s.Object)
	case relation.Single:
		filed.topic, filed.value = prefix+relation.Name, key
	case relation.Opposes != "":
		filed.topic, filed.value = prefix+min(relation.Name, relation.Opposes)+separator+key, relation.Name
		if s.Effect == extract.Adds {
			filed.Effect = extract.Sets // "I also like tea" still ends a dislike of it
		}
	case relation.Name == "prefers":
		filed.topic, filed.value = prefix+relation.Name+separator+extract.Choice(key), key
	default:
		filed.topic = prefix + relation.Name + separator + key
		if s.Effect == extract.Adds {
			filed.Effect = extract.Sets
		}
	}
	return filed
}

func shelfFor(relation extract.Relation, owner bool, kind memory.Kind) Shelf {
	switch {
	case owner && relation.Preference && (relation.Single || kind == memory.Preference):
		return Settings
	case owner && relation.Single:
		return Vitals
	case kind == memory.Fact:
		return Added
	case !relation.Lasting:
		return events
	case !owner:
		return Others
	case relation.Preference:
		return Tastes
	}
	return Traits
}

func fileClaim(c memory.Claim, kind memory.Kind) Statement {
	return file(extract.Statement{Subject: cmp.Or(c.Subject, extract.User), Predicate: c.Predicate, Object: c.Object, Confidence: c.Confidence}, kind)
}

// Derive stores what m says. An archived memory says nothing.
func Derive(tx *store.Tx, m *memory.Memory) error {
	if m.Tier == memory.Archived {
		return nil
	}
	if m.Claim != nil {
		return insert(tx, m, 0, fileClaim(*m.Claim, m.Kind))
	}
	speaker, err := speakerOf(tx, m)
	if err != nil {
		return err
	}
	found := extract.Statements(m.Text, speaker)
	if len(found) == 0 {
		return nil
	}
	keys, err := retractionKeys(tx)
	if err != nil {
		return err
	}
	for position, said := range found {
		s := file(said, m.Kind)
		s.Namespace = m.Namespace
		retracted, err := isRetracted(tx, keys, s)
		if err == nil && !retracted {
			err = insert(tx, m, position, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func insert(tx *store.Tx, m *memory.Memory, position int, s Statement) error {
	// OR FAIL spares SQLite a statement journal; an error ends the transaction anyway.
	return tx.Exec("INSERT OR FAIL INTO statements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", m.Row, int64(position), m.Time, m.Namespace,
		s.topic, s.value, int64(s.Effect), int64(s.shelf), s.Confidence, s.Subject, s.Predicate, s.Object)
}

// Underive removes the statements of the memory in this row.
func Underive(tx *store.Tx, row int64) error {
	return tx.Exec("DELETE FROM statements WHERE row = ?", row)
}

// Rederive replaces the statements of every memory that f selects.
func Rederive(tx *store.Tx, f memory.Filter) error {
	where, args := store.Where(f)
	return tx.Query("SELECT "+store.MemoryColumns+" FROM memories m WHERE "+where, args...).Each(func(r store.Row) error {
		m, err := r.Memory()
		if err != nil {
			return err
		}
		if err := Underive(tx, m.Row); err != nil {
			return err
		}
		return Derive(tx, m)
	})
}

// Said returns the statements of the memory in this row.
func Said(tx *store.Tx, row int64) (said []Statement, err error) {
	err = tx.Query("SELECT "+statementColumns+" FROM statements WHERE row = ?", row).Each(func(r store.Row) error {
		said = append(said, readStatement(r))
		return nil
	})
	return said, err
}

// SameTopic reports whether one of the two statements could end the other.
func (s Statement) SameTopic(other Statement) bool { return s.topic == other.topic }
