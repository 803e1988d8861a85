package cortex

import (
	"slices"

	"cortex/internal/knowledge"
	"cortex/internal/knowledge/extract"
	"cortex/internal/store"
)

// briefText is the length up to which a memory that states one fact is taken
// to be about that fact, whatever query found it.
const briefText = 120

// currentFirst marks the results that are outdated and puts the current
// statement above them. q's filter is already narrowed to the view.
func (a *Archive) currentFirst(tx *store.Tx, q Query, results []Result) ([]Result, error) {
	r := reordering{tx: tx, query: q, question: extract.Ask(q.Text), reach: a.reachOf(q.Filter), results: slices.Clone(results)}
	for _, result := range results {
		if err := r.weigh(result.Memory); err != nil {
			return nil, err
		}
	}
	if err := r.answer(); err != nil {
		return nil, err
	}
	return r.results[:min(len(r.results), q.Limit)], nil
}

// A reordering adjusts the results of one search by what is known to hold now.
type reordering struct {
	tx       *store.Tx
	query    Query
	question extract.Question
	reach    knowledge.Reach
	results  []Result
	weighed  []knowledge.Statement // those of the results so far, best first
}

func (r *reordering) index(row int64) int {
	return slices.IndexFunc(r.results, func(found Result) bool { return found.Row == row })
}

// weigh marks m if it is outdated, and moves its successors up if the question
// is about them and about the present.
func (r *reordering) weigh(m *Memory) error {
	said, err := knowledge.Said(r.tx, m.Row)
	if err != nil {
		return err
	}
	r.weighed = append(r.weighed, said...)
	for _, s := range said {
		standing, err := knowledge.StandingOf(r.tx, r.reach, s)
		if err != nil {
			return err
		}
		if standing.Outdated {
			r.results[r.index(m.Row)].Superseded = true
		}
		if len(standing.Successors) == 0 || r.query.Text == "" && r.query.Vector == nil || r.question.Past ||
			(len(said) > 1 || len(m.Text) > briefText) && !r.question.Touches(s.Predicate, s.Object) {
			continue
		}
		// An old statement of a value that has come back yields to the new one too.
		first := r.weighed[slices.IndexFunc(r.weighed, s.SameTopic)].Row
		for _, successor := range standing.Successors {
			above := m.Row
			if !slices.ContainsFunc(standing.Successors, func(c knowledge.Statement) bool { return c.Row == first }) {
				above = first
			}
			if err := r.raise(successor.Row, r.index(above)); err != nil {
				return err
			}
		}
	}
	return nil
}

// answer brings in the memories that state what the question asks for, even
// with no word in common: "I moved to Oslo" for "where do I live?".
func (r *reordering) answer() error {
	top := 0
	for _, want := range r.question.Wants() {
		find := latestWord
		if r.question.Past {
			find = knowledge.Earlier
		}
		answers, err := find(r.tx, r.reach, Claim{Subject: want.Subject, Predicate: want.Predicate, Object: want.Object})
		if err != nil {
			return err
		}
		for _, s := range answers[:min(len(answers), r.query.Limit)] {
			if r.question.Past {
				top = len(r.results)
			}
			if err := r.raise(s.Row, top); err != nil {
				return err
			}
			if r.index(s.Row) == top {
				top++
			}
		}
	}
	return nil
}

// latestWord returns what holds on a claim's topic or, if nothing does any more,
// what ended the last value: "I quit" answers "where do I work?".
func latestWord(tx *store.Tx, reach knowledge.Reach, c Claim) ([]knowledge.Statement, error) {
	current, err := knowledge.Current(tx, reach, c)
	if err != nil || len(current) > 0 {
		return current, err
	}
	earlier, err := knowledge.Earlier(tx, reach, c)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	standing, err := knowledge.StandingOf(tx, reach, earlier[0])
	return standing.Successors, err
}

// raise puts the memory in this row at a position, unless it stands higher or
// the filter leaves it out. It takes the score of the result that it displaces.
func (r *reordering) raise(row int64, position int) error {
	var result Result
	switch at := r.index(row); {
	case at > position:
		result = r.results[at]
		r.results = slices.Delete(r.results, at, at+1)
	case at >= 0:
		return nil
	default:
		m, err := r.tx.MemoryAt(row)
		if err != nil || !r.query.Matches(m) {
			return err
		}
		successors, err := knowledge.Superseding(r.tx, r.reach, row)
		if err != nil {
			return err
		}
		result = Result{Memory: m, Score: 1, Superseded: len(successors) > 0}
		if r.query.Explain {
			result.Signals = []Signal{{Name: "fact", Share: 1}}
		}
	}
	if len(r.results) > 0 {
		result.Score = r.results[min(position, len(r.results)-1)].Score
	}
	r.results = slices.Insert(r.results, position, result)
	return nil
}
