package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cortex/internal/memory"
)

const originalFormat = "original Cortex"

// originalState holds relationships back until the people are read, who come
// later in an export.
type originalState struct {
	names         map[string]string
	relationships []*originalMemory
}

type originalMemory struct {
	ID      string `json:"id"`
	Tier    string `json:"tier"`
	Content struct {
		Text *string `json:"Text"`
		Fact *struct {
			Subject   string `json:"subject"`
			Predicate string `json:"predicate"`
			Object    string `json:"object"`
		} `json:"Fact"`
		Preference *struct {
			Key        string  `json:"key"`
			Value      string  `json:"value"`
			Confidence float64 `json:"confidence"`
		} `json:"Preference"`
		Relationship *struct {
			A        string `json:"person_a"`
			B        string `json:"person_b"`
			Relation string `json:"relation"`
		} `json:"Relationship"`
		Pattern *originalPattern `json:"Pattern"`
		Event   *struct {
			Title string `json:"title"`
			Start string `json:"start"`
			End   string `json:"end"`
		} `json:"Event"`
	} `json:"content"`
	Temporal struct {
		Ingested moment `json:"ingestion_time"`
	} `json:"temporal"`
	Source struct {
		Channel string `json:"channel"`
		Person  string `json:"identity_id"`
		Chat    string `json:"chat_id"`
		Thread  string `json:"thread_id"`
	} `json:"source"`
	Salience struct {
		Base *float64 `json:"base_score"`
	} `json:"salience"`
	Privacy   originalPrivacy `json:"privacy"`
	Tags      []string        `json:"tags"`
	Namespace string          `json:"namespace"`
	Metadata  struct {
		Speaker any `json:"speaker"` // the original lets metadata be anything
	} `json:"metadata"`
}

// originalPrivacy is "Private", "Public" or {"Shared":{"scope":"all"}}.
type originalPrivacy struct {
	level memory.Privacy
	scope string
}

func (p *originalPrivacy) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		var object struct {
			Shared *struct {
				Scope string `json:"scope"`
			} `json:"Shared"`
		}
		err := json.UnmarshalDecode(dec, &object)
		if object.Shared != nil {
			p.level, p.scope = memory.Shared, object.Shared.Scope
		}
		return err
	}
	var name string
	err := json.UnmarshalDecode(dec, &name)
	if err == nil {
		p.level, err = memory.ParsePrivacy(name)
	}
	return err
}

func (s *source) originalMemory(m *originalMemory) error {
	s.recognise(originalFormat)
	switch {
	case m.Namespace == memory.ExportNamespace:
		return errors.New("it is a copy that was lent to Muse; lend it again with `cortex gateway allow`")
	case m.Content.Relationship != nil:
		s.original.relationships = append(s.original.relationships, m)
		return nil
	}
	return s.addOriginal(m)
}

func (s *source) addRelationships() error {
	for _, m := range s.original.relationships {
		s.place = "memory " + m.ID
		if err := s.settle(s.addOriginal(m)); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) addOriginal(m *originalMemory) error {
	var r Record
	r.Salience = memory.DefaultSalience
	if m.Salience.Base != nil {
		r.Salience = share(*m.Salience.Base)
	}
	switch c := m.Content; {
	case c.Text != nil:
		r.Text = *c.Text
	case c.Fact != nil:
		r = r.stating(c.Fact.Subject, c.Fact.Predicate, c.Fact.Object, r.Salience)
	case c.Preference != nil:
		r.Text, r.Kind = c.Preference.Key+" = "+c.Preference.Value, memory.Preference
		r.Claim = &memory.Claim{Predicate: c.Preference.Key, Object: c.Preference.Value, Confidence: share(c.Preference.Confidence)}
	case c.Relationship != nil:
		a, b, names := c.Relationship.A, c.Relationship.B, s.original.names
		r = r.stating(cmp.Or(names[a], a), c.Relationship.Relation, cmp.Or(names[b], b), r.Salience)
	case c.Pattern != nil:
		r.Text = c.Pattern.String()
	case c.Event != nil:
		r.Text = fmt.Sprintf("%s (%s)", c.Event.Title, strings.TrimSuffix(c.Event.Start+" to "+c.Event.End, " to "))
	default:
		return errors.New("its content is of an unknown kind")
	}
	if r.Tier = memory.Tier(strings.ToLower(m.Tier)); r.Tier == "working" {
		r.Tier = memory.Episodic
	}
	if r.ID = strings.ToLower(m.ID); !memory.IsID(r.ID) {
		r.ID, r.Origin = "", newRecord("cortex", "", time.Time{}, m.ID, r.Text).Origin
	}
	r.Time, r.Tags, r.Namespace = m.Temporal.Ingested.Time, m.Tags, m.Namespace
	r.Channel, r.Person, r.Conversation = m.Source.Channel, m.Source.Person, cmp.Or(m.Source.Thread, m.Source.Chat)
	r.Speaker, _ = m.Metadata.Speaker.(string)
	r.Privacy, r.Scope = cmp.Or(m.Privacy.level, memory.Private), m.Privacy.scope
	return s.add(r)
}

// share brings a score into range, which the original does not check.
func share(score float64) float64 { return min(1, max(0, score)) }

type originalPattern struct {
	Trigger   string   `json:"trigger"`
	Actions   []string `json:"actions"`
	Frequency int      `json:"frequency"`
	LastSeen  moment   `json:"last_seen"`
}

func (p *originalPattern) String() string {
	return fmt.Sprintf("When %q: %s (seen %d times)", p.Trigger, strings.Join(p.Actions, ", "), p.Frequency)
}

func (s *source) originalPattern(p *originalPattern) error {
	s.recognise(originalFormat)
	r := newRecord("pattern", p.String(), p.LastSeen.Time, append([]string{p.Trigger}, p.Actions...)...)
	r.Tier = memory.Procedural
	return s.add(r)
}

// A Person is someone whom the original knows.
type Person struct {
	ID           string         `json:"id"`
	Name         string         `json:"display_name"`
	Relationship string         `json:"relationship_to_user"`
	FirstSeen    moment         `json:"first_seen"`
	LastSeen     moment         `json:"last_seen"`
	Interactions int            `json:"interaction_count"`
	Style        map[string]any `json:"communication_style"`
	Tags         []string       `json:"tags"`
	Notes        []string       `json:"notes"`
	Identities   []struct {
		Channel  string `json:"channel"`
		UserID   string `json:"channel_user_id"`
		Username string `json:"username"`
		Name     string `json:"display_name"`
	} `json:"identities"`
}

func (s *source) originalPerson(p *Person) error {
	s.recognise(originalFormat)
	if s.original.names == nil {
		s.original.names = make(map[string]string)
	}
	s.original.names[p.ID] = p.Name
	return s.accepted(s.sink.Person(*p))
}

// A Belief is a proposition with the evidence that the original has for it.
type Belief struct {
	Key          string  `json:"key"`
	Probability  float64 `json:"probability"`
	Updated      moment  `json:"last_updated"`
	Observations []struct {
		Time     moment `json:"timestamp"`
		Evidence struct {
			Supports    *float64 `json:"Supports"`
			Contradicts float64  `json:"Contradicts"`
		} `json:"evidence"`
		Prior     float64 `json:"prior"`
		Posterior float64 `json:"posterior"`
	} `json:"observations"`
}

func (s *source) originalBelief(b *Belief) error {
	s.recognise(originalFormat)
	return s.accepted(s.sink.Belief(*b))
}
