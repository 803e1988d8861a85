package gateway_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"

	"cortex"
	"cortex/internal/cortextest"
	"cortex/internal/disclosure"
)

// BenchmarkRecall sets a recall over a full export beside what it must cost at
// the least: a search of the same texts, and a durable write.
func BenchmarkRecall(b *testing.B) {
	d := cortextest.NewDevice(b).WithModel()
	c := client{TB: b}
	archive, err := cortex.Open(b.Context(), d.Archive, cortex.Options{ModelDir: cortextest.ModelDir(b)})
	c.check(err)
	who, does, what := strings.Fields("Ana Ben Cleo Dev Eli Fay Gus Hana Ivo Jun"), strings.Fields("likes sells paints repairs collects fears rents studies hides ships"),
		strings.Fields("violins tulips kayaks maps clocks cheeses lanterns bicycles stamps telescopes")
	var drafts []cortex.Draft
	var copies []cortex.Copy
	for i := range disclosure.MaxItems {
		text := fmt.Sprintf("%s %s old %s from the market, mostly at weekends", who[i%10], does[i/10%10], what[i/100])
		drafts, copies = append(drafts, cortex.Draft{Text: text}), append(copies, cortex.Copy{Text: text})
	}
	_, err = archive.IngestBatch(b.Context(), drafts)
	c.check(err)
	_, err = archive.Lend(b.Context(), copies...)
	c.check(errors.Join(err, archive.Embed(b.Context(), nil), archive.Close()))
	query := func(i int) string { return fmt.Sprintf("who %s %s?", does[i%10], what[i/10%10]) }

	d.Env = append(d.Env, "CORTEX_GATEWAY_TOKEN="+staticToken)
	endpoint, _ := d.Start("gateway", "serve", "--port", "0", "--daily-requests", "1000000", "--daily-disclosures", "1000")
	c.base = strings.TrimSuffix(endpoint, "/mcp")
	local := d.MCP()
	for name, call := range map[string]func(int){
		"gateway": func(i int) { c.equal(len(c.call("recall_memory", object{"query": query(i)}).recalled()), 3) },
		"search":  func(i int) { local.Call(nil, "memory_search", object{"query": query(i), "limit": 3}) },
		"write":   func(int) { local.Call(nil, "belief_observe", object{"key": rand.Text(), "supports": true}) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				call(i)
			}
		})
	}
}
