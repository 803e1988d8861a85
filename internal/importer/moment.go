package importer

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A moment is a time in JSON: Unix seconds or milliseconds, or ISO 8601. It is
// zero where the source has null, 0 or nothing.
type moment struct{ time.Time }

func (m *moment) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	if text == "null" || text == "" {
		return nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < 1e14 {
		if seconds > 1e11 { // the year 5138
			seconds /= 1000
		}
		if seconds > 0 {
			m.Time = time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
		}
		return nil
	}
	var ok bool
	if m.Time, ok = parseTime(text); !ok {
		return fmt.Errorf("%.40q is not an ISO 8601 time such as 2026-05-01T09:30:00Z", text)
	}
	return nil
}

// parseTime reads ISO 8601. A time without a zone is taken as UTC.
func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), true
		}
	}
	return time.Time{}, false
}

// or returns m, or fallback if m is zero.
func (m moment) or(fallback time.Time) time.Time {
	if m.IsZero() {
		return fallback
	}
	return m.Time
}
