package web_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex/internal/cortextest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An api is a running `cortex serve`.
type api struct {
	*cortextest.Device
	t          *testing.T
	url, token string
}

func serve(t *testing.T, env ...string) api {
	a := api{Device: cortextest.NewDevice(t), t: t}
	a.Env = append(a.Env, env...)
	a.url, _ = a.Start("serve", "--port", "0")
	token, err := os.ReadFile(a.beside("api-token"))
	check(t, err)
	a.token = strings.TrimSpace(string(token))
	return a
}

func (a api) beside(name string) string { return filepath.Join(filepath.Dir(a.Archive), name) }

// do sends "METHOD /path" with the token, and with headers given as names and values in turn.
func (a api) do(target, body string, headers ...string) (int, string) {
	a.t.Helper()
	method, path, _ := strings.Cut(target, " ")
	request, err := http.NewRequest(method, a.url+path, strings.NewReader(body))
	check(a.t, err)
	request.Header.Set("Authorization", "Bearer "+a.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultClient.Do(request)
	check(a.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	check(a.t, err)
	return response.StatusCode, string(reply)
}

func (a api) want(target, body string, status int, part string, headers ...string) string {
	a.t.Helper()
	got, reply := a.do(target, body, headers...)
	if got != status || !strings.Contains(reply, part) {
		a.t.Errorf("%s %.100s %v: got %d %.300s\nwant %d with %s", target, body, headers, got, reply, status, part)
	}
	return reply
}

func TestRoutes(t *testing.T) {
	a := serve(t)
	var saved struct{ ID string }
	check(t, json.Unmarshal([]byte(a.want("POST /v1/memories", `{"text": "Mira keeps bees", "channel": "slack", "user_id": "U1", "tags": ["hobby"], "time": "2026-05-01"}`, 200, `"tier":"episodic"`)), &saved))
	const fact = `{"subject": "User", "predicate": "works_at", "object": "Cedar Bank"}`
	for _, c := range []struct {
		target, body string
		status       int
		part         string
	}{
		{"GET /health", "", 200, `"engine":"cortex"`},
		{"GET /v1/stats", "", 200, `"total":1`},
		{"POST /v1/memories/search", "\uFEFF" + `{"query": "bees", "limit": 5}`, 200, saved.ID},
		{"GET /v1/memories/context?max_tokens=500", "", 200, `{"context":"`},
		{"GET /v1/memories/recent", "", 200, saved.ID},
		{"GET /v1/memories?tags=hobby&tags=work", "", 200, `"results":[]`},
		{"GET /v1/memories/" + saved.ID, "", 200, `"history":[]`},
		{"POST /v1/tools/memory_timeline", "", 200, `{"days":[{"date":"2026-05-01","count":1}]}`},
		{"POST /v1/memories/consolidate", "", 200, "{"},
		{"POST /v1/memories/compress", "{}", 200, "{"},
		{"POST /v1/memories/infer", `{"text": "I live in Oslo"}`, 200, `"object":"Oslo"`},
		{"POST /v1/facts", fact, 200, `"triple":"User works_at Cedar Bank"`},
		{"GET /v1/memories?channel=http", "", 200, "Cedar Bank"},
		{"POST /v1/facts/contradictions", strings.Replace(fact, "Cedar", "Birch", 1), 200, `"has_conflict":true`},
		{"POST /v1/preferences", `{"key": "tea", "value": "green"}`, 200, `"preference":"tea = green"`},
		{"POST /v1/relationships/extract", `{"text": "Ana is married to Ben"}`, 200, "Ben"},
		{"POST /v1/people", `{"name": "Mira", "channel": "slack", "channel_user_id": "U1"}`, 200, `"name":"Mira"`},
		{"GET /v1/people", "", 200, `"identities":[{"channel":"slack","user_id":"U1"}]`},
		{"POST /v1/beliefs/observe", `{"key": "likes_honey", "supports": true, "strength": 0.8}`, 200, `"probability":0.9,"observations":1`},
		{"GET /v1/beliefs?threshold=0.95", "", 200, `"total":0`},
		{"POST /api/quick-note", `{"text": "Buy smoker fuel"}`, 200, `"status":"remembered"`},
		{"DELETE /v1/memories/" + saved.ID, "", 200, `"status":"deleted"`},

		{"GET /v1/memories/" + saved.ID, "", 404, "not found"},
		{"DELETE /v1/memories/search", "", 405, "use POST"},
		{"POST /api/quick-note", `{"text": " "}`, 400, "empty"},
		{"POST /v1/memories", `{"text": "a`, 400, "not valid JSON"},
		{"POST /v1/memories", "{\"text\": \"\xff\"}", 400, "UTF-8"},
		{"POST /v1/memories", `{"text": "` + strings.Repeat("a", 100_001) + `"}`, 400, "limit"},
		{"POST /v1/memories", `{"text": "a", "namespace": "muse-export"}`, 409, "muse-export"},
		{"POST /v1/memories/search", `{"query": "a", "namspace": "work"}`, 400, "namspace"},
		{"GET /v1/memories?limit=many", "", 400, "limit"},
		{"GET /v1/memories?namspace=work", "", 400, "namspace"},
		{"POST /v1/import", `{"what": 1}`, 400, "error"},
	} {
		a.want(c.target, c.body, c.status, c.part)
	}
}

func TestExportsRoundTrip(t *testing.T) {
	source := serve(t)
	source.want("POST /v1/memories", `{"text": "I moved to Oslo", "speaker": "Mira", "privacy": "shared", "scope": "home", "user_id": "U1", "tags": ["life"]}`, 200, "")
	source.want("POST /v1/preferences", `{"key": "tea", "value": "green"}`, 200, "")
	source.want("POST /v1/beliefs/observe", `{"key": "likes_honey", "supports": false}`, 200, "")
	for path, part := range map[string]string{"/v1/export": `"stats":{"memories":2,"people":1,"beliefs":1`, "/v1/backup": "cortex-backup"} {
		export, copied := source.want("GET "+path, "", 200, part), serve(t)
		copied.want("POST /v1/import", export, 200, `"counts":{"memories":2`)
		copied.want("POST /v1/import", export, 200, `"counts":{"memories":0`)
		copied.want("GET /v1/memories?speaker=Mira&tags=life", "", 200, `"privacy":"shared","scope":"home"`)
		for _, same := range []string{"GET /v1/beliefs", "GET /v1/people", "GET /v1/stats"} {
			copied.want(same, "", 200, source.want(same, "", 200, ""))
		}
	}
}

func TestAnImportDoesNotShareLaterMemories(t *testing.T) {
	source, empty := serve(t), serve(t)
	source.Run("privacy", "shared", "--default", "--namespace", "home")
	const note = `{"text": "The spare key is under the pot", "namespace": "home"}`
	source.want("POST /v1/memories", note, 200, "")
	source.want("GET /v1/memories?privacy=shared", "", 200, "spare key")
	empty.want("POST /v1/import", source.want("GET /v1/backup", "", 200, "default_privacy"), 200, "")
	empty.want("POST /v1/memories", strings.Replace(note, "pot", "mat", 1), 200, "")
	empty.want("GET /v1/memories?privacy=private", "", 200, "under the mat")
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	a := serve(t)
	var document struct{ Paths map[string]map[string]any }
	check(t, json.Unmarshal([]byte(a.want("GET /openapi.json", "", 200, "/v1/tools/memory_search", "Authorization", "")), &document))
	delete(document.Paths, "/health")
	targets := []string{"POST /mcp", "POST /dashboard/api/gateway_state", "POST /dashboard/api/gateway_off"}
	for path, methods := range document.Paths {
		for method := range methods {
			targets = append(targets, strings.ToUpper(method)+" "+path)
		}
	}
	for _, target := range targets {
		for _, wrong := range []string{"", "Bearer", "Bearer " + a.token[1:], "Basic " + a.token} {
			a.want(target, "{}", 401, "error", "Authorization", wrong)
		}
	}
	if info, err := os.Stat(a.beside("api-token")); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
		t.Errorf("the token's file: %v, %v", info, err)
	}
	a.url, _ = a.Start("serve", "--port", "0")
	a.want("GET /v1/stats", "", 200, "total")

	a.Env = append(a.Env, "CORTEX_API_TOKEN=short")
	if outcome := a.Try("", "serve", "--port", "0"); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "at least 16") {
		t.Errorf("with a short token: %v", outcome)
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	a := serve(t, "CORTEX_ALLOWED_HOSTS=nas.example, other.example")
	for host, status := range map[string]int{"localhost:1": 200, "[::1]:1": 200, "NAS.example:8": 200, "evil.example": 403, "localhost.evil.example": 403} {
		a.want("GET /v1/stats", "", status, "", "Host", host)
	}
	for origin, status := range map[string]int{a.url: 200, "http://127.0.0.1:1": 403, "https://evil.example": 403, "null": 403} {
		a.want("POST /v1/memories", `{"text": "from `+origin+`"}`, status, "", "Origin", origin)
	}
	a.want("GET /v1/stats", "", 200, `"total":1`)
}

func TestCapabilitiesApply(t *testing.T) {
	a := serve(t)
	a.want("POST /dashboard/api/gateway_off", "", 200, "")
	a.want("POST /dashboard/api/gateway_on", "", 403, "cortex ui")
	for policy, statuses := range map[string][2]int{`{"version": 1, "grants": ["read"]}`: {200, 403}, `{"version": 1, "grants": ["write"]}`: {403, 200}, `{`: {403, 403}} {
		check(t, os.WriteFile(a.beside("capabilities.json"), []byte(policy), 0o600))
		for _, read := range []string{"GET /v1/export", "GET /v1/backup", "GET /v1/people", "POST /v1/tools/memory_list"} {
			a.want(read, "", statuses[0], "")
		}
		a.want("POST /api/quick-note", `{"text": "a note"}`, statuses[1], "")
		a.want("POST /v1/import", `{"version": "cortex-export-v1", "memories": []}`, statuses[1], "")
		a.want("POST /dashboard/api/gateway_state", "", 403, "")
	}
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPOverHTTP(t *testing.T) {
	a := serve(t)
	a.Run("ingest", "Mira keeps bees")
	transport := &mcp.StreamableClientTransport{Endpoint: a.url + "/mcp", HTTPClient: &http.Client{Transport: withToken(a.token)}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "memory_search", Arguments: cortextest.Args{"query": "bees"}})
	check(t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "Mira keeps bees") {
		t.Errorf("got %s", text)
	}
	result, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "muse_share", Arguments: cortextest.Args{"texts": []string{"a note"}}})
	check(t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "cannot be asked") {
		t.Errorf("sharing without the person gave %s", text)
	}
}

// SCHEMATHESIS_ARGS replaces the quick settings, for a longer run.
func TestSchemathesis(t *testing.T) {
	program := cortextest.Program(t, "schemathesis")
	if testing.Short() {
		t.Skip("it runs no code in this process")
	}
	a := serve(t)
	settings := cmp.Or(os.Getenv("SCHEMATHESIS_ARGS"), "--seed 1 --max-examples 4 --phases fuzzing")
	run := exec.Command(program, append([]string{"run", a.url + "/openapi.json", "--checks", "all", "-H", "Authorization: Bearer " + a.token}, strings.Fields(settings)...)...)
	run.Dir = t.TempDir()
	out, err := run.CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	_, summary, _ := strings.Cut(string(out), "SUMMARY")
	t.Log(summary)
}
