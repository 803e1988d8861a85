package oauth

import (
	"errors"
	"net/http"
	"net/url"

	"cortex/internal/disclosure"
)

type tokenResponse struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token,omitempty"`
	Scope     string `json:"scope"`
}

func (s *Server) token(w http.ResponseWriter, r *http.Request, site Site) {
	t, err := s.exchange(w, r, site)
	w.Header().Set("Pragma", "no-cache")
	s.respond(w, http.StatusOK, tokenResponse{t.Access, "Bearer", int(t.ExpiresIn.Seconds()), t.Refresh, Scope}, err)
}

func (s *Server) exchange(w http.ResponseWriter, r *http.Request, site Site) (none disclosure.Tokens, err error) {
	body, err := readBody(w, r)
	if err != nil {
		return none, err
	}
	params, err := parseParams(string(body))
	if err != nil {
		return none, err
	}
	client, err := disclosure.Read(r.Context(), site.Tenant, func(tx *disclosure.Tx) (disclosure.Client, error) {
		if tx.Off() {
			return disclosure.Client{}, disclosure.ErrOff
		}
		return s.authenticateClient(tx, r, params)
	})
	if err != nil {
		return none, err
	}
	if err := checkResource(params, site); err != nil {
		return none, err
	}
	switch params.Get("grant_type") {
	case grantCode:
		if params.Get("code") == "" || params.Get("code_verifier") == "" {
			return none, badRequest("invalid_request", "code and code_verifier are required")
		}
		if !isPKCE(params.Get("code_verifier")) {
			return none, badRequest("invalid_grant", "code_verifier must be 43 to 128 unreserved characters")
		}
		return site.Tenant.Redeem(r.Context(), client, disclosure.Redemption{
			Code: params.Get("code"), Verifier: params.Get("code_verifier"), Redirect: params.Get("redirect_uri"), Resource: site.Resource(),
		})
	case grantRefresh:
		if !client.Refreshes {
			return none, badRequest("unauthorized_client", "the client did not register for refresh tokens")
		}
		if params.Get("refresh_token") == "" {
			return none, badRequest("invalid_request", "refresh_token is required")
		}
		return site.Tenant.Refresh(r.Context(), client, params.Get("refresh_token"), site.Resource())
	case "":
		return none, badRequest("invalid_request", "grant_type is required, in a form-encoded body")
	}
	return none, badRequest("unsupported_grant_type", "grant_type must be authorization_code or refresh_token")
}

// authenticateClient takes the secret from the header or the body, whichever the
// client registered: libraries try one and then the other.
func (s *Server) authenticateClient(tx *disclosure.Tx, r *http.Request, params url.Values) (disclosure.Client, error) {
	invalid := &problem{http.StatusUnauthorized, "invalid_client", "the client is unknown, or its secret is wrong"}
	id, secret := params.Get("client_id"), params.Get("client_secret")
	// Our ids and secrets have no character that form encoding would change.
	if user, password, ok := r.BasicAuth(); ok {
		if id != "" && id != user || secret != "" && secret != password || !isText(user) {
			return disclosure.Client{}, invalid
		}
		id, secret = user, password
	}
	client, err := s.client(tx, id)
	if errors.Is(err, disclosure.ErrNotFound) || err == nil && !client.Accepts(secret) {
		return disclosure.Client{}, invalid
	}
	return client, err
}
