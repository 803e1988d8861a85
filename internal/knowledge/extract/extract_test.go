package extract

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

type example struct{ speaker, text, want string }

func examples(t testing.TB) (all []example) {
	data, err := os.ReadFile("testdata/statements.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		text, want, ok := strings.Cut(line, " =>")
		if !ok || strings.HasPrefix(line, "#") {
			continue
		}
		e := example{text: strings.ReplaceAll(text, `\n`, "\n"), want: strings.TrimSpace(want)}
		if speaker, rest, ok := strings.Cut(e.text, "> "); ok && speaker != "" && !strings.ContainsAny(speaker, " \n") {
			e.speaker, e.text = speaker, rest
		}
		all = append(all, e)
	}
	return all
}

func describe(statements []Statement) string {
	var parts []string
	for _, s := range statements {
		parts = append(parts, s.Subject+" | "+s.Predicate+" | "+[]string{"", "+", "~", "-"}[s.Effect]+s.Object)
	}
	return strings.Join(parts, "; ")
}

func TestStatements(t *testing.T) {
	for _, e := range examples(t) {
		for _, text := range []string{e.text, strings.ReplaceAll(e.text, "\n", "\r\n") + "\r\n", "\ufeff" + e.text} {
			if got := describe(Statements(text, e.speaker)); got != e.want {
				t.Errorf("%q\n got: %s\nwant: %s", text, got, e.want)
				break
			}
		}
	}
}

func TestQuestions(t *testing.T) {
	for _, c := range []struct {
		query string
		past  bool
		first Want
	}{
		{"Where do I work?", false, Want{User, "works_at", ""}},
		{"what's my job", false, Want{User, "works_as", ""}},
		{"Where does Ana live now?", false, Want{"ana", "lives_in", ""}},
		{"where did I live before?", true, Want{User, "lives_in", ""}},
		{"do I still like green tea?", false, Want{User, "likes", "green tea"}},
		{"how old am I", false, Want{User, "age", ""}},
		{"我现在住在哪里？", false, Want{User, "lives_in", ""}},
		{"我以前在哪里工作", true, Want{User, "works_at", ""}},
		{"how do I work with maps?", false, Want{}},
		{"is my server live", false, Want{}},
		{"", false, Want{}},
	} {
		q := Ask(c.query)
		if first := append(q.Wants(), Want{})[0]; q.Past != c.past || first != c.first {
			t.Errorf("%q: past %v and wants %v, not %v and %v", c.query, q.Past, first, c.past, c.first)
		}
	}
}

// FuzzStatements checks that no text breaks the reader or makes it invent an object.
func FuzzStatements(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Ask(text).Wants()
		if !utf8.ValidString(text) {
			return
		}
		plain := strings.ToLower(strings.NewReplacer("’", "'", "‘", "'").Replace(text))
		for _, s := range Statements(text, "") {
			fixed := slices.Contains([]string{User, "素食", "已婚"}, s.Object)
			if !utf8.ValidString(s.Subject+s.Predicate+s.Object) || !fixed && !strings.Contains(plain, strings.ToLower(s.Object)) || s.Object == "" && s.Effect.Holds() {
				t.Errorf("%q yields %+v", text, s)
			}
		}
	})
}

func BenchmarkStatements(b *testing.B) {
	for name, text := range map[string]string{
		"no fact": "Thanks, Evan. Your support means a lot to me. It's tough staying positive, but having people like you around makes it easier.",
		"a fact":  "Guess what? I finally bought a kayak last week, and it has been great. Do you know any quiet lakes around here?",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Statements(text, "Sam")
			}
		})
	}
}
