package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type chatGPTConversation struct {
	ID             string                 `json:"id"`
	ConversationID string                 `json:"conversation_id"`
	Title          string                 `json:"title"`
	Created        moment                 `json:"create_time"`
	Current        string                 `json:"current_node"`
	DoNotRemember  bool                   `json:"is_do_not_remember"`
	Nodes          map[string]chatGPTNode `json:"mapping"`
}

type chatGPTNode struct {
	Parent  string          `json:"parent"`
	Message *chatGPTMessage `json:"message"`
}

type chatGPTMessage struct {
	Author struct {
		Role string `json:"role"`
	} `json:"author"`
	Created   moment `json:"create_time"`
	Recipient string `json:"recipient"`
	Content   struct {
		Type  string        `json:"content_type"`
		Parts []chatGPTPart `json:"parts"`
		Text  string        `json:"text"`
	} `json:"content"`
	Metadata struct {
		Hidden bool `json:"is_visually_hidden_from_conversation"`
	} `json:"metadata"`
}

// A chatGPTPart is a string, or an object such as an image or a transcribed voice.
type chatGPTPart struct{ text string }

func (p *chatGPTPart) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		return json.UnmarshalDecode(dec, &p.text)
	case '{':
		var object struct {
			Text any `json:"text"`
		}
		err := json.UnmarshalDecode(dec, &object)
		p.text, _ = object.Text.(string)
		return err
	}
	return dec.SkipValue()
}

func (s *source) chatGPT(c *chatGPTConversation) error {
	messages := 0
	for _, node := range c.Nodes {
		if node.Message != nil {
			messages++
		}
	}
	id := cmp.Or(c.ConversationID, c.ID)
	if messages == 0 && c.Created.IsZero() && c.Current == "" { // some other program's "mapping"
		return errUnknown
	}
	s.recognise("ChatGPT export")
	if c.DoNotRemember {
		s.leaveOut("chats marked as not to be remembered", 1)
		return nil
	}
	if id == "" {
		id = c.Title + " " + c.Created.Format(time.RFC3339Nano)
	}
	thread, err := c.thread()
	if err != nil {
		return err
	}
	s.Conversations++
	said := c.Created.Time
	for _, node := range thread {
		m := c.Nodes[node].Message
		if m == nil {
			continue
		}
		messages--
		said = m.Created.or(said)
		text := m.visibleText()
		if text == "" {
			s.leaveOut(unseenMessages, 1)
			continue
		}
		r := newRecord("chatgpt", text, said, id, node)
		r.Speaker, r.Conversation = m.Author.Role, id
		if err := s.add(r); err != nil {
			return err
		}
	}
	s.leaveOut(editedMessages, messages)
	return nil
}

// thread returns the nodes that the user last saw, first to last.
func (c *chatGPTConversation) thread() (nodes []string, err error) {
	at := c.Current
	if _, ok := c.Nodes[at]; !ok {
		at = c.latestLeaf()
	}
	for node, ok := c.Nodes[at]; ok; node, ok = c.Nodes[at] {
		if nodes = append(nodes, at); len(nodes) > len(c.Nodes) {
			return nil, errors.New("its messages are each other's parents")
		}
		at = node.Parent
	}
	slices.Reverse(nodes)
	return nodes, nil
}

func (c *chatGPTConversation) latestLeaf() (leaf string) {
	parents := make(map[string]bool)
	for _, node := range c.Nodes {
		parents[node.Parent] = true
	}
	var latest time.Time
	for id, node := range c.Nodes {
		if !parents[id] && node.Message != nil && cmp.Or(node.Message.Created.Compare(latest), cmp.Compare(id, leaf)) > 0 {
			leaf, latest = id, node.Message.Created.Time
		}
	}
	return leaf
}

func (m *chatGPTMessage) visibleText() string {
	if m.Author.Role != User && m.Author.Role != Assistant || m.Metadata.Hidden || m.Recipient != "" && m.Recipient != "all" {
		return ""
	}
	var parts []string
	switch m.Content.Type {
	case "text", "multimodal_text", "":
		for _, part := range m.Content.Parts {
			if part.text != "" {
				parts = append(parts, part.text)
			}
		}
	case "code":
		parts = append(parts, m.Content.Text)
	}
	// A citation is markup between two private-use characters.
	return strings.TrimSpace(cut(strings.Join(parts, "\n"), "\ue200cite", "\ue201"))
}
