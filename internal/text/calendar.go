package text

import "time"

// monthOf returns the number of the month that an English word names, or 0.
func monthOf(word string) int {
	switch word {
	case "january", "jan":
		return 1
	case "february", "feb":
		return 2
	case "march", "mar":
		return 3
	case "april", "apr":
		return 4
	case "may":
		return 5
	case "june", "jun":
		return 6
	case "july", "jul":
		return 7
	case "august", "aug":
		return 8
	case "september", "sep", "sept":
		return 9
	case "october", "oct":
		return 10
	case "november", "nov":
		return 11
	case "december", "dec":
		return 12
	}
	return 0
}

// weekdayOf counts from Monday, which is 0.
func weekdayOf(word string) (Day, bool) {
	switch word {
	case "monday":
		return 0, true
	case "tuesday", "tues":
		return 1, true
	case "wednesday":
		return 2, true
	case "thursday", "thurs":
		return 3, true
	case "friday", "fri":
		return 4, true
	case "saturday":
		return 5, true
	case "sunday":
		return 6, true
	}
	return 0, false
}

// seasonOf returns the month in which a season begins, or 0.
func seasonOf(word string) time.Month {
	switch word {
	case "spring":
		return time.March
	case "summer":
		return time.June
	case "autumn", "fall":
		return time.September
	case "winter":
		return time.December
	}
	return 0
}

func unitOf(word string) unit {
	switch word {
	case "day", "days":
		return aDay
	case "weekend", "weekends":
		return aWeekend
	case "week", "weeks":
		return aWeek
	case "month", "months":
		return aMonth
	case "year", "years":
		return aYear
	}
	return 0
}

// countOf returns the numbers that a word can stand for, or zeros.
func countOf(word string) (least, most int) {
	switch word {
	case "a", "one":
		return 1, 1
	case "couple":
		return 2, 3
	case "few", "several":
		return 2, 5
	}
	n := numberOf(word)
	return n, n
}

// numberOf leaves out "one", which is more often a pronoun.
func numberOf(word string) int {
	switch word {
	case "two":
		return 2
	case "three":
		return 3
	case "four":
		return 4
	case "five":
		return 5
	case "six":
		return 6
	case "seven":
		return 7
	case "eight":
		return 8
	case "nine":
		return 9
	case "ten":
		return 10
	case "eleven":
		return 11
	case "twelve":
		return 12
	}
	return 0
}
