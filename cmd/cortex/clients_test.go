package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cortex/internal/cortextest"
)

func TestOfficialClients(t *testing.T) {
	for script, probe := range map[string][]string{
		"python_client.py":      {"python3", "-c", "import mcp"},
		"typescript_client.cjs": {"node", "-e", `require("@modelcontextprotocol/sdk/client/index.js")`},
	} {
		t.Run(script, func(t *testing.T) {
			cortextest.Need(t, exec.Command(probe[0], probe[1:]...).Run() == nil, probe[0]+" with the MCP SDK")
			d := cortextest.NewDevice(t)
			client := exec.Command(probe[0], filepath.Join("testdata", "clients", script), d.Binary)
			client.Env = d.Command().Env
			out, err := client.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "memory_search") || !strings.HasSuffix(string(out), "The spare key is with Noor\n") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestEverydayToolsAreFewAndSmall(t *testing.T) {
	client := cortextest.NewDevice(t).MCP()
	list, err := client.ListTools(t.Context(), nil)
	check(t, err)
	encoded, _ := json.Marshal(list.Tools)
	if len(list.Tools) > 12 || len(encoded) > 8000 {
		t.Errorf("%d tools in %d bytes", len(list.Tools), len(encoded))
	}
	names := client.ToolNames()
	for _, name := range strings.Fields("memory_context memory_ingest memory_search fact_add preference_set belief_observe person_resolve memory_consolidate sync_enable muse_connect") {
		if !slices.Contains(names, name) {
			t.Errorf("%s is not listed", name)
		}
	}
	client.Call(nil, "memory_stats", nil) // not listed, but callable
}

// Gemini refuses a list of types and Claude a combinator, and one such tool
// fails the whole request.
func TestSchemasSuitEveryClient(t *testing.T) {
	list, err := cortextest.NewDevice(t).MCP("--tools", "all").ListTools(t.Context(), nil)
	check(t, err)
	var walk func(at string, schema map[string]any)
	walk = func(at string, schema map[string]any) {
		for keyword := range schema {
			if !slices.Contains([]string{"type", "description", "properties", "required", "items", "enum"}, keyword) {
				t.Errorf("%s has %s", at, keyword)
			}
		}
		switch kind, _ := schema["type"].(string); kind {
		case "":
			t.Errorf("%s has the type %v", at, schema["type"])
		case "array":
			walk(at+"[]", schema["items"].(map[string]any))
		case "object":
			for name, property := range schema["properties"].(map[string]any) {
				walk(at+"."+name, property.(map[string]any))
			}
		}
	}
	for _, tool := range list.Tools {
		schema := tool.InputSchema.(map[string]any)
		if walk(tool.Name, schema); schema["type"] != "object" || tool.Description == "" || tool.Annotations.Title == "" {
			t.Errorf("%s is not fully described", tool.Name)
		}
	}
	if len(list.Tools) < 36 {
		t.Errorf("only %d tools", len(list.Tools))
	}
}

// A client that closes its end leaves nothing running.
func TestSessionsEndWithTheirInput(t *testing.T) {
	d := cortextest.NewDevice(t).WithModel()
	for i := range 20 {
		// Try returns once every process that holds the output has ended.
		if outcome := d.Try(handshake+toolCall(1, "memory_ingest", cortextest.Args{"text": fmt.Sprint("note ", i)}), "mcp"); outcome.Status != 0 {
			t.Fatal(outcome)
		}
	}
	var stats embeddingStats
	if d.JSON(&stats, "stats"); stats.Embeddings.Embedded != 20 {
		t.Errorf("got %+v", stats)
	}
}
