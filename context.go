package cortex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"cortex/internal/knowledge"
	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

const (
	defaultTokens = 2000
	// Longer texts are cut to these many bytes. Their ids are a search away.
	relevantLength = 1000
	lineLength     = 300
	// sureBelief is how likely or unlikely a belief must be to be worth its line.
	sureBelief = 0.8
)

// A ContextQuery says what a conversation needs to know.
type ContextQuery struct {
	Text string // its topic; with none, the latest memories stand in for the relevant
	// Filter selects the memories. Its Namespaces bound everything else too, and
	// its Person is whom the conversation is with, rather than a filter.
	Filter
	MaxTokens     int     // the default is 2000
	MinConfidence float64 // facts below it are left out
}

// Context returns what a model should know at the start of a conversation: the
// owner's profile, current facts, the person spoken to, relevant or recent
// memories, routines and beliefs. It is marked as data and stays within the
// budget. With nothing to say, or no room to say it, it is "".
func (a *Archive) Context(ctx context.Context, q ContextQuery) (text string, err error) {
	if err := memory.CheckShare("min_confidence", q.MinConfidence); err != nil {
		return "", err
	}
	if q.MaxTokens <= 0 {
		q.MaxTokens = defaultTokens
	}
	partner := q.Person
	q.Person = ""
	search := Query{Text: q.Text, Filter: q.Filter, Limit: max(defaultLimit, min(q.MaxTokens/100, 50))}
	ranked, err := a.prepareQuery(ctx, &search)
	if err != nil {
		return "", err
	}
	var found []Result
	err = a.read(ctx, func(tx *store.Tx) error {
		if q.Filter, err = a.narrow(tx, q.Filter); err != nil {
			return err
		}
		g := gathering{tx: tx, query: q, reach: a.reachOf(q.Filter), question: extract.Ask(search.Text)}
		memories := &section{heading: "Recent Context", weight: 20}
		if search.Text == "" {
			memories.lines = g.latest(q.Filter, defaultLimit)
		} else if found, err = a.search(tx, search, ranked); err != nil {
			return err
		} else {
			memories = relevantSection(slices.DeleteFunc(found, func(r Result) bool { return r.Claim != nil && r.Claim.Confidence < q.MinConfidence }))
			found = found[:len(memories.lines)]
		}
		text = block(q.MaxTokens,
			&section{heading: "User Profile", weight: 25, lines: g.profile()},
			&section{heading: "Known Facts", weight: 25, lines: g.facts()},
			&section{heading: "Current Conversation Partner", weight: 10, lines: g.partner(partner)},
			memories,
			&section{heading: "Earlier Conversations", weight: 5, lines: g.summaries()},
			&section{heading: "Active Patterns", weight: 10, lines: g.routines()},
			&section{heading: "Beliefs", weight: 10, lines: g.beliefs()})
		found = found[:min(len(found), len(memories.taken))]
		return g.err
	})
	if err != nil {
		return "", err
	}
	a.noteUse(found)
	return text, nil
}

// RecallBlock returns search results as [Archive.Context] would show them.
func RecallBlock(results []Result, maxTokens int) string {
	return block(maxTokens, relevantSection(results))
}

func relevantSection(results []Result) *section {
	s := &section{heading: "Relevant Memories", weight: 75}
	for _, r := range results {
		s.lines = append(s.lines, memoryLine(r, relevantLength))
	}
	return s
}

func memoryLine(r Result, length int) string {
	line := r.Time.Local().Format("[2006-01-02 15:04] ")
	if r.Superseded {
		line += "(outdated) "
	}
	if r.Speaker != "" {
		line += knowledge.Clip(r.Speaker, 60) + ": "
	}
	return line + knowledge.Clip(r.Text, length)
}

// A gathering collects the lines of one context. It keeps its first error.
type gathering struct {
	tx       *store.Tx
	query    ContextQuery
	reach    knowledge.Reach
	question extract.Question
	err      error
}

func (g *gathering) check(err error) { g.err = cmp.Or(g.err, err) }

// shelved returns the current statements on the shelves, those that the
// question touches first.
func (g *gathering) shelved(shelves ...knowledge.Shelf) []knowledge.Statement {
	var touched, others []knowledge.Statement
	for _, shelf := range shelves {
		// What was only extracted in passing gets less room than what was set on purpose.
		limit := 5 + g.query.MaxTokens/100
		if shelf == knowledge.Settings || shelf == knowledge.Vitals || shelf == knowledge.Added {
			limit = 20 + g.query.MaxTokens/10
		}
		current, err := knowledge.Shelved(g.tx, g.reach, shelf, limit)
		g.check(err)
		for _, s := range current {
			switch {
			case s.Confidence < g.query.MinConfidence:
			case g.query.Text != "" && g.question.Touches(s.Predicate, s.Object):
				touched = append(touched, s)
			default:
				others = append(others, s)
			}
		}
	}
	return append(touched, others...)
}

func (g *gathering) statementLine(claim string, s knowledge.Statement) string {
	line := fmt.Sprintf("%s (confidence: %.0f%%)", knowledge.Clip(claim, lineLength), 100*s.Confidence)
	if s.Namespace != "" && g.reach.Home == "" && len(g.reach.Namespaces) != 1 {
		line += " [" + knowledge.Clip(s.Namespace, 60) + "]"
	}
	return line
}

func (g *gathering) profile() (lines []string) {
	for _, s := range g.shelved(knowledge.Settings, knowledge.Tastes) {
		lines = append(lines, g.statementLine(s.Predicate+" = "+s.Object, s))
	}
	return lines
}

func (g *gathering) facts() (lines []string) {
	for _, s := range g.shelved(knowledge.Vitals, knowledge.Added, knowledge.Traits, knowledge.Others) {
		lines = append(lines, g.statementLine(s.Subject+" "+s.Predicate+" "+s.Object, s))
	}
	return lines
}

// latest leaves out explicit facts, which have sections of their own.
func (g *gathering) latest(f Filter, n int) []string {
	memories, err := g.tx.LatestSaid(f, n)
	g.check(err)
	return g.memoryLines(memories)
}

func (g *gathering) memoryLines(memories []*Memory) (lines []string) {
	for _, m := range memories {
		successors, err := knowledge.Superseding(g.tx, g.reach, m.Row)
		g.check(err)
		lines = append(lines, memoryLine(Result{Memory: m, Superseded: len(successors) > 0}, lineLength))
	}
	return lines
}

func (g *gathering) partner(id string) []string {
	if id == "" {
		return nil
	}
	// A person with no namespace is known in every one.
	reach := g.reach
	if reach.Namespaces != nil {
		reach.Namespaces = append(slices.Clone(reach.Namespaces), "")
	}
	p, err := knowledge.PersonByID(g.tx, reach, id)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	g.check(err)
	lines := []string{"Name: " + knowledge.Clip(p.Name, lineLength)}
	if p.Relationship != "" {
		lines = append(lines, "Relationship: "+knowledge.Clip(p.Relationship, lineLength))
	}
	lines = append(lines, "Interactions: "+strconv.Itoa(p.Interactions))
	if len(p.Tags) > 0 {
		lines = append(lines, "Tags: "+knowledge.Clip(strings.Join(p.Tags, ", "), lineLength))
	}
	return append(lines, g.latest(Filter{Namespaces: g.reach.Namespaces, Person: id}, 3)...)
}

func (g *gathering) summaries() (lines []string) {
	if g.query.Text != "" || g.query.Channel != "" {
		return nil
	}
	summaries, err := knowledge.Summaries(g.tx, g.reach, time.Time{}, 3)
	g.check(err)
	for _, s := range summaries {
		lines = append(lines, s.Time.Local().Format("[2006-01-02] ")+knowledge.Clip(s.Text, relevantLength))
	}
	return lines
}

func (g *gathering) routines() []string {
	routines, err := knowledge.Routines(g.tx, g.reach, defaultLimit)
	g.check(err)
	return g.memoryLines(routines)
}

func (g *gathering) beliefs() (lines []string) {
	beliefs, err := knowledge.Beliefs(g.tx, g.reach, sureBelief, 20)
	g.check(err)
	for _, b := range beliefs {
		verdict := "likely"
		if b.Probability < 0.5 {
			verdict = "unlikely"
		}
		lines = append(lines, fmt.Sprintf("%s (%s, %.0f%%)", knowledge.Clip(b.Key, lineLength), verdict, 100*b.Probability))
	}
	return lines
}
