package ops

import (
	"context"
	"fmt"
	"strings"

	"cortex"
	"cortex/internal/memory"
)

// PrivacyInput names a memory and where it may go.
type PrivacyInput struct {
	ID      string         `json:"id" jsonschema:"the memory's id"`
	Privacy cortex.Privacy `json:"privacy"`
	Scope   string         `json:"scope,omitempty" jsonschema:"for shared: only the devices that subscribe to it (default all)"`
}

// PrivacySet is the outcome of changing privacy.
type PrivacySet struct {
	ID       string         `json:"id,omitempty"`
	Status   string         `json:"status"` // updated, or preview
	Privacy  cortex.Privacy `json:"privacy"`
	Scope    string         `json:"scope,omitempty"`
	Syncable bool           `json:"syncable"`
	Count    int            `json:"count"` // how many changed, or how many a preview matches
	KeptBy   []string       `json:"kept_by,omitempty"`
	Sample   []Item         `json:"sample,omitempty"`
	Message  string         `json:"message,omitempty"`
}

// SetPrivacy shares or retracts one memory.
var SetPrivacy = Define(Spec{
	Name: "memory_set_privacy", Title: "Share or unshare", Group: Write, Listed: syncing,
	Description: "Choose whether one memory syncs to the user's other devices. private retracts it from them. Use it only when the user asks.",
}, func(ctx context.Context, s *Session, in PrivacyInput) (PrivacySet, error) {
	level, err := memory.ParsePrivacy(string(in.Privacy))
	if err != nil {
		return PrivacySet{}, err
	}
	m, change, err := s.Archive.SetPrivacy(ctx, in.ID, level, in.Scope)
	if err != nil {
		return PrivacySet{}, err
	}
	out := privacySet(ctx, s, level, m.Scope, change)
	out.ID = m.ID
	return out, nil
})

// PreviewPrivacy shows what [SetPrivacyAll] would change. Neither is a tool:
// sharing in bulk is for the owner alone.
func PreviewPrivacy(ctx context.Context, s *Session, f cortex.Filter, level cortex.Privacy, scope string) (PrivacySet, error) {
	count, err := s.Archive.Count(ctx, f)
	if err != nil {
		return PrivacySet{}, err
	} else if count == 0 {
		return PrivacySet{}, memory.NotFoundf("no memory was found within these filters")
	}
	sample, err := s.Archive.List(ctx, f, cortex.Page{})
	return PrivacySet{Status: "preview", Privacy: level, Scope: level.ScopeFor(scope), Syncable: level.Syncs(), Count: count, Sample: items(sample)}, err
}

// SetPrivacyAll changes the memories of a preview that counted this many.
func SetPrivacyAll(ctx context.Context, s *Session, f cortex.Filter, count int, level cortex.Privacy, scope string) (PrivacySet, error) {
	change, err := s.Archive.SetPrivacyAll(ctx, f, count, level, scope)
	if err != nil {
		return PrivacySet{}, err
	}
	return privacySet(ctx, s, level, level.ScopeFor(scope), change), nil
}

func privacySet(ctx context.Context, s *Session, level cortex.Privacy, scope string, change cortex.PrivacyChange) PrivacySet {
	var message string
	switch enabled := syncing(ctx, s); {
	case !enabled && level.Syncs():
		message = "Sync is not enabled, so nothing leaves this device until you run `cortex sync enable`."
	case len(change.KeptBy) > 0:
		message = fmt.Sprintf("What was written on %s stays there as Private. Your other devices erase it at their next sync.", strings.Join(change.KeptBy, " and "))
	case enabled && change.Retracted > 0:
		message = "It was written on this device, which keeps it. Your other devices erase it at their next sync."
	}
	return PrivacySet{
		Status: "updated", Privacy: level, Scope: scope, Syncable: level.Syncs(),
		Count: change.Changed, KeptBy: change.KeptBy, Message: message,
	}
}
