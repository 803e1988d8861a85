package knowledge

import (
	"slices"
	"strings"

	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// timeline calls fn for the statements on a topic, latest first, in the history
// that namespace belongs to. Of two said at one time, the later arrival is the later.
func timeline(tx *store.Tx, reach Reach, topic, namespace string, fn func(Statement) error) error {
	var second any
	if reach.joined(namespace) {
		namespace, second = reach.Home, ""
	}
	// SQLite merges the two halves as it reads them from the index, so a reader
	// who stops early pays only for what they read.
	const half = "SELECT " + statementColumns + " FROM statements WHERE topic = ?1 AND namespace = "
	rows := tx.Query(half+"?2 UNION ALL "+half+"?3 ORDER BY time DESC, row DESC, position DESC", topic, namespace, second)
	return scan(rows, func(r store.Row) error { return fn(readStatement(r)) })
}

// ends reports whether s, said later on the same topic, ends value.
func (s Statement) ends(value string) bool {
	switch s.Effect {
	case extract.Sets:
		return s.value != value
	case extract.Adds:
		return false
	}
	// "I left Birch" is about Birch Labs, and "I quit my job" about any.
	return s.value == value || s.Object == "" || abbreviates(s.value, value) || abbreviates(value, s.value)
}

func abbreviates(short, long string) bool {
	rest, ok := strings.CutPrefix(long, short)
	return ok && short != "" && rest != "" && (rest[0] == ' ' || rest[0] >= 0xe0 || strings.HasPrefix(rest, "s "))
}

// A state is how a topic stands now.
type state struct {
	current []Statement // the latest statement of each value that holds, latest first
	endings []Statement // the denials since the value was last set, latest first
}

// stateOf reads a topic back to the last statement that set its value, which
// is nearly always the first that it meets.
func stateOf(tx *store.Tx, reach Reach, topic, namespace string) (st state, err error) {
	err = timeline(tx, reach, topic, namespace, func(s Statement) error {
		switch {
		case !s.Effect.Holds():
			if !slices.ContainsFunc(st.endings, func(e Statement) bool { return e.value == s.value }) {
				st.endings = append(st.endings, s)
			}
		case !st.holds(s.value) && st.ending(s.value) < 0:
			st.current = append(st.current, s)
		}
		if s.Effect == extract.Sets {
			return errEnough
		}
		return nil
	})
	return st, err
}

func (st state) holds(value string) bool {
	return slices.ContainsFunc(st.current, func(c Statement) bool { return c.value == value })
}

func (st state) ending(value string) int {
	return slices.IndexFunc(st.endings, func(e Statement) bool { return e.ends(value) })
}

// A Standing is how a statement compares with what was said after it.
type Standing struct {
	// Outdated reports that another memory has since said otherwise.
	Outdated bool
	// Successors are the later statements that say how things are now, if
	// this one does not. A denial that still stands can have them too.
	Successors []Statement
}

// StandingOf compares s with the present state of its topic.
func StandingOf(tx *store.Tx, reach Reach, s Statement) (Standing, error) {
	st, err := stateOf(tx, reach, s.topic, s.Namespace)
	if err != nil || s.Effect.Holds() && st.holds(s.value) {
		return Standing{}, err
	}
	later := slices.DeleteFunc(st.current, func(c Statement) bool {
		return c.Row == s.Row || !s.Effect.Holds() && (c.Time.Before(s.Time) || c.Time.Equal(s.Time) && c.Row < s.Row)
	})
	if !s.Effect.Holds() {
		return Standing{slices.ContainsFunc(later, func(c Statement) bool { return s.ends(c.value) }), later}, nil
	}
	if len(later) == 0 && len(st.endings) > 0 {
		if ending := st.endings[max(st.ending(s.value), 0)]; ending.Row != s.Row {
			later = append(later, ending)
		}
	}
	return Standing{len(later) > 0, later}, nil
}

// Superseding returns the statements that have outdated the memory in this row.
func Superseding(tx *store.Tx, reach Reach, row int64) (successors []Statement, err error) {
	said, err := Said(tx, row)
	if err != nil {
		return nil, err
	}
	for _, s := range said {
		standing, err := StandingOf(tx, reach, s)
		if err != nil {
			return nil, err
		}
		if standing.Outdated {
			successors = append(successors, standing.Successors...)
		}
	}
	return successors, nil
}

// Current returns the statements that hold on the topic of a claim, latest first.
func Current(tx *store.Tx, reach Reach, c memory.Claim) (current []Statement, err error) {
	topic := fileClaim(c, memory.Fact).topic
	err = eachHistory(tx, reach, topic, func(namespace string) error {
		st, err := stateOf(tx, reach, topic, namespace)
		current = append(current, st.current...)
		return err
	})
	slices.SortStableFunc(current, latestFirst)
	return current, err
}

// Earlier returns a few of the latest statements on the topic of a claim,
// whether or not they still hold, one for each value.
func Earlier(tx *store.Tx, reach Reach, c memory.Claim) (earlier []Statement, err error) {
	const values, depth = 4, 200
	topic, read := fileClaim(c, memory.Fact).topic, 0
	err = eachHistory(tx, reach, topic, func(namespace string) error {
		return timeline(tx, reach, topic, namespace, func(s Statement) error {
			if read++; len(earlier) == values || read > depth {
				return errEnough
			}
			if s.Effect != extract.Denies && !slices.ContainsFunc(earlier, func(e Statement) bool { return e.value == s.value }) {
				earlier = append(earlier, s)
			}
			return nil
		})
	})
	return earlier, err
}

// eachHistory calls fn with one namespace of each history in reach that has the topic.
func eachHistory(tx *store.Tx, reach Reach, topic string, fn func(namespace string) error) error {
	namespaces := reach.Namespaces
	if namespaces == nil {
		// Step through the index from one namespace to the next.
		var err error
		if namespaces, err = store.Column[string](tx.Query(`WITH RECURSIVE found (name) AS (
			SELECT min(namespace) FROM statements WHERE topic = ?1
			UNION ALL SELECT (SELECT min(namespace) FROM statements WHERE topic = ?1 AND namespace > name) FROM found WHERE name NOTNULL
		) SELECT name FROM found WHERE name NOTNULL`, topic)); err != nil {
			return err
		}
	}
	seen := histories{}
	for _, namespace := range namespaces {
		if seen.add(reach, topic, namespace) {
			if err := fn(namespace); err != nil {
				return err
			}
		}
	}
	return nil
}

// histories is a set of topics, each within one history.
type histories map[[2]string]bool

// add reports whether the history is new to the set.
func (h histories) add(reach Reach, topic, namespace string) bool {
	if reach.joined(namespace) {
		namespace = ""
	}
	key := [2]string{topic, namespace}
	known := h[key]
	h[key] = true
	return !known
}

func latestFirst(a, b Statement) int {
	if order := b.Time.Compare(a.Time); order != 0 {
		return order
	}
	return int(b.Row - a.Row)
}

// Conflicts returns the statements that hold now and that the claim would end.
func Conflicts(tx *store.Tx, reach Reach, c memory.Claim) ([]Statement, error) {
	current, err := Current(tx, reach, c)
	proposed := fileClaim(c, memory.Fact)
	return slices.DeleteFunc(current, func(s Statement) bool { return !proposed.ends(s.value) }), err
}

// Shelved returns up to limit of the statements on a shelf that hold now, latest first.
func Shelved(tx *store.Tx, reach Reach, shelf Shelf, limit int) (current []Statement, err error) {
	// Restatements are skipped, but only so many, to bound the time.
	const depth = 5000
	seen := histories{}
	read := func(rows store.Rows) error {
		enough := len(current) + limit
		return scan(rows, func(r store.Row) error {
			if len(current) >= enough {
				return errEnough
			}
			topic, namespace := r.Text(0), r.Text(1)
			if !seen.add(reach, topic, namespace) {
				return nil
			}
			st, err := stateOf(tx, reach, topic, namespace)
			current = append(current, slices.DeleteFunc(st.current, func(s Statement) bool { return s.shelf != shelf })...)
			return err
		})
	}
	const latest = "SELECT topic, namespace FROM statements WHERE shelf > 0 AND shelf = ? "
	if reach.Namespaces == nil {
		err = read(tx.Query(latest+"ORDER BY time DESC LIMIT ?", shelf, depth))
	}
	for _, namespace := range reach.Namespaces {
		if err := read(tx.Query(latest+"AND namespace = ? ORDER BY time DESC LIMIT ?", shelf, namespace, depth)); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(current, latestFirst)
	return current[:min(limit, len(current))], err
}
