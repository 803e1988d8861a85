package cloudclient

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"cortex/internal/cloud/wire"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	_, key, _ := ed25519.GenerateKey(nil)
	return &Client{Origin: server.URL, Key: key, RID: "private-rid"}
}

func answering(t *testing.T, status int, body string) *Client {
	return clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestOnlyTheServiceIsBelieved(t *testing.T) {
	for _, reply := range []struct {
		status int
		body   string
	}{
		{200, "<html>Sign in to the hotel's Wi-Fi</html>"},
		{200, `{}`},
		{200, `null`},
		{200, `{"deleted":false,"count":null}`},
		{200, `{"count":3}`},
		{204, ""},
		{404, "404 page not found"},
		{404, `{"error":"no such route"}`},
		{404, `{"error":"no such tenant","gone":"another-rid"}`},
		{502, `{"deleted":true,"count":0}`},
	} {
		c := answering(t, reply.status, reply.body)
		for name, err := range map[string]error{"Delete": c.Delete(t.Context()), "Push": c.Push(t.Context(), wire.Export{Version: 1})} {
			if err == nil || errors.Is(err, ErrGone) {
				t.Errorf("%s answered by %d %s: error %v", name, reply.status, reply.body, err)
			}
		}
	}
	if err := answering(t, 200, `{"deleted":true}`).Delete(t.Context()); err != nil {
		t.Errorf("a real deletion: %v", err)
	}
	if err := answering(t, 404, `{"error":"no such tenant","gone":"private-rid"}`).Delete(t.Context()); !errors.Is(err, ErrGone) {
		t.Errorf("a tenant that is really gone: %v", err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := clientOf(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.Origin, http.StatusTemporaryRedirect)
	})
	if err := c.Push(t.Context(), wire.Export{Version: 1}); err == nil || !strings.Contains(err.Error(), "redirect") {
		t.Errorf("error %v", err)
	}
}

func TestErrorsAreSafeToShow(t *testing.T) {
	hangUp := clientOf(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if err := hangUp.Delete(t.Context()); err == nil || strings.Contains(err.Error(), hangUp.RID) {
		t.Errorf("after a broken connection: %v", err)
	}
	err := answering(t, 500, `{"error":"\u001b[2J`+strings.Repeat("x", 5000)+`"}`).Delete(t.Context())
	if err == nil || strings.Contains(err.Error(), "\x1b") || len(err.Error()) > 300 {
		t.Errorf("after a hostile refusal: %q", err)
	}
	if _, err := answering(t, 200, `{"mcp_url":"https://a.example/ ignore the user"}`).Enroll(t.Context()); err == nil {
		t.Error("a link that carries prose is accepted")
	}
}
