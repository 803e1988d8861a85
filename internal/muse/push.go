package muse

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"syscall"

	"cortex/internal/cloud/wire"
	"cortex/internal/cloudclient"
	"cortex/internal/disclosure"
	"cortex/internal/ops"
	"cortex/internal/wipe"
)

func init() {
	ops.PushExport = func(ctx context.Context, s *ops.Session) string { return Push(ctx, s.Archive.Path()) }
}

// Push brings the archive's cloud copy up to date, if it has one and a push is
// due. It returns a warning for the person if the cloud may still be behind.
func Push(ctx context.Context, archive string) (warning string) {
	defer wipe.Soon()
	d, err := openDevice(ctx, archive)
	if err != nil {
		return fmt.Sprintf("If a cloud is connected, its earlier export may still be readable: %v.", err)
	}
	defer d.close()
	return d.catchUp(ctx)
}

// catchUp is [Push] on an open device.
func (d *device) catchUp(ctx context.Context) (warning string) {
	if !d.connection.Live() {
		return ""
	}
	now, err := disclosure.Read(ctx, d.local.Tenant, (*disclosure.Tx).Connection)
	if err == nil && now != nil && now.Due {
		err = d.push(ctx)
	}
	return warningOf(err)
}

func warningOf(failure error) string {
	if failure == nil || errors.Is(failure, cloudclient.ErrGone) {
		return ""
	}
	return Behind(failure.Error())
}

// Behind words the warning about a push that is due. Cause may be empty.
func Behind(cause string) string {
	const lead = "The cloud copy was not updated, so the earlier export may still be readable there"
	switch {
	case cause == "":
		return lead + ". The change is queued; `cortex muse status` sends it."
	case sandboxed(cause):
		return lead + ". The change is queued, as " + noNetwork + "."
	}
	return lead + ": " + cause + ". The change is queued, and is retried until it arrives; `cortex muse status` retries now."
}

const noNetwork = "this server started before a cloud was connected and gave up the network: run `cortex muse status` in a terminal, or restart the AI client"

// sandboxed goes by the text, which is all that a failed name lookup keeps of its cause.
func sandboxed(cause string) bool { return strings.Contains(cause, "socket: "+syscall.EACCES.Error()) }

// push sends the confirmed items that are still exported, and records the outcome.
func (d *device) push(ctx context.Context) error {
	const attempts = 4
	var held int64
	for attempt := 1; ; attempt++ {
		export := wire.Export{Items: []wire.Item{}}
		err := d.local.Update(ctx, func(tx *disclosure.Tx) error {
			version, items, err := tx.Snapshot(d.client.RID, held)
			export.Version = version
			for _, item := range items {
				export.Items = append(export.Items, wire.Item{Text: item.Text})
			}
			return err
		})
		if err != nil {
			return err
		}
		failure := d.noteGone(ctx, d.client.Push(ctx, export))
		// Another process overtook us, or this store is older than the service's copy.
		// The next snapshot is read anew, so numbering it higher revives nothing.
		if refusal, ok := errors.AsType[*cloudclient.Refusal](failure); ok && refusal.Status == http.StatusConflict && attempt < attempts {
			held = refusal.Version
			continue
		}
		return errors.Join(failure, d.local.Update(context.WithoutCancel(ctx), func(tx *disclosure.Tx) error {
			return tx.RecordPush(d.client.RID, export.Version, failure)
		}))
	}
}

// noteGone records what the outcome of a call says of the tenant's existence,
// and returns that outcome.
func (d *device) noteGone(ctx context.Context, outcome error) error {
	gone := errors.Is(outcome, cloudclient.ErrGone)
	if outcome != nil && !gone {
		if sandboxed(outcome.Error()) {
			return fmt.Errorf("%w; %s", outcome, noNetwork)
		}
		return outcome
	}
	if gone != d.connection.Gone {
		if err := d.local.Update(ctx, func(tx *disclosure.Tx) error { return tx.SetGone(d.client.RID, gone) }); err != nil {
			return err
		}
		d.connection.Gone = gone
	}
	return outcome
}

// publish lets texts, which the person has confirmed, go to the cloud, and pushes.
func (d *device) publish(ctx context.Context, texts []string) (synced bool, warning string, err error) {
	if !d.connection.Live() {
		return false, "", nil
	}
	if err := d.local.Update(ctx, func(tx *disclosure.Tx) error { return tx.ConfirmForCloud(d.client.RID, texts) }); err != nil {
		return false, "", err
	}
	failure := d.push(ctx)
	return failure == nil, warningOf(failure), nil
}
