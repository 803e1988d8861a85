package web

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"

	"cortex"
	"cortex/internal/ops"
)

// apiRoutes returns the documented routes: every tool by its name, and the
// everyday ones also where programs written for the Rust Cortex expect them.
func apiRoutes() []route {
	routes := []route{
		at("GET /v1/stats", ops.Stats.Entry),
		at("POST /v1/memories", ops.Ingest.Entry),
		at("GET /v1/memories", ops.List.Entry),
		at("GET /v1/memories/recent", ops.List.Entry),
		at("POST /v1/memories/search", ops.Search.Entry),
		at("GET /v1/memories/context", ops.Context.Entry),
		at("GET /v1/memories/{id}", ops.Get.Entry),
		at("DELETE /v1/memories/{id}", ops.Delete.Entry),
		at("POST /v1/memories/consolidate", ops.Consolidate.Entry),
		at("POST /v1/memories/compress", ops.Compress.Entry),
		at("POST /v1/memories/infer", ops.Infer.Entry),
		at("POST /v1/facts", addFact.Entry),
		at("POST /v1/facts/contradictions", ops.CheckContradiction.Entry),
		at("POST /v1/preferences", ops.SetPreference.Entry),
		at("POST /v1/relationships/extract", ops.ExtractRelationships.Entry),
		at("POST /v1/people", ops.ResolvePerson.Entry),
		at("GET /v1/people", listPeople.Entry),
		at("GET /v1/beliefs", ops.ListBeliefs.Entry),
		at("POST /v1/beliefs/observe", observe.Entry),
		at("POST /api/quick-note", quickNote.Entry),
		download("/v1/export", "application/json", "Export in the Rust Cortex's JSON, which has no room for earlier versions.", exportOriginal),
		download("/v1/backup", "application/x-ndjson", "Download a complete backup, as `cortex export` writes it.",
			func(ctx context.Context, a *cortex.Archive, w io.Writer) error { return a.Export(ctx, w) }),
		{
			method: http.MethodPost, path: "/v1/import", spec: &importSpec,
			input: reflect.TypeFor[exportFile](), output: reflect.TypeFor[imported](), call: importJSON,
		},
	}
	for _, op := range ops.All() {
		routes = append(routes, at("POST /v1/tools/"+op.Name, op))
	}
	return routes
}

func download(path, mediaType, description string, stream func(context.Context, *cortex.Archive, io.Writer) error) route {
	spec := &ops.Spec{Name: "memory_export", Title: "Export", Description: description, Group: ops.Read}
	return route{method: http.MethodGet, path: path, spec: spec, input: reflect.TypeFor[struct{}](), stream: stream, mediaType: mediaType}
}

var addFact = ops.New(ops.AddFact.Spec, func(ctx context.Context, s *ops.Session, in ops.FactInput) (ops.Claimed, error) {
	in.Channel = cmp.Or(in.Channel, "http")
	return ops.AddFact.Call(ctx, s, in)
})

var quickNote = ops.New(ops.Ingest.Spec, func(ctx context.Context, s *ops.Session, in ops.IngestInput) (ops.Saved, error) {
	in.Channel = cmp.Or(in.Channel, "quick-note")
	out, err := ops.Ingest.Call(ctx, s, in)
	out.Status = "remembered"
	return out, err
})

var observe = ops.New(ops.Observe.Spec, func(ctx context.Context, s *ops.Session, in ops.ObservationInput) (ops.Belief, error) {
	b, err := ops.Observe.Call(ctx, s, in)
	return ops.Belief{Key: b.Key, Probability: b.Probability, Observations: b.Count}, err
})

type people struct {
	People []ops.Resolved `json:"people"`
	Total  int            `json:"total"`
}

var listPeople = ops.New(ops.ListPeople.Spec, func(ctx context.Context, s *ops.Session, in struct{}) (people, error) {
	all, err := ops.ListPeople.Call(ctx, s, in)
	out := people{Total: all.Total}
	for _, p := range all.People {
		out.People = append(out.People, ops.Resolved{ID: p.ID, Name: p.Name, Identities: p.Channels})
	}
	return out, err
})

var importSpec = ops.Spec{
	Name: "memory_import", Title: "Import", Group: ops.Write,
	Description: "Import the Rust Cortex's export, a backup, or any other JSON that `cortex import` reads. A second time adds nothing.",
}

// An exportFile stands for the body of an import, which has no Go type.
type exportFile struct{}

type imported struct {
	Status string              `json:"status"`
	Counts counts              `json:"counts"`
	Report cortex.ImportReport `json:"report"`
}

type counts struct {
	Memories int `json:"memories"`
	People   int `json:"people"`
	Beliefs  int `json:"beliefs"`
	Patterns int `json:"patterns"`
}

func importJSON(ctx context.Context, s *ops.Session, body []byte) (any, error) {
	if err := s.Permit(&importSpec); err != nil {
		return nil, err
	}
	report, err := s.Archive.ImportJSON(ctx, bytes.NewReader(body), cortex.ImportOptions{SkipDefaults: true})
	return imported{"imported", counts{Memories: report.Added, People: report.People, Beliefs: report.Beliefs}, report}, err
}
