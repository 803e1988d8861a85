package memory

import "strings"

// Privacy says where a memory may go.
type Privacy string

const (
	Private Privacy = "private" // stays on this device
	Shared  Privacy = "shared"  // syncs to the owner's devices that subscribe to its scope
	Public  Privacy = "public"  // syncs to all of the owner's devices
)

// DefaultScope is the scope of a Shared memory that names none.
const DefaultScope = "all"

// Syncs reports whether a memory at this level may reach the sync folder.
func (p Privacy) Syncs() bool { return p == Shared || p == Public }

// ParsePrivacy reads a level in any case. The empty string stays empty, so
// that the caller can apply its default.
func ParsePrivacy(s string) (Privacy, error) {
	switch p := Privacy(strings.ToLower(s)); p {
	case "", Private, Shared, Public:
		return p, nil
	}
	return "", Invalidf("privacy %q is unknown; use private, shared or public", s)
}

// ScopeFor returns the scope that a memory at this level carries, given the
// one that was asked for.
func (p Privacy) ScopeFor(scope string) string {
	switch {
	case p != Shared:
		return ""
	case scope == "":
		return DefaultScope
	}
	return scope
}

// UnmarshalText lets JSON and flags hold a level.
func (p *Privacy) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePrivacy(string(text))
	return err
}
