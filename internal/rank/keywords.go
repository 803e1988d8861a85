package rank

import (
	"math"
	"slices"

	"cortex/internal/index"
	"cortex/internal/text"
)

// fewMemories is the least size that an archive is taken to have. Among three
// notes, a word that two of them share is still a rare word.
const fewMemories = 150

// A keywordMatch is how a turn matches the query's terms.
type keywordMatch struct {
	own     float32 // BM25 of its text
	passage float32 // BM25 of its text together with its neighbours', which count for less
	covered float32 // the rarity of the needed terms that it or, in part, its neighbours have
	has     bool    // it has a term that says what the query is about
	named   bool    // it has a speaker's name

	count, heard float32 // how often the current term is in it, and in its passage
}

// A conversationMatch is how a whole conversation matches them.
type conversationMatch struct {
	score float32
	count int32 // of the current term
}

func ln(x float32) float32   { return float32(math.Log(float64(x))) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// idf is BM25's inverse document frequency.
func idf(all, having int) float32 { return ln(float32(all+1) / (float32(having) + 0.5)) }

// saturated is BM25's worth of a term that occurs so many times: 1 for once.
func saturated(count float32) float32 { return count * 1.8 / (count + 0.8) }

// diluted discounts a count in a long text. It goes by a fixed length and not the
// archive's mean, so that importing long documents leaves short notes' ranks alone.
func diluted(p index.Posting) float32 { return float32(p.Count) / (0.75 + float32(p.Length)/60) }

// readPostings gives every memory that has a term its rough score.
func (s *search) readPostings() {
	for i := range s.terms {
		t := &s.terms[i]
		t.start = len(s.postings)
		s.postings = s.view.Postings(s.postings, t.text)
		t.end = len(s.postings)
		t.rarity = t.weight * idf(max(s.view.Len(), fewMemories), t.end-t.start)
		if t.end > t.start {
			s.found += t.rarity
		}
		rough, matched := s.rough, s.matched
		for _, p := range s.postings[t.start:t.end] {
			if rough[p.Row] == 0 {
				matched = append(matched, p.Row)
			}
			rough[p.Row] += t.rarity * saturated(diluted(p))
		}
		s.matched = matched
	}
}

// keywordScale brings BM25 to where short and long queries compare. With no
// vectors, keywords take over the weight of meaning.
func (s *search) keywordScale() float32 {
	scale := 1 / sqrt(max(s.found, 1))
	if s.similar == nil {
		return 1.6 * scale
	}
	return scale
}

// matchKeywords fills in each turn's keywordMatch, and its conversation's.
func (s *search) matchKeywords() {
	for i := range s.turns[1:] {
		s.conversations[s.turns[1+i].Conversation].score = math.SmallestNonzeroFloat32 // marks it as wanted
	}
	for i := range s.terms {
		t := &s.terms[i]
		s.matchPassages(t)
		s.matchConversations(t)
	}
}

// matchPassages lets the turns around each use of a term hear it. People name a
// subject once and then go on about it, above all in answer to a question.
func (s *search) matchPassages(term *term) {
	s.touched = s.touched[:0]
	hear := func(i int32, count float32) *turn {
		t := &s.turns[i]
		if i != 0 {
			if t.heard == 0 {
				s.touched = append(s.touched, i)
			}
			t.heard += count
		}
		return t
	}
	for _, p := range s.postings[term.start:term.end] {
		i := s.turnAt[p.Row]
		if i == 0 {
			continue
		}
		t, count := &s.turns[i], diluted(p)
		t.count = count * (1 - 0.3*t.asking())
		t.has, t.named = t.has || term.kind != text.Character || !s.hasWords(), t.named || term.name
		hear(i, t.count)
		next := hear(t.after, count*(0.4+0.4*t.asking()))
		next = hear(next.after, count*0.45)
		hear(hear(next.after, count*0.12).after, count*0.12)
		hear(hear(t.before, count*0.2).before, count*0.2)
	}
	for _, i := range s.touched {
		t := &s.turns[i]
		t.own += term.rarity * saturated(t.count)
		t.passage += term.rarity * saturated(t.heard)
		if !term.optional && t.count > 0 {
			t.covered += term.rarity
		} else if !term.optional {
			t.covered += term.rarity * min(t.heard, 0.5)
		}
		t.count, t.heard = 0, 0
	}
}

func (q *query) hasWords() bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.kind == text.Word })
}

// matchConversations is BM25 with each conversation as one document.
func (s *search) matchConversations(term *term) {
	s.touched = s.touched[:0]
	for _, p := range s.postings[term.start:term.end] {
		if p.Conversation != 0 {
			c := &s.conversations[p.Conversation]
			if c.count == 0 {
				s.touched = append(s.touched, p.Conversation)
			}
			c.count += int32(p.Count)
		}
	}
	if len(s.touched) == 0 {
		return
	}
	all, totals := s.view.Conversations()
	rarity := term.weight * idf(all, len(s.touched))
	meanLength := max(1, float32(s.view.Length()-int(totals[0].Length))/float32(all))
	for _, number := range s.touched {
		c := &s.conversations[number]
		if c.score > 0 {
			count := float32(c.count)
			c.score += rarity * count / (count + 0.3 + 0.9*float32(totals[number].Length)/meanLength)
		}
		c.count = 0
	}
}
