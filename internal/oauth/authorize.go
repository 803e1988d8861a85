package oauth

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"cortex/internal/disclosure"
)

const (
	maxStateLength   = 1024
	signInsPerMinute = 20
	pollsPerMinute   = 300
)

// Consent is the step at which the owner decides on a sign-in, by
// [disclosure.Tx.Decide]. The browser then finishes it at [Site.WaitPath].
type Consent interface {
	// Admit runs under the disclosure lock before a sign-in starts. Returning a
	// [Refusal] shows its text instead.
	Admit(tx *disclosure.Tx, site Site) error
	// Ask shows the page of a sign-in that is waiting for the owner.
	Ask(w http.ResponseWriter, r *http.Request, site Site, handle string, s disclosure.SignIn)
}

// A Refusal is a reason, fit to show anyone, why a sign-in cannot go on.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// WaitPath returns the path and query at which the browser follows a sign-in.
func (s Site) WaitPath(handle string) string {
	return s.Prefix() + "/authorize/wait?req=" + url.QueryEscape(handle)
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request, site Site) {
	// Until the client and its redirect are known to be good, errors go to a page.
	params, err := parseParams(r.URL.RawQuery)
	if err == nil {
		err = site.Tenant.Limit(r.Context(), disclosure.Rate{Name: "authorize", PerMinute: signInsPerMinute})
	}
	if err != nil {
		s.ShowError(w, err)
		return
	}
	var signIn disclosure.SignIn
	handle, err := disclosure.Write(r.Context(), site.Tenant, func(tx *disclosure.Tx) (_ string, err error) {
		if err := s.Consent.Admit(tx, site); err != nil {
			return "", err
		}
		if signIn, err = s.newSignIn(tx, site, params); err != nil {
			return "", err
		}
		if err := checkAuthorization(params, site); err != nil {
			return "", err
		}
		return tx.StartSignIn(signIn)
	})
	switch {
	case err == nil:
		s.Consent.Ask(w, r, site, handle, signIn)
	case signIn.Redirect == "":
		s.ShowError(w, err)
	case errors.Is(err, disclosure.ErrOff):
		sendBack(w, r, site, signIn, url.Values{"error": {"access_denied"}, "error_description": {err.Error()}})
	default:
		p := s.problemOf(err)
		sendBack(w, r, site, signIn, url.Values{"error": {p.Code}, "error_description": {p.Description}})
	}
}

func (s *Server) newSignIn(tx *disclosure.Tx, site Site, params url.Values) (disclosure.SignIn, error) {
	client, err := s.client(tx, params.Get("client_id"))
	if errors.Is(err, disclosure.ErrNotFound) {
		err = Refusal(`This server does not know the app. Remove the connector and add it again; if it asks for a client ID, enter "` + BuiltInClient + `".`)
	}
	if err != nil {
		return disclosure.SignIn{}, err
	}
	redirect := params.Get("redirect_uri")
	if redirect == "" && len(client.Redirects) == 1 {
		redirect = client.Redirects[0]
	}
	if !slices.Contains(client.Redirects, redirect) {
		return disclosure.SignIn{}, Refusal("The app's redirect address is not one that this server allows for it.")
	}
	return disclosure.SignIn{
		Client: client.ID, ClientName: client.Name, Redirect: redirect,
		State: params.Get("state"), Challenge: params.Get("code_challenge"), Resource: site.Resource(),
	}, nil
}

func checkAuthorization(params url.Values, site Site) error {
	switch {
	case params.Get("response_type") != "code":
		return badRequest("unsupported_response_type", "response_type must be code")
	case params.Get("code_challenge_method") != "S256" || !isPKCE(params.Get("code_challenge")):
		return badRequest("invalid_request", "PKCE is required, with code_challenge_method S256")
	case len(params.Get("state")) > maxStateLength:
		return badRequest("invalid_request", "state is longer than 1024 bytes")
	}
	return checkResource(params, site)
}

// wait asks again until the owner has decided, then sends the browser back once.
func (s *Server) wait(w http.ResponseWriter, r *http.Request, site Site) {
	handle := r.URL.Query().Get("req")
	signIn, err := disclosure.Read(r.Context(), site.Tenant, func(tx *disclosure.Tx) (disclosure.SignIn, error) { return tx.SignIn(handle) })
	var code string
	switch {
	case err != nil:
	case signIn.Stage == disclosure.Waiting:
		if err = site.Tenant.Limit(r.Context(), disclosure.Rate{Name: "wait", PerMinute: pollsPerMinute}); err == nil {
			s.Consent.Ask(w, r, site, handle, signIn)
			return
		}
	case s.forbids(signIn.Redirect): // the server has restarted with another allowlist
		err = disclosure.ErrNotFound
	default:
		code, err = disclosure.Write(r.Context(), site.Tenant, func(tx *disclosure.Tx) (string, error) { return tx.Conclude(handle) })
	}
	switch {
	case err != nil:
		s.ShowError(w, err)
	case code == "":
		sendBack(w, r, site, signIn, url.Values{"error": {"access_denied"}, "error_description": {"the owner declined"}})
	default:
		sendBack(w, r, site, signIn, url.Values{"code": {code}})
	}
}

// sendBack redirects the browser to the client with the response's parameters.
func sendBack(w http.ResponseWriter, r *http.Request, site Site, signIn disclosure.SignIn, params url.Values) {
	params.Set("iss", site.Issuer)
	if signIn.State != "" && len(signIn.State) <= maxStateLength {
		params.Set("state", signIn.State)
	}
	separator := "?"
	if strings.Contains(signIn.Redirect, "?") {
		separator = "&"
	}
	w.Header().Set("Referrer-Policy", "no-referrer")
	http.Redirect(w, r, signIn.Redirect+separator+params.Encode(), http.StatusFound)
}
