package text

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A class is the part that a character plays in finding words.
type class uint8

const (
	other class = iota
	lower       // also a letter of a script that has no case
	upper
	digit
	mark     // an accent or vowel sign, which belongs to the letter before it
	unspaced // a letter of a script in which words cannot be told by spaces
	symbol   // an emoji or the like, which is a word by itself
)

func (c class) inWord() bool { return lower <= c && c <= digit }

// classAt returns the class of the first character of s.
func classAt(s string) class {
	if s == "" {
		return other
	}
	r, _ := utf8.DecodeRuneInString(s)
	return classOf(r)
}

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf || r == utf8.RuneError:
		return other
	case 0x4E00 <= r && r <= 0x9FFF: // the common Han characters
		return unspaced
	case unicode.IsLetter(r):
		if isUnspaced(r) {
			return unspaced
		} else if unicode.IsUpper(r) {
			return upper
		}
		return lower
	case unicode.IsMark(r):
		if isUnspaced(r) {
			return unspaced
		}
		return mark
	case unicode.IsNumber(r):
		return digit
	case unicode.Is(unicode.So, r):
		return symbol
	}
	return other
}

// isUnspaced includes Korean, which has spaces but joins particles to its words.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// appendFolded appends r in lower case and without its accents.
func appendFolded(b []byte, r rune) []byte {
	r = unicode.ToLower(r)
	if r < utf8.RuneSelf {
		return append(b, byte(r))
	}
	if isAccent(r) {
		return b
	}
	if plain := plainSpelling(r); plain != "" {
		return append(b, plain...)
	}
	with := utf8.AppendRune(b, r)
	parts := norm.NFD.Properties(with[len(b):]).Decomposition()
	base, size := utf8.DecodeRune(parts)
	if accent, _ := utf8.DecodeRune(parts[size:]); isAccent(accent) {
		return utf8.AppendRune(b, base)
	}
	return with
}

// isAccent reports whether r is a mark that writers often leave out. The vowel
// signs of Indic scripts are not: they tell words apart.
func isAccent(r rune) bool {
	return unicode.Is(unicode.Mn, r) && (r < 0x0700 || unicode.Is(unicode.Variation_Selector, r))
}

// plainSpelling covers the letters that Unicode does not decompose.
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'đ', 'ð':
		return "d"
	case 'ł':
		return "l"
	case 'ı':
		return "i"
	case 'ς':
		return "σ"
	}
	return ""
}
