package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is one token of an English sentence. Contractions are two words.
type word struct {
	lower      string
	start, end uint16 // within the sentence
	class      class
}

// A sentence is a text with its words.
type sentence struct {
	text  string
	words []word
}

// at returns word i in lower case, or "" outside the sentence.
func (s sentence) at(i int) string {
	if uint(i) >= uint(len(s.words)) {
		return ""
	}
	return s.words[i].lower
}

// is reports whether word i is in any of the classes. What lies outside the
// sentence counts as punctuation.
func (s sentence) is(i int, c class) bool {
	if uint(i) >= uint(len(s.words)) {
		return c&punctuation != 0
	}
	return s.words[i].class&c != 0
}

// in reports whether word i is one of the choices.
func (s sentence) in(i int, choices ...string) bool {
	w := s.at(i)
	for _, choice := range choices {
		if w == choice {
			return true
		}
	}
	return false
}

// find returns the index of the first word in [from, to) that is in any of the classes, or -1.
func (s sentence) find(from, to int, c class) int {
	for i := from; i < min(to, len(s.words)); i++ {
		if s.words[i].class&c != 0 {
			return i
		}
	}
	return -1
}

// has reports whether any word in [from, to) is one of the choices.
func (s sentence) has(from, to int, choices ...string) bool {
	for i := from; i < min(to, len(s.words)); i++ {
		if s.in(i, choices...) {
			return true
		}
	}
	return false
}

// slice returns words [from, to) as they were written.
func (s sentence) slice(from, to int) string {
	return s.text[s.words[from].start:s.words[to-1].end]
}

// split appends the words of text, which is at most maxSentence bytes long.
func (v *vocabulary) split(words []word, text string) []word {
	lower := lowerASCII(text)
	for i := 0; i < len(text); {
		if text[i] <= ' ' {
			i++
			continue
		}
		end, shape := wordEnd(text, i)
		w := word{lower[i:end], uint16(i), uint16(end), shape}
		i = end
		if shape&(punctuation|quoted) != 0 {
			words = append(words, w)
			continue
		}
		entry := v.words[w.lower]
		w.class |= entry
		if entry&contraction != 0 || entry == 0 && strings.HasSuffix(w.lower, "'s") {
			first, second := expand(w.lower)
			cut := w.start + uint16(min(len(first), len(w.lower)))
			words = append(words, word{first, w.start, cut, shape | v.words[first]})
			w = word{second, cut, w.end, v.words[second]}
		}
		words = append(words, w)
	}
	return words
}

// wordEnd returns where the token that starts at text[i] ends, and what its spelling shows.
func wordEnd(text string, i int) (end int, shape class) {
	switch c := text[i]; {
	case isUpper(c):
		shape = capital
	case isLetter(c):
		if i+1 < len(text) && isUpper(text[i+1]) {
			shape = capital // iPhone, eBay
		}
	case isDigit(c), c == '$':
		shape = number
	default:
		if n := quotation(text, i); n > 0 {
			return i + n, quoted
		}
		char, size := utf8.DecodeRuneInString(text[i:])
		if c == '&' {
			return i + 1, 0
		} else if !unicode.IsLetter(char) {
			return i + size, punctuation
		} else if !unicode.IsLower(char) {
			shape = capital
		}
	}
	for end = i + 1; end < len(text); end++ {
		c := text[end]
		if isLetter(c) || isDigit(c) {
			continue
		}
		if c == ' ' || !continuesWord(text, end) {
			break
		}
	}
	return end, shape
}

// continuesWord reports whether text[i], which is no ASCII letter or digit, is
// part of the word before it, as in "sci-fi", "7:30", "C++" and "Zoë".
func continuesWord(text string, i int) bool {
	var next byte
	if i+1 < len(text) {
		next = text[i+1]
	}
	switch c := text[i]; c {
	case '+', '#', '%':
		return true
	case '.':
		return isLetter(next) || isDigit(next) || abbreviated(text[:i])
	case '\'':
		return isLetter(next) || text[i-1] == 's' && next == ' '
	case '-', '/', '&', '@', '_':
		return isLetter(next) || isDigit(next)
	case ',', ':':
		return isDigit(next) && isDigit(text[i-1])
	default:
		char, _ := utf8.DecodeRuneInString(text[i:])
		return c >= utf8.RuneSelf && (!utf8.RuneStart(c) || unicode.IsLetter(char) || unicode.IsMark(char))
	}
}

// expand splits a contraction or a possessive into its two words.
func expand(w string) (first, second string) {
	switch w {
	case "im":
		return "i", "am"
	case "ive":
		return "i", "have"
	case "can't", "cant", "cannot":
		return "can", "not"
	case "won't":
		return "will", "not"
	}
	if strings.HasSuffix(w, "t") {
		return strings.TrimSuffix(strings.TrimSuffix(w[:len(w)-1], "'"), "n"), "not"
	}
	i := strings.LastIndexByte(w, '\'')
	switch first, second = w[:i], w[i:]; second {
	case "'m":
		second = "am"
	case "'re":
		second = "are"
	case "'ve":
		second = "have"
	case "'ll":
		second = "will"
	case "'d":
		second = "would"
	}
	return first, second
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	var buffer [maxSentence]byte
	b := buffer[:copy(buffer[:], s)]
	for i, c := range b {
		if isUpper(c) {
			b[i] = c | 0x20
		}
	}
	return string(b)
}
