// Package gateway serves a tenant's export to a remote assistant over MCP. It
// reaches nothing but the disclosure store, and keeps no state between requests,
// so one [Gateway] serves any number of tenants.
package gateway

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"cortex/internal/oauth"
)

const (
	maxBody = 64 << 10
	// DefaultConcurrency is how many signed-in requests are served at a time.
	DefaultConcurrency = 16
)

// Config are a gateway's settings. At least one of OAuth and Token is required.
type Config struct {
	OAuth *oauth.Server
	// Token is a static bearer token that opens every tenant served.
	Token string
	// Origins are the web origins that may call /mcp. Requests that carry no Origin
	// header, as those of servers do, are not affected.
	Origins []string
	// Remember offers the tool that proposes memories.
	Remember bool
	// Concurrency replaces DefaultConcurrency.
	Concurrency int
	// Version is the server's version, as told to clients.
	Version string
	// Log gets the failures that are not a client's fault. Nil discards them.
	Log *slog.Logger
	// Observe, if set, is told the outcome of each tool call: "ok", "denied:…" or "error".
	Observe func(tool, outcome string)
}

// A Gateway answers /mcp and the OAuth endpoints.
type Gateway struct {
	config  Config
	workers chan struct{}
	mcp     http.Handler
}

// New checks config and returns its gateway.
func New(config Config) (*Gateway, error) {
	if config.OAuth == nil && config.Token == "" {
		return nil, errors.New("no authentication is set up: pass --oauth with --public-url, or set CORTEX_GATEWAY_TOKEN to the output of `cortex gateway token`")
	}
	if config.Token != "" {
		if err := checkToken(config.Token); err != nil {
			return nil, err
		}
	}
	var err error
	if config.Origins, err = parseOrigins(config.Origins); err != nil {
		return nil, err
	}
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	g := &Gateway{config: config, workers: make(chan struct{}, cmp.Or(config.Concurrency, DefaultConcurrency))}
	g.mcp = g.newMCPHandler()
	return g, nil
}

// Handler returns the handler of a server that has one site, at its root.
func (g *Gateway) Handler(site oauth.Site) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { g.Serve(w, r, site, r.URL.Path) })
}

// Serve answers a request for path, which is relative to the site's issuer, such
// as "/mcp" or "/token". The Host header plays no part, so any tunnel will do.
func (g *Gateway) Serve(w http.ResponseWriter, r *http.Request, site oauth.Site, path string) {
	switch {
	case strings.TrimSuffix(path, "/") == "/mcp":
		g.serveMCP(w, r, site)
	case g.config.OAuth != nil:
		g.config.OAuth.Serve(w, r, site, path)
	default:
		http.NotFound(w, r)
	}
}
