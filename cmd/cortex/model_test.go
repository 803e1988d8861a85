package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cortex/internal/cortextest"
)

type embeddingStats struct {
	Embeddings struct {
		Active   bool `json:"semantic_search_active"`
		Embedded int  `json:"embedded_memories"`
		Pending  int
	}
}

// awaitStats polls until done is satisfied.
func awaitStats(t *testing.T, client *cortextest.Client, done func(embeddingStats) bool) (stats embeddingStats) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if client.Call(&stats, "memory_stats", nil); done(stats) {
			return stats
		}
	}
	t.Fatalf("still waiting at %+v", stats)
	return stats
}

func allEmbedded(s embeddingStats) bool { return s.Embeddings.Active && s.Embeddings.Pending == 0 }

const (
	vetNote     = "Took the puppy in for her vaccinations"
	vetQuestion = "dog got shots at the vet"
)

func TestSearchByMeaningFromTheCommandLine(t *testing.T) {
	d := cortextest.NewDevice(t).WithModel()
	d.Run("ingest", strings.Repeat("The quarterly figures were discussed at length. ", 200)+vetNote+".")
	d.Run("ingest", "The boiler needs a new valve")
	if out := d.Run("search", vetQuestion); !strings.Contains(out, vetNote) || strings.Contains(out, "boiler") {
		t.Errorf("the end of a long text was not found: %.200s", out)
	}
}

func TestServerWorksWhileTheModelDownloads(t *testing.T) {
	source, arrive := cortextest.ModelDir(t), make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-arrive:
			http.ServeFile(w, r, filepath.Join(source, path.Base(r.URL.Path)))
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(hub.Close)
	d := cortextest.NewDevice(t)
	d.Env = append(d.Env, "CORTEX_NO_EMBEDDINGS=", "HF_ENDPOINT="+hub.URL)

	// A session that ends before the download does ends at once, with a clean stdout.
	outcome := d.Try(handshake+toolCall(1, "memory_ingest", cortextest.Args{"text": vetNote}), "mcp")
	if outcome.Status != 0 || strings.Count(outcome.Stdout, "\n") != 2 || strings.Count(outcome.Stdout, `{"jsonrpc":"2.0"`) != 2 {
		t.Fatal(outcome)
	}
	client := d.MCP()
	if reply := client.Call(nil, "memory_search", cortextest.Args{"query": "puppy"}); !strings.Contains(reply, vetNote) || !strings.Contains(reply, "keywords only") {
		t.Errorf("before the model: %s", reply)
	}
	close(arrive)
	awaitStats(t, client, allEmbedded)
	if reply := client.Call(nil, "memory_search", cortextest.Args{"query": vetQuestion}); !strings.Contains(reply, vetNote) || strings.Contains(reply, "keywords only") {
		t.Errorf("with the model: %s", reply)
	}
}

func TestEmbeddingResumesAfterAKill(t *testing.T) {
	d := cortextest.NewDevice(t)
	items := []cortextest.Args{{"text": vetNote}}
	for i := range 999 {
		items = append(items, cortextest.Args{"text": fmt.Sprint("Invoice ", i, " was paid", strings.Repeat(", and filed", 15))})
	}
	d.Try(handshake+toolCall(1, "memory_ingest_batch", cortextest.Args{"items": items}), "mcp")

	first := d.WithModel().MCP()
	first.Save("wake the worker")
	before := awaitStats(t, first, func(s embeddingStats) bool { return s.Embeddings.Embedded > 1 })
	check(t, first.Server.Process.Kill())

	second := d.MCP()
	if after := awaitStats(t, second, func(embeddingStats) bool { return true }); after.Embeddings.Embedded < before.Embeddings.Embedded {
		t.Errorf("%+v before the kill, %+v after", before, after)
	}
	awaitStats(t, second, allEmbedded)
	if found := second.Search(vetQuestion); len(found) == 0 || found[0] != vetNote {
		t.Errorf("found %q", found)
	}
}
