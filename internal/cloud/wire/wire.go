// Package wire is the protocol between a device and Cortex Cloud: its
// messages, its limits and the signature on every request. The client and the
// server are both written against it, and docs/operating-cloud.md describes it.
package wire

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Limits that both sides know.
const (
	MaxBody       = 8 << 10
	MaxExportBody = 24 << 20

	LinkLifetime = 30 * time.Minute
	Timeout      = 20 * time.Second
)

// Registration is the body of POST /api/tenants.
type Registration struct {
	PublicKey []byte `json:"public_key"`
	// RecoveryHash is [HashRecoveryCode] of the code that may delete the tenant.
	RecoveryHash []byte `json:"recovery_hash,omitempty"`
}

// Registered answers a [Registration]. RID is private and never changes.
type Registered struct {
	RID    string `json:"rid"`
	MCPURL string `json:"mcp_url"`
}

// Link answers POST /api/tenants/{rid}/enroll.
type Link struct {
	MCPURL    string `json:"mcp_url"`
	ExpiresIn int    `json:"expires_in"` // seconds
}

// Ack is the body of POST /api/tenants/{rid}/inbox/ack.
type Ack struct {
	IDs []string `json:"ids"`
}

// Acked answers an [Ack].
type Acked struct {
	Removed int `json:"removed"`
}

// Status answers GET /api/tenants/{rid}/status. Times are Unix seconds.
type Status struct {
	Shared      int    `json:"shared"`
	Connected   int    `json:"connected"` // live grants
	ConnectedAt *int64 `json:"connected_at"`
	LastUsed    *int64 `json:"last_used"`
	// ReadToday is null exactly when ReadTodayError says why.
	ReadToday      []Read  `json:"read_today"`
	ReadTodayError *string `json:"read_today_error"`
}

// A Read says how often the assistant was given an item.
type Read struct {
	Text  string `json:"text"`
	Times int    `json:"times"`
}

// Recovery is the body of POST /api/recover, which is not signed.
type Recovery struct {
	Code string `json:"code"`
}

// Deleted answers DELETE /api/tenants/{rid} and a [Recovery].
type Deleted struct {
	Deleted bool `json:"deleted"`
}

// Failure is the body of every refusal.
type Failure struct {
	Error string `json:"error"`
	// Gone repeats the rid of a tenant that does not exist. Any proxy can
	// answer 404; only the service says this.
	Gone string `json:"gone,omitempty"`
	// Version is the one that the service holds, when it refuses an older one.
	Version int64 `json:"version,omitempty"`
}

// Origin checks the address of a service and returns it as a browser would
// write it in an Origin header.
func Origin(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("the address must look like https://cloud.example.com, with no path, query or password")
	}
	host := strings.ToLower(u.Hostname())
	ip, _ := netip.ParseAddr(host)
	switch {
	case u.Scheme == "https":
		return "https://" + strings.TrimSuffix(strings.ToLower(u.Host), ":443"), nil
	case u.Scheme == "http" && (host == "localhost" || ip.IsLoopback()):
		return "http://" + strings.TrimSuffix(strings.ToLower(u.Host), ":80"), nil
	}
	return "", errors.New("the address must start with https:// (plain http is accepted only on loopback)")
}
