package muse

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"

	"cortex/internal/cloud/wire"
	"cortex/internal/cloudclient"
	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/oauth"
	"cortex/internal/ops"
)

var errNoService = memory.Invalidf("no cloud service is set, and there is no default: set CORTEX_CLOUD_URL to one that you trust (for an AI client, in its MCP configuration), or host your own with `cortex gateway`")

// A NewLink is the outcome of connecting.
type NewLink struct {
	Link         string `json:"link"`
	Shared       int    `json:"shared"`
	NewlyShared  int    `json:"newly_shared"`
	Minutes      int    `json:"expires_in_minutes"`
	RecoveryCode string `json:"recovery_code"`
	Tell         string `json:"tell_the_user"`
}

// Connected holds a preview or a link.
type Connected struct {
	*Preview
	*NewLink
}

// Connect uploads the export and makes the link by which one assistant signs in.
var Connect = ops.Define(ops.Spec{
	Name: "muse_connect", Title: "Connect Muse", Group: ops.Muse, Listed: ops.Everyday,
	Description: "Make a link by which Muse or another phone assistant reads chosen memories. Use it only when asked. The user confirms a preview first.",
}, onDevice(func(ctx context.Context, s *ops.Session, d *device, in ShareInput) (out Connected, err error) {
	origin, err := d.serviceToConnect()
	if err != nil {
		return out, err
	}
	copies, err := s.Archive.Copies(ctx, in.MemoryIDs, in.Texts)
	if err != nil {
		return out, err
	}
	effect := "This makes a new link for one assistant, and signs out any earlier one. " + readers(origin)
	texts, preview, err := d.consent(ctx, s, proposal{"muse_connect", effect, copies, in.Confirmation})
	if err != nil || preview != nil {
		return Connected{Preview: preview}, err
	}
	// The link comes first, so that whoever used the last one never reads the new items.
	link, err := d.newLink(ctx, origin)
	if err != nil {
		return out, fmt.Errorf("no link was made, and nothing was shared: %w", err)
	}
	loan, err := s.Archive.Lend(ctx, copies...)
	if err != nil {
		return out, err
	}
	if synced, warning, err := d.publish(ctx, texts); !synced {
		return out, fmt.Errorf("no link was made, and any earlier one is revoked; connect again. %w", cmp.Or(err, errors.New(warning)))
	}
	code := wire.RecoveryCode(d.client.Key)
	return Connected{NewLink: &NewLink{
		Link: link.MCPURL, Shared: len(texts), NewlyShared: loan.Added, Minutes: link.ExpiresIn / 60, RecoveryCode: code,
		Tell: fmt.Sprintf("Add the link as a custom connector in Muse (client ID %q, if it asks), then press Allow. "+
			"It works once, within %d minutes, for whoever has it, so give it to no one else. "+
			"Keep the recovery code away from this computer: if the computer is lost, entering the code at %s/recover deletes the cloud copy. It can do nothing else.",
			oauth.BuiltInClient, link.ExpiresIn/60, origin),
	}}, nil
}))

// serviceToConnect never moves a live connection, whose copy would be left behind.
func (d *device) serviceToConnect() (string, error) {
	named, err := NamedService()
	switch {
	case err != nil:
		return "", err
	case named == "" && d.connection == nil:
		return "", errNoService
	case named == "":
		return d.connection.Origin, nil
	case d.connection.Live() && named != d.connection.Origin:
		return "", memory.Invalidf("this archive is connected to %s, but CORTEX_CLOUD_URL names %s; to move, disconnect first", d.connection.Origin, named)
	}
	return named, nil
}

// newLink enrolls the device's tenant at origin, registering one if there is none.
func (d *device) newLink(ctx context.Context, origin string) (wire.Link, error) {
	if d.connection != nil && d.connection.Origin == origin {
		link, err := d.client.Enroll(ctx)
		if err = d.noteGone(ctx, err); !errors.Is(err, cloudclient.ErrGone) {
			return link, err
		}
	}
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return wire.Link{}, err
	}
	defer clear(key)
	client := &cloudclient.Client{Origin: origin, Key: key}
	if err := client.Register(ctx); err != nil {
		return wire.Link{}, err
	}
	// The key is on disk before the tenant holds anything.
	err = d.local.Update(ctx, func(tx *disclosure.Tx) error {
		if err := tx.Connect(origin, client.RID, key[:ed25519.SeedSize]); err != nil {
			return err
		}
		return d.load(tx)
	})
	if err != nil {
		return wire.Link{}, err
	}
	return d.client.Enroll(ctx)
}

// Disconnected is the outcome of disconnecting.
type Disconnected struct {
	Disconnected bool   `json:"disconnected"`
	Note         string `json:"note"`
}

const deletedNote = "The cloud copy is deleted, and no assistant can read it any more. One may still have what it read before."

// Disconnect deletes the tenant. The connection is dropped only once the service
// itself has said that it is gone.
var Disconnect = ops.Define(ops.Spec{
	Name: "muse_disconnect", Title: "Disconnect Muse", Group: ops.Muse, Destructive: true, Listed: onceSetUp,
	Description: "Delete the cloud copy, with its inbox and sign-ins. Use it when the user wants Muse to stop reading their memory.",
}, onDevice(func(ctx context.Context, _ *ops.Session, d *device, _ struct{}) (Disconnected, error) {
	if d.connection == nil {
		return Disconnected{true, "No cloud was connected."}, nil
	}
	if err := d.noteGone(ctx, d.client.Delete(ctx)); err != nil && !d.connection.Gone {
		return Disconnected{}, fmt.Errorf("still connected, and the export may still be readable in the cloud: %w; disconnect again when the service answers", err)
	}
	return Disconnected{true, deletedNote + " The shared list stays on this computer."}, d.drop(ctx)
}))

func (d *device) drop(ctx context.Context) error {
	if err := d.local.Update(ctx, func(tx *disclosure.Tx) error { return tx.DropConnection(d.connection.RID) }); err != nil {
		return err
	}
	_ = d.local.Erase(ctx) // the debt is on record
	return nil
}

// Abandon forgets the connection without telling its service, for one that has
// shut down for good. No tool offers it.
func Abandon(ctx context.Context, archive string) (Disconnected, error) {
	d, err := openDevice(ctx, archive)
	if err != nil {
		return Disconnected{}, err
	}
	defer d.close()
	if d.connection == nil {
		return Disconnected{true, "No cloud was connected."}, nil
	}
	return Disconnected{true, fmt.Sprintf("The service was not told, so its copy may still be readable. The recovery code %s deletes it at %s/recover.",
		wire.RecoveryCode(d.client.Key), d.connection.Origin)}, d.drop(ctx)
}

// Recover deletes the cloud copy that a recovery code belongs to, from any computer.
func Recover(ctx context.Context, archive, code string) (Disconnected, error) {
	origin, err := NamedService()
	if err != nil {
		return Disconnected{}, err
	}
	if origin == "" {
		connection, err := disclosure.ReadConnection(ctx, archive)
		if connection == nil {
			return Disconnected{}, cmp.Or(err, errNoService)
		}
		origin = connection.Origin
	}
	if err := cloudclient.Recover(ctx, origin, code); err != nil {
		return Disconnected{}, fmt.Errorf("nothing was deleted: %w", err)
	}
	return Disconnected{true, deletedNote}, nil
}
