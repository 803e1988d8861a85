package rank

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"cortex/internal/index"
	"cortex/internal/text"
)

// A pasted document is searched by its beginning.
const (
	maxTerms = 1024 // with repeats
	maxDates = 8
)

// faint is the weight of a term that says little by itself: a lone character,
// or a word that a date or speaker signal already stands for.
const faint = 0.3

// A query is what a Query's text asks for.
type query struct {
	text.Question
	terms      []term
	dates      []text.Days
	zone       int64 // seconds east of UTC, where the asker is
	speakers   []namedSpeaker
	assistants []uint64 // speakers whose words count for less, as the asker wants their own
	subject    string   // the text without the speakers' names
}

// A term is a distinct term of the query.
type term struct {
	text     string
	kind     text.Kind
	weight   float32
	optional bool // a relevant memory need not have it
	name     bool // it is part of a speaker's name

	start, end int     // of its postings in scratch.postings
	rarity     float32 // its weight times its inverse document frequency
}

// A namedSpeaker is someone whom the query may be about.
type namedSpeaker struct {
	id   uint64
	sure float32 // up to 1
}

func readQuery(v *index.View, s string, now time.Time) query {
	_, zone := now.Zone()
	r := reader{view: v, query: query{Question: text.ReadQuestion(s), zone: int64(zone), terms: make([]term, 0, 24)}}
	end := 0
	for date := range text.Dates(s, now) {
		r.read(s[end:date.Start], false)
		r.read(s[date.Start:date.End], true)
		if end, r.dates = date.End, append(r.dates, date.Days); len(r.dates) == maxDates {
			break
		}
	}
	r.read(s[end:], false)

	q := r.query
	q.terms, q.subject = distinct(q.terms), s
	if len(q.speakers) > 0 && q.hasTopic() {
		q.subject = r.unnamed.String()
	}
	if q.Me && !q.You {
		q.assistants = v.Speakers(assistant)
	}
	return q
}

// The terms of the two roles in a chat with an AI, which are no one's name.
const (
	user      = "user"
	assistant = "assist"
)

type reader struct {
	query
	view     *index.View
	analyzer text.Analyzer
	unnamed  strings.Builder
}

// read adds the terms of a piece of the query, which may be a date phrase.
func (r *reader) read(piece string, date bool) {
	for word := range strings.FieldsSeq(piece) {
		if len(r.terms) >= maxTerms {
			return
		}
		// "bill" may be a person, but "Bill" surely is.
		capital := !unicode.IsLower(firstLetter(word))
		named, other := false, false
		r.analyzer.Each(word, func(b []byte, kind text.Kind) {
			if len(r.terms) >= maxTerms {
				return
			}
			t := term{text: string(b), kind: kind, weight: 1}
			t.name = kind == text.Word && !date && r.name(t.text, capital)
			t.optional = date || t.name || kind == text.Compound || text.IsFraming(t.text)
			if date || t.name && capital || kind == text.Character {
				t.weight = faint
			}
			named, other = named || t.name && capital, other || !t.name && kind != text.Compound
			r.terms = append(r.terms, t)
		})
		if !named || other {
			r.unnamed.WriteString(word)
			r.unnamed.WriteByte(' ')
		}
	}
}

func firstLetter(word string) rune {
	for _, r := range word {
		if unicode.IsLetter(r) {
			return r
		}
	}
	return 0
}

// name notes the speakers whose names have a term, and reports whether any has.
func (r *reader) name(term string, capital bool) bool {
	if term == user || term == assistant {
		return false
	}
	ids := r.view.Speakers(term)
	sure := float32(1)
	// In "What did Ana tell Ben?" it is Ana who spoke.
	if !capital || len(r.speakers) > 0 {
		sure = 0.6
	}
	for _, id := range ids {
		if r.names(id) == 0 {
			r.speakers = append(r.speakers, namedSpeaker{id, sure})
		}
	}
	return len(ids) > 0
}

// names returns how surely the query names a speaker, from 0 to 1.
func (q *query) names(speaker uint64) float32 {
	for _, s := range q.speakers {
		if s.id == speaker {
			return s.sure
		}
	}
	return 0
}

// hasTopic reports whether the query asks for more than a person or a date.
func (q *query) hasTopic() bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return !t.optional })
}

// distinct merges repeats, which add to a term's weight. Stop words stay only
// if the query has no others.
func distinct(terms []term) []term {
	if slices.ContainsFunc(terms, func(t term) bool { return t.kind == text.Word }) {
		terms = slices.DeleteFunc(terms, func(t term) bool { return t.kind == text.Stop })
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.text, b.text) })
	merged := terms[:0]
	for len(terms) > 0 {
		t, n := terms[0], 1
		for n < len(terms) && terms[n].text == t.text {
			n++
		}
		t.weight *= 1 + ln(float32(n))
		merged, terms = append(merged, t), terms[n:]
	}
	return merged
}
