package wire

import (
	"encoding/json"
	"slices"
	"testing"
)

// Whatever is accepted means the same when a client sends it again.
func FuzzParseExport(f *testing.F) {
	f.Add([]byte(`{"version":1,"items":[{"text":"a","embedding":null},{"text":"\ud83d\u0000"}]}`))
	f.Add([]byte(`{"version":1,"items":[{"text":"a","embedding":[1,2]}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		version, texts, err := ParseExport(body)
		if err != nil {
			return
		}
		export := Export{Version: version, Items: []Item{}}
		for _, text := range texts {
			export.Items = append(export.Items, Item{Text: text})
		}
		again, _ := json.Marshal(export)
		if v, same, err := ParseExport(again); err != nil || v != version || !slices.Equal(same, texts) {
			t.Errorf("%s became %d %q, %v", body, v, same, err)
		}
	})
}
