package text

import (
	"strings"
	"time"
)

// english reads the phrase that begins with a word, if one does. It runs for
// every word of every memory, so it picks its rules by that word.
func (c *cursor) english(word, previous string) (Days, bool) {
	switch word {
	case "yesterday", "today", "tonight", "tomorrow", "day":
		return c.try(nearDay)
	case "last", "past", "previous", "this", "next":
		return c.try(relative, recent)
	}
	if least, _ := countOf(word); least > 0 {
		return c.try(ago)
	}
	if seasonOf(word) != 0 {
		return c.try(season)
	}
	if _, ok := weekdayOf(word); ok && previous == "on" {
		return c.try(latestWeekday)
	}
	if monthOf(word) == 0 {
		return Days{}, false
	}
	// May, March and June are also a verb or a name.
	if leadsToDate(previous) {
		return c.try(monthFirst, monthAlone)
	}
	return c.try(monthFirst)
}

func leadsToDate(word string) bool {
	switch word {
	case "in", "of", "during", "since", "until", "early", "mid", "late":
		return true
	}
	return false
}

// nearDay reads "yesterday" and "day after tomorrow".
func nearDay(c cursor) (Days, string) {
	n := 0
	switch {
	case c.word("today", "tonight"):
	case c.word("yesterday"):
		n = -1
	case c.word("tomorrow"):
		n = 1
	case c.word("day") && c.word("before") && c.word("yesterday"):
		n = -2
	case c.word("after") && c.word("tomorrow"):
		n = 2
	default:
		return Days{}, ""
	}
	return c.today.calendar(aDay, n), c.rest
}

// relative reads "last week", "this morning", "next Friday" and "last summer".
func relative(c cursor) (Days, string) {
	which, n := c.peek(), -1
	switch c.skip(); which {
	case "this":
		n = 0
	case "next":
		n = 1
	}
	what := c.peek()
	c.skip()
	// "The last week of May" is not relative to the present.
	if c.peek() == "of" {
		return Days{}, ""
	}
	if u := unitOf(what); u != 0 && !strings.HasSuffix(what, "s") {
		if which == "past" && u != aWeekend {
			return Days{c.today - Day(u), c.today}, c.rest
		}
		return c.today.calendar(u, n), c.rest
	}
	if weekday, ok := weekdayOf(what); ok {
		day := c.today - c.today.weekday() + weekday
		if n != 0 && Day(n)*(day-c.today) <= 0 {
			day += Day(7 * n)
		}
		return Days{day, day}, c.rest
	}
	switch start := seasonOf(what); {
	case what == "night" || what == "morning" || what == "afternoon" || what == "evening":
		return c.today.calendar(aDay, n), c.rest
	case start != 0:
		return c.yearly(start, 3, n), c.rest
	case monthOf(what) != 0 && (n != 0 || what != "may"):
		return c.yearly(time.Month(monthOf(what)), 1, n), c.rest
	}
	return Days{}, ""
}

// yearly returns some months as they last ended (n is -1), come this year (0)
// or next begin (1).
func (c *cursor) yearly(start, length time.Month, n int) Days {
	year, month, _ := c.today.date()
	if month+12 < start+length {
		year-- // in the winter that began last year
	}
	for {
		days := months(year, start, length)
		if n == 0 || n < 0 && days.Last < c.today || n > 0 && days.First > c.today {
			return days
		}
		year += n
	}
}

// recent reads "past three weeks" and "last few days".
func recent(c cursor) (Days, string) {
	if !c.word("last", "past", "previous") {
		return Days{}, ""
	}
	u, _, most := c.duration()
	if u == 0 {
		return Days{}, ""
	}
	return Days{c.today.ago(u, most, most).First, c.today}, c.rest
}

// ago reads "two weeks ago" and "couple of days back".
func ago(c cursor) (Days, string) {
	u, least, most := c.duration()
	if u == 0 || !c.word("ago", "back") {
		return Days{}, ""
	}
	return c.today.ago(u, least, most), c.rest
}

// duration reads "3 days" and "few years". The unit is 0 if it finds neither.
func (c *cursor) duration() (u unit, least, most int) {
	if n, ok := c.digits(1, 200); ok {
		least, most = n, n
	} else if least, most = countOf(c.peek()); least > 0 {
		c.skip()
	} else {
		return 0, 0, 0
	}
	c.word("of")
	u = unitOf(c.peek())
	c.skip()
	return u, least, most
}

// latestWeekday reads the "Friday" of "on Friday".
func latestWeekday(c cursor) (Days, string) {
	weekday, _ := weekdayOf(c.peek())
	c.skip()
	day := c.today - (c.today.weekday()-weekday+7)%7
	return Days{day, day}, c.rest
}

// season reads "summer of 2022", as in the northern hemisphere.
func season(c cursor) (Days, string) {
	start := seasonOf(c.peek())
	c.skip()
	c.word("of")
	if year, ok := c.year(); ok {
		return months(year, start, 3), c.rest
	}
	return Days{}, ""
}

// dayFirst reads "3 May" and "3rd of May, 2023".
func dayFirst(c cursor) (Days, string) {
	day := c.dayOfMonth()
	c.word("of")
	month := monthOf(c.peek())
	if day == 0 || month == 0 {
		return Days{}, ""
	}
	c.skip()
	year, _ := c.year()
	return c.date(year, month, day), c.rest
}

// monthFirst reads "May 3", "Sept. 3rd, 2023" and "May of 2023".
func monthFirst(c cursor) (Days, string) {
	word := c.peek()
	if c.skip(); len(word) <= 4 {
		c.take(".")
	}
	day := c.dayOfMonth()
	if day == 0 {
		c.word("of")
	}
	year, _ := c.year()
	if day == 0 && year == 0 {
		return Days{}, ""
	}
	return c.date(year, monthOf(word), day), c.rest
}

func monthAlone(c cursor) (Days, string) {
	month := monthOf(c.peek())
	c.skip()
	return c.date(0, month, 0), c.rest
}

func yearAlone(c cursor) (Days, string) {
	if year, ok := c.year(); ok {
		return months(year, time.January, 12), c.rest
	}
	return Days{}, ""
}

func (c *cursor) dayOfMonth() int {
	day, ok := c.digits(1, 31)
	if ok {
		c.take("st", "nd", "rd", "th")
	}
	return day
}
