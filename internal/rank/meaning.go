package rank

import (
	"unicode"
	"unicode/utf8"

	"cortex/internal/index"
)

// comparison returns what compares the query with memories by meaning, or nil
// if nothing can.
func (s *search) comparison(q Query) *index.Similar {
	if q.Space == 0 {
		return nil
	}
	vector := q.Vector
	// To an English model, all texts in another script mean much the same.
	if vector == nil && q.Embed != nil && (q.Multilingual || mostlyLatin(s.subject)) {
		vector = q.Embed(s.subject)
	}
	if vector == nil {
		return nil
	}
	return s.view.Similar(q.Space, vector)
}

// mostlyLatin counts bytes, so that a Chinese character weighs as three letters.
func mostlyLatin(s string) bool {
	lead := 0
	for _, r := range s {
		switch {
		case !unicode.IsLetter(r):
		case unicode.Is(unicode.Latin, r):
			lead++
		default:
			lead -= utf8.RuneLen(r)
		}
	}
	return lead >= 0
}

// matchMeaning fills in each turn's cosine and meaning.
func (s *search) matchMeaning() {
	if s.similar == nil {
		return
	}
	needed, _ := s.needed()
	for i := range s.turns[1:] {
		t := &s.turns[1+i]
		cosine, ok := s.similar.Of(t.row)
		if !ok {
			// A memory that awaits its vector must not sink below all that have one.
			cosine = 0.7 * share(t.covered, needed)
		}
		t.cosine, t.meaning = cosine, closeness(cosine)
	}
}

// closeness is about tanh(2·cosine). The step from unrelated to related tells
// more than the step from related to nearly the same.
func closeness(cosine float32) float32 {
	x := 2 * max(cosine, 0)
	return x * (27 + x*x) / (27 + 9*x*x)
}
