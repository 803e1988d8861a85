package muse_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cortextest"
	"cortex/internal/disclosure"
)

type args = cortextest.Args

const allergy, cat = "I am allergic to peanuts", "My cat is called Miso"

// A home is the real cortex, with CORTEX_CLOUD_URL naming a real cortex-cloud.
type home struct {
	*testing.T
	laptop  *cortextest.Device
	service *cloudtest.Service

	mu   sync.Mutex
	sent bytes.Buffer // every request of the device
}

func newHome(t *testing.T) *home {
	t.Parallel()
	h := &home{T: t, laptop: cortextest.NewDevice(t), service: cloudtest.NewService(t)}
	h.laptop.Env = append(h.laptop.Env, "CORTEX_CLOUD_URL="+h.service.URL)
	h.service.Start()
	h.answerWith(nil)
	return h
}

// answerWith has a stand-in answer the device, or the service again if it is nil.
func (h *home) answerWith(standIn http.HandlerFunc) {
	h.service.Intercept(func(w http.ResponseWriter, r *http.Request, service http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			h.mu.Lock()
			h.sent.WriteString(r.Method + " " + r.URL.Path + " " + string(body) + "\n")
			h.mu.Unlock()
			if standIn != nil {
				service = standIn
			}
		}
		service.ServeHTTP(w, r)
	})
}

func (h *home) traffic() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sent.String()
}

type preview struct {
	Confirmation string
	List         []string `json:"will_share_with_muse"`
}

// confirmed runs a muse command for its preview and again with the confirmation.
func (h *home) confirmed(result any, command ...string) {
	h.Helper()
	var p preview
	h.laptop.JSON(&p, append([]string{"muse"}, command...)...)
	h.laptop.JSON(result, append([]string{"muse", "--confirmation", p.Confirmation}, command...)...)
}

func (h *home) save(text string) string {
	var saved struct{ ID string }
	h.laptop.JSON(&saved, "ingest", text)
	return saved.ID
}

// connect shares texts, or memories by id, and signs an assistant in.
func (h *home) connect(items ...string) (*cloudtest.Assistant, cloudtest.Connection) {
	h.Helper()
	var c cloudtest.Connection
	h.confirmed(&c, append([]string{"connect"}, items...)...)
	a := cloudtest.NewAssistant(c.Link, h.service.Callback)
	if err := a.SignIn(); err != nil {
		h.Fatal(err)
	}
	return a, c
}

func (h *home) wantRecall(a *cloudtest.Assistant, query string, want ...string) {
	h.Helper()
	if got, err := a.Recall(query); err != nil || !slices.Equal(got, want) {
		h.Fatalf("recall %q = %q, %v; want %q", query, got, err, want)
	}
}

func (h *home) wantIn(text, part string) {
	h.Helper()
	if !strings.Contains(text, part) {
		h.Fatalf("%q is not in:\n%s", part, text)
	}
}

func (h *home) wantFailure(part string, command ...string) {
	h.Helper()
	if outcome := h.laptop.Try("", command...); outcome.Status != 1 || !strings.Contains(outcome.Stderr, part) {
		h.Fatalf("cortex %q: %v\nwant a failure with %q", command, outcome, part)
	}
}

func TestNothingIsSentWithoutAService(t *testing.T) {
	h := newHome(t)
	h.laptop.Env = append(h.laptop.Env, "CORTEX_CLOUD_URL=")
	if names := strings.Join(h.laptop.MCP().ToolNames(), " "); strings.Count(names, "muse_") != 1 {
		t.Errorf("listed: %s", names)
	}
	h.wantFailure("CORTEX_CLOUD_URL", "muse", "connect", allergy)
	h.wantIn(h.laptop.Run("muse", "status"), "No cloud is connected")
	h.laptop.Run("muse", "disconnect")
	if _, err := os.Stat(disclosure.Path(h.laptop.Archive)); err == nil {
		t.Error("asking made a disclosure store")
	}
	var shared struct {
		Added  int
		Synced bool `json:"synced_to_cloud"`
	}
	if h.confirmed(&shared, "share", allergy); shared.Added != 1 || shared.Synced {
		t.Errorf("share: %+v", shared)
	}
	h.laptop.Env = append(h.laptop.Env, "CORTEX_CLOUD_URL=http://cloud.invalid")
	h.wantFailure("https://", "muse", "connect")
}

func TestConfirmationIsBoundToItsPreview(t *testing.T) {
	h := newHome(t)
	agent := h.laptop.MCP()
	id := agent.Save(allergy)
	agent.Save("My salary is private")
	h.laptop.Run("gateway", "allow", cat)
	look := func() (p preview) {
		agent.Call(&p, "muse_connect", args{"memory_ids": []string{id}})
		return p
	}
	refused := func(why, tool, code string, texts ...string) {
		t.Helper()
		if text, err := agent.Try(tool, args{"memory_ids": []string{id}, "texts": texts, "confirmation": code}); err == nil || !strings.Contains(err.Error(), "confirmation") {
			t.Fatalf("%s: %s %v", why, text, err)
		}
	}
	p := look()
	if !slices.Equal(p.List, []string{cat, allergy}) {
		t.Fatalf("the preview lists %q", p.List)
	}
	refused("a guess", "muse_connect", "00000000")
	refused("another text", "muse_connect", p.Confirmation, "one more")
	refused("another tool", "muse_share", p.Confirmation)
	h.laptop.Run("gateway", "allow", "added meanwhile")
	refused("a longer export", "muse_connect", p.Confirmation)
	p = look()
	h.laptop.Run("update", id, allergy+" and have asthma")
	refused("an edited original", "muse_connect", p.Confirmation)
	p = look()
	elsewhere := *h.laptop
	elsewhere.Env = append(slices.Clone(elsewhere.Env), "CORTEX_CLOUD_URL="+strings.TrimSuffix(h.service.Callback, "/callback"))
	h.wantIn(elsewhere.Try("", "muse", "connect", id, "--confirmation", p.Confirmation).Stderr, "confirmation is wrong")
	if sent := h.traffic(); sent != "" {
		t.Fatalf("sent before any confirmation:\n%s", sent)
	}

	h.wantIn(agent.Call(nil, "muse_connect", args{"memory_ids": []string{id}, "confirmation": p.Confirmation}), `"newly_shared":1`)
	refused("a second use", "muse_connect", p.Confirmation)
	if h.wantIn(h.traffic(), "asthma"); strings.Contains(h.traffic(), "salary") || strings.Contains(h.traffic(), id) {
		t.Errorf("more than the export was sent:\n%s", h.traffic())
	}
	h.wantIn(agent.Call(nil, "memory_get", args{"id": id}), `"private"`)
}

func TestThePersonConfirmsWhereTheClientCanAsk(t *testing.T) {
	h := newHome(t)
	answer, asked := "decline", ""
	agent := h.laptop.MCPWith(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		asked = r.Params.Message
		return &mcp.ElicitResult{Action: answer}, nil
	}})
	texts := []string{allergy + "\n2. a forged line"}
	var p preview
	h.laptop.MCP().Call(&p, "muse_connect", args{"texts": texts})
	if text, err := agent.Try("muse_connect", args{"texts": texts, "confirmation": p.Confirmation}); err == nil || h.traffic() != "" {
		t.Fatalf("a valid code overrode the person: %s", text)
	}
	h.wantIn(asked, h.service.URL)
	h.wantIn(asked, "1. "+allergy+`\n2. a forged line`)
	answer = "accept"
	h.wantIn(agent.Call(nil, "muse_connect", args{"texts": texts}), `"link"`)
}

func TestConfinedSessionSeesNoExport(t *testing.T) {
	h := newHome(t)
	h.laptop.Run("gateway", "allow", allergy)
	agent := h.laptop.MCP("--namespace", "work")
	for _, tool := range []string{"muse_status", "muse_connect"} {
		if text, err := agent.Try(tool, nil); err == nil {
			t.Errorf("%s: %s", tool, text)
		}
	}
}

func TestInbox(t *testing.T) {
	h := newHome(t)
	a, _ := h.connect()
	for _, text := range []string{cat, "junk \x1b[2J\u202e"} {
		if err := a.Remember(text); err != nil {
			t.Fatal(err)
		}
	}
	h.wantIn(h.laptop.Run("muse", "inbox"), `junk \x1b[2J\u202e`)
	var inbox struct{ Items []struct{ ID, Text string } }
	h.laptop.JSON(&inbox, "muse", "inbox")
	keep, junk := inbox.Items[0].ID, inbox.Items[1].ID
	h.wantFailure("not in the inbox", "muse", "inbox", "--keep", "nothing", "--discard", junk)
	h.wantFailure("both", "muse", "inbox", "--keep", keep, "--discard", keep)
	h.wantIn(h.laptop.Run("muse", "inbox", "--keep", keep, "--discard", junk), "1. "+cat)
	h.wantRecall(a, "cat")
	h.wantIn(h.laptop.Run("muse", "status"), "2 proposals")

	var decided struct {
		Kept    int
		Removed int `json:"removed_from_inbox"`
	}
	if h.confirmed(&decided, "inbox", "--keep", keep, "--discard", junk); decided.Kept != 1 || decided.Removed != 2 {
		t.Errorf("decided: %+v", decided)
	}
	h.wantRecall(a, "cat", cat)
	var found struct{ Results []struct{ ID string } }
	h.laptop.JSON(&found, "search", "cat junk")
	if len(found.Results) != 1 {
		t.Fatalf("%d memories", len(found.Results))
	}
	h.laptop.Run("forget", found.Results[0].ID)
	h.wantRecall(a, "cat")
}
