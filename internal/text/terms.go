// Package text turns a memory or a query into the terms that keyword search
// compares: English stems with case and accents folded, the parts and wholes of
// code identifiers, and pairs of characters in scripts that use no spaces.
package text

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version changes whenever the terms or traits of a text do. An index that was
// built with another version is rebuilt.
const Version = 2

// A Kind says how a term came from the text.
type Kind uint8

const (
	// Word is a stemmed word, or a pair of characters in an unspaced script.
	Word Kind = iota
	// Stop is a word too common to say what a text is about.
	Stop
	// Compound is the whole of "getUserName" or "docs/setup.md", without
	// separators. Its parts are terms too.
	Compound
	// Character is one character of an unspaced script.
	Character
)

// A Term is one unit of a text.
type Term struct {
	Text string
	Kind Kind
}

// maxTerm is the length in bytes beyond which a term is cut.
const maxTerm = 96

// Terms returns the terms of s in order, with repeats.
func Terms(s string) []Term {
	var terms []Term
	new(Analyzer).Each(s, func(term []byte, kind Kind) {
		terms = append(terms, Term{string(term), kind})
	})
	return terms
}

// An Analyzer finds the terms of many texts, remembering stems between them.
// It holds words of those texts, so drop it when the job is done. The zero
// value is ready for use by one goroutine.
type Analyzer struct {
	stemmer
	folded []byte
}

// Each calls emit for every term of s in order. The bytes are valid only
// during the call.
func (a *Analyzer) Each(s string, emit func(term []byte, kind Kind)) {
	s = norm.NFKC.String(s)
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch classOf(r) {
		case lower, upper, digit:
			size = a.compound(s, emit)
		case unspaced:
			size = a.pairs(s, emit)
		case symbol:
			a.folded = append(a.folded[:0], s[:size]...)
			emit(a.folded, Word)
		}
		s = s[size:]
	}
}

// compound emits the words of the identifier or plain word that starts s, and
// returns its length.
func (a *Analyzer) compound(s string, emit func([]byte, Kind)) int {
	a.folded = a.folded[:0]
	end, parts := 0, 0
	for {
		start := len(a.folded)
		end += a.word(s[end:])
		emit(a.stem(a.folded[start:]))
		parts++
		if end < len(s) && isJoiner(s[end]) && classAt(s[end+1:]).inWord() {
			end++
		} else if !classAt(s[end:]).inWord() {
			break
		}
	}
	if parts > 1 {
		whole, _ := a.stem(a.folded)
		emit(whole, Compound)
	}
	return end
}

// word appends the folded form of the word that starts s to a.folded, and
// returns its length in s. A word also ends at a hump of camel case.
func (a *Analyzer) word(s string) int {
	previous, i := other, 0
	for i < len(s) {
		if c := s[i]; 'a' <= c && c <= 'z' {
			a.folded = append(a.folded, c)
			previous = lower
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		current, rest := classOf(r), s[i+size:]
		switch {
		case current == upper && (previous == lower || previous == upper && endsAcronym(rest)):
			return i
		case current.inWord():
			a.folded = appendFolded(a.folded, r)
			previous = current
		case current == mark:
			a.folded = appendFolded(a.folded, r)
		case r == '.' && previous == digit && classAt(rest) == digit:
			a.folded = append(a.folded, '.')
		case r == ',' && previous == digit && isThousands(rest):
		case (r == '\'' || r == '’') && classAt(rest).inWord():
			a.folded = append(a.folded, '\'')
			previous = other
		default:
			suffix := languageSuffix(s[i:], i)
			a.folded = append(a.folded, suffix...)
			return i + len(suffix)
		}
		i += size
	}
	return i
}

// pairs emits each character of the unspaced run that starts s and each pair of
// neighbours in it, and returns the run's length.
func (a *Analyzer) pairs(s string, emit func([]byte, Kind)) int {
	previous, previousKind, i := -1, Character, 0
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if classOf(r) != unspaced {
			break
		}
		a.folded = append(a.folded[:0], s[i:i+size]...)
		kind, pairKind := Character, Word
		if isStopCharacter(r) {
			kind = Stop
		}
		if kind == Stop || previousKind == Stop {
			pairKind = Stop
		}
		emit(a.folded, kind)
		if previous >= 0 {
			a.folded = append(a.folded[:0], s[previous:i+size]...)
			emit(a.folded, pairKind)
		}
		previous, previousKind, i = i, kind, i+size
	}
	return i
}

func isJoiner(c byte) bool {
	return c == '_' || c == '-' || c == '.' || c == '/' || c == '\\' || c == ':' || c == '@' || c == '&'
}

// endsAcronym reports whether the capital before rest starts a word, as the S
// of HTTPServer does. One small letter is only a plural or a suffix: URLs, IPv6.
func endsAcronym(rest string) bool {
	r, size := utf8.DecodeRuneInString(rest)
	return unicode.IsLower(r) && classAt(rest[size:]) == lower
}

// isThousands reports whether s starts with exactly three digits.
func isThousands(s string) bool {
	n := 0
	for n < len(s) && n < 4 && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n == 3
}

// languageSuffix returns the "++" of C++ or the "#" of F#, if s starts with one
// after a word of the given length.
func languageSuffix(s string, length int) string {
	switch {
	case length == 1 && len(s) >= 2 && s[:2] == "++":
		return "++"
	case length == 1 && s[0] == '#' && !classAt(s[1:]).inWord():
		return "#"
	}
	return ""
}
