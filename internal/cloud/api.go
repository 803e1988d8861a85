package cloud

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

// A refusal is an error that the caller may see.
type refusal struct {
	status int
	wire.Failure
}

func (r *refusal) Error() string { return r.Failure.Error }

func refusef(status int, format string, args ...any) *refusal {
	return &refusal{status, wire.Failure{Error: fmt.Sprintf(format, args...)}}
}

var errBusy = refusef(http.StatusServiceUnavailable, "the service is busy; try again shortly")

// api serves a route of the device API, whose replies are JSON.
func (s *Server) api(success int, serve func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := serve(r)
		if err != nil {
			s.refuse(w, r, err)
			return
		}
		writeJSON(w, success, reply)
	}
}

// refuse answers with err if it is a refusal, and otherwise only logs it.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	reply, ok := errors.AsType[*refusal](err)
	switch {
	case ok:
	case errors.Is(err, disclosure.ErrNoTenant):
		reply = &refusal{http.StatusNotFound, wire.Failure{Error: "no such tenant", Gone: r.PathValue("rid")}}
	default:
		// The pattern, unlike the path, holds no id.
		s.log.Error("a request failed", "route", r.Pattern, "error", err)
		reply = refusef(http.StatusServiceUnavailable, "the service cannot read or write its storage")
	}
	if r.ContentLength != 0 {
		// net/http would read the rest of the body to keep the connection.
		w.Header().Set("Connection", "close")
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Second)) // else the server's own applies
	}
	if reply.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "60")
	}
	writeJSON(w, reply.status, reply.Failure)
}

func writeJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // the client has gone
}

// decode reads a small JSON body. Its error names the shape that was expected.
func decode[T any](body []byte, shape string) (v T, err error) {
	if json.Unmarshal(body, &v) != nil {
		return v, refusef(http.StatusBadRequest, "the body must be %s", shape)
	}
	return v, nil
}
