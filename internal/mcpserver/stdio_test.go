package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex"
	"cortex/internal/ops"
)

var (
	_ = ops.Define(ops.Spec{Name: "test_panic", Group: ops.Read}, func(context.Context, *ops.Session, struct{}) (ops.Text, error) {
		panic("boom")
	})
	_ = ops.Define(ops.Spec{Name: "test_confirm", Group: ops.Write}, func(ctx context.Context, s *ops.Session, _ struct{}) (ops.Text, error) {
		if s.Confirm == nil {
			return "cannot ask", nil
		}
		yes, err := s.Confirm(ctx, "Really?")
		return ops.Text(fmt.Sprint("confirmed: ", yes)), err
	})
)

func newServer(t testing.TB) *mcp.Server {
	archive, err := cortex.Open(t.Context(), filepath.Join(t.TempDir(), "archive.db"), cortex.Options{NoEmbeddings: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { archive.Close() })
	return New(ops.Session{Archive: archive}, Options{Version: "test"})
}

// pipe sends the lines at once, ends the input and returns the lines that came back.
func pipe(t testing.TB, server *mcp.Server, input ...string) []string {
	var out strings.Builder
	if err := ServeStdio(t.Context(), server, strings.NewReader(strings.Join(input, "\n")), &out); err != nil {
		t.Fatal(err)
	}
	replies := strings.FieldsFunc(out.String(), func(r rune) bool { return r == '\n' })
	for _, reply := range replies {
		if !json.Valid([]byte(reply)) || !strings.Contains(reply, `"jsonrpc":"2.0"`) {
			t.Fatalf("not JSON-RPC: %s", reply)
		}
	}
	return replies
}

func expect(t *testing.T, replies []string, want ...string) {
	t.Helper()
	if len(replies) != len(want) {
		t.Fatalf("got %d replies, want %d:\n%s", len(replies), len(want), strings.Join(replies, "\n"))
	}
	for i := range want {
		if !strings.Contains(replies[i], want[i]) {
			t.Errorf("reply %d is %s, want %s in it", i, replies[i], want[i])
		}
	}
}

func initialize(version, capabilities string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"t","version":"1"}}}`,
		version, capabilities) + "\n" + `{"jsonrpc":"2.0","method":"notifications/initialized"}`
}

func call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`

func modern(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s%s}}`, id, method, params, modernMeta)
}

func TestEveryRevision(t *testing.T) {
	server := newServer(t)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		expect(t, pipe(t, server, initialize(version, "{}"), call(1, "memory_stats", "{}")), `"protocolVersion":"`+version, `"structuredContent":{`)
	}
	expect(t, pipe(t, server, modern(1, "server/discover", ""), modern(2, "tools/list", ""), modern(3, "tools/call", `"name":"memory_stats",`)),
		"call memory_context", `"cacheScope":"private"`, `"structuredContent":{`)
}

func TestPipedCallsTakeEffectInOrder(t *testing.T) {
	input, want := []string{initialize("2025-06-18", "{}")}, []string{"instructions"}
	for i := 1; i <= 100; i += 2 {
		input = append(input, call(i, "memory_ingest", fmt.Sprintf(`{"text":"word%d"}`, i)), call(i+1, "memory_search", fmt.Sprintf(`{"query":"word%d"}`, i)))
		want = append(want, `"status":"stored"`, fmt.Sprintf(`"text":"word%d"`, i))
	}
	expect(t, pipe(t, newServer(t), input...), want...)
}

func TestBadLinesFailAlone(t *testing.T) {
	expect(t, pipe(t, newServer(t),
		"\uFEFF"+initialize("2025-03-26", "{}")+"\r", "", "not json", "[]", `{"jsonrpc":"2.0","id":7}`, strings.Repeat("x", maxLine+1),
		call(1, "test_panic", "{}"), call(2, "no_such_tool", "{}"), call(3, "memory_ingest", "{\"text\":\"caf\xe9\"}"),
		`{"jsonrpc":"2.0","id":4,"method":"no/such"}`, "["+call(5, "memory_ingest", `{"text":"a"}`)+`,1,{"jsonrpc":"2.0","id":"p","method":"ping"}]`,
		call(6, "memory_stats", "{}")),
		"serverInfo", "-32700", "-32600", `"id":7`, "64 MiB", "internal error in test_panic", "-32602", "not valid UTF-8", "-32601",
		`"jsonrpc":"2.0"},{"jsonrpc":"2.0","id":"p","result":{}}]`, `"total":1`)
}

func TestEndOfInputEndsWhatWaitsForTheClient(t *testing.T) {
	server := newServer(t)
	expect(t, pipe(t, server, initialize("2025-06-18", `{"elicitation":{}}`), call(1, "test_confirm", "{}"), call(2, "memory_stats", "{}")),
		"serverInfo", "elicitation/create", "the client has gone", `"total":0`)
	replies := pipe(t, server, modern(1, "subscriptions/listen", `"notifications":{"toolsListChanged":true},`), modern(2, "tools/list", ""))
	if !strings.Contains(strings.Join(replies, ""), "memory_search") {
		t.Errorf("a subscription held up the next call: %s", replies)
	}
}

func TestOnlyThePersonConfirms(t *testing.T) {
	server := newServer(t)
	for action, want := range map[string]string{"accept": "confirmed: true", "decline": "confirmed: false", "": "cannot ask"} {
		var options mcp.ClientOptions
		if action != "" {
			options.ElicitationHandler = func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: action}, nil
			}
		}
		toServer, fromClient := io.Pipe()
		toClient, fromServer := io.Pipe()
		go func() { fromServer.CloseWithError(ServeStdio(t.Context(), server, toServer, fromServer)) }()
		client, err := mcp.NewClient(&mcp.Implementation{Name: "t"}, &options).Connect(t.Context(), &mcp.IOTransport{Reader: toClient, Writer: fromClient}, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "test_confirm"})
		if err != nil || result.Content[0].(*mcp.TextContent).Text != want {
			t.Errorf("%q gave %+v, %v", action, result, err)
		}
		client.Close()
	}
	unasked := modern(1, "tools/call", `"name":"test_confirm","requestState":"made up","inputResponses":{"confirm":{"action":"accept"}},`)
	expect(t, pipe(t, server, unasked), `"resultType":"input_required"`)
}

func FuzzStdio(f *testing.F) {
	for _, seed := range []string{call(1, "memory_search", `{"query":"a","since":"2026-01-01"}`), `[{"id":1},[]]`, `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, `{"jsonrpc":"2.0","id":1,"result":{}}`} {
		f.Add(seed)
	}
	server := newServer(f)
	f.Fuzz(func(t *testing.T, line string) {
		replies := pipe(t, server, initialize("2025-06-18", "{}"), line, `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		if !strings.Contains(strings.Join(replies, ""), `"id":"last"`) {
			t.Errorf("the next request was not answered: %s", replies)
		}
	})
}
