package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/oauth"
	"cortex/internal/wipe"
)

// requestTimeout bounds a request's wait for its body and for the database.
const requestTimeout = 2 * wire.Timeout

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern, name string, handler http.HandlerFunc) {
		mux.Handle(pattern, s.metrics.instrument(name, handler))
	}
	const tenant = "/api/tenants/{rid}"
	route("POST /api/tenants", "register", s.api(http.StatusCreated, s.register))
	route("PUT "+tenant+"/export", "export", s.device(wire.MaxExportBody, s.replaceExport))
	route("POST "+tenant+"/enroll", "enroll", s.device(wire.MaxBody, s.enroll))
	route("GET "+tenant+"/inbox", "inbox", s.device(wire.MaxBody, s.inbox))
	route("POST "+tenant+"/inbox/ack", "inbox", s.device(wire.MaxBody, s.ack))
	route("GET "+tenant+"/status", "status", s.device(wire.MaxBody, s.status))
	route("DELETE "+tenant, "delete", s.device(wire.MaxBody, s.delete))
	route("POST /api/recover", "recover", s.api(http.StatusOK, s.recoverByAPI))
	route("GET /recover", "recover", recoveryPage)
	route("POST /recover", "recover", s.recoverByForm)

	route("/t/{link}/mcp", "mcp", s.assistant(s.relay))
	route("POST /t/{link}/authorize/approve", "consent", s.assistant(s.decide))
	route("/t/{link}/", "oauth", s.assistant(s.relay))
	route(oauth.ServerMetadataPath+"/t/{link}", "oauth", s.assistant(s.relay))
	route(oauth.ResourceMetadataPath+"/t/{link}", "oauth", s.assistant(s.relay))
	route(oauth.ResourceMetadataPath+"/t/{link}/mcp", "oauth", s.assistant(s.relay))

	route("GET /healthz", "health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") })
	route("GET /readyz", "health", s.ready)
	route("/", "unknown", func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, refusef(http.StatusNotFound, "no such operation"))
	})

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Robots-Tag", "noindex")
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		defer wipe.Soon()
		mux.ServeHTTP(w, r.WithContext(ctx))
	})
}

// assistant serves a route of the tenant whose current link is in the path.
func (s *Server) assistant(serve func(http.ResponseWriter, *http.Request, oauth.Site)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		site, err := s.findSite(r.Context(), r.PathValue("link"))
		switch {
		case err == nil:
			serve(w, r, site)
		case errors.Is(err, errStaleLink) && strings.Contains(r.Header.Get("Accept"), "text/html"):
			show(w, http.StatusNotFound, "This link is no longer in use", "stale", nil, "")
		default:
			s.refuse(w, r, err)
		}
	}
}

// relay hands a request to the gateway, under the path that it would have there.
func (s *Server) relay(w http.ResponseWriter, r *http.Request, site oauth.Site) {
	s.gateway.Serve(w, r, site, strings.Replace(r.URL.Path, linkPrefix+r.PathValue("link"), "", 1))
}

// ready tells a load balancer whether this replica can reach the database.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if s.store.View(ctx, func(q *disclosure.SQL) error { return q.Exec(`SELECT 1 FROM cloud_master`) }) != nil {
		http.Error(w, "the database is unreachable", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprint(w, "ok")
}
