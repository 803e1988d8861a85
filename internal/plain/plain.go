// Package plain makes untrusted text safe to show to a person: whatever would
// move a terminal's cursor, reorder a line or hide in it becomes a visible
// escape such as \x1b or \u202e.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line escapes s for one line of output. Line breaks are escaped too, so s
// cannot pose as a second entry of a list.
func Line(s string) string { return escape(s, false) }

// Text escapes s but keeps its line feeds and tabs.
func Text(s string) string { return escape(s, true) }

func escape(s string, keepLayout bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for i, r := range s {
		switch {
		case keepLayout && (r == '\n' || r == '\t'):
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"):
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case !hidden(r):
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}

// hidden covers controls, bidi marks, tag characters and other invisible
// formatting, but for the two joiners that emoji and Persian text need.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	const nonJoiner, joiner = '\u200c', '\u200d'
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && r != nonJoiner && r != joiner
}

// JSON returns compact JSON with the same characters written as \u escapes,
// which does not change its value.
func JSON(encoded []byte) string {
	var b strings.Builder
	for _, r := range string(encoded) {
		if r < 0x7f || !hidden(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
