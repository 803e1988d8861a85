package ops

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cortex"
)

func emptySession(t *testing.T) *Session {
	archive, err := cortex.Open(t.Context(), filepath.Join(t.TempDir(), "archive.db"), cortex.Options{NoEmbeddings: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { archive.Close() })
	return &Session{Archive: archive}
}

func TestArgumentErrorsNameTheCause(t *testing.T) {
	s := emptySession(t)
	for _, c := range []struct{ tool, arguments, want string }{
		{"memory_ingest", `{}`, `"text" is required`},
		{"memory_ingest", `{"text":null}`, `"text" is required`},
		{"memory_ingest", `{"text":""}`, "text is empty"},
		{"memory_ingest", `{"text":"\ud800"}`, "not valid UTF-8"},
		{"memory_ingest", `{"text":"a","tags":"b"}`, `"tags" must be of type array`},
		{"memory_ingest", `{"text":"a","privacy":"secret"}`, "use private, shared or public"},
		{"memory_ingest", `{"text":"a","time":"01/02/2026"}`, "not a time"},
		{"memory_ingest", `{"text":"a","keep_secrets":true}`, `no argument "keep_secrets"`},
		{"memory_ingest", `[]`, "must be a JSON object"},
		{"memory_ingest_batch", `{"items":[{"text":"a"},{"text":5}]}`, `"items/1/text" must be of type string`},
		{"memory_search", `{}`, `give a "query"`},
		{"memory_search", `{"query":"a","limit":1.5}`, "whole number"},
		{"memory_search", `{"query":"a","limit":-1}`, "positive"},
	} {
		if _, err := Find(c.tool).CallJSON(t.Context(), s, []byte(c.arguments)); !errors.Is(err, cortex.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.tool, c.arguments, err, c.want)
		}
	}
}

func TestLenientArguments(t *testing.T) {
	s := emptySession(t)
	if _, err := Ingest.CallJSON(t.Context(), s, []byte(`{"text":"late snack","time":"2026-03-31 23:30","privacy":"Private","tags":null}`)); err != nil {
		t.Fatal(err)
	}
	for _, arguments := range []string{`{"query":"snack","limit":5.0}`, `{"query":"snack","limit":1e30,"since":null}`, `{"since":"2026-03-31","until":"2026-03-31"}`} {
		if out, err := Search.CallJSON(t.Context(), s, []byte(arguments)); err != nil || out.(Items).Total != 1 {
			t.Errorf("%s: %+v, %v", arguments, out, err)
		}
	}
}

func TestCapabilities(t *testing.T) {
	s := emptySession(t)
	permitted := func() (names string) {
		for _, op := range []*Entry{Search.Entry, Ingest.Entry, Delete.Entry} {
			if _, err := op.CallJSON(t.Context(), s, nil); !errors.Is(err, ErrDenied) {
				names += strings.TrimPrefix(op.Name, "memory_") + " "
			}
		}
		return strings.TrimSpace(names)
	}
	if got := permitted(); got != "search ingest delete" {
		t.Errorf("with no file: %q", got)
	}
	for file, want := range map[string]string{
		`{"version":1,"grants":["all"]}`:                            "search ingest delete",
		"\uFEFF{\"version\":1,\r\n\"grants\":[\"read\"]}\r\n":       "search",
		`{"version":1,"grants":["read","memory_ingest","plugins"]}`: "search ingest",
		`{"version":1,"grants":[]}`:                                 "",
		`{"version":1,"grants":["all"],"deny":["write"]}`:           "",
		`{"version":2,"grants":["all"]}`:                            "",
		`{"version":1,"grants":["all"]`:                             "",
		``:                                                          "",
	} {
		if err := os.WriteFile(filepath.Join(filepath.Dir(s.Archive.Path()), "capabilities.json"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := permitted(); got != want {
			t.Errorf("%q permits %q, want %q", file, got, want)
		}
	}
	t.Setenv("CORTEX_CAPABILITIES_FILE", filepath.Join(t.TempDir(), "missing.json"))
	if got := permitted(); got != "" {
		t.Errorf("a named file that is missing permits %q", got)
	}
}
