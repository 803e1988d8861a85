package text_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"cortex/internal/text"
)

// telling returns the terms of s that say what it is about.
func telling(s string) []string {
	var terms []string
	for _, term := range text.Terms(s) {
		if term.Kind == text.Word || term.Kind == text.Compound {
			terms = append(terms, term.Text)
		}
	}
	return terms
}

func TestTerms(t *testing.T) {
	for input, want := range map[string]string{
		"She is running to the shops":  "run shop",
		"Noor's car":                   "noor car",
		"I don’t like O'Brien":         "like obrien",
		"ok, thanks!":                  "",
		"docs/setup.md":                "doc setup md docssetupmd",
		"getUserName":                  "get user name getusernam",
		"HTTPServer URLs":              "http server httpserver url",
		"v2.4-rc1":                     "v2.4 rc1 v2.4rc1",
		"C++ and F#, not C":            "c++ f# c",
		"1,250 grams at 3.5 bar":       "1250 gram 3.5 bar",
		"下周三去杭州":                       "下周 周三 三去 去杭 杭州",
		"我的牙医":                         "牙医",
		"来月は京都":                        "来月 京都",
		"买iPhone了":                     "phone iphon",
		"🎂 party":                      "🎂 parti",
		"\xff\xfe broken \x00 bytes ?": "break byte",
	} {
		if got := strings.Join(telling(input), " "); got != want {
			t.Errorf("%q has the terms %q, want %q", input, got, want)
		}
	}
}

func TestSpellingsOfOneWordMeet(t *testing.T) {
	for _, pair := range [][2]string{
		{"bought", "buying"}, {"went", "go"}, {"written", "writes"}, {"children", "child"},
		{"Café", "cafe"}, {"cafe\u0301", "CAFÉ"}, {"Straße", "strasse"}, {"ｗｉｆｉ", "wifi"},
		{"МОСКВА", "москва"}, {"user_name", "userName"},
	} {
		if a, b := telling(pair[0]), telling(pair[1]); len(a) == 0 || !slices.Equal(a, b) {
			t.Errorf("%q gives %q, but %q gives %q", pair[0], a, pair[1], b)
		}
	}
}

// IsFraming lists stems, which must be the ones that the stemmer makes.
func TestFramingWords(t *testing.T) {
	for _, term := range telling("said told discussed remember recall reminded anything something everything many kinds") {
		if !text.IsFraming(term) {
			t.Errorf("%q is not framing", term)
		}
	}
	if text.IsFraming("dentist") {
		t.Error("dentist is framing")
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"", "'", "a'", "C++", "I moved on 3rd of May, 2023. Did you?", "2023-02-30", "last", "past 200 years",
		"去年十二月三十一日", "上个星期天", "\xe3\x80", "İ̇ǅ ẞ", "next winter", "Sept.",
	} {
		f.Add(seed, int64(1700000000))
	}
	f.Fuzz(func(t *testing.T, s string, seconds int64) {
		for _, term := range text.Terms(s) {
			if term.Text == "" {
				t.Errorf("%q has an empty term", s)
			}
		}
		text.ReadQuestion(s)

		now := time.Unix(seconds%(1<<35), 0).UTC()
		end, first := 0, text.Days{}
		for d := range text.Dates(s, now) {
			if d.Start < end || d.End <= d.Start || d.End > len(s) || d.Last < d.First {
				t.Errorf("%q has the date %+v after byte %d", s, d, end)
			}
			if end = d.End; first.IsZero() {
				first = d.Days
			}
		}
		if form := text.FormOf(text.Traits(s, now)); form.Mentions != first || form.Asks > 1 {
			t.Errorf("%q has the form %+v, but its first date is %v", s, form, first)
		}
	})
}

func BenchmarkTraits(b *testing.B) {
	now := time.Now()
	for b.Loop() {
		text.Traits("I finally repaired the old bicycle last weekend, and rode it to the lake with Ines. Have you been there?", now)
	}
}
