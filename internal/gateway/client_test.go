package gateway_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cortex/internal/disclosure"
)

const (
	staticToken = "0123456789abcdef0123456789abcdef"
	// No test follows a redirect to these.
	callback      = "http://127.0.0.1:9/callback"
	otherCallback = "http://127.0.0.1:9/other?tenant=1"
	verifier      = "a-verifier-of-at-least-forty-three-characters"
)

type object = map[string]any

// A client speaks raw HTTP to one site, as an assistant and its browser would.
type client struct {
	testing.TB
	base string
}

var noRedirects = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 32},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type response struct {
	status int
	header http.Header
	body   string
}

// try sends a request with headers given as names and values in turn.
func (c client) try(method, path, body string, headers ...string) (response, error) {
	request, err := http.NewRequest(method, c.base+path, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	r, err := noRedirects.Do(request)
	if err != nil {
		return response{}, err
	}
	defer r.Body.Close()
	data, err := io.ReadAll(r.Body)
	return response{r.StatusCode, r.Header, string(data)}, err
}

func (c client) do(method, path, body string, headers ...string) response {
	c.Helper()
	r, err := c.try(method, path, body, headers...)
	c.check(err)
	return r
}

func (c client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// want fails unless r has the status and holds each of the parts.
func (c client) want(r response, status int, parts ...string) response {
	c.Helper()
	if r.status != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(r.body, part) }) {
		c.Fatalf("got %d %s\nwant %d with %q", r.status, r.body, status, parts)
	}
	return r
}

func (c client) equal(got, want any) {
	c.Helper()
	if encode(got) != encode(want) {
		c.Fatalf("got  %s\nwant %s", encode(got), encode(want))
	}
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func (r response) field(name string) string {
	var fields object
	_ = json.Unmarshal([]byte(r.body), &fields)
	value, _ := fields[name].(string)
	return value
}

// redirected returns the parameters that r sends the browser back with.
func (r response) redirected() url.Values {
	u, err := url.Parse(r.header.Get("Location"))
	if err != nil {
		return nil
	}
	return u.Query()
}

func rpc(method string, params any) string {
	return encode(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

func toolCall(tool string, arguments any) string {
	return rpc("tools/call", object{"name": tool, "arguments": arguments})
}

func (c client) post(token, body string, headers ...string) response {
	c.Helper()
	return c.do("POST", "/mcp", body, append(headers, "Authorization", "Bearer "+token, "Content-Type", "application/json")...)
}

func (c client) ping(token string) response {
	c.Helper()
	return c.post(token, rpc("ping", object{}))
}

// toolResult returns the text of a tool's result, and whether it is a success.
func (r response) toolResult() (text string, ok bool) {
	var message struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if json.Unmarshal([]byte(r.body), &message) != nil || len(message.Result.Content) != 1 {
		return r.body, false
	}
	return message.Result.Content[0].Text, !message.Result.IsError
}

// recalled returns the texts that a recall disclosed, or nil if it failed.
func (r response) recalled() []string {
	text, ok := r.toolResult()
	var reply disclosure.Reply
	if !ok || json.Unmarshal([]byte(text), &reply) != nil {
		return nil
	}
	texts := []string{}
	for _, result := range reply.Results {
		texts = append(texts, result.Text)
	}
	return texts
}

func (c client) call(tool string, arguments any) response {
	c.Helper()
	return c.want(c.post(staticToken, toolCall(tool, arguments)), 200)
}

func (c client) wantRecall(query string, want ...string) {
	c.Helper()
	r := c.call("recall_memory", object{"query": query, "limit": 5})
	if got := r.recalled(); got == nil || !slices.Equal(got, want) {
		c.Fatalf("recall of %q gave %s\nwant %q", query, r.body, want)
	}
}

func (c client) wantRefusal(r response, part string) {
	c.Helper()
	if text, ok := r.toolResult(); r.status != 200 || ok || !strings.Contains(r.body, `"isError":true`) || !strings.Contains(text, part) {
		c.Fatalf("got %d %s\nwant a tool error with %q", r.status, r.body, part)
	}
}

// form returns defaults with the changes, which are names and values in turn. An
// empty value leaves the parameter out.
func form(defaults url.Values, changes []string) string {
	for i := 0; i < len(changes); i += 2 {
		if defaults.Set(changes[i], changes[i+1]); changes[i+1] == "" {
			defaults.Del(changes[i])
		}
	}
	return defaults.Encode()
}

func authorizePath(changes ...string) string {
	challenge := sha256.Sum256([]byte(verifier))
	return "/authorize?" + form(url.Values{
		"client_id": {"cortex"}, "response_type": {"code"}, "redirect_uri": {callback}, "state": {"a state"},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}, changes)
}

func (c client) authorize(changes ...string) response {
	c.Helper()
	return c.do("GET", authorizePath(changes...), "")
}

// A page is a sign-in as the browser sees it.
type page struct{ userCode, wait string }

var pageParts = regexp.MustCompile(`(?s)url=[^"]*(/authorize/wait[^"]+)".*gateway connect ([A-Z2-9]{4}-[A-Z2-9]{4})`)

func (c client) readPage(r response) page {
	c.Helper()
	parts := pageParts.FindStringSubmatch(c.want(r, 200).body)
	if parts == nil {
		c.Fatalf("no code on the page: %s", r.body)
	}
	return page{parts[2], html.UnescapeString(parts[1])}
}

func (c client) register(metadata object) response {
	c.Helper()
	return c.do("POST", "/register", encode(metadata), "Content-Type", "application/json")
}

func (c client) token(body string, headers ...string) response {
	c.Helper()
	return c.do("POST", "/token", body, append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func redemption(code string, changes ...string) string {
	return form(url.Values{
		"grant_type": {"authorization_code"}, "client_id": {"cortex"}, "code": {code}, "code_verifier": {verifier}, "redirect_uri": {callback},
	}, changes)
}

func (c client) redeem(code string, changes ...string) response {
	c.Helper()
	return c.token(redemption(code, changes...))
}

func (c client) refresh(token string, changes ...string) response {
	c.Helper()
	return c.token(form(url.Values{"grant_type": {"refresh_token"}, "client_id": {"cortex"}, "refresh_token": {token}}, changes))
}

type tokens struct{ access, refresh string }

func (c client) issued(r response) tokens {
	c.Helper()
	c.want(r, 200, `"token_type":"Bearer"`)
	return tokens{r.field("access_token"), r.field("refresh_token")}
}
