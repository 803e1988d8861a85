package text

import (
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
	s.env.SetCurrent(word)
	english.Stem(&s.env)
	return Term{s.env.Current(), Word}
}

func isStopWord(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "some", "any", "each", "both", "all", "such",
		"i", "me", "my", "mine", "myself", "we", "us", "our", "ours", "you", "your", "yours", "yourself",
		"he", "him", "his", "himself", "she", "her", "hers", "herself", "it", "its", "itself",
		"they", "them", "their", "theirs", "themselves",
		"what", "which", "who", "whom", "whose", "when", "where", "why", "how",
		"am", "is", "are", "was", "were", "be", "been", "being", "have", "has", "had", "having",
		"do", "does", "did", "doing", "will", "would", "shall", "should", "can", "could", "might", "must",
		"and", "or", "but", "nor", "if", "because", "as", "while", "so", "than", "then", "not", "no",
		"of", "at", "by", "for", "with", "about", "into", "to", "from", "in", "on", "up", "out", "over",
		"there", "here", "too", "very", "just", "also":
		return true
	}
	return false
}
