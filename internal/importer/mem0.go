package importer

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"cortex/internal/memory"
)

const (
	mem0Format  = "Mem0"
	mem0Channel = "mem0"
	// mem0DefaultLimit is how many memories get_all returns unless told otherwise.
	mem0DefaultLimit = 20
)

type mem0Item struct {
	ID         any      `json:"id"`
	Text       string   `json:"memory"`
	Created    moment   `json:"created_at"`
	Updated    moment   `json:"updated_at"`
	Expires    moment   `json:"expiration_date"`
	User       string   `json:"user_id"`
	Actor      string   `json:"actor_id"`
	Role       string   `json:"role"`
	Run        string   `json:"run_id"`
	Categories []string `json:"categories"`
}

func (s *source) mem0(item *mem0Item) error {
	if item.ID == nil && item.Created.IsZero() { // some other program's "memory"
		return errUnknown
	}
	s.recognise(mem0Format)
	s.mem0Items++
	id, _ := item.ID.(string)
	// Mem0 rewrites a memory in place, so a new text under an old id is new.
	r := newRecord(mem0Channel, item.Text, item.Created.or(item.Updated.Time), id, item.User, item.Text)
	r.Speaker, r.Conversation, r.Tags = cmp.Or(item.Actor, item.Role, item.User), item.Run, item.Categories
	if !item.Expires.IsZero() && item.Expires.Before(time.Now()) {
		r.Tier = memory.Archived
	}
	return s.add(r)
}

// A mem0Page is one of the hosted service's pages, in a list of them.
type mem0Page struct {
	Results []jsontext.Value `json:"results"`
}

func (s *source) mem0Page(page *mem0Page) error {
	for _, raw := range page.Results {
		if err := s.settle(read(raw, s.mem0)); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) warnOfShortDump() {
	if s.mem0Items == mem0DefaultLimit {
		s.Warnings = append(s.Warnings, s.name+" holds exactly 20 memories, where Mem0's get_all stops by default; if there are more, dump them with a higher top_k")
	}
}
