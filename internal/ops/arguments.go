package ops

import (
	"cmp"
	"strings"
	"time"

	"cortex"
	"cortex/internal/memory"
)

// A Time is an argument in RFC 3339. A date alone, or a time without a zone,
// is taken in the device's zone.
type Time struct {
	time.Time `json:"-"`
	wholeDay  bool
}

// UnmarshalText lets JSON and flags hold a Time.
func (t *Time) UnmarshalText(text []byte) error {
	*t = Time{}
	s := strings.ToUpper(strings.Replace(string(text), " ", "T", 1))
	if s == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			*t = Time{parsed, layout == time.DateOnly}
			return nil
		}
	}
	return memory.Invalidf("%.40q is not a time; write it as 2026-03-31 or 2026-03-31T14:00:00Z", text)
}

// UnmarshalJSON hides the stricter method of the embedded time.
func (t *Time) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	return t.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

// end is the last instant that t covers.
func (t Time) end() time.Time {
	if t.wholeDay {
		return t.AddDate(0, 0, 1).Add(-time.Microsecond)
	}
	return t.Time
}

// Filters are the arguments that select memories.
type Filters struct {
	Namespace    string   `json:"namespace,omitempty" jsonschema:"only this namespace"`
	Tags         []string `json:"tags,omitempty" flag:"tag" jsonschema:"only with all these tags"`
	Channel      string   `json:"channel,omitempty" flag:"channel,c" jsonschema:"only from this channel"`
	PersonID     string   `json:"person_id,omitempty" flag:"person" jsonschema:"only from this person"`
	Speaker      string   `json:"speaker,omitempty" jsonschema:"only said by this speaker"`
	Conversation string   `json:"conversation,omitempty" jsonschema:"only this conversation"`
	Since        Time     `json:"since,omitzero" jsonschema:"from this date or RFC 3339 time"`
	Until        Time     `json:"until,omitzero" jsonschema:"up to this date or RFC 3339 time"`
}

// noNamespace is how namespace_list shows the memories that have none, and so
// how a filter asks for them.
const noNamespace = "(default)"

// Filter returns the library's form of the arguments.
func (f Filters) Filter() cortex.Filter {
	return cortex.Filter{
		Namespaces: namespaces(f.Namespace), Tags: f.Tags, Channel: f.Channel, Person: f.PersonID,
		Speaker: f.Speaker, Conversation: f.Conversation, Since: f.Since.Time, Until: f.Until.end(),
	}
}

// namespaces turns a namespace argument into a filter's list.
func namespaces(argument string) []string {
	switch argument {
	case "":
		return nil
	case noNamespace:
		return []string{""}
	}
	return []string{argument}
}

// clamp returns a count argument, or usual for none, and at most most.
func clamp(name string, n, usual, most int) (int, error) {
	if n < 0 {
		return 0, memory.Invalidf("%s is %d; give a positive number", name, n)
	}
	return min(cmp.Or(n, usual), most), nil
}
