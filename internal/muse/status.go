package muse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cortex/internal/cloud/wire"
	"cortex/internal/cloudclient"
	"cortex/internal/disclosure"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

// State is what is shared, and what the assistant has done with it.
type State struct {
	// Connected says whether an assistant is signed in. It is null if the service
	// could not be asked.
	Connected *bool        `json:"connected"`
	Service   string       `json:"service,omitempty"`
	Shared    []SharedItem `json:"shared"`
	*Activity
	SyncError  string `json:"sync_error,omitempty"`
	CloudError string `json:"cloud_error,omitempty"`
	Note       string `json:"note,omitempty"`
}

// A SharedItem is one text of the export.
type SharedItem struct {
	ID        string `json:"id"`
	Text      string `json:"text"`
	Stale     bool   `json:"stale,omitempty"`        // its original has been edited
	LocalOnly bool   `json:"not_in_cloud,omitempty"` // it has yet to be confirmed for the cloud
}

// Activity is the service's part of a [State]. What it could not read is null,
// with the reason beside it.
type Activity struct {
	ConnectedAt    *time.Time   `json:"muse_connected_at"`
	LastRead       *time.Time   `json:"muse_last_read"`
	ReadToday      *[]wire.Read `json:"muse_read_today"`
	ReadTodayError string       `json:"muse_read_today_error,omitempty"`
	Waiting        *int         `json:"waiting_in_inbox"`
	InboxError     string       `json:"inbox_error,omitempty"`
	Check          string       `json:"check_with_user,omitempty"`
}

// Status reports on the export and the connection, and retries a failed push.
var Status = ops.Define(ops.Spec{
	Name: "muse_status", Title: "Muse status", Group: ops.Muse, ReadOnly: true, Listed: onceSetUp,
	Description: "Show what Muse can read, whether it is signed in, and what it read today.",
}, onDevice(func(ctx context.Context, _ *ops.Session, d *device, _ struct{}) (out State, err error) {
	out.Connected = new(false)
	if out.Shared, err = d.sharedItems(ctx); err != nil {
		return out, err
	}
	if d.connection == nil {
		out.Note = "No cloud is connected."
		return out, nil
	}
	out.Service = d.connection.Origin
	status, err := d.client.Status(ctx)
	switch err = d.noteGone(ctx, err); {
	case errors.Is(err, cloudclient.ErrGone):
		out.Note = "The service no longer holds a copy: it expired after 90 days without use, or was deleted with the recovery code. Connecting starts anew."
	case err != nil:
		out.Connected, out.CloudError = nil, err.Error()
		if d.connection.Live() && d.connection.Due {
			out.SyncError = Behind(d.connection.Failure)
		}
	default:
		out.SyncError = d.catchUp(ctx)
		out.Connected, out.Activity = new(status.Connected > 0), d.activity(ctx, status, out.Shared)
		if status.Connected == 0 {
			out.Note = "The service holds the list, but no assistant is signed in. Connecting makes a new link."
		}
	}
	return out, nil
}))

func (d *device) sharedItems(ctx context.Context) (shared []SharedItem, err error) {
	items, err := d.items(ctx)
	if err != nil {
		return nil, err
	}
	inCloud := items
	if d.connection != nil {
		inCloud, err = disclosure.Read(ctx, d.local.Tenant, (*disclosure.Tx).CloudItems)
	}
	confirmed := itemsByID(inCloud)
	for _, item := range items {
		shared = append(shared, SharedItem{item.ID, plain.Text(item.Text), item.Stale, confirmed[item.ID] == nil})
	}
	return shared, err
}

func (d *device) activity(ctx context.Context, status wire.Status, shared []SharedItem) *Activity {
	a := &Activity{ConnectedAt: timeOf(status.ConnectedAt), LastRead: timeOf(status.LastUsed)}
	if a.ConnectedAt != nil {
		a.Check = "If you did not press Allow at " + a.ConnectedAt.Format(time.RFC3339) + ", someone else used the link: connect again to sign them out."
	}
	switch {
	case status.ReadTodayError != nil:
		a.ReadTodayError = fmt.Sprintf("%.200s", plain.Line(*status.ReadTodayError))
	case status.ReadToday == nil:
		a.ReadTodayError = "the service did not say what was read"
	default:
		a.ReadToday = new([]wire.Read)
		// Only texts that we share are repeated, not one that was just forgotten.
		for _, read := range status.ReadToday {
			if read.Text = plain.Text(read.Text); slices.ContainsFunc(shared, func(item SharedItem) bool { return item.Text == read.Text }) {
				*a.ReadToday = append(*a.ReadToday, read)
			}
		}
	}
	if waiting, err := d.client.Inbox(ctx); err != nil {
		a.InboxError = err.Error()
	} else {
		a.Waiting = new(len(waiting))
	}
	return a
}

func timeOf(seconds *int64) *time.Time {
	if seconds == nil {
		return nil
	}
	return new(time.Unix(*seconds, 0).UTC())
}
