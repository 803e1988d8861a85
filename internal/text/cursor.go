package text

import (
	"strings"
	"time"
)

// A cursor reads date phrases from the front of a text whose ASCII letters are
// in lower case. A method that does not find what it looks for consumes nothing.
type cursor struct {
	rest  string
	today Day
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for i := range len(s) {
		c := s[i]
		if isCapital(c) {
			c += 'a' - 'A'
		}
		b.WriteByte(c)
	}
	return b.String()
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }
func isSmall(c byte) bool   { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool   { return '0' <= c && c <= '9' }

// leading returns the bytes at the front of s that pass the test.
func leading(s string, test func(byte) bool) string {
	n := 0
	for n < len(s) && test(s[n]) {
		n++
	}
	return s[:n]
}

// ahead returns the text after the spaces and commas that part a date's words.
func (c *cursor) ahead() string { return strings.TrimLeft(c.rest, " ,") }

// peek returns the next English word.
func (c *cursor) peek() string { return leading(c.ahead(), isSmall) }

// skip consumes the next English word.
func (c *cursor) skip() { c.rest = c.ahead()[len(c.peek()):] }

// word consumes the next English word if it is one of these.
func (c *cursor) word(options ...string) bool {
	next := c.peek()
	for _, option := range options {
		if next == option {
			c.skip()
			return true
		}
	}
	return false
}

// take consumes the first of these that the text starts with.
func (c *cursor) take(options ...string) (found bool) {
	for _, option := range options {
		if c.rest, found = strings.CutPrefix(c.rest, option); found {
			break
		}
	}
	return found
}

// digits consumes a number from least to most.
func (c *cursor) digits(least, most int) (int, bool) {
	s := c.ahead()
	run, n := leading(s, isDigit), 0
	if run == "" || len(run) > 4 {
		return 0, false
	}
	for i := range len(run) {
		n = 10*n + int(run[i]-'0')
	}
	if n < least || n > most {
		return 0, false
	}
	c.rest = s[len(run):]
	return n, true
}

func (c *cursor) year() (int, bool) { return c.digits(1900, 2199) }

// try applies each rule in turn to the same text, and keeps the first that fits.
func (c *cursor) try(rules ...func(cursor) (Days, string)) (Days, bool) {
	for _, rule := range rules {
		if days, rest := rule(*c); !days.IsZero() {
			c.rest = rest
			return days, true
		}
	}
	return Days{}, false
}

// date returns a day, or a month if day is 0. If year is 0, it takes the one
// that puts the date in the last ten months, this one or the next.
func (c *cursor) date(year, month, day int) Days {
	if year == 0 {
		y, m, _ := c.today.date()
		year = y
		if ahead := month - int(m); ahead > 1 {
			year--
		} else if ahead < -10 {
			year++
		}
	}
	days := months(year, time.Month(month), 1)
	if day == 0 {
		return days
	}
	if d := days.First + Day(day-1); d <= days.Last {
		return Days{d, d}
	}
	return Days{}
}
