package text

import (
	"iter"
	"time"
	"unicode/utf8"
)

// A Date is a phrase such as "3 May 2023", "last week" or "上个月".
type Date struct {
	Days
	Start, End int // of the phrase in its text, in bytes
}

// Dates yields the English, Chinese and ISO date phrases of s. Relative ones
// count from now, in its time zone. Weeks begin on Monday. Dates like 3/5/2023
// are left out, since countries disagree on what they mean.
func Dates(s string, now time.Time) iter.Seq[Date] {
	return func(yield func(Date) bool) { eachDate(lowerASCII(s), DayOf(now), yield) }
}

func eachDate(s string, today Day, yield func(Date) bool) {
	c, previous := cursor{s, today}, ""
	for c.rest != "" {
		start, first := len(s)-len(c.rest), c.rest[0]
		token, days, found := c.rest[:1], Days{}, false
		switch {
		case isSmall(first):
			token = leading(c.rest, isSmall)
			days, found = c.english(token, previous)
		case isDigit(first):
			token = leading(c.rest, isDigit)
			if days, found = c.try(iso, chineseDate, chineseAgo, dayFirst, ago); !found && leadsToDate(previous) {
				days, found = c.try(yearAlone)
			}
		case first >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(c.rest)
			token = c.rest[:size]
			days, found = c.chinese(r)
		}
		if !found {
			c.rest = c.rest[len(token):]
		} else if !yield(Date{days, start, len(s) - len(c.rest)}) {
			return
		}
		if token != " " && token != "-" {
			previous = token
		}
	}
}

// iso reads 2023-05-03, 2023/5/3 and 2023-05.
func iso(c cursor) (Days, string) {
	year, ok := c.year()
	if !ok || !c.take("-", "/") {
		return Days{}, ""
	}
	month, ok := c.digits(1, 12)
	if !ok {
		return Days{}, ""
	}
	day := 0
	if c.take("-", "/") {
		day, _ = c.digits(1, 31)
	}
	return c.date(year, month, day), c.rest
}
