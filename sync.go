package cortex

import (
	"context"
	"sync"
	"sync/atomic"

	"cortex/internal/foldersync"
	"cortex/internal/store"
)

type (
	// SyncOptions say how a device joins the others.
	SyncOptions = foldersync.Options
	// A SyncReport says what one sync did.
	SyncReport = foldersync.Report
	// SyncStatus is the state of sync as of the last visit to the folder.
	SyncStatus = foldersync.Status
	// A SyncProblem is something about the folder that its owner should know.
	SyncProblem = foldersync.Problem
)

// Errors of sync, to test for with [errors.Is].
var (
	ErrSyncOff        = foldersync.ErrOff        // sync is not enabled
	ErrSyncLocked     = foldersync.ErrLocked     // call [Archive.UnlockSync] first
	ErrSyncPassphrase = foldersync.ErrPassphrase // the passphrase is not the group's
)

// sharingState is what an open archive keeps in RAM for sync.
type sharingState struct {
	start  sync.Once
	syncer *foldersync.Syncer
	wrote  atomic.Bool // this process has changed the archive
}

func (e *engine) syncer() *foldersync.Syncer {
	e.sharing.start.Do(func() { e.sharing.syncer = foldersync.New(syncedArchive{&Archive{engine: e}}) })
	return e.sharing.syncer
}

// EnableSync joins the devices that sync through a folder, or is the first of
// them; then a weak passphrase is refused. Only Shared and Public memories
// leave the archive, encrypted, from the next [Archive.Sync] on.
//
// No method keeps a passphrase. The key that comes from it stays in locked
// memory until [Archive.Close].
func (a *Archive) EnableSync(ctx context.Context, options SyncOptions, passphrase []byte) error {
	return a.syncer().Enable(ctx, options, passphrase)
}

// UnlockSync gives the passphrase to an archive whose sync is already enabled.
func (a *Archive) UnlockSync(ctx context.Context, passphrase []byte) error {
	return a.syncer().Unlock(ctx, passphrase)
}

// DisableSync stops syncing, and leaves the memories and the folder as they are.
func (a *Archive) DisableSync(ctx context.Context) error { return a.syncer().Disable(ctx) }

// Sync takes the other devices' changes from the folder and adds this one's.
func (a *Archive) Sync(ctx context.Context) (SyncReport, error) { return a.syncer().Sync(ctx) }

// SendChanges is the half of [Archive.Sync] that a short-lived program owes
// before it exits. If the program has changed nothing, or nothing is queued,
// it returns at once and needs no passphrase.
func (a *Archive) SendChanges(ctx context.Context) error {
	if !a.sharing.wrote.Load() {
		return nil
	}
	pending, err := a.syncer().Pending(ctx)
	if pending {
		_, err = a.syncer().Send(ctx)
	}
	return err
}

// SyncInBackground syncs until ctx ends, whenever sync is enabled. It calls
// unlock when it needs [Archive.UnlockSync] called. Failures go to the status.
func (a *Archive) SyncInBackground(ctx context.Context, unlock func(context.Context) error) {
	a.syncer().Run(ctx, unlock)
}

// SyncGroup returns the id of the group that the archive syncs with, or [ErrSyncOff].
func (a *Archive) SyncGroup(ctx context.Context) (string, error) { return a.syncer().Group(ctx) }

// SyncStatus needs no passphrase and never waits for the folder.
func (a *Archive) SyncStatus(ctx context.Context) (SyncStatus, error) { return a.syncer().Status(ctx) }

// CompactSync replaces the folder's files with one snapshot now. Sync does so
// by itself in time.
func (a *Archive) CompactSync(ctx context.Context) (SyncReport, error) {
	return a.syncer().Compact(ctx)
}

// RotateSyncKey moves all devices to a new key from the same passphrase.
func (a *Archive) RotateSyncKey(ctx context.Context) (SyncReport, error) {
	return a.syncer().Rotate(ctx)
}

// RekeySync shuts a lost device out: it moves the folder's content to a
// sibling under a new passphrase, which the remaining devices must be given.
// The warning is not empty if the old folder could not be removed.
func (a *Archive) RekeySync(ctx context.Context, passphrase []byte) (warning string, err error) {
	return a.syncer().Rekey(ctx, passphrase)
}

// syncedArchive is the whole archive as sync needs it.
type syncedArchive struct{ *Archive }

func (s syncedArchive) Peek(ctx context.Context, fn func(*store.Tx) error) error {
	return s.db.Read(ctx, fn)
}

func (s syncedArchive) Write(ctx context.Context, fn func(*store.Tx) error) error {
	return s.write(ctx, fn)
}

func (s syncedArchive) Put(tx *store.Tx, m *Memory) error { return s.put(tx, m) }

func (s syncedArchive) Rewrite(tx *store.Tx, old, m *Memory) error { return s.rewrite(tx, old, m) }

func (s syncedArchive) Erase(tx *store.Tx, m *Memory) ([]string, error) {
	erasure, err := s.erase(tx, m)
	return erasure.Warnings, err
}
