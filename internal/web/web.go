// Package web serves the table of operations over HTTP: as a REST API with an
// OpenAPI document, as MCP, and to the dashboard that it embeds.
//
// Everything that touches the archive needs the bearer token. There are no
// cookies, so another site gains nothing by making a browser send a request.
package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cortex/internal/mcpserver"
	"cortex/internal/ops"
	"cortex/internal/wipe"
)

// maxBody holds a hundred texts of the longest size with every byte escaped.
const maxBody = 64 << 20

// Config configures a [Server].
type Config struct {
	Session  ops.Session
	Token    string
	Hosts    []string // the names that it answers to, besides localhost and addresses
	Version  string
	AllTools bool // list every tool over MCP
}

// A Server is an [http.Handler].
type Server struct {
	config Config
	mux    *http.ServeMux
}

// New returns a server for the session.
func New(config Config) *Server {
	s := &Server{config: config, mux: http.NewServeMux()}
	routes := apiRoutes()
	paths := map[string]byMethod{}
	for _, r := range append(dashboardRoutes(), routes...) {
		if paths[r.path] == nil {
			paths[r.path] = byMethod{}
			s.mux.Handle(r.path, paths[r.path])
		}
		paths[r.path][r.method] = s.authenticated(s.handler(r))
	}
	s.mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, health{"ok", "cortex", config.Version})
	})
	s.mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, openAPI(routes, config.Version))
	})
	// A model is never the owner, and over HTTP it is in no repository.
	tools := mcpserver.New(ops.Session{Archive: config.Session.Archive.InProject("")},
		mcpserver.Options{Version: config.Version, AllTools: config.AllTools, Stateless: true})
	s.mux.Handle("/mcp", s.authenticated(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: maxBody})))
	s.addDashboard()
	return s
}

type health struct {
	Status  string `json:"status"`
	Engine  string `json:"engine"`
	Version string `json:"version"`
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer wipe.Soon()
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'")
	if err := s.checkSite(r); err != nil {
		fail(w, http.StatusForbidden, err.Error())
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Serve answers on l until ctx ends, and then lets running requests finish.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute,
		// An open connection's buffers still hold its last request and reply.
		IdleTimeout: 5 * time.Second,
		ConnState:   func(net.Conn, http.ConnState) { wipe.Soon() },
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(l) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if err := server.Shutdown(patience); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// A failure is the body of every error.
type failure struct {
	Error string `json:"error"`
}

func fail(w http.ResponseWriter, status int, message string) { reply(w, status, failure{message}) }

func reply(w http.ResponseWriter, status int, body any) {
	encoded, err := ops.Encode(body)
	if err != nil {
		fail(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(encoded, '\n')) // a client that has gone cannot be told
}
