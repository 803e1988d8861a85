package rank

import (
	"slices"

	"cortex/internal/index"
	"cortex/internal/text"
)

// People tell of a thing for some days after it, and a little before.
const (
	daysAfter  = 16
	daysBefore = 3
)

// circumstance returns the part of a memory's score that comes from who said it and when.
func (q *query) circumstance(doc *index.Doc) float32 {
	return weights[bySpeaker]*q.names(doc.Speaker) + weights[byOwnWords]*q.ownWords(doc) +
		weights[byDateSaid]*q.dateSaid(doc) + weights[byDateMentioned]*q.dateMentioned(doc)
}

// fitsCircumstance reports whether a memory is of the query's dates or, if it
// has none, by a speaker whom it names.
func (q *query) fitsCircumstance(doc *index.Doc) bool {
	if len(q.dates) == 0 {
		return q.names(doc.Speaker) > 0
	}
	return q.dateSaid(doc) > 0.6 || q.dateMentioned(doc) > 0
}

// ownWords is 1 if the asker wants to know about themselves, and the memory is
// not an assistant's reply.
func (q *query) ownWords(doc *index.Doc) float32 {
	return truth(len(q.assistants) > 0 && !slices.Contains(q.assistants, doc.Speaker))
}

// dateSaid is 1 for a memory from the query's dates, and fades around them.
func (q *query) dateSaid(doc *index.Doc) (fit float32) {
	day := text.DayAt(doc.Time/1e6 + q.zone)
	for _, d := range q.dates {
		if d.First-daysBefore < day && day < d.Last+daysAfter {
			fit = max(fit, min(1, 1-float32(d.First-day)/daysBefore, 1-float32(day-d.Last)/daysAfter))
		}
	}
	return fit
}

// dateMentioned is 1 for a memory that speaks of the query's dates: "yesterday",
// said on 4 May, for "3 May". A day's slack covers time zones.
func (q *query) dateMentioned(doc *index.Doc) float32 {
	m := text.FormOf(doc.Traits).Mentions
	for _, d := range q.dates {
		if m.First <= d.Last+1 && m.Last >= d.First-1 && m.Len() <= max(d.Len(), 31) {
			return 1
		}
	}
	return 0
}

func truth(b bool) float32 {
	if b {
		return 1
	}
	return 0
}
