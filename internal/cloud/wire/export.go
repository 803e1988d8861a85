package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"cortex/internal/disclosure"
)

// Export is the body of PUT /api/tenants/{rid}/export. It replaces everything,
// unless the service already holds this Version or a later one.
type Export struct {
	Version int64  `json:"version"`
	Items   []Item `json:"items"`
}

// An Item is one exported text. The service checks an Embedding's shape and
// then ignores it, as it can compare only vectors from its own model.
type Item struct {
	Text      string          `json:"text"`
	Embedding json.RawMessage `json:"embedding"`
}

// Exported answers an [Export] with the number of its distinct items.
type Exported struct {
	Count int `json:"count"`
}

// ParseExport reads and checks an [Export]. It takes the items one at a time,
// so that a body of millions of tiny ones is refused before it fills memory.
func ParseExport(body []byte) (version int64, texts []string, err error) {
	var export struct {
		Version int64
		Items   json.RawMessage
	}
	if !utf8.Valid(body) || json.Unmarshal(body, &export) != nil || export.Version <= 0 {
		return 0, nil, errors.New("the body must be a JSON object, in UTF-8, whose version is a positive whole number")
	}
	items := json.NewDecoder(bytes.NewReader(export.Items))
	if token, _ := items.Token(); token != json.Delim('[') {
		return 0, nil, errors.New("items must be a list; [] empties the export")
	}
	for items.More() {
		if len(texts) == disclosure.MaxItems {
			return 0, nil, fmt.Errorf("an export holds at most %d items", disclosure.MaxItems)
		}
		var item Item
		if items.Decode(&item) != nil {
			return 0, nil, fmt.Errorf("item %d must be an object with a text", len(texts)+1)
		}
		if err := errors.Join(disclosure.CheckText(item.Text), checkEmbedding(item.Embedding)); err != nil {
			return 0, nil, fmt.Errorf("item %d: %w", len(texts)+1, err)
		}
		texts = append(texts, item.Text)
	}
	return export.Version, texts, nil
}

func checkEmbedding(raw json.RawMessage) error {
	if raw == nil || string(raw) == "null" {
		return nil
	}
	var numbers [384]float32
	if bytes.Count(raw, []byte(",")) != len(numbers)-1 || bytes.Contains(raw, []byte("null")) || json.Unmarshal(raw, &numbers) != nil {
		return fmt.Errorf("the embedding must be null or %d finite numbers", len(numbers))
	}
	return nil
}
