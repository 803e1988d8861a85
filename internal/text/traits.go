package text

import (
	"strings"
	"time"
)

// Details is a set of the things that a text can give and a question can ask for.
type Details uint8

const (
	Time   Details = 1 << iota // a date, a day or a length of time
	Name                       // a capitalised word inside a sentence
	Number                     // in digits or in words
)

// A Form is what ranking wants to know of a text, beyond its terms.
type Form struct {
	Asks     float32 // the share of the text that is questions
	Recounts bool    // the speaker tells of something that they did
	Gives    Details
	Mentions Days // the first date phrase, resolved
}

// The fields of a packed Form, by their lowest bits.
const (
	asksSteps   = 1<<4 - 1
	recountsBit = 4
	givesBit    = 5
	spanBit     = 8
	firstBit    = 32
)

// Traits returns the [Form] of a text said at the given time, packed. The index
// keeps the bits without reading them.
func Traits(s string, said time.Time) uint64 {
	lower := lowerASCII(s)
	f := readForm(s, lower)
	eachDate(lower, DayOf(said), func(d Date) bool {
		f.Mentions, f.Gives = d.Days, f.Gives|Time
		return false
	})
	bits := uint64(f.Asks*asksSteps+0.5) | uint64(f.Gives)<<givesBit |
		uint64(f.Mentions.Last-f.Mentions.First)<<spanBit | uint64(uint32(f.Mentions.First))<<firstBit
	if f.Recounts {
		bits |= 1 << recountsBit
	}
	return bits
}

// FormOf unpacks the result of [Traits].
func FormOf(traits uint64) Form {
	first := Day(traits >> firstBit)
	return Form{
		Asks:     float32(traits&asksSteps) / asksSteps,
		Recounts: traits>>recountsBit&1 != 0,
		Gives:    Details(traits) >> givesBit,
		Mentions: Days{first, first + Day(uint32(traits)>>spanBit)},
	}
}

// readForm reads all of a Form but the dates from s and its lowerASCII.
func readForm(s, lower string) (f Form) {
	asked, sentence := 0, 0 // bytes in questions so far, and where this sentence began
	words, afterSelf := 0, 0
	for i := 0; i < len(s); {
		size := 1
		switch c := lower[i]; {
		case isSmall(c):
			word := leading(lower[i:], isSmall)
			size = len(word)
			// A name among the first words or after a comma is mostly a greeting's.
			if words++; isCapital(s[i]) && size > 1 && words > 2 && s[i-2] != ',' {
				f.Gives |= Name
			}
			f.Gives |= detailOf(word)
			f.Recounts = f.Recounts || afterSelf > 0 && isPast(word)
			if afterSelf--; word == "i" || word == "we" {
				afterSelf = 3 // "I've just moved"
			}
		case isDigit(c):
			f.Gives |= Number
		case c == '?' || c == '.' || c == '!' || c == '\n' || c >= 0xE3:
			if length, asks := sentenceEnd(s[i:]); length > 0 {
				if size = length; asks {
					asked += i + size - sentence
				}
				sentence, words, afterSelf = i+size, 0, 0
			}
		}
		i += size
	}
	f.Asks = float32(asked) / float32(max(len(s), 1))
	return f
}

// sentenceEnd returns the length of the mark that starts s if it ends a
// sentence, and whether that was a question.
func sentenceEnd(s string) (length int, asks bool) {
	switch {
	case s[0] == '\n':
		return 1, false
	case s[0] < 0x80 && !classAt(s[1:]).inWord(): // not inside a URL or a number
		return 1, s[0] == '?'
	case strings.HasPrefix(s, "。") || strings.HasPrefix(s, "！"):
		return len("。"), false
	case strings.HasPrefix(s, "？"):
		return len("？"), true
	}
	return 0, false
}

func detailOf(word string) Details {
	switch word {
	case "ago", "recently", "days", "weeks", "months", "years":
		return Time
	}
	if _, ok := weekdayOf(word); ok || len(word) > 3 && monthOf(word) != 0 {
		return Time
	}
	if numberOf(word) != 0 {
		return Number
	}
	return 0
}

func isPast(word string) bool {
	if strings.HasSuffix(word, "ed") {
		return len(word) > 3 && word[len(word)-3] != 'e' // not "need"
	}
	return word == "had" || word == "was" || word == "were" || word == "did" || word == "been" || presentOf(word) != ""
}
