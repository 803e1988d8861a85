package oauth

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// ReadTimeout is how long a request may take to arrive, however it trickles.
	ReadTimeout = 10 * time.Second
	maxBody     = 8 << 10
)

// ReadBody reads a request's body within limit bytes and [ReadTimeout]. If it
// cannot, it returns the HTTP status to answer with.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, status int, err error) {
	// A server's own deadline counts from the first byte, and is not to be extended.
	if s, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && (s.ReadTimeout == 0 || s.ReadTimeout > ReadTimeout) {
		if err := http.NewResponseController(w).SetReadDeadline(time.Now().Add(ReadTimeout)); err != nil {
			return nil, http.StatusInternalServerError, err
		}
	}
	if r.ContentLength <= limit {
		if body, err = io.ReadAll(io.LimitReader(r.Body, limit+1)); err == nil && int64(len(body)) <= limit {
			return body, http.StatusOK, nil
		}
	}
	w.Header().Set("Connection", "close")
	switch {
	case err == nil:
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the body is larger than %d KiB", limit>>10)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, http.StatusRequestTimeout, fmt.Errorf("the request took more than %v to arrive", ReadTimeout)
	}
	return nil, http.StatusBadRequest, errors.New("the body is incomplete")
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, status, err := ReadBody(w, r, maxBody)
	if err != nil {
		return nil, &problem{status, "invalid_request", err.Error()}
	}
	return body, nil
}

// parseParams refuses a repeated parameter, which two parties could read
// differently (RFC 6749, section 3.1).
func parseParams(encoded string) (url.Values, error) {
	params, err := url.ParseQuery(encoded)
	if err != nil || len(encoded) > maxBody {
		return nil, badRequest("invalid_request", "the parameters are malformed or too long")
	}
	for _, values := range params {
		if len(values) > 1 {
			return nil, badRequest("invalid_request", "a parameter is repeated")
		}
		if !isText(values[0]) {
			return nil, badRequest("invalid_request", "a parameter is not text")
		}
	}
	return params, nil
}

// isText reports whether both databases can hold s as text.
func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// checkResource accepts an absent resource parameter, since there is only one
// resource that a token could be for.
func checkResource(params url.Values, site Site) error {
	if r := params.Get("resource"); r != "" && strings.TrimSuffix(r, "/") != site.Resource() {
		return badRequest("invalid_target", "the only resource is "+site.Resource())
	}
	return nil
}

// isPKCE reports whether s has the form of a code verifier or challenge (RFC 7636).
func isPKCE(s string) bool {
	const unreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
	return len(s) >= 43 && len(s) <= 128 && strings.Trim(s, unreserved) == ""
}
