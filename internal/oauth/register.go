package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"unicode/utf8"

	"cortex/internal/disclosure"
)

// BuiltInClient is the id of a public client that needs no registration, for
// assistants that ask their user for one. It may use any allowed redirect.
const BuiltInClient = "cortex"

const (
	grantCode    = "authorization_code"
	grantRefresh = "refresh_token"

	maxRedirects           = 5
	maxNameChars           = 100
	registrationsPerMinute = 10
)

func authMethods() []string { return []string{"none", "client_secret_post", "client_secret_basic"} }

// client looks a client up, leaving out redirects that are no longer allowed.
func (s *Server) client(tx *disclosure.Tx, id string) (disclosure.Client, error) {
	if id == BuiltInClient {
		return disclosure.Client{ID: id, Redirects: s.Redirects, Refreshes: true}, nil
	}
	c, err := tx.Client(id)
	c.Redirects = slices.DeleteFunc(c.Redirects, s.forbids)
	return c, err
}

func (s *Server) forbids(redirect string) bool { return !slices.Contains(s.Redirects, redirect) }

// metadata is what a client says of itself (RFC 7591, section 2).
type metadata struct {
	Redirects     []string `json:"redirect_uris"`
	Name          string   `json:"client_name,omitempty"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
}

type registration struct {
	metadata
	ID              string `json:"client_id"`
	IssuedAt        int64  `json:"client_id_issued_at"`
	Scope           string `json:"scope"`
	Secret          string `json:"client_secret,omitempty"`
	SecretExpiresAt *int64 `json:"client_secret_expires_at,omitempty"`
}

func (s *Server) register(w http.ResponseWriter, r *http.Request, site Site) {
	result, err := s.newClient(w, r, site)
	s.respond(w, http.StatusCreated, result, err)
}

func (s *Server) newClient(w http.ResponseWriter, r *http.Request, site Site) (*registration, error) {
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	if err := site.Tenant.Limit(r.Context(), disclosure.Rate{Name: "register", PerMinute: registrationsPerMinute}); err != nil {
		return nil, err
	}
	m, err := s.parseMetadata(body)
	if err != nil {
		return nil, err
	}
	result := &registration{metadata: m, Scope: Scope}
	confidential := m.AuthMethod != "none"
	if confidential {
		result.SecretExpiresAt = new(int64(0)) // never
	}
	client := disclosure.Client{Name: m.Name, Redirects: m.Redirects, Refreshes: slices.Contains(m.GrantTypes, grantRefresh)}
	return result, site.Tenant.Update(r.Context(), func(tx *disclosure.Tx) (err error) {
		result.IssuedAt = tx.Now().Unix()
		result.ID, result.Secret, err = tx.Register(client, confidential)
		return err
	})
}

// parseMetadata fills in the defaults, and drops the grant and response types that
// we do not offer, as clients list all that they know.
func (s *Server) parseMetadata(body []byte) (m metadata, err error) {
	invalid := func(description string) (metadata, error) {
		return metadata{}, badRequest("invalid_client_metadata", description)
	}
	if json.Unmarshal(body, &m) != nil {
		return invalid("the body must be a JSON object of client metadata")
	}
	m.AuthMethod = cmp.Or(m.AuthMethod, "client_secret_basic")
	switch {
	case len(m.Redirects) == 0 || len(m.Redirects) > maxRedirects:
		return metadata{}, badRequest("invalid_redirect_uri", "redirect_uris must list 1 to 5 URIs")
	case slices.ContainsFunc(m.Redirects, s.forbids):
		return metadata{}, badRequest("invalid_redirect_uri", "a redirect URI is not on this server's allowlist; its owner can add one with --oauth-redirect")
	case utf8.RuneCountInString(m.Name) > maxNameChars || !isText(m.Name):
		return invalid("client_name must be text of at most 100 characters")
	case len(m.GrantTypes) > 0 && !slices.Contains(m.GrantTypes, grantCode):
		return invalid("grant_types must include authorization_code")
	case len(m.ResponseTypes) > 0 && !slices.Contains(m.ResponseTypes, "code"):
		return invalid("response_types must include code")
	case !slices.Contains(authMethods(), m.AuthMethod):
		return invalid("token_endpoint_auth_method must be none, client_secret_post or client_secret_basic")
	}
	if len(m.GrantTypes) == 0 || slices.Contains(m.GrantTypes, grantRefresh) {
		m.GrantTypes = []string{grantCode, grantRefresh}
	} else {
		m.GrantTypes = []string{grantCode}
	}
	m.ResponseTypes = []string{"code"}
	return m, nil
}
