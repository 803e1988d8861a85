package text

import "time"

// A Day is a date, counted from 1 January of the year 1, which is day 1.
type Day int32

const (
	secondsPerDay     = 24 * 60 * 60
	unixEpoch     Day = 719163
)

// DayOf returns the date that it is at t, in t's own time zone.
func DayOf(t time.Time) Day {
	_, offset := t.Zone()
	return DayAt(t.Unix() + int64(offset))
}

// DayAt returns the date in UTC at a number of seconds since 1970.
func DayAt(seconds int64) Day {
	return Day((seconds + int64(unixEpoch)*secondsPerDay) / secondsPerDay)
}

func (d Day) date() (year int, month time.Month, day int) {
	return time.Unix(int64(d-unixEpoch)*secondsPerDay, 0).UTC().Date()
}

// weekday counts from Monday, which is 0.
func (d Day) weekday() Day { return (d + 6) % 7 }

// Days is a stretch of dates that includes both ends. The zero Days is none.
type Days struct{ First, Last Day }

// IsZero reports whether d is no dates at all.
func (d Days) IsZero() bool { return d == Days{} }

// Len returns the number of days.
func (d Days) Len() int { return int(d.Last-d.First) + 1 }

// months returns n whole months. The month may lie outside 1 to 12.
func months(year int, month time.Month, n time.Month) Days {
	first := func(m time.Month) Day { return DayOf(time.Date(year, m, 1, 0, 0, 0, 0, time.UTC)) }
	return Days{first(month), first(month+n) - 1}
}

// A unit is a length of time, as about so many days.
type unit Day

const (
	aDay     unit = 1
	aWeekend unit = 2
	aWeek    unit = 7
	aMonth   unit = 30
	aYear    unit = 365
)

// calendar returns the day, week, weekend, month or year that lies n of them
// from the present one.
func (d Day) calendar(u unit, n int) Days {
	monday := d - d.weekday() + Day(7*n)
	year, month, _ := d.date()
	switch u {
	case aWeekend:
		return Days{monday + 5, monday + 6}
	case aWeek:
		return Days{monday, monday + 6}
	case aMonth:
		return months(year, month+time.Month(n), 1)
	case aYear:
		return months(year+n, time.January, 12)
	default:
		return Days{d + Day(n), d + Day(n)}
	}
}

// ago returns the days that people round to "n units ago", where n is anything
// from least to most.
func (d Day) ago(u unit, least, most int) Days {
	if u == aWeekend {
		return Days{d.calendar(u, -most).First, d.calendar(u, -least).Last}
	}
	return Days{d - Day(most)*Day(u) - Day(u)/2, d - Day(least)*Day(u) + Day(u)/2}
}
