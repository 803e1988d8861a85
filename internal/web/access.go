package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

const minToken = 16

// checkSite refuses a name that someone else may have pointed at this machine,
// and a request that another site's page has made.
func (s *Server) checkSite(r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	named := func(name string) bool { return strings.EqualFold(host, name) || strings.EqualFold(r.Host, name) }
	if _, err := netip.ParseAddr(host); err != nil && !named("localhost") && (host == "" || !slices.ContainsFunc(s.config.Hosts, named)) {
		return errors.New("this Host is not allowed; add its name to CORTEX_ALLOWED_HOSTS")
	}
	for _, origin := range r.Header.Values("Origin") {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return errors.New("requests from another site's pages are refused")
		}
	}
	return nil
}

func (s *Server) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !carries(r, s.config.Token) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="cortex"`)
			fail(w, http.StatusUnauthorized, "send the token as `Authorization: Bearer TOKEN`; `cortex serve` says where it is kept")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// carries compares hashes, which keeps the secret's length out of the timing too.
func carries(r *http.Request, secret string) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && strings.EqualFold(scheme, "Bearer") && secret != ""
}

// CheckToken reports why a token is not fit to guard the API.
func CheckToken(token string) error {
	if len(token) < minToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("a token needs at least %d ASCII characters and no spaces", minToken)
	}
	return nil
}

// TokenIn returns the token that is kept in a file, which it makes on first use.
func TokenIn(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(f, rand.Text()+rand.Text())
		err = errors.Join(err, f.Close())
	} else if errors.Is(err, fs.ErrExist) {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("keep the API token: %w", err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err := CheckToken(token); err != nil {
		return "", fmt.Errorf("%s: %w; delete the file to get a new one", path, err)
	}
	return token, nil
}
