package format

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"cortex/internal/memory"
)

// MaxEpoch bounds how often one memory can be shared anew.
const MaxEpoch = 1 << 30

// An Entry is all that its writer knew about the sharing of one memory.
//
// The pair of ID and Epoch identifies one act of sharing. A retraction ends it
// for good, and the next act takes the next epoch. An ended entry, a tombstone,
// holds nothing of the memory but its id.
type Entry struct {
	ID        string `json:"id"`
	Epoch     int    `json:"epoch"`
	Ended     bool   `json:"ended,omitempty"`
	Forgotten []int  `json:"forgotten,omitempty"` // the epochs that a forget ended

	Authors  []string `json:"authors,omitempty"` // the devices that shared it in this epoch
	Audience Audience `json:"audience,omitzero"`
	Content  *Content `json:"content,omitempty"` // nil if the writer does not hold the memory
}

// An Audience says which devices get a memory.
type Audience struct {
	Stamp   Stamp          `json:"stamp"`
	Privacy memory.Privacy `json:"privacy"`
	Scope   string         `json:"scope,omitempty"`
	SetBy   string         `json:"set_by"` // a device
}

// Content is the memory itself. Its wording and its details are stamped apart,
// so that a new tag on one device does not undo a new text on another.
type Content struct {
	Wording Wording   `json:"wording"`
	Details Details   `json:"details"`
	Updated time.Time `json:"updated_at"`
	Earlier []Earlier `json:"earlier,omitempty"` // oldest first
}

// Wording is what a memory says.
type Wording struct {
	Stamp Stamp         `json:"stamp"`
	Text  string        `json:"text"`
	Kind  memory.Kind   `json:"kind,omitempty"`
	Claim *memory.Claim `json:"claim,omitempty"`
}

// Details are the rest of what a memory's author gave. Nothing derived is here.
type Details struct {
	Stamp        Stamp       `json:"stamp"`
	Time         time.Time   `json:"time"`
	Dated        bool        `json:"dated,omitempty"`
	Speaker      string      `json:"speaker,omitempty"`
	Conversation string      `json:"conversation,omitempty"`
	Channel      string      `json:"channel,omitempty"`
	Namespace    string      `json:"namespace,omitempty"`
	Tags         []string    `json:"tags,omitempty"`
	Salience     float64     `json:"salience"`
	Tier         memory.Tier `json:"tier"`
	Created      time.Time   `json:"created_at"`
}

// Earlier is a text that the memory had in this epoch.
type Earlier struct {
	Text     string    `json:"text"`
	Written  time.Time `json:"written_at"`
	Replaced time.Time `json:"replaced_at"`
}

// NewContent returns what is shared of m, under the given stamps.
func NewContent(m *memory.Memory, wording, details Stamp, earlier []Earlier) *Content {
	return &Content{
		Wording: Wording{wording, m.Text, m.Kind, m.Claim},
		Details: Details{details, m.Time, m.Dated, m.Speaker, m.Conversation, m.Channel, m.Namespace, m.Tags, m.Salience, m.Tier, m.Created},
		Updated: m.Updated,
		Earlier: history(m.Text, earlier),
	}
}

// Memory returns the memory that an entry with content describes.
func (e *Entry) Memory() *memory.Memory {
	w, d := &e.Content.Wording, &e.Content.Details
	return &memory.Memory{
		ID: e.ID, Privacy: e.Audience.Privacy, Scope: e.Audience.Scope, Text: w.Text, Kind: w.Kind, Claim: w.Claim,
		Time: d.Time, Dated: d.Dated, Speaker: d.Speaker, Conversation: d.Conversation, Channel: d.Channel, Namespace: d.Namespace,
		Tags: d.Tags, Salience: d.Salience, Tier: d.Tier, Created: d.Created, Updated: e.Content.Updated,
	}
}

// Check reports why no device may accept e, even from a peer with the keys.
func (e *Entry) Check() error {
	a := e.Audience
	switch {
	case !memory.IsID(e.ID) || e.Epoch < 1 || e.Epoch > MaxEpoch:
		return errors.New("its id or epoch is not valid")
	case slices.ContainsFunc(e.Forgotten, func(n int) bool { return n < 1 || n > e.Epoch || n == e.Epoch && !e.Ended }):
		return errors.New("it forgets an epoch that has not ended")
	case e.Ended && (e.Content != nil || e.Authors != nil || a != Audience{}):
		return errors.New("it is a tombstone that holds more than an id")
	case e.Ended:
		return nil
	case !a.Privacy.Syncs():
		return errors.New("it is neither Shared nor Public")
	case !a.Stamp.Valid() || a.Scope != a.Privacy.ScopeFor(a.Scope) || len(a.Scope) > memory.MaxLabel:
		return errors.New("its audience is not valid")
	case e.Content == nil:
		return nil
	case !e.Content.Wording.Stamp.Valid() || !e.Content.Details.Stamp.Valid():
		return errors.New("a stamp is not valid")
	}
	err := e.Memory().Validate()
	for _, v := range e.Content.Earlier {
		err = cmp.Or(err, memory.CheckText(v.Text))
	}
	return err
}

// Size returns roughly how many bytes the entry takes.
func (e *Entry) Size() int {
	size := 256
	if e.Content != nil {
		for _, text := range slices.Concat(e.Content.texts(), e.Content.Details.Tags) {
			size += len(text)
		}
	}
	return size
}
