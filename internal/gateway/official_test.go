package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"cortex/internal/cortextest"
	"cortex/internal/cortextest/browser"
	"cortex/internal/disclosure"
)

// An installation is the real binary's gateway, with its owner and their browser.
type installation struct {
	client
	*cortextest.Device
	tab context.Context
}

func freeAddress(t testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	client{TB: t}.check(err)
	defer l.Close()
	return l.Addr().String()
}

func install(t *testing.T, redirect string, flags ...string) installation {
	if testing.Short() {
		t.Skip("the gateway runs in another process")
	}
	t.Parallel()
	address := freeAddress(t)
	in := installation{client{t, "http://" + address}, cortextest.NewDevice(t), browser.Phone(t)}
	in.Run("ingest", "My peanuts supplier is a secret")
	in.Run("gateway", "allow", "I am allergic to peanuts")
	in.Env = append(in.Env, "CORTEX_GATEWAY_TOKEN="+staticToken)
	in.Start(append([]string{"gateway", "serve", "--port", strings.Split(address, ":")[1], "--oauth", "--public-url", in.base, "--oauth-redirect", redirect}, flags...)...)
	return in
}

// approve opens a sign-in page, and answers its code on the command line.
func (in installation) approve(page string) {
	in.Helper()
	in.check(chromedp.Do(in.tab, chromedp.Navigate(page), chromedp.WaitVisible("#code")))
	code, err := chromedp.Run(in.tab, chromedp.Evaluate[string](`document.getElementById("code").textContent`))
	in.check(err)
	if outcome := in.Try("y\n", "gateway", "connect", code); outcome.Status != 0 || !strings.Contains(outcome.Stderr, "unverified") {
		in.Fatal(outcome)
	}
}

func (in installation) wantOnlyTheExport(reply string) {
	in.Helper()
	if !strings.Contains(reply, "allergic") || strings.Contains(reply, "supplier") {
		in.Fatalf("recalled %s", reply)
	}
}

// onStore runs a statement on the disclosure store and returns how many rows it changed.
func (in installation) onStore(statement string) int {
	local, err := disclosure.OpenLocal(in.Context(), in.Archive, disclosure.Options{})
	in.check(err)
	defer local.Close()
	changed, err := disclosure.Write(in.Context(), local.Tenant, func(tx *disclosure.Tx) (int, error) { return tx.Change(statement) })
	in.check(err)
	return changed
}

func TestOfficialGoClient(t *testing.T) {
	returned := make(chan url.Values, 2)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { returned <- r.URL.Query() }))
	defer app.Close()
	in := install(t, app.URL+"/callback")
	var issued []string
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Go", RedirectURIs: []string{app.URL + "/callback"}, GrantTypes: []string{"authorization_code", "refresh_token"},
		}},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			in.approve(args.URL)
			back := <-returned
			return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, nil
		},
		// Each request refreshes, as if the hour were up.
		NewTokenSource: func(ctx context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return tokenSource(func() (_ *oauth2.Token, err error) {
				issued = append(issued, token.RefreshToken)
				token, err = config.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
				return token, err
			}), nil
		},
	})
	in.check(err)
	transport := &mcp.StreamableClientTransport{Endpoint: in.base + "/mcp", OAuthHandler: handler, DisableStandaloneSSE: true}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	in.check(err)
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "recall_memory", Arguments: object{"query": "peanuts"}})
	in.check(err)
	in.wantOnlyTheExport(encode(result))
	if len(issued) < 2 || issued[0] == issued[1] {
		t.Errorf("%d refreshes, or no rotation", len(issued))
	}
}

type tokenSource func() (*oauth2.Token, error)

func (f tokenSource) Token() (*oauth2.Token, error) { return f() }

// converse starts a program, and returns its input and a reader of the next line that matches.
func converse(t *testing.T, cmd *exec.Cmd) (io.WriteCloser, func(pattern string) string) {
	c := client{TB: t}
	stdin, err := cmd.StdinPipe()
	c.check(err)
	stdout, err := cmd.StdoutPipe()
	c.check(err)
	cmd.Stderr = cmd.Stdout
	c.check(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	lines, said := bufio.NewScanner(stdout), ""
	return stdin, func(pattern string) string {
		t.Helper()
		for lines.Scan() {
			said += lines.Text() + "\n"
			if found := regexp.MustCompile(pattern).FindString(lines.Text()); found != "" {
				return found
			}
		}
		t.Fatalf("no %s in:\n%s", pattern, said)
		return ""
	}
}

func TestOfficialPythonClient(t *testing.T) {
	cortextest.Need(t, exec.Command("python3", "-c", "import mcp").Run() == nil, "python3 with the MCP SDK")
	redirect := "http://" + freeAddress(t) + "/callback"
	in := install(t, redirect)
	stdin, next := converse(t, exec.Command("python3", filepath.Join("testdata", "python_client.py"), in.base+"/mcp", redirect))
	in.approve(next("^http.*"))
	in.wantOnlyTheExport(next("^{.*"))
	in.equal(in.onStore(`DELETE FROM tokens WHERE kind = 'access'`), 1)
	fmt.Fprintln(stdin)
	in.wantOnlyTheExport(next("^{.*|^http.*")) // an address would mean a second sign-in
}

// The scenarios that are left out need the suite's own example tools, or
// features that the gateway does not offer. docs/muse.md names them.
func TestConformance(t *testing.T) {
	suite := os.Getenv("CORTEX_TEST_CONFORMANCE")
	cortextest.Need(t, suite != "", "the MCP conformance suite's command in CORTEX_TEST_CONFORMANCE")
	command := func(args ...string) *exec.Cmd {
		words := append(strings.Fields(suite), args...)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = t.TempDir()
		return cmd
	}
	_, port, _ := net.SplitHostPort(freeAddress(t))

	// The suite cannot send a token, so a proxy adds it.
	var target *url.URL
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+staticToken)
	}})
	defer proxy.Close()
	in := install(t, "http://127.0.0.1:"+port+"/callback", "--allow-origin", proxy.URL)
	target, _ = url.Parse(in.base)
	inapplicable := regexp.MustCompile(`Error: (Not testable|(prompts|resources)\S+ returned JSON-RPC error -32601)`)
	for _, scenario := range strings.Fields(`server-initialize server-stateless ping tools-list dns-rebinding-protection caching http-header-validation`) {
		out, err := command("server", "--url", proxy.URL+"/mcp", "--scenario", scenario).CombinedOutput()
		failed := strings.Count(string(out), "FAILURE")
		if failed > len(inapplicable.FindAll(out, -1)) || err != nil && failed == 0 {
			t.Errorf("%s: %v\n%s", scenario, err, out)
		}
		t.Log(scenario, regexp.MustCompile("Passed: .*").FindString(string(out)))
	}

	cmd := command("authorization", "--url", in.base, "--client-id", "cortex", "--resource", in.base+"/mcp", "--port", port)
	_, next := converse(t, cmd)
	in.approve(next(regexp.QuoteMeta(in.base) + `/authorize\?\S+`))
	in.equal(next(`Total: .*`), "Total: 2 passed, 0 failed")
}

func TestOneServerThatNeverOpensTheArchive(t *testing.T) {
	d := cortextest.NewDevice(t)
	d.Run("gateway", "allow", "I am allergic to peanuts")
	c := client{TB: t}
	c.check(os.WriteFile(d.Archive, []byte("no archive at all"), 0o600))
	d.Env = append(d.Env, "CORTEX_GATEWAY_TOKEN="+staticToken)
	endpoint, _ := d.Start("gateway", "serve", "--port", "0")
	c.base = strings.TrimSuffix(endpoint, "/mcp")
	c.wantRecall("peanuts", "I am allergic to peanuts")
	if second := d.Try("", "gateway", "serve", "--port", "0"); second.Status != 1 || !strings.Contains(second.Stderr, "already") {
		t.Errorf("a second server: %v", second)
	}
}
