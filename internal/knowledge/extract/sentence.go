package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"cortex/internal/memory"
)

// maxSentence is the length in bytes past which a run of text is not speech.
const maxSentence = 1000

// read walks the sentences that are the speaker's own words, and stops where
// the text turns to something pasted or imagined.
func (r *reader) read(text string) {
	if strings.Contains(text, "\xe2\x80") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "’", "'"), "‘", "'")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	var buffer [64]word
	for lineStart := true; text != ""; {
		if lineStart {
			if rest, skipped := skipForeignLines(text); skipped {
				text = rest
				continue
			}
		}
		end, han := sentenceEnd(text)
		s := strings.TrimSpace(text[:end])
		lineStart, text = text[end-1] == '\n', text[end:]
		if s == "" || len(s) > maxSentence {
			continue
		}
		r.sentences++
		previous, own := r.sentenceStart, true
		r.sentenceStart = len(r.found)
		if han {
			own = r.chinese(s, previous)
		}
		if own && s[0] < utf8.RuneSelf || !han {
			own = r.english(sentence{s, r.lexicon.split(buffer[:0], s)}, previous)
		}
		if !own {
			return
		}
	}
}

// skipForeignLines skips the recalled block, code block, markup element, block quote or
// indented line that text starts with.
func skipForeignLines(text string) (rest string, skipped bool) {
	line := strings.TrimLeft(text, " ")
	switch {
	case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"), strings.HasPrefix(line, `"""`):
		_, rest, _ = strings.Cut(line[3:], line[:3])
	case strings.HasPrefix(line, memory.BlockStart):
		_, rest, _ = strings.Cut(line, memory.BlockEnd)
	case strings.HasPrefix(line, "---"):
		// A rule sets off a forwarded message or a document.
	case len(line) > 1 && line[0] == '<' && isLetter(line[1]):
		name := line[1:]
		if end := strings.IndexAny(name, " >\n"); end > 0 {
			_, rest, _ = strings.Cut(name, "</"+name[:end]+">")
		}
	case strings.HasPrefix(line, ">"), strings.HasPrefix(line, "\t"), strings.HasPrefix(line, "//"), len(text)-len(line) >= 4:
		_, rest, _ = strings.Cut(line, "\n")
	default:
		return text, false
	}
	return rest, true
}

// sentenceEnd returns the length of text's first sentence, and whether it has
// Chinese characters. A quotation never ends one, however many it holds.
func sentenceEnd(text string) (end int, han bool) {
	for i := 0; i < len(text); {
		c := text[i]
		if isLetter(c) || c == ' ' {
			i++
			continue
		}
		if n := quotation(text, i); n > 0 {
			i += n
			continue
		}
		char, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch char {
		case '\n', '。', '！', '？':
			return i, han
		case '.', '!', '?':
			if (han && c != '.' || i < len(text) && text[i] == ' ') && (c != '.' || !abbreviated(text[:i-1])) {
				return i, han
			}
		default:
			han = han || char >= 0x3400 && unicode.Is(unicode.Han, char)
		}
	}
	return len(text), han
}

// abbreviated reports whether a full stop after text belongs to its last word.
func abbreviated(text string) bool {
	start := len(text)
	for start > 0 && isLetter(text[start-1]) {
		start--
	}
	switch last := text[start:]; last {
	case "Mr", "Mrs", "Ms", "Dr", "St", "Mt", "Prof", "vs":
		return true
	default:
		return len(last) == 1 && start > 0 && text[start-1] == '.'
	}
}

// quotation returns the length of the quotation that opens at text[i], or 0.
// One that is never closed runs to the end.
func quotation(text string, i int) int {
	var open, closing string
	switch rest := text[i:]; {
	case rest[0] == '"' && (i == 0 || !isDigit(text[i-1])), rest[0] == '`':
		open, closing = rest[:1], rest[:1]
	case rest[0] == '\'':
		return singleQuotation(text, i)
	case rest[0] < utf8.RuneSelf:
		return 0
	case strings.HasPrefix(rest, "“"):
		open, closing = "“", "”"
	case strings.HasPrefix(rest, "「"):
		open, closing = "「", "」"
	case strings.HasPrefix(rest, "『"):
		open, closing = "『", "』"
	case strings.HasPrefix(rest, "«"):
		open, closing = "«", "»"
	default:
		return 0
	}
	if n := strings.Index(text[i+len(open):], closing); n >= 0 {
		return len(open) + n + len(closing)
	}
	return len(text) - i
}

// singleQuotation tells a quotation in single marks from an apostrophe: it
// opens before a word and closes after one.
func singleQuotation(text string, i int) int {
	if i > 0 && (isLetter(text[i-1]) || isDigit(text[i-1])) || i+1 == len(text) || !isLetter(text[i+1]) && text[i+1] < utf8.RuneSelf {
		return 0
	}
	for j := i + 2; j < min(len(text), i+maxSentence); j++ {
		if text[j] == '\'' && (j+1 == len(text) || !isLetter(text[j+1])) {
			return j + 1 - i
		}
	}
	return 0
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
