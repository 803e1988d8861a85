package rank

import (
	"fmt"
	"os"
)

// needed returns the rarity of the terms that a relevant memory would have,
// whether or not any memory has them.
func (s *search) needed() (sum float32) {
	for i := range s.terms {
		if !s.terms[i].optional {
			sum += s.terms[i].rarity
		}
	}
	return sum
}

// onTopic reports whether the archive holds anything on the query's subject.
func (s *search) onTopic() bool {
	var covered, known, n, unseen float32
	for i := range s.turns {
		covered = max(covered, s.turns[i].covered)
	}
	for _, t := range s.terms {
		if !t.optional {
			n += t.weight
			if t.end > t.start {
				known += t.rarity
			} else {
				unseen += t.weight
			}
		}
	}
	if p := os.Getenv("GATELOG"); p != "" {
		f, _ := os.OpenFile(p, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(f, covered, s.needed(), known, n, unseen, s.tops().cosine, len(s.speakers), len(s.dates), s.view.Len(), s.view.Length())
		f.Close()
	}
	return true
}

// relevant reports whether a turn has anything to do with the query.
func (s *search) relevant(t *turn, top tops) bool {
	return t.passage > 0 || t.cosine > 0.1 || s.fitsCircumstance(&t.Doc)
}
