package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
)

func (w *world) registerClient(a *cloudtest.Assistant, name string) {
	w.Helper()
	body, _ := json.Marshal(map[string]any{"client_name": name, "redirect_uris": []string{a.Callback}, "token_endpoint_auth_method": "none"})
	var client struct {
		ID string `json:"client_id"`
	}
	w.must(cloudtest.Request{Method: "POST", URL: a.Issuer + "/register", Header: http.Header{"Content-Type": {"application/json"}}, Body: body}.Send().Decode(&client))
	a.ClientID = client.ID
}

func links(w *world) {
	d := w.newDevice()
	var registered wire.Registered
	w.must(d.Registration().Send().Decode(&registered))
	d.RID = registered.RID
	w.wantError(cloudtest.NewAssistant(registered.MCPURL, w.callback).SignIn(), "400")
	w.must(d.Push("likes tea"))

	// Looking at a link, or cancelling, leaves it good for its 30 minutes.
	first := w.invited(d)
	cloudtest.Get(first.Issuer+"/mcp").Want(w, 401)
	cloudtest.Request{Method: "HEAD", URL: first.AuthorizeURL()}.Send()
	cancel, err := first.Consent()
	w.must(err)
	cancel.Body = append(cancel.Body, "&deny=1"...)
	if back, err := first.Submit(cancel); err != nil || back.Get("error") != "access_denied" || back.Has("code") {
		w.Fatalf("after Cancel: %v, %v", back, err)
	}
	w.pass(wire.LinkLifetime - time.Second)
	w.must(first.SignIn())
	w.wantError(first.SignIn(), "already been used")
	w.wantRecall(first, "tea", "likes tea")

	// A new link ends the old one's grants, even at the new address.
	second := w.invited(d)
	w.wantRecallRefused(first, 404)
	first.Issuer = second.Issuer
	w.wantRecallRefused(first, 401)
	w.wantError(first.Renew().Err(), "invalid_grant")

	// So it does for a code that has yet to be redeemed.
	code, err := second.Code()
	w.must(err)
	third := w.invited(d)
	second.Issuer = third.Issuer
	w.wantError(second.Redeem(code).Err(), "invalid_grant")

	// A page that was opened in time cannot be answered too late.
	w.pass(wire.LinkLifetime - time.Second)
	allow, err := third.Consent()
	w.must(err)
	w.pass(time.Second)
	w.wantError(allow.Send().Err(), "expired")
	cloudtest.Get(third.AuthorizeURL()).Want(w, 400)
	if s := w.status(d); s.Connected != 0 {
		w.Errorf("%d grants remain", s.Connected)
	}
}

func consentPage(w *world) {
	d, _ := w.connected("likes tea", "plays chess")
	a := w.invited(d)
	w.registerClient(a, "<b>Muse</b>")
	page := cloudtest.Get(a.AuthorizeURL()).Want(w, 200)
	callback, _ := url.Parse(w.callback)
	for _, part := range []string{"unverified", "&lt;b&gt;Muse", callback.Host, "2 items"} {
		if !bytes.Contains(page.Body, []byte(part)) {
			w.Errorf("the page lacks %q", part)
		}
	}
	if bytes.Contains(page.Body, []byte("likes tea")) {
		w.Error("the page discloses an item, outside budget and audit")
	}
	for header, part := range map[string]string{
		"Set-Cookie":              "/authorize; HttpOnly; Secure; SameSite=Strict",
		"Content-Security-Policy": "frame-ancestors 'none'; form-action 'self' http://" + callback.Host,
		"Referrer-Policy":         "same-origin",
	} {
		if got := page.Header.Get(header); !strings.Contains(got, part) {
			w.Errorf("%s: %s", header, got)
		}
	}
	w.must(a.SignIn())
	fromAPage := a.Call("recall_memory", map[string]any{"query": "tea"})
	fromAPage.Header.Set("Origin", d.Origin)
	fromAPage.Send().Want(w, 403)
}

func forgedConsent(w *world) {
	a := w.invited(w.registered())
	allow, err := a.Consent()
	w.must(err)
	form, _ := url.ParseQuery(string(allow.Body))
	for name, forge := range map[string]func(*cloudtest.Request){
		"no origin":      func(r *cloudtest.Request) { r.Header.Del("Origin") },
		"null origin":    func(r *cloudtest.Request) { r.Header.Set("Origin", "null") },
		"another origin": func(r *cloudtest.Request) { r.Header.Set("Origin", strings.TrimSuffix(w.callback, "/callback")) },
		"no cookie":      func(r *cloudtest.Request) { r.Header.Del("Cookie") },
		"no token":       func(r *cloudtest.Request) { r.Body = []byte("req=" + form.Get("req")) },
		"repeated field": func(r *cloudtest.Request) { r.Body = []byte(form.Encode() + "&req=x") },
		"by GET":         func(r *cloudtest.Request) { r.Method, r.URL, r.Body = "GET", r.URL+"?"+form.Encode(), nil },
		"a planted cookie": func(r *cloudtest.Request) {
			r.Header.Set("Cookie", csrfCookie+"=x")
			r.Body = []byte("csrf=x&req=" + form.Get("req"))
		},
	} {
		forged := allow
		forged.Header = allow.Header.Clone()
		forge(&forged)
		if reply := forged.Send(); reply.Status/100 != 4 {
			w.Errorf("%s: %v", name, reply)
		}
	}
	w.restart() // the answer may reach another replica than the question
	if back, err := a.Submit(allow); err != nil || !back.Has("code") {
		w.Errorf("the real answer: %v, %v", back, err)
	}
}

func oneWinnerOfALink(w *world) {
	a := w.invited(w.registered())
	var forms []cloudtest.Request
	for range 8 {
		allow, err := a.Consent()
		w.must(err)
		forms = append(forms, allow)
	}
	var winners atomic.Int32
	var all sync.WaitGroup
	for _, allow := range forms {
		all.Go(func() {
			if allow.Send().Status == http.StatusSeeOther {
				winners.Add(1)
			}
		})
	}
	if all.Wait(); winners.Load() != 1 {
		w.Errorf("%d sign-ins were approved", winners.Load())
	}
}

// officialClient gets from a bare link to a recall by discovery alone.
func officialClient(w *world) {
	d, _ := w.connected("likes tea")
	browser := w.invited(d)
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		RedirectURL: w.callback,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go", RedirectURIs: []string{w.callback}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			allow, err := browser.ConsentAt(args.URL)
			if err != nil {
				return nil, err
			}
			back, err := browser.Submit(allow)
			return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, err
		},
	})
	w.must(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).
		Connect(w.Context(), &mcp.StreamableClientTransport{Endpoint: browser.Issuer + "/mcp", OAuthHandler: handler}, nil)
	w.must(err)
	defer session.Close()
	result, err := session.CallTool(w.Context(), &mcp.CallToolParams{Name: "recall_memory", Arguments: map[string]any{"query": "tea"}})
	w.must(err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "likes tea") {
		w.Errorf("recalled %s", text)
	}
}
