package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	claudeFormat = "Claude export"
	claudeRoot   = "00000000-0000-4000-8000-000000000000"
)

var errManifest = fmt.Errorf("%w: it only lists the parts of a Claude export; download those zip files and import them", errUnknown)

type claudeConversation struct {
	ID       string          `json:"uuid"`
	Name     string          `json:"name"`
	Created  moment          `json:"created_at"`
	Messages []claudeMessage `json:"chat_messages"`
}

type claudeMessage struct {
	ID          string        `json:"uuid"`
	Parent      string        `json:"parent_message_uuid"`
	Sender      string        `json:"sender"`
	Text        string        `json:"text"`
	Content     claudeContent `json:"content"`
	Created     moment        `json:"created_at"`
	Attachments []struct{}    `json:"attachments"`
}

// claudeContent is a string or a list of blocks, of which it keeps the text.
type claudeContent struct {
	texts  []string
	blocks int
}

func (c *claudeContent) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '"' {
		c.texts = make([]string, 1)
		return json.UnmarshalDecode(dec, &c.texts[0])
	}
	var blocks []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	err := json.UnmarshalDecode(dec, &blocks)
	for _, block := range blocks {
		if c.blocks++; block.Type == "text" && strings.TrimSpace(block.Text) != "" {
			c.texts = append(c.texts, block.Text)
		}
	}
	return err
}

func (c claudeContent) String() string { return strings.TrimSpace(strings.Join(c.texts, "\n\n")) }

func (s *source) claude(c *claudeConversation) error {
	s.recognise(claudeFormat)
	s.Conversations++
	id := cmp.Or(c.ID, c.Name+" "+c.Created.Format(time.RFC3339Nano))
	thread := c.thread()
	s.leaveOut(editedMessages, len(c.Messages)-len(thread))
	said := c.Created.Time
	for i, m := range thread {
		said = m.Created.or(said)
		s.leaveOut("attachments", len(m.Attachments))
		// Beside blocks, the flat text also holds the reasoning.
		text := m.Content.String()
		if text == "" && (m.Content.blocks == 0 || m.Sender == "human") {
			text = strings.TrimSpace(m.Text)
		}
		if text == "" {
			s.leaveOut(unseenMessages, 1)
			continue
		}
		r := newRecord("claude", text, said, id, cmp.Or(m.ID, strconv.Itoa(i)))
		if r.Speaker, r.Conversation = m.Sender, id; m.Sender == "human" {
			r.Speaker = User
		}
		if err := s.add(r); err != nil {
			return err
		}
	}
	return nil
}

// thread returns the branch that ends in the last message. Unless the parents
// lead all the way back to a first prompt, it returns every message.
func (c *claudeConversation) thread() (thread []claudeMessage) {
	if len(c.Messages) == 0 {
		return nil
	}
	byID := make(map[string]claudeMessage, len(c.Messages))
	last := c.Messages[0]
	for _, m := range c.Messages {
		if byID[m.ID] = m; !m.Created.Before(last.Created.Time) {
			last = m
		}
	}
	for m, ok := last, true; ok && len(thread) < len(c.Messages); m, ok = byID[m.Parent] {
		if thread = append(thread, m); m.Parent == claudeRoot && m.Sender == "human" {
			slices.Reverse(thread)
			return thread
		}
	}
	return c.Messages
}

// claudeMemories is what Claude has written down about the user.
type claudeMemories struct {
	Conversations string            `json:"conversations_memory"`
	Projects      map[string]string `json:"project_memories"`
	Files         []struct {
		Path    string `json:"path"`
		Content string `json:"content"`
		Updated moment `json:"updated_at"`
	} `json:"memory_files"`
}

func (s *source) claudeMemories(m *claudeMemories) error {
	s.recognise(claudeFormat)
	const channel = "claude-memory"
	notes := []note{{channel: channel, name: channel, text: m.Conversations, written: s.modified}}
	for _, project := range slices.Sorted(maps.Keys(m.Projects)) {
		notes = append(notes, note{channel: channel, name: channel + ":" + project, text: m.Projects[project], written: s.modified})
	}
	for _, f := range m.Files {
		notes = append(notes, note{channel: channel, name: channel + ":" + f.Path, text: f.Content, written: f.Updated.or(s.modified)})
	}
	for _, n := range notes {
		if err := s.addNote(n); err != nil {
			return err
		}
	}
	return nil
}
