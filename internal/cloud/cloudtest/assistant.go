package cloudtest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/oauth2"
)

// An Assistant is the holder of a link. It also plays its user's browser.
type Assistant struct {
	Issuer   string
	Callback string
	ClientID string
	Verifier string
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
}

// NewAssistant returns an assistant that has yet to sign in.
func NewAssistant(link, callback string) *Assistant {
	return &Assistant{Issuer: strings.TrimSuffix(link, "/mcp"), Callback: callback, ClientID: "cortex", Verifier: oauth2.GenerateVerifier()}
}

func (a *Assistant) origin() string {
	origin, _, _ := strings.Cut(a.Issuer, "/t/")
	return origin
}

// AuthorizeURL returns where a sign-in starts.
func (a *Assistant) AuthorizeURL() string {
	config := oauth2.Config{ClientID: a.ClientID, RedirectURL: a.Callback, Endpoint: oauth2.Endpoint{AuthURL: a.Issuer + "/authorize"}}
	return config.AuthCodeURL("state", oauth2.S256ChallengeOption(a.Verifier))
}

var hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)

// Consent opens the consent page and returns what pressing Allow would send.
func (a *Assistant) Consent() (Request, error) { return a.ConsentAt(a.AuthorizeURL()) }

// ConsentAt is [Assistant.Consent] for a sign-in that another client began.
func (a *Assistant) ConsentAt(authorizeURL string) (Request, error) {
	page := Get(authorizeURL)
	cookie, err := http.ParseSetCookie(page.Header.Get("Set-Cookie"))
	if page.Status != http.StatusOK || err != nil {
		return Request{}, page.Err()
	}
	form := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(string(page.Body), -1) {
		form.Set(field[1], field[2])
	}
	allow := a.post("/authorize/approve", form)
	allow.Header.Set("Origin", a.origin())
	allow.Header.Set("Cookie", cookie.Name+"="+cookie.Value)
	return allow, nil
}

// Submit sends the consent form and returns the parameters of the redirect to
// the callback.
func (a *Assistant) Submit(form Request) (url.Values, error) {
	decided := form.Send()
	if decided.Status != http.StatusSeeOther {
		return nil, decided.Err()
	}
	back := Get(a.origin() + decided.Header.Get("Location"))
	query, ok := strings.CutPrefix(back.Header.Get("Location"), a.Callback+"?")
	if !ok {
		return nil, back.Err()
	}
	return url.ParseQuery(query)
}

// Code takes a sign-in as far as its authorization code.
func (a *Assistant) Code() (string, error) {
	allow, err := a.Consent()
	if err != nil {
		return "", err
	}
	back, err := a.Submit(allow)
	return back.Get("code"), err
}

// SignIn gets the assistant its tokens.
func (a *Assistant) SignIn() error {
	code, err := a.Code()
	if err != nil {
		return err
	}
	return a.Redeem(code).Decode(a)
}

// Redeem offers a code. Decoding the reply into a gives it the tokens.
func (a *Assistant) Redeem(code string) Reply {
	return a.post("/token", url.Values{
		"grant_type": {"authorization_code"}, "client_id": {a.ClientID}, "code": {code}, "code_verifier": {a.Verifier}, "redirect_uri": {a.Callback},
	}).Send()
}

// Renew offers the refresh token.
func (a *Assistant) Renew() Reply {
	return a.post("/token", url.Values{"grant_type": {"refresh_token"}, "client_id": {a.ClientID}, "refresh_token": {a.Refresh}}).Send()
}

func (a *Assistant) post(path string, form url.Values) Request {
	return Request{http.MethodPost, a.Issuer + path, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, []byte(form.Encode())}
}

// Call returns the request that calls a tool.
func (a *Assistant) Call(tool string, arguments map[string]any) Request {
	body, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": arguments}})
	return Request{http.MethodPost, a.Issuer + "/mcp", http.Header{"Authorization": {"Bearer " + a.Access}, "Content-Type": {"application/json"}}, body}
}

// text returns a tool's answer, or its refusal as an error.
func (a *Assistant) text(tool string, arguments map[string]any) (string, error) {
	var answer struct {
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	reply := a.Call(tool, arguments).Send()
	if reply.Decode(&answer) != nil || len(answer.Result.Content) == 0 {
		return "", reply.Err()
	}
	if answer.Result.IsError {
		return "", errors.New(answer.Result.Content[0].Text)
	}
	return answer.Result.Content[0].Text, nil
}

// Recall returns the texts that a query finds.
func (a *Assistant) Recall(query string) (texts []string, err error) {
	text, err := a.text("recall_memory", map[string]any{"query": query})
	if err != nil {
		return nil, err
	}
	var found struct{ Results []struct{ Text string } }
	err = json.Unmarshal([]byte(text), &found)
	for _, result := range found.Results {
		texts = append(texts, result.Text)
	}
	return texts, err
}

// Remember proposes a memory.
func (a *Assistant) Remember(text string) error {
	_, err := a.text("remember", map[string]any{"text": text})
	return err
}
