package tokenizer

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// continuation marks a piece that does not start a word.
const continuation = "##"

func (t *Tokenizer) appendWordPiece(ids []int32, text string, s *scratch) []int32 {
	s.normal = clean(s.normal[:0], text)
	if t.StripAccents {
		s.word = norm.NFD.Append(s.word[:0], s.normal...)
		s.normal, s.word = s.word, s.normal
	}
	word := s.word[:0]
	for rest := s.normal; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		if t.StripAccents && r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
			continue
		}
		alone := isPunctuation(r)
		if alone || r == ' ' {
			ids, word = t.appendWord(ids, word), word[:0]
		}
		if t.Lowercase {
			r = unicode.ToLower(r)
		}
		if r != ' ' {
			word = utf8.AppendRune(word, r)
		}
		if alone {
			ids, word = t.appendWord(ids, word), word[:0]
		}
	}
	s.word = word
	return t.appendWord(ids, word)
}

// clean drops control characters, makes all white space plain, and sets each
// Chinese character apart.
func clean(dst []byte, text string) []byte {
	for _, r := range text {
		switch {
		case ' ' <= r && r <= '~':
			dst = append(dst, byte(r))
		case r == '\t' || r == '\n' || r == '\r':
			dst = append(dst, ' ')
		case isChinese(r):
			dst = append(utf8.AppendRune(append(dst, ' '), r), ' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		case unicode.IsSpace(r):
			dst = append(dst, ' ')
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// isChinese covers the blocks that BERT was trained with, not all of Han.
func isChinese(r rune) bool {
	in := func(lo, hi rune) bool { return lo <= r && r <= hi }
	return in(0x4E00, 0x9FFF) || in(0x3400, 0x4DBF) || in(0xF900, 0xFAFF) ||
		in(0x20000, 0x2A6DF) || in(0x2A700, 0x2B81F) || in(0x2B920, 0x2CEAF) || in(0x2F800, 0x2FA1F)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// appendWord splits a word greedily into the longest known pieces. If any part
// has none, the whole word is unknown.
func (t *Tokenizer) appendWord(ids []int32, word []byte) []int32 {
	if len(word) > t.LongestWord && utf8.RuneCount(word) > t.LongestWord {
		return append(ids, t.Unknown)
	}
	start := len(ids)
	for prefix := ""; len(word) > 0; prefix = continuation {
		id, end := int32(-1), min(len(word), t.Longest)
		for ; end > 0; end-- {
			if id = t.find(hash(hash(hashStart, prefix), word[:end]), prefix, word[:end]); id >= 0 {
				break
			}
		}
		if id < 0 {
			return append(ids[:start], t.Unknown)
		}
		ids, word = append(ids, id), word[end:]
	}
	return ids
}
