//go:build !offline

package cli

import (
	"time"

	"cortex/internal/muse"
	"cortex/internal/plain"
)

// showMusePreview reports whether there was one to show.
func showMusePreview(a *app, p *muse.Preview) bool {
	if p == nil {
		return false
	}
	a.printf("%s\n\n", p.TellFirst)
	for i, text := range p.WillShare {
		a.printf("%d. %s\n", i+1, plain.Line(text))
	}
	if len(p.WillShare) == 0 {
		a.printf("(nothing yet)\n")
	}
	a.printf("\nNothing has changed yet. To go ahead, run this again with --confirmation %s\n", p.Confirmation)
	return true
}

func showConnected(a *app, c muse.Connected) {
	if !showMusePreview(a, c.Preview) {
		a.printf("Sharing %s.\n\nLink           %s\nRecovery code  %s\n\n%s\n", count(c.Shared, "item", "items"), c.Link, c.RecoveryCode, c.Tell)
	}
}

func showShared(a *app, s muse.Shared) {
	if showMusePreview(a, s.Preview) {
		return
	}
	a.printf("Added %s; %d shared in all.\n", count(s.Added, "item", "items"), s.Shared)
	if a.note("%s", s.SyncError); !s.Synced && s.SyncError == "" {
		a.note("No cloud is connected; `cortex muse connect` uploads the list.")
	}
}

func showReviewed(a *app, r muse.Reviewed) {
	switch {
	case showMusePreview(a, r.Preview):
	case r.Decided != nil:
		a.printf("Kept %d; %d removed from the inbox.\n", r.Kept, r.Removed)
		a.note("%s", r.InboxError)
	case len(r.Items) == 0:
		a.printf("The inbox is empty.\n")
	default:
		for _, item := range r.Items {
			a.printf("%s  %s\n", plain.Line(item.ID), plain.Line(item.Text))
		}
		a.note("Decide with --keep ID and --discard ID.")
	}
	a.note("%s", r.SyncError)
}

func showMuseState(a *app, s muse.State) {
	if s.Service != "" {
		a.printf("Service    %s\n", s.Service)
	}
	reads := map[string]int{}
	if s.Activity != nil {
		if s.ConnectedAt != nil {
			a.printf("Signed in  %s\n", s.ConnectedAt.Local().Format(time.DateTime))
		}
		if s.LastRead != nil {
			a.printf("Last used  %s\n", s.LastRead.Local().Format(time.DateTime))
		}
		if s.Waiting != nil {
			a.printf("Inbox      %s\n", count(*s.Waiting, "proposal", "proposals"))
		} else {
			a.printf("Inbox      unknown: %s\n", s.InboxError)
		}
		if s.ReadToday == nil {
			a.printf("Reads      unknown: %s\n", s.ReadTodayError)
		} else {
			for _, read := range *s.ReadToday {
				reads[read.Text] = read.Times
			}
		}
		defer a.note("%s", s.Check)
	}
	a.printf("Shared     %s\n", count(len(s.Shared), "item", "items"))
	for _, item := range s.Shared {
		a.printf("  %s  %s", item.ID, plain.Line(item.Text))
		if n := reads[item.Text]; n > 0 {
			a.printf("  [read %s today]", count(n, "time", "times"))
		}
		if item.Stale {
			a.printf("  [its original has changed]")
		}
		if item.LocalOnly {
			a.printf("  [not in the cloud]")
		}
		a.printf("\n")
	}
	for _, message := range []string{s.Note, s.CloudError, s.SyncError} {
		if message != "" {
			a.printf("\n%s\n", message)
		}
	}
}
