package plain

import "testing"

func TestEscape(t *testing.T) {
	for _, c := range []struct{ in, line, text string }{
		{"Zoë 牙医 👩\u200d🔬 \uFFFD", "Zoë 牙医 👩\u200d🔬 \uFFFD", "Zoë 牙医 👩\u200d🔬 \uFFFD"},
		{"a\n\tb\r", `a\n\tb\r`, "a\n\tb\\r"},
		{"\x1b[2J\u009b", `\x1b[2J\u009b`, `\x1b[2J\u009b`},
		{"a\u202eb\u2028\U000e0041\xff", `a\u202eb\u2028\U000e0041\xff`, `a\u202eb\u2028\U000e0041\xff`},
	} {
		if got := Line(c.in); got != c.line {
			t.Errorf("Line(%q) = %q, want %q", c.in, got, c.line)
		}
		if got := Text(c.in); got != c.text {
			t.Errorf("Text(%q) = %q, want %q", c.in, got, c.text)
		}
	}
}
