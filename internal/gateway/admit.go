package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"cortex/internal/disclosure"
	"cortex/internal/oauth"
)

// NewToken returns a random static bearer token.
func NewToken() string {
	b := make([]byte, 32)
	rand.Read(b)
	return hex.EncodeToString(b)
}

func checkToken(token string) error {
	distinct := slices.Compact(slices.Sorted(slices.Values([]rune(token))))
	if len(token) < 32 || len(distinct) < 8 || distinct[0] < ' ' || distinct[len(distinct)-1] > '~' {
		return errors.New("CORTEX_GATEWAY_TOKEN must be at least 32 random ASCII characters: make one with `cortex gateway token`")
	}
	return nil
}

// parseOrigins returns origins in the form that browsers send them.
func parseOrigins(origins []string) ([]string, error) {
	var parsed []string
	for _, origin := range origins {
		normal := strings.ToLower(strings.TrimSuffix(origin, "/"))
		if u, err := url.Parse(normal); err != nil || u.Host == "" || strings.Contains(normal, "*") || normal != u.Scheme+"://"+u.Host {
			return nil, fmt.Errorf("%q is not an origin such as https://example.com", origin)
		}
		parsed = append(parsed, normal)
	}
	return parsed, nil
}

// An admission is a request that may reach the MCP server.
type admission struct {
	site   oauth.Site
	caller disclosure.Caller
	off    bool
	// failure is what a tool found under the lock that calls for an HTTP status.
	failure error
}

// admit decides on a request by its headers alone. If it returns nil, it has
// answered the request.
func (g *Gateway) admit(w http.ResponseWriter, r *http.Request, site oauth.Site) *admission {
	if origins := r.Header.Values("Origin"); len(origins) > 0 {
		if len(origins) > 1 || !slices.Contains(g.config.Origins, origins[0]) {
			turnAway(w, http.StatusForbidden, "this origin is not allowed")
			return nil
		}
		w.Header().Set("Access-Control-Allow-Origin", origins[0])
		w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate")
		if r.Method == http.MethodOptions {
			w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Mcp-Protocol-Version, Mcp-Method, Mcp-Name")
			w.WriteHeader(http.StatusNoContent)
			return nil
		}
	}
	a, err := g.authenticate(r, site)
	switch {
	case r.Method != http.MethodPost && (err == nil || g.config.OAuth == nil || bearerToken(r) != ""):
		// With OAuth, a client that probes with a bare GET is shown where to sign in.
		w.Header().Set("Allow", http.MethodPost)
		turnAway(w, http.StatusMethodNotAllowed, "use POST")
	case err != nil:
		g.refuse(w, r, site, err)
	default:
		return a
	}
	return nil
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func (g *Gateway) authenticate(r *http.Request, site oauth.Site) (*admission, error) {
	token := bearerToken(r)
	// Comparing hashes keeps the token's length out of the timing too.
	got, want := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(g.config.Token))
	static := subtle.ConstantTimeCompare(got[:], want[:]) == 1
	if token == "" || !static && g.config.OAuth == nil {
		return nil, disclosure.ErrUnauthorized
	}
	return disclosure.Read(r.Context(), site.Tenant, func(tx *disclosure.Tx) (_ *admission, err error) {
		a := &admission{site: site, caller: disclosure.StaticCaller(), off: tx.Off()}
		if !static {
			a.caller, err = tx.Authenticate(token, site.Resource())
		}
		return a, err
	})
}

// refuse answers a request whose caller is not, or cannot be, authenticated.
func (g *Gateway) refuse(w http.ResponseWriter, r *http.Request, site oauth.Site, err error) {
	switch {
	case errors.Is(err, disclosure.ErrUnauthorized):
		challenge := "Bearer"
		if g.config.OAuth != nil {
			challenge = site.Challenge(bearerToken(r) != "")
		}
		w.Header().Set("WWW-Authenticate", challenge)
		turnAway(w, http.StatusUnauthorized, "a valid bearer token is required")
	case errors.Is(err, disclosure.ErrNoTenant):
		turnAway(w, http.StatusNotFound, "this address is no longer in use")
	default:
		if r.Context().Err() == nil {
			g.config.Log.Error("refused a request, as the disclosure store cannot be read", "error", err)
		}
		turnAway(w, http.StatusServiceUnavailable, unavailable)
	}
}

// turnAway answers without waiting for the body. net/http would read it first to
// keep the connection, so the connection is given up, after a moment's grace in
// which a client that is still sending can see the answer.
func turnAway(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Connection", "close")
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second)) // else the server's own applies
	writeError(w, status, nil, codeRefused, message)
}
