package rank

import (
	"slices"

	"cortex/internal/index"
	"cortex/internal/text"
)

const (
	// spareSeeds is how many more seeds of each sort are taken than results are wanted.
	spareSeeds = 14
	// radius is how many turns on each side of a seed are candidates too.
	radius = 2
	// A date of up to this many days finds memories that have none of the query's words.
	narrowDate = 45
)

// A turn is a candidate: a memory, and what has been found out about it.
type turn struct {
	row index.Row
	index.Doc
	text.Form
	before, after int32 // its neighbours' indexes in turns; 0 if they are no candidates
	opens         bool  // nothing was said before it in its conversation

	keywordMatch
	cosine, meaning float32
}

// gather fills s.turns with the n best seeds of each sort and the turns around them.
func (s *search) gather(n int) {
	s.seeds.reset(n)
	s.seedByKeywords()
	s.plantSeeds()
	if s.similar != nil {
		for _, m := range s.similar.Nearest(n) {
			s.plant(m.Row)
		}
	}
	if s.seedByCircumstance() {
		s.plantSeeds()
	}
	for i := int32(1); int(i) < len(s.turns); i++ {
		if t := &s.turns[i]; t.before == 0 {
			row, ok := s.view.Neighbour(t.row, -1)
			if t.opens = !ok; ok && s.turnAt[row] != 0 {
				s.link(s.turnAt[row], i)
			}
		}
	}
}

// seedByKeywords weighs speaker and date before the cut, or a large archive's
// other speakers and dates would take every place.
func (s *search) seedByKeywords() {
	most := float32(0)
	if len(s.speakers)+len(s.assistants)+len(s.dates) > 0 {
		most = weights[bySpeaker] + weights[byOwnWords] + weights[byDateSaid] + weights[byDateMentioned]
	}
	scale := weights[byKeywords] * s.keywordScale()
	for _, row := range slices.Backward(s.matched) {
		score := scale * s.rough[row]
		if most > 0 && s.seeds.admits(row, score+most) {
			doc, _ := s.view.Doc(row)
			score += s.circumstance(&doc)
		}
		s.seeds.add(row, score)
	}
}

// seedByCircumstance looks through the whole view for the date or speaker that
// the query names, if keywords and meaning may have missed them.
func (s *search) seedByCircumstance() bool {
	narrow := slices.ContainsFunc(s.dates, func(d text.Days) bool { return d.Len() <= narrowDate })
	if !narrow && (s.hasTopic() || len(s.dates)+len(s.speakers) == 0) {
		return false
	}
	for row, doc := range s.view.Docs() {
		if s.fitsCircumstance(&doc) {
			s.seeds.add(row, s.circumstance(&doc)+s.rough[row]*s.keywordScale())
		}
	}
	return true
}

func (s *search) plantSeeds() {
	for row := range s.seeds.all {
		s.plant(row)
	}
	s.seeds.reset(s.seeds.n)
}

// plant makes candidates of a seed and its neighbours.
func (s *search) plant(row index.Row) {
	seed := s.turnFor(row)
	for i, n := seed, 0; n < radius; i, n = s.turns[i].before, n+1 {
		if s.turns[i].before == 0 {
			row, ok := s.view.Neighbour(s.turns[i].row, -1)
			if !ok {
				break
			}
			s.link(s.turnFor(row), i)
		}
	}
	for i, n := seed, 0; n < radius; i, n = s.turns[i].after, n+1 {
		if s.turns[i].after == 0 {
			row, ok := s.view.Neighbour(s.turns[i].row, 1)
			if !ok {
				break
			}
			s.link(i, s.turnFor(row))
		}
	}
}

func (s *search) link(first, second int32) {
	s.turns[first].after, s.turns[second].before = second, first
}

// turnFor returns the index in s.turns of a row, adding it if it is new.
func (s *search) turnFor(row index.Row) int32 {
	if s.turnAt[row] == 0 {
		doc, _ := s.view.Doc(row)
		s.turnAt[row] = int32(len(s.turns))
		s.turns = append(s.turns, turn{row: row, Doc: doc, Form: text.FormOf(doc.Traits)})
	}
	return s.turnAt[row]
}

// asking returns how far a turn is a question, which the next turn answers.
func (t *turn) asking() float32 { return min(1, 2*t.Asks) }
