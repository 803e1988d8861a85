package muse

import (
	"context"
	"slices"
	"strings"

	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/ops"
)

// ShareInput names what to add to the export.
type ShareInput struct {
	MemoryIDs    []string `json:"memory_ids,omitempty"`
	Texts        []string `json:"texts,omitempty"`
	Confirmation string   `json:"confirmation,omitempty" jsonschema:"from the preview"`
}

// Delivery says whether the cloud copy is up to date.
type Delivery struct {
	Synced    bool   `json:"synced_to_cloud"`
	SyncError string `json:"sync_error,omitempty"`
}

// An Addition is the outcome of sharing.
type Addition struct {
	Added  int `json:"added"`
	Shared int `json:"shared"`
	Delivery
}

// Shared holds a preview or an addition.
type Shared struct {
	*Preview
	*Addition
}

// Share adds copies to the export. Their originals stay as they are.
var Share = ops.Define(ops.Spec{
	Name: "muse_share", Title: "Share with Muse", Group: ops.Muse, Listed: onceSetUp,
	Description: "Let Muse read copies of more memories or texts. Use it only when the user asks. They confirm a preview of the whole shared list first.",
}, onDevice(func(ctx context.Context, s *ops.Session, d *device, in ShareInput) (out Shared, err error) {
	if len(in.MemoryIDs)+len(in.Texts) == 0 {
		return out, memory.Invalidf("give at least one memory id or text to share")
	}
	copies, err := s.Archive.Copies(ctx, in.MemoryIDs, in.Texts)
	if err != nil {
		return out, err
	}
	texts, preview, err := d.consent(ctx, s, proposal{"muse_share", readers(d.destination()), copies, in.Confirmation})
	if err != nil || preview != nil {
		return Shared{Preview: preview}, err
	}
	loan, err := s.Archive.Lend(ctx, copies...)
	if err != nil {
		return out, err
	}
	out.Addition = &Addition{Added: loan.Added, Shared: len(texts)}
	out.Synced, out.SyncError, err = d.publish(ctx, texts)
	return out, err
}))

// UnshareInput names what to take out of the export.
type UnshareInput struct {
	IDs []string `json:"shared_ids" jsonschema:"from muse_status; a memory's id names its copies"`
}

// Unshared is the outcome of unsharing.
type Unshared struct {
	Removed  int      `json:"removed"`
	Shared   int      `json:"shared"`
	NotFound []string `json:"not_found,omitempty"`
	Delivery
}

// Unshare takes items out of the export, which needs no confirmation.
var Unshare = ops.Define(ops.Spec{
	Name: "muse_unshare", Title: "Unshare from Muse", Group: ops.Muse, Listed: onceSetUp,
	Description: "Take items off the list that Muse can read. The memories themselves stay. Pass any sync_error on to the user.",
}, onDevice(func(ctx context.Context, _ *ops.Session, d *device, in UnshareInput) (out Unshared, err error) {
	if len(in.IDs) == 0 {
		return out, memory.Invalidf("give the id of at least one shared item")
	}
	items, err := d.items(ctx)
	if err != nil {
		return out, err
	}
	named := itemsByID(items)
	var ids []string
	for _, given := range in.IDs {
		found := named[tidyID(given)]
		if ids = append(ids, found...); found == nil {
			out.NotFound = append(out.NotFound, given)
		}
	}
	if len(ids) > 0 {
		if out.Removed, err = d.local.Revoke(ctx, ids...); err != nil {
			return out, err
		}
	}
	out.Shared, out.SyncError = len(items)-out.Removed, d.catchUp(ctx)
	out.Synced = d.connection.Live() && out.SyncError == ""
	return out, nil
}))

// itemsByID lists items under their own ids and under those of their originals.
func itemsByID(items []disclosure.Item) map[string][]string {
	named := map[string][]string{}
	for _, item := range items {
		for _, id := range slices.Concat(item.From, []string{item.ID}) {
			named[id] = append(named[id], item.ID)
		}
	}
	return named
}

func tidyID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }
