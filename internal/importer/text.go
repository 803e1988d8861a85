package importer

import (
	"strings"
	"unicode/utf8"
)

// cut removes each span from open to close. An opening that is never closed is
// someone writing about the marker, and stays.
func cut(text, open, close string) string {
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(text, open)
		_, after, closed := strings.Cut(rest, close)
		if !opened || !closed {
			break
		}
		kept.WriteString(before)
		text = after
	}
	if kept.Len() == 0 {
		return text
	}
	return kept.String() + text
}

func isHeading(line string) bool {
	rest := strings.TrimLeft(line, "#")
	level := len(line) - len(rest)
	return level >= 1 && level <= 6 && strings.HasPrefix(rest, " ")
}

// sections cuts Markdown before each heading that follows some text. Outside
// code it drops trailing spaces and repeated blank lines, which editors vary.
func sections(text string) (all []string) {
	var section strings.Builder
	var fence string
	var hasBody, wasBlank bool
	flush := func() {
		if s := strings.TrimSpace(section.String()); s != "" {
			all = append(all, s)
		}
		section.Reset()
		hasBody = false
	}
	for line := range strings.Lines(text) {
		bare := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) {
				fence = ""
			}
			section.WriteString(line)
			continue
		case bare == "" && wasBlank:
			continue
		case isHeading(line):
			if hasBody {
				flush()
			}
		case bare != "":
			if hasBody = true; (strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~")) && !strings.Contains(strings.TrimLeft(bare, "`"), "`") {
				fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
			}
		}
		wasBlank = bare == ""
		section.WriteString(strings.TrimRight(line, " \t\n") + "\n")
	}
	flush()
	return all
}

// split cuts text into parts of about size bytes or less, at the largest break
// that the second half of each part has. It loses nothing but white space.
//
// A cut must not hide a credential from masking, so a word or a PEM block is
// kept whole even where that makes a part longer.
func split(text string, size int) (parts []string) {
	for text = strings.TrimSpace(text); len(text) > size; {
		end := breakBefore(text, size)
		if begin := strings.LastIndex(text[:end], "-----BEGIN "); begin >= 0 && !strings.Contains(text[begin:end], "-----END ") {
			if length := strings.Index(text[begin:min(len(text), begin+maxPEM)], "-----END "); length >= 0 {
				line, _, _ := strings.Cut(text[begin+length:min(len(text), begin+length+80)], "\n")
				end = runeStart(text, begin+length+len(line))
			}
		}
		parts = append(parts, strings.TrimSpace(text[:end]))
		text = strings.TrimSpace(text[end:])
	}
	if text != "" {
		parts = append(parts, text)
	}
	return parts
}

// maxPEM is above the size of any private key.
const maxPEM = 16 << 10

func breakBefore(text string, size int) int {
	for _, mark := range []string{"\n#", "\n\n", "\n", ". ", "。", " "} {
		if i := strings.LastIndex(text[size/2:size], mark); i >= 0 {
			return size/2 + i + len(strings.TrimSuffix(mark, "#"))
		}
	}
	if i := strings.IndexAny(text[size:min(len(text), size+maxPEM)], " \n"); i >= 0 && text[size] < utf8.RuneSelf {
		return size + i
	}
	return runeStart(text, size)
}

func runeStart(text string, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return i
}
