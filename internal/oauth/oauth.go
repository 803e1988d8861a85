// Package oauth is an OAuth 2.1 authorization server for one resource, an MCP
// endpoint: discovery, dynamic registration, and the code and refresh grants with
// PKCE. It speaks the protocol; all state, and the rules that guard it, are in
// package disclosure. One [Server] serves any number of tenants.
package oauth

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"cortex/internal/disclosure"
)

// Scope is the only scope, and every token has it.
const Scope = "memory"

// A Site is where one tenant is served.
type Site struct {
	Tenant *disclosure.Tenant
	// Issuer is the tenant's public URL. It may have a path, but no final slash.
	Issuer string
}

// Resource returns the URL of the MCP endpoint, which tokens are bound to.
func (s Site) Resource() string { return s.Issuer + "/mcp" }

// Prefix returns the issuer's path: "", or one such as "/t/abc".
func (s Site) Prefix() string {
	u, err := url.Parse(s.Issuer)
	if err != nil {
		return ""
	}
	return u.EscapedPath()
}

// Challenge returns the WWW-Authenticate header that starts a client's sign-in.
func (s Site) Challenge(tokenSent bool) string {
	prefix := s.Prefix()
	origin := s.Issuer[:len(s.Issuer)-len(prefix)]
	challenge := `Bearer resource_metadata="` + origin + ResourceMetadataPath + prefix + `/mcp", scope="` + Scope + `"`
	if tokenSent {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// The discovery documents (RFC 9728 and RFC 8414). For an issuer with a path,
// clients append that path to these.
const (
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
)

// A Server answers the OAuth endpoints.
type Server struct {
	// Redirects are the only addresses that a code is ever sent to. See [Allowlist].
	Redirects []string
	// Consent is how the owner is asked.
	Consent Consent
	// Log gets the failures that are not a client's fault. Nil discards them.
	Log *slog.Logger
}

// Serve answers a request for path, which is relative to the site's issuer, such
// as "/token". It answers 404 if that is not an OAuth endpoint.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, site Site, path string) {
	var handle func(http.ResponseWriter, *http.Request, Site)
	method := http.MethodGet
	switch path {
	case ResourceMetadataPath, ResourceMetadataPath + "/mcp":
		handle = resourceMetadata
	case ServerMetadataPath:
		handle = serverMetadata
	case "/about":
		handle = about
	case "/authorize":
		handle = s.authorize
	case "/authorize/wait":
		handle = s.wait
	case "/register":
		handle, method = s.register, http.MethodPost
	case "/token":
		handle, method = s.token, http.MethodPost
	default:
		http.NotFound(w, r)
		return
	}
	if r.Method != method {
		w.Header().Set("Allow", method)
		http.Error(w, "use "+method, http.StatusMethodNotAllowed)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	handle(w, r, site)
}

func resourceMetadata(w http.ResponseWriter, _ *http.Request, site Site) {
	writeJSON(w, http.StatusOK, map[string]any{
		"resource":                 site.Resource(),
		"resource_name":            "Cortex Privacy Memory",
		"resource_documentation":   site.Issuer + "/about",
		"resource_policy_uri":      site.Issuer + "/about",
		"authorization_servers":    []string{site.Issuer},
		"bearer_methods_supported": []string{"header"},
		"scopes_supported":         []string{Scope},
	})
}

func serverMetadata(w http.ResponseWriter, _ *http.Request, site Site) {
	writeJSON(w, http.StatusOK, map[string]any{
		"issuer":                                         site.Issuer,
		"authorization_endpoint":                         site.Issuer + "/authorize",
		"token_endpoint":                                 site.Issuer + "/token",
		"registration_endpoint":                          site.Issuer + "/register",
		"service_documentation":                          site.Issuer + "/about",
		"op_policy_uri":                                  site.Issuer + "/about",
		"scopes_supported":                               []string{Scope},
		"response_types_supported":                       []string{"code"},
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          []string{grantCode, grantRefresh},
		"code_challenge_methods_supported":               []string{"S256"},
		"token_endpoint_auth_methods_supported":          authMethods(),
		"authorization_response_iss_parameter_supported": true,
	})
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the client has gone
}

// A problem is an OAuth error response.
type problem struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (p *problem) Error() string { return p.Description }

func badRequest(code, description string) *problem {
	return &problem{http.StatusBadRequest, code, description}
}

// problemOf says what a client may learn of err.
func (s *Server) problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	switch {
	case errors.Is(err, disclosure.ErrInvalidGrant):
		return badRequest("invalid_grant", err.Error())
	case errors.Is(err, disclosure.ErrRateLimited):
		return &problem{http.StatusTooManyRequests, "temporarily_unavailable", err.Error()}
	case errors.Is(err, disclosure.ErrOff), errors.Is(err, disclosure.ErrFull):
		return &problem{http.StatusServiceUnavailable, "temporarily_unavailable", err.Error()}
	case errors.Is(err, disclosure.ErrNoTenant):
		return &problem{http.StatusNotFound, "invalid_request", "this address is no longer in use"}
	}
	if s.Log != nil {
		s.Log.Error("OAuth request failed", "error", err)
	}
	return &problem{http.StatusServiceUnavailable, "server_error", "the server cannot reach its storage"}
}

// respond sends the result of the registration or token endpoint.
func (s *Server) respond(w http.ResponseWriter, status int, result any, err error) {
	if err == nil {
		writeJSON(w, status, result)
		return
	}
	p := s.problemOf(err)
	switch p.status {
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "60")
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="cortex"`)
	}
	writeJSON(w, p.status, p)
}
