package text

import (
	"cmp"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// maxStems bounds the memory of a stemmer that reads a whole archive.
const maxStems = 1 << 16

// A stemmer reduces folded words to terms. Stemming costs many times more than
// a look-up, so it remembers its answers.
type stemmer struct {
	known map[string]Term
	env   snowballstem.Env
	out   []byte
}

// stem returns the term for a word. The bytes are valid until the next call.
func (s *stemmer) stem(word []byte) ([]byte, Kind) {
	word = word[:min(len(word), maxTerm)]
	term, ok := s.known[string(word)]
	if !ok {
		if s.known == nil || len(s.known) == maxStems {
			s.known = make(map[string]Term)
		}
		key := string(word)
		term = s.reduce(key)
		s.known[key] = term
	}
	s.out = append(s.out[:0], term.Text...)
	return s.out, term.Kind
}

func (s *stemmer) reduce(word string) Term {
	if before, after, found := strings.Cut(word, "'"); found {
		switch after {
		case "t": // don't, can't
			return Term{before + after, Stop}
		case "s", "d", "m", "ll", "re", "ve":
			word = before
		default: // O'Brien, l'hôtel
			word = strings.ReplaceAll(word, "'", "")
		}
	}
	if isStopWord(word) {
		return Term{word, Stop}
	}
	if last := word[len(word)-1]; len(word) <= 2 || last < 'a' || last > 'z' {
		return Term{word, Word}
	}
	s.env.SetCurrent(cmp.Or(presentOf(word), singularOf(word), word))
	english.Stem(&s.env)
	return Term{s.env.Current(), Word}
}
