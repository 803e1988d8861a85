package oauth

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// MuseRedirect is where Meta Muse receives its code.
const MuseRedirect = "https://agent.meta.ai/api/hatch/oauth/callback"

const maxURILength = 512

// Allowlist returns Muse's redirect URI and the extra ones, each of which is a
// URI or the name "claude" or "chatgpt".
func Allowlist(extras []string) ([]string, error) {
	list := []string{MuseRedirect}
	for _, extra := range extras {
		switch strings.ToLower(extra) {
		case "claude":
			list = append(list, "https://claude.ai/api/mcp/auth_callback", "https://claude.com/api/mcp/auth_callback")
		case "chatgpt":
			// The fixed address that ChatGPT uses with a server that sends iss (RFC 9207).
			list = append(list, "https://chatgpt.com/connector_platform_oauth_redirect")
		default:
			if _, err := parseSecureURL(extra); err != nil {
				return nil, fmt.Errorf("the redirect %w (or give the name claude or chatgpt)", err)
			}
			list = append(list, extra)
		}
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}

// ParseIssuer checks a server's public URL and returns it in the form that
// clients will compare theirs with.
func ParseIssuer(publicURL string) (string, error) {
	u, err := parseSecureURL(publicURL)
	if err != nil {
		return "", fmt.Errorf("the public URL %w", err)
	}
	if u.Path != "" && u.Path != "/" || strings.Contains(publicURL, "?") {
		return "", fmt.Errorf("the public URL %q must have no path or query: give %s://%s", publicURL, u.Scheme, u.Host)
	}
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + host, nil
}

func parseSecureURL(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	switch {
	case len(raw) > maxURILength:
		return nil, fmt.Errorf("is longer than %d characters", maxURILength)
	case err != nil || u.Hostname() == "" || strings.ContainsFunc(raw, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }):
		return nil, fmt.Errorf("%q is not a URL such as https://example.com", raw)
	case u.User != nil || strings.Contains(raw, "#"):
		return nil, fmt.Errorf("%q must have no user name or fragment", raw)
	case u.Scheme != "https" && (u.Scheme != "http" || !slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, u.Hostname())):
		return nil, fmt.Errorf("%q must be https, or http on 127.0.0.1 or localhost", raw)
	}
	return u, nil
}
