// Package memory defines the records that Cortex keeps and the rules that
// every one of them obeys, whichever way it arrives.
package memory

import (
	"slices"
	"time"
)

// ExportNamespace is reserved for the copies lent to a cloud assistant. They
// live in the disclosure store, and no memory in an archive may claim it.
const ExportNamespace = "muse-export"

// ProjectPrefix begins the namespace of what was captured in a repository.
const ProjectPrefix = "repo:"

// DefaultSalience is the importance of a memory whose author gave none.
const DefaultSalience = 0.5

// A Memory is one thing that was said or noted.
type Memory struct {
	// Row is the memory's place in one archive: its order of arrival, never
	// reused. It means nothing in any other archive.
	Row int64 `json:"-"`

	ID           string    `json:"id"`
	Text         string    `json:"text"`
	Time         time.Time `json:"time"` // when it was said
	Speaker      string    `json:"speaker,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Channel      string    `json:"channel"`
	Namespace    string    `json:"namespace,omitempty"`
	Person       string    `json:"person_id,omitempty"`
	Tags         []string  `json:"tags,omitempty"`
	Salience     float64   `json:"salience"`
	Tier         Tier      `json:"tier"`
	Privacy      Privacy   `json:"privacy"`
	Scope        string    `json:"scope,omitempty"` // set only when Shared
	Kind         Kind      `json:"kind,omitempty"`
	Claim        *Claim    `json:"claim,omitempty"` // set for a Fact or a Preference
	Created      time.Time `json:"created_at"`
	Updated      time.Time `json:"updated_at"`

	// Dated tells that the author supplied Time. Only then does Time tell a
	// repeat from a new memory.
	Dated bool `json:"-"`
}

// A Version is an earlier text of a memory.
type Version struct {
	Text     string    `json:"text"`
	Tags     []string  `json:"tags,omitempty"`
	Privacy  Privacy   `json:"privacy"` // the memory's level when this text was replaced
	Written  time.Time `json:"written_at"`
	Replaced time.Time `json:"replaced_at"`
}

// A Kind says what a memory's text is. The zero Kind is free text.
type Kind string

const (
	Fact       Kind = "fact"       // a Claim that was added explicitly
	Preference Kind = "preference" // a Claim whose Predicate is the key and whose Object is the value
)

// A Claim is the structured form of a Fact or a Preference.
type Claim struct {
	Subject    string  `json:"subject,omitempty"`
	Predicate  string  `json:"predicate"`
	Object     string  `json:"object"`
	Confidence float64 `json:"confidence"`
}

// A Tier says how settled a memory is.
type Tier string

const (
	Episodic   Tier = "episodic"
	Semantic   Tier = "semantic"
	Procedural Tier = "procedural"
	Archived   Tier = "archived" // kept, but left out of searches
)

// A Filter selects memories exactly. The zero Filter selects all of them.
type Filter struct {
	Namespaces   []string // any of these, where "" is no namespace; nil for all
	Tags         []string // all of these
	Channel      string
	Person       string
	Speaker      string
	Conversation string
	Privacy      Privacy
	Since        time.Time // inclusive
	Until        time.Time // inclusive
}

// Sees reports whether the filter lets the namespace through.
func (f Filter) Sees(namespace string) bool {
	return f.Namespaces == nil || slices.Contains(f.Namespaces, namespace)
}

// Matches reports whether the filter selects m.
func (f Filter) Matches(m *Memory) bool {
	for _, tag := range f.Tags {
		if !slices.Contains(m.Tags, tag) {
			return false
		}
	}
	is := func(want, got string) bool { return want == "" || want == got }
	return f.Sees(m.Namespace) && is(f.Channel, m.Channel) && is(f.Person, m.Person) &&
		is(f.Speaker, m.Speaker) && is(f.Conversation, m.Conversation) &&
		is(string(f.Privacy), string(m.Privacy)) &&
		(f.Since.IsZero() || !m.Time.Before(f.Since)) && (f.Until.IsZero() || !m.Time.After(f.Until))
}

// IsZero reports whether the filter selects everything.
func (f Filter) IsZero() bool {
	return f.Namespaces == nil && len(f.Tags) == 0 && f.Channel == "" && f.Person == "" && f.Speaker == "" &&
		f.Conversation == "" && f.Privacy == "" && f.Since.IsZero() && f.Until.IsZero()
}

// Now is the present at the precision that an archive keeps.
func Now() time.Time { return Instant(time.Now()) }

// Instant is t at the precision that an archive keeps, in UTC.
func Instant(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }
