// Package credential finds API keys, private keys and passwords of well-known
// shapes in text, so that they are not stored and later recalled into a prompt.
//
// A value is masked for its shape or its label, never for looking random:
// hashes and ids look random too.
package credential

import "strings"

// Placeholder stands where a credential stood.
const Placeholder = "[masked]"

// Mask returns text with each credential replaced, and how many there were.
func Mask(text string) (masked string, count int) {
	var out strings.Builder
	copied, word := 0, 0 // word is where the current run of key characters began
	for i := 0; i <= len(text); i++ {
		if i < len(text) && isKeyByte(text[i]) {
			continue
		}
		start, end := findAt(text, word, i)
		if end > start {
			out.WriteString(text[copied:start])
			out.WriteString(Placeholder)
			copied, count, i = end, count+1, max(i, end-1)
		}
		word = i + 1
	}
	if count == 0 {
		return text, 0
	}
	return out.String() + text[copied:], count
}

// findAt returns the span of the credential that text[word:i] is or introduces.
func findAt(text string, word, i int) (start, end int) {
	name, rest := text[word:i], text[i:]
	switch {
	case len(name) >= shortestKey && isKey(strings.TrimRight(name, ".")):
		return word, word + len(strings.TrimRight(name, "."))
	case len(name) < 2 || len(rest) < 2:
		return 0, 0
	case strings.HasPrefix(rest, "://"):
		start, end = urlPassword(rest)
	case strings.HasSuffix(name, "-----BEGIN"):
		start, end = privateKey(rest)
	case name == "Bearer":
		start, end = value(rest, 1, shortestKey)
	case strings.IndexByte(`=:"'`, rest[0]) >= 0 || rest[1] == '=' || rest[1] == ':':
		start, end = assignment(name, rest)
	}
	return i + start, i + end
}

func isKeyByte(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.'
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
