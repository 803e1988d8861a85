package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"cortex/internal/disclosure"
	"cortex/internal/gateway"
	"cortex/internal/oauth"
)

func TestConfig(t *testing.T) {
	for name, config := range map[string]gateway.Config{
		"no authentication":  {},
		"short token":        {Token: staticToken[:31]},
		"repetitive token":   {Token: strings.Repeat("abcdefg", 9)},
		"weak beside OAuth":  {Token: "secret", OAuth: &oauth.Server{}},
		"wildcard origin":    {Token: staticToken, Origins: []string{"*"}},
		"origin with a path": {Token: staticToken, Origins: []string{"https://a.example/app"}},
	} {
		if _, err := gateway.New(config); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestProtocol(t *testing.T) {
	s := suite{T: t}
	s.run("statuses and error codes", func(f *fixture) {
		for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18"} {
			r := f.post(staticToken, rpc("initialize", object{"protocolVersion": version, "capabilities": object{}, "clientInfo": object{"name": "t", "version": "1"}}))
			f.want(r, 200, version, `"name":"cortex-memory"`, `"title":"Cortex Privacy Memory"`, `"instructions"`)
			f.equal([]string{r.header.Get("Content-Type"), r.header.Get("Mcp-Session-Id"), r.header.Get("Cache-Control")}, []string{"application/json", "", "no-store"})
		}
		f.want(f.post(staticToken, `{"jsonrpc":"2.0","method":"notifications/initialized"}`), 202)
		f.want(f.post(staticToken, `{"jsonrpc":`), 400, `"code":-32700`)
		f.want(f.post(staticToken, ``), 400, `"code":-32700`)
		for _, body := range []string{"[" + rpc("ping", nil) + "]", `{}`, `7`, `null`, `{"jsonrpc":"1.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":1,"result":{}}`} {
			f.want(f.post(staticToken, body), 400, `"code":-32600`)
		}
		f.want(f.post(staticToken, rpc("resources/list", nil)), 200, `"code":-32601`, `"id":1`)
		f.want(f.call("memory_search", object{"query": "x"}), 200, `"code":-32602`)
		f.want(f.post(staticToken, `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`), 200, `"code":-32602`)
		f.want(f.post(staticToken, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), 200, `"readOnlyHint":true`)
		f.want(f.do("GET", "/mcp", "", "Authorization", "Bearer "+staticToken), 405)
		f.want(f.do("GET", "/mcp", ""), 401) // which tells a probing client where to sign in
		f.want(f.do("GET", "/other", ""), 404)
		f.equal(f.used().Requests, 0)
	})
	s.run("a body may have 64 KiB", func(f *fixture) {
		body := rpc("ping", object{})
		f.want(f.post(staticToken, body+strings.Repeat(" ", 64<<10-len(body))), 200)
		f.want(f.post(staticToken, body+strings.Repeat(" ", 64<<10-len(body)+1)), 413)
		chunked := dial(f.client, "Authorization: Bearer "+staticToken, "Transfer-Encoding: chunked")
		fmt.Fprintf(chunked, "10001\r\n%s\r\n0\r\n\r\n", strings.Repeat(" ", 0x10001))
		f.equal(chunked.status(), 413)
	})
	s.run("any Host will do, but only listed origins", func(f *fixture) {
		f.want(f.post(staticToken, rpc("ping", nil), "Host", "laptop.tunnel.example"), 200)
		f.want(f.post(staticToken, rpc("ping", nil), "Origin", "https://app.example"), 200)
		f.want(f.do("OPTIONS", "/mcp", "", "Origin", "https://app.example"), 204)
		for _, origin := range []string{"https://app.example.org", "http://app.example", "null", "", f.root} {
			f.want(f.post(staticToken, rpc("ping", nil), "Origin", origin), 403)
		}
	}, func(f *fixture) { f.config.Origins = []string{"https://App.example/"} })
	s.run("a static token alone", func(f *fixture) {
		for _, token := range []string{"", staticToken[:31], staticToken + "0", strings.ToUpper(staticToken)} {
			f.equal(f.want(f.ping(token), 401).header.Get("WWW-Authenticate"), "Bearer")
		}
		f.want(f.ping(staticToken), 200)
		f.want(f.authorize(), 404)
	}, func(f *fixture) { f.config.OAuth = nil })
	s.run("OAuth alone", func(f *fixture) {
		f.want(f.ping(""), 401)
		f.want(f.ping(staticToken), 401)
		f.want(f.ping(f.signIn().access), 200)
	}, func(f *fixture) { f.config.Token = "" })
	s.run("a revocation during a request is obeyed", func(f *fixture) {
		f.allow("tea")
		body := toolCall("recall_memory", object{"query": "tea"})
		c := dial(f.client, "Authorization: Bearer "+f.signIn().access, fmt.Sprint("Content-Length: ", len(body)), "Expect: 100-continue")
		f.equal(c.status(), 100)
		write(f, (*disclosure.Tx).DisconnectAll)
		fmt.Fprint(c, body)
		f.equal([]any{c.status(), len(f.audit())}, []any{401, 0})
	})
}

// A conn is a request to /mcp whose headers have been sent, and whose body is up
// to the test.
type conn struct {
	net.Conn
	client  client
	replies *bufio.Reader
}

func dial(c client, headers ...string) conn {
	c.Helper()
	address, prefix, found := strings.Cut(strings.TrimPrefix(c.base, "http://"), "/")
	if found {
		prefix = "/" + prefix
	}
	raw, err := net.Dial("tcp", address)
	c.check(err)
	c.Cleanup(func() { raw.Close() })
	c.check(raw.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprintf(raw, "POST %s/mcp HTTP/1.1\r\nHost: test\r\n%s\r\n\r\n", prefix, strings.Join(headers, "\r\n"))
	return conn{raw, c, bufio.NewReader(raw)}
}

func (c conn) status() int {
	c.client.Helper()
	r, err := http.ReadResponse(c.replies, nil)
	c.client.check(err)
	defer r.Body.Close()
	return r.StatusCode
}

type watchedBody struct{ read bool }

func (b *watchedBody) Read([]byte) (int, error) {
	b.read = true
	return 0, io.EOF
}

// runGateway serves a fixture's tenant with the self-hosted server's own limits.
func runGateway(f *fixture) client {
	g, err := gateway.New(f.config)
	f.check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.check(err)
	base, done := "http://"+listener.Addr().String(), make(chan error)
	ctx, stop := context.WithCancel(f.Context())
	go func() { done <- g.Run(ctx, listener, oauth.Site{Tenant: f.tenant, Issuer: base}) }()
	f.Cleanup(func() {
		stop()
		f.check(<-done)
	})
	return client{f.TB, base}
}

func TestStrangers(t *testing.T) {
	t.Parallel()
	s, signedIn := suite{T: t}, "Authorization: Bearer "+staticToken
	s.run("no byte of a body is read before authentication and Origin", func(f *fixture) {
		g, err := gateway.New(f.config)
		f.check(err)
		for _, c := range []struct {
			token, origin string
			status        int
		}{{"wrong", "", 401}, {staticToken, "https://evil.example", 403}, {staticToken, "", 400}} {
			body, w := new(watchedBody), httptest.NewRecorder()
			r := httptest.NewRequest("POST", "/mcp", body)
			r.Header.Set("Authorization", "Bearer "+c.token)
			if c.origin != "" {
				r.Header.Set("Origin", c.origin)
			}
			g.Handler(oauth.Site{Tenant: f.tenant, Issuer: f.base}).ServeHTTP(w, r)
			f.equal([]any{w.Code, body.read}, []any{c.status, c.status == 400})
		}
		f.equal(dial(runGateway(f), "Content-Length: 100").status(), 401)
	})
	s.run("sixteen requests are served at a time", func(f *fixture) {
		c, body := runGateway(f), rpc("ping", nil)
		var held []conn
		for range 16 {
			held = append(held, dial(c, signedIn, fmt.Sprint("Content-Length: ", len(body)), "Expect: 100-continue"))
			f.equal(held[len(held)-1].status(), 100)
		}
		f.want(c.ping(staticToken), 503, `"code":-32000`)
		for _, request := range held {
			fmt.Fprint(request, body)
			f.equal(request.status(), 200)
		}
		f.want(c.ping(staticToken), 200)
	})
	s.run("held connections starve no signed-in client", func(f *fixture) {
		c, body := runGateway(f), rpc("ping", nil)
		slow := dial(c, signedIn, fmt.Sprint("Content-Length: ", len(body)), "Expect: 100-continue")
		f.equal(slow.status(), 100)
		for range 300 {
			dial(c, "Content-Length: 100")
			silent, err := net.Dial("tcp", slow.RemoteAddr().String())
			f.check(err)
			defer silent.Close()
		}
		f.want(c.ping(staticToken), 200)
		fmt.Fprint(slow, body)
		f.equal(slow.status(), 200)
	})
}

func TestATricklingBodyIsCutOff(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the deadline")
	}
	t.Parallel()
	suite{T: t}.run("on our server and on another", func(f *fixture) {
		var requests []conn
		for _, c := range []client{runGateway(f), f.client} {
			requests = append(requests, dial(c, "Authorization: Bearer "+staticToken, "Content-Length: 19"))
		}
		// A deadline that each byte renewed would still be waiting for the last.
		for range 18 {
			time.Sleep(500 * time.Millisecond)
			for _, request := range requests {
				fmt.Fprint(request, " ")
			}
		}
		for _, request := range requests {
			f.check(request.SetReadDeadline(time.Now().Add(8 * time.Second)))
			f.equal(request.status(), 408)
		}
	})
}
