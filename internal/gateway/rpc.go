package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"cortex/internal/disclosure"
	"cortex/internal/oauth"
)

const (
	codeRefused = -32000
	unavailable = "Memory is unavailable at the moment."
	// statelessProtocol is the first revision of MCP without a handshake.
	statelessProtocol = "2026-07-28"
)

type admissionKey struct{}

func (g *Gateway) serveMCP(w http.ResponseWriter, r *http.Request, site oauth.Site) {
	w.Header().Set("Cache-Control", "no-store")
	a := g.admit(w, r, site)
	if a == nil {
		return
	}
	// Only now is a worker taken, so strangers cannot occupy one.
	select {
	case g.workers <- struct{}{}:
		defer func() { <-g.workers }()
	default:
		w.Header().Set("Retry-After", "1")
		turnAway(w, http.StatusServiceUnavailable, "the server is busy")
		return
	}
	markSignedIn(r)
	body, status, err := oauth.ReadBody(w, r, maxBody)
	if err != nil {
		writeError(w, status, nil, codeRefused, err.Error())
		return
	}
	if screen(w, r, body, a.off) {
		g.dispatch(w, r, body, a)
	}
}

// screen reports whether body is one request of a kind that we serve, and
// answers it otherwise. The SDK would accept a batch, and give most of these
// errors as plain text.
func screen(w http.ResponseWriter, r *http.Request, body []byte, off bool) bool {
	if !json.Valid(body) {
		writeError(w, http.StatusBadRequest, nil, jsonrpc.CodeParseError, "the body is not JSON")
		return false
	}
	message, err := jsonrpc.DecodeMessage(body)
	request, ok := message.(*jsonrpc.Request)
	if err != nil || !ok {
		writeError(w, http.StatusBadRequest, nil, jsonrpc.CodeInvalidRequest, "the body must be one JSON-RPC request; batches are not accepted")
		return false
	}
	id := request.ID.Raw()
	switch {
	case off && (request.Method != "tools/call" || !request.IsCall()): // a tool records its own refusal
		writeError(w, http.StatusForbidden, id, codeRefused, disclosure.ErrOff.Error())
	case !request.IsCall():
		w.WriteHeader(http.StatusAccepted)
	case !slices.Contains([]string{"initialize", "ping", "server/discover", "tools/list", "tools/call"}, request.Method):
		status := http.StatusOK
		if r.Header.Get("Mcp-Protocol-Version") >= statelessProtocol {
			status = http.StatusNotFound
		}
		writeError(w, status, id, jsonrpc.CodeMethodNotFound, "method not found")
	case len(request.Params) == 0 && (request.Method == "initialize" || request.Method == "tools/call"):
		writeError(w, http.StatusOK, id, jsonrpc.CodeInvalidParams, "params are required")
	default:
		return true
	}
	return false
}

// dispatch hands a request to the SDK. Its answer is held back until it is known
// that the caller was still signed in under the lock.
func (g *Gateway) dispatch(w http.ResponseWriter, r *http.Request, body []byte, a *admission) {
	inner := r.Clone(context.WithValue(r.Context(), admissionKey{}, a))
	inner.Body = io.NopCloser(bytes.NewReader(body))
	// Every answer is JSON, so clients that offer to take nothing else are welcome.
	inner.Header.Set("Accept", "application/json, text/event-stream")
	inner.Header.Set("Content-Type", "application/json")
	answer := &heldResponse{header: http.Header{}, status: http.StatusOK}
	g.mcp.ServeHTTP(answer, inner)
	if r.Context().Err() != nil {
		return // the client has gone, and its tool may still be running
	}
	if a.failure != nil {
		g.refuse(w, r, a.site, a.failure)
		return
	}
	answer.header.Del("Cache-Control")
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = answer.WriteTo(w) // the client has gone
}

type heldResponse struct {
	bytes.Buffer
	header http.Header
	status int
}

func (h *heldResponse) Header() http.Header    { return h.header }
func (h *heldResponse) WriteHeader(status int) { h.status = status }

func writeError(w http.ResponseWriter, status int, id any, code int64, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}}) // the client has gone
}
