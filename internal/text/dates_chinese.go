package text

import (
	"strings"
	"time"
	"unicode/utf8"
)

// chinese reads the phrase that begins with r, if one does.
func (c *cursor) chinese(r rune) (Days, bool) {
	if _, ok := chineseOffset(r); ok {
		return c.try(chineseRelative)
	}
	if chineseDigit(r) > 0 || r == '十' || r == '几' || r == '幾' {
		return c.try(chineseAgo, chineseDate)
	}
	return Days{}, false
}

// chineseOffset returns how many days, weeks, months or years from the present
// one a phrase that begins with r lies.
func chineseOffset(r rune) (int, bool) {
	switch r {
	case '前':
		return -2, true
	case '昨', '上', '去':
		return -1, true
	case '今', '这', '這', '本':
		return 0, true
	case '明', '下':
		return 1, true
	case '后', '後':
		return 2, true
	}
	return 0, false
}

// chineseRelative reads 昨天, 上周五, 这个月 and 去年5月.
func chineseRelative(c cursor) (Days, string) {
	r, size := utf8.DecodeRuneInString(c.rest)
	n, _ := chineseOffset(r)
	c.rest = c.rest[size:]
	u := c.chineseUnit()
	if u == 0 && c.take("晚", "早") {
		u = aDay
	}
	// 上, 这, 本 and 下 go with weeks and months, and the rest with days and years.
	if u == 0 || strings.ContainsRune("上这這本下", r) != (u != aDay && u != aYear) {
		return Days{}, ""
	}
	days := c.today.calendar(u, n)
	if u == aWeek {
		next, size := utf8.DecodeRuneInString(c.rest)
		if place := strings.IndexRune("一二三四五六日天", next); place >= 0 {
			day := days.First + Day(min(place/size, 6))
			return Days{day, day}, c.rest[size:]
		}
	}
	if u == aYear {
		year, _, _ := days.First.date()
		return c.within(year)
	}
	return days, c.rest
}

// chineseAgo reads 三天前 and 几个月以前.
func chineseAgo(c cursor) (Days, string) {
	least, most := 2, 5
	if !c.take("几", "幾") {
		least = c.chineseNumber(200)
		most = least
	}
	u := c.chineseUnit()
	if least == 0 || u == 0 || !c.take("前", "以前", "之前") {
		return Days{}, ""
	}
	return c.today.ago(u, least, most), c.rest
}

// chineseDate reads 2023年, 2023年5月 and 五月三日.
func chineseDate(c cursor) (Days, string) {
	year, ok := c.year()
	if ok && !c.take("年") {
		return Days{}, ""
	}
	return c.within(year)
}

// within reads the month and day that may follow a year, which is 0 if none was given.
func (c cursor) within(year int) (Days, string) {
	rest := c.rest
	month := c.chineseNumber(12)
	if month == 0 || !c.take("月") {
		if year == 0 {
			return Days{}, ""
		}
		return months(year, time.January, 12), rest
	}
	rest = c.rest
	if day := c.chineseNumber(31); day > 0 && c.take("日", "号", "號") {
		return c.date(year, month, day), c.rest
	}
	return c.date(year, month, 0), rest
}

func (c *cursor) chineseUnit() unit {
	c.take("个", "個")
	switch {
	case c.take("天", "日"):
		return aDay
	case c.take("周末", "週末"):
		return aWeekend
	case c.take("周", "週", "星期", "礼拜", "禮拜"):
		return aWeek
	case c.take("月"):
		return aMonth
	case c.take("年"):
		return aYear
	}
	return 0
}

// chineseNumber reads a number in digits, or in characters up to 99. It returns
// 0 if there is none up to most.
func (c *cursor) chineseNumber(most int) int {
	if n, ok := c.digits(1, most); ok {
		return n
	}
	digit := func() int {
		r, size := utf8.DecodeRuneInString(c.rest)
		n := chineseDigit(r)
		if n > 0 {
			c.rest = c.rest[size:]
		}
		return n
	}
	n := digit()
	if c.take("十") {
		n = 10*max(n, 1) + digit()
	}
	if n > most {
		return 0
	}
	return n
}

func chineseDigit(r rune) int {
	if r == '两' || r == '兩' {
		return 2
	}
	if place := strings.IndexRune("一二三四五六七八九", r); place >= 0 {
		return place/len("一") + 1
	}
	return 0
}
