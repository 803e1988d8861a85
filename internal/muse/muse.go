// Package muse adds the muse_* operations, by which a person lends a short list
// of texts to a cloud assistant through a Cortex Cloud service.
//
// The list is the export of package disclosure. A text goes to the cloud only
// once the person has confirmed a preview that held it, and nothing is sent
// anywhere until CORTEX_CLOUD_URL names a service.
package muse

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"os"
	"strings"

	"cortex/internal/cloud/wire"
	"cortex/internal/cloudclient"
	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/ops"
)

// NamedService returns the service that CORTEX_CLOUD_URL names, or "" for none.
func NamedService() (string, error) {
	address := os.Getenv("CORTEX_CLOUD_URL")
	if strings.TrimSpace(address) == "" {
		return "", nil
	}
	origin, err := wire.Origin(address)
	if err != nil {
		return "", memory.Invalidf("CORTEX_CLOUD_URL: %w", err)
	}
	return origin, nil
}

// SetUp reports whether a service is named, or the archive is connected to one.
func SetUp(ctx context.Context, archive string) bool {
	if origin, err := NamedService(); origin != "" || err != nil {
		return true
	}
	connection, _ := disclosure.ReadConnection(ctx, archive) // a store that cannot be read cannot be pushed either
	return connection != nil
}

func onceSetUp(ctx context.Context, s *ops.Session) bool {
	return s.Archive.Confinement() == "" && SetUp(ctx, s.Archive.Path())
}

// A device is an archive's export and cloud connection, open for one operation.
type device struct {
	archive    string
	local      *disclosure.Local      // nil until there is a store
	connection *disclosure.Connection // nil without one
	client     *cloudclient.Client    // of the connection
}

// onDevice makes an operation of run.
func onDevice[In, Out any](run func(context.Context, *ops.Session, *device, In) (Out, error)) func(context.Context, *ops.Session, In) (Out, error) {
	return func(ctx context.Context, s *ops.Session, in In) (out Out, err error) {
		// The export draws on every namespace, and even a preview shows all of it.
		if namespace := s.Archive.Confinement(); namespace != "" {
			return out, fmt.Errorf("%w: this session is confined to the namespace %q, and the shared list is outside it; use `cortex muse` in a terminal", ops.ErrDenied, namespace)
		}
		d, err := openDevice(ctx, s.Archive.Path())
		if err != nil {
			return out, err
		}
		defer d.close()
		return run(ctx, s, d, in)
	}
}

// openDevice creates no store, so that merely asking leaves nothing behind.
func openDevice(ctx context.Context, archive string) (*device, error) {
	d := &device{archive: archive}
	if !disclosure.Exists(archive) {
		return d, nil
	}
	err := d.ensureStore(ctx)
	if err == nil {
		err = d.local.View(ctx, d.load)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *device) ensureStore(ctx context.Context) (err error) {
	if d.local == nil {
		d.local, err = disclosure.OpenLocal(ctx, d.archive, disclosure.Options{})
	}
	return err
}

func (d *device) load(tx *disclosure.Tx) (err error) {
	if d.connection, err = tx.Connection(); err != nil || d.connection == nil {
		return err
	}
	seed, err := tx.DeviceSeed(d.connection.RID)
	defer clear(seed)
	if err == nil && len(seed) != ed25519.SeedSize {
		err = fmt.Errorf("the cloud key in %s is damaged; the recovery code can still delete the cloud copy", disclosure.Path(d.archive))
	}
	if err == nil {
		d.client = &cloudclient.Client{Origin: d.connection.Origin, RID: d.connection.RID, Key: ed25519.NewKeyFromSeed(seed)}
	}
	return err
}

func (d *device) close() {
	if d.client != nil {
		clear(d.client.Key)
	}
	if d.local != nil {
		d.local.Close()
	}
}

// items returns the export.
func (d *device) items(ctx context.Context) ([]disclosure.Item, error) {
	if d.local == nil {
		return nil, nil
	}
	return disclosure.Read(ctx, d.local.Tenant, (*disclosure.Tx).Items)
}
