package rank

// Ranking always finds a best memory. The gate decides whether it is any good.
//
// The best that an unrelated query scores by chance grows with the logarithm of
// the archive's size, so both bars do too, up to where real questions begin to
// fail them. `python -m recall unrelated` in bench/ measures them.

// ampleKeywords is the rarity of two or three rare words, which seldom meet in
// one passage by chance. It lets a long query pass on a small part of its words.
const ampleKeywords = 12

// needed returns the rarity of the terms that a relevant memory would have, and
// how much of that is in terms that some memory does have.
func (s *search) needed() (needed, known float32) {
	for i := range s.terms {
		if t := &s.terms[i]; !t.optional {
			needed += t.rarity
			known += t.rarity * truth(t.end > t.start)
		}
	}
	return needed, known
}

// onTopic reports whether the archive holds anything on the query's subject.
func (s *search) onTopic(top tops) bool {
	needed, known := s.needed()
	size := ln(float32(s.view.Len()))
	// A person or a date that the archive knows is evidence already.
	leniency := 1 - 0.5*truth(len(s.speakers)+len(s.dates) > 0)
	switch {
	case needed == 0 && (s.found > 0 || leniency < 1):
		return true
	case s.similar != nil:
		return top.cosine+0.5*share(top.covered, needed) >= leniency*min(max(0.09+0.063*size, 0.18), 0.5)
	}
	return top.covered >= ampleKeywords || share(top.covered+known, 2*needed) >= leniency*min(0.08*size-0.02, 0.49)
}

// relevant reports whether a turn has anything to do with the query.
func (s *search) relevant(t *turn, top tops) bool {
	nearby := max(t.cosine, s.turns[t.before].cosine, s.turns[t.after].cosine)
	return t.passage > 0 || nearby >= max(0.15, 0.45*top.cosine) || s.fitsCircumstance(&t.Doc)
}
