package text_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"cortex/internal/text"
)

// thursday is the present in these tests.
var thursday = time.Date(2024, time.May, 16, 12, 0, 0, 0, time.UTC)

// days reads "2024-05-01" or "2024-05-01 2024-05-31".
func days(t *testing.T, s string) text.Days {
	t.Helper()
	var ends []text.Day
	for field := range strings.FieldsSeq(s) {
		date, err := time.Parse(time.DateOnly, field)
		if err != nil {
			t.Fatal(err)
		}
		ends = append(ends, text.DayOf(date))
	}
	return text.Days{First: ends[0], Last: ends[len(ends)-1]}
}

func TestDates(t *testing.T) {
	// The brackets mark the phrase.
	for marked, want := range map[string]string{
		"due [2023-02-28].":               "2023-02-28",
		"[2024/2]":                        "2024-02-01 2024-02-29",
		"on [3 May, 2023]?":               "2023-05-03",
		"the [21st of June]":              "2024-06-21",
		"[Sept. 3rd, 2021] it was":        "2021-09-03",
		"[December 24] at noon":           "2023-12-24",
		"[March of 2020]":                 "2020-03-01 2020-03-31",
		"in [May], I think":               "2024-05-01 2024-05-31",
		"mid-[February]":                  "2024-02-01 2024-02-29",
		"back in [2019]":                  "2019-01-01 2019-12-31",
		"[winter of 2021]":                "2021-12-01 2022-02-28",
		"[Yesterday]'s talk":              "2024-05-15",
		"the [day after tomorrow]":        "2024-05-18",
		"[last night]":                    "2024-05-15",
		"[last week]":                     "2024-05-06 2024-05-12",
		"the [past week]":                 "2024-05-09 2024-05-16",
		"[this weekend]":                  "2024-05-18 2024-05-19",
		"[next month]":                    "2024-06-01 2024-06-30",
		"[last year]":                     "2023-01-01 2023-12-31",
		"[last Thursday]":                 "2024-05-09",
		"[last Monday]":                   "2024-05-13",
		"[next Monday]":                   "2024-05-20",
		"on [Saturday]":                   "2024-05-11",
		"[last summer]":                   "2023-06-01 2023-08-31",
		"[last winter]":                   "2023-12-01 2024-02-29",
		"[last May]":                      "2023-05-01 2023-05-31",
		"[3 days ago]":                    "2024-05-13",
		"[two weeks ago]":                 "2024-04-29 2024-05-05",
		"a [couple of days back]":         "2024-05-13 2024-05-14",
		"the [last ten days]":             "2024-05-06 2024-05-16",
		"the last week of [October 2023]": "2023-10-01 2023-10-31",
		"我[昨天]去了":                         "2024-05-15",
		"[前天]":                            "2024-05-14",
		"[下周三]去杭州":                        "2024-05-22",
		"[上个星期天]":                         "2024-05-12",
		"[上周末]":                           "2024-05-11 2024-05-12",
		"[這個月]":                           "2024-05-01 2024-05-31",
		"[去年]的":                           "2023-01-01 2023-12-31",
		"[去年十二月二十五日]":                     "2023-12-25",
		"[2023年5月]里":                      "2023-05-01 2023-05-31",
		"[3月8号]":                          "2024-03-08",
		"[三天前]":                           "2024-05-13",
	} {
		before, rest, _ := strings.Cut(marked, "[")
		phrase, after, _ := strings.Cut(rest, "]")
		got := slices.Collect(text.Dates(before+phrase+after, thursday))
		expected := text.Date{Days: days(t, want), Start: len(before), End: len(before) + len(phrase)}
		if len(got) != 1 || got[0] != expected {
			t.Errorf("%s gives %v, want %v", marked, got, expected)
		}
	}
}

func TestWhatIsNoDate(t *testing.T) {
	for _, s := range []string{
		"May I march with June?", "this may help", "port 2023", "30 February", "3/5/2023", "the last chance",
		"two weeks", "Monday meetings", "a day off", "上天", "一起去", "明白", "三天", "13月",
	} {
		if got := slices.Collect(text.Dates(s, thursday)); got != nil {
			t.Errorf("%q gives %v", s, got)
		}
	}
}

func TestTodayIsTheAskersOwn(t *testing.T) {
	auckland := thursday.In(time.FixedZone("", 13*60*60))
	got := slices.Collect(text.Dates("today", auckland))
	if len(got) != 1 || got[0].Days != days(t, "2024-05-17") {
		t.Errorf("got %v", got)
	}
}
