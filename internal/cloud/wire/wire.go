// Package wire is the protocol between a device and Cortex Cloud: its
// messages, its limits and the signature on every request. The client and the
// server are both written against it, and docs/cloud-protocol.md describes it.
package wire

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits that both sides know.
const (
	MaxItems      = 1000 // in one export
	MaxItemLength = 2000 // characters
	MaxBody       = 8 << 10
	MaxExportBody = 24 << 20
	Dimensions    = 384 // of an item's optional embedding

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

// Export is the body of PUT /api/tenants/{rid}/export. It replaces everything,
// unless the service already holds this Version or a later one.
type Export struct {
	Version int64  `json:"version"`
	Items   []Item `json:"items"`
}

// An Item is one exported text. The service checks an Embedding's shape and
// then ignores it: it can compare only vectors from its own model.
type Item struct {
	Text      string    `json:"text"`
	Embedding []float32 `json:"embedding"`
}

// Validate says why the service would refuse e.
func (e Export) Validate() error {
	switch {
	case e.Version <= 0:
		return errors.New("version must be a positive number")
	case e.Items == nil:
		return errors.New("items is required; [] empties the export")
	case len(e.Items) > MaxItems:
		return fmt.Errorf("an export holds at most %d items, not %d", MaxItems, len(e.Items))
	}
	for i, item := range e.Items {
		switch length := utf8.RuneCountInString(item.Text); {
		case strings.TrimSpace(item.Text) == "":
			return fmt.Errorf("item %d has no text", i+1)
		case length > MaxItemLength:
			return fmt.Errorf("item %d has %d characters; the most is %d", i+1, length, MaxItemLength)
		case item.Embedding != nil && len(item.Embedding) != Dimensions:
			return fmt.Errorf("the embedding of item %d must be null or %d numbers", i+1, Dimensions)
		}
	}
	return nil
}

// Exported answers an [Export] with the number of its items.
type Exported struct {
	Count int `json:"count"`
}

// Link answers POST /api/tenants/{rid}/enroll.
type Link struct {
	MCPURL    string `json:"mcp_url"`
	ExpiresIn int    `json:"expires_in"` // seconds
}

// Inbox answers GET /api/tenants/{rid}/inbox.
type Inbox struct {
	Items []Proposal `json:"items"`
}

// A Proposal is something that the assistant asked to have remembered.
type Proposal struct {
	ID   string    `json:"id"`
	Time time.Time `json:"ts"`
	Text string    `json:"text"`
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
