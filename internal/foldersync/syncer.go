// Package foldersync keeps the Shared and Public memories of several archives
// in step through a folder that none of them trusts.
//
// These invariants hold after a crash at any point:
//
//  1. A change and its place in the queue commit together (the triggers in
//     40_sync.sql), and it leaves the queue only once a file on disk holds it.
//  2. What leaves the archive is decided in [share.entry], when it is published.
//  3. A file is merged only after all of it is authenticated, and is recorded
//     as read only after it is merged. Merging it again changes nothing.
//  4. An absent or unreadable file never removes anything. If it stays so,
//     whoever has read it publishes what the folder then lacks.
//  5. A file is deleted only when the folder holds what supersedes it.
//  6. A name is never used twice: a writer that fails is abandoned.
//
// Processes that share an archive need no lock between them. At worst two
// publish the same entry.
package foldersync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

var (
	// ErrOff means that the archive belongs to no group.
	ErrOff = errors.New("sync is not enabled; run `cortex sync enable`")
	// ErrLocked means that the group's passphrase has not been given yet.
	ErrLocked = errors.New("sync needs its passphrase")
	// ErrPassphrase means that a passphrase is not the group's.
	ErrPassphrase = errors.New("wrong sync passphrase")
)

// Tests replace these, to run thousands of groups and years of their time.
var (
	stretch   = format.Stretch
	wallClock = func(Archive) time.Time { return memory.Now() }
)

// An Archive is what sync needs of the archive. Its changes to memories go the
// way of all others, so that derived data and lent copies follow.
type Archive interface {
	Path() string
	// Peek is for reads that touch no text, and so do not count as activity.
	Peek(context.Context, func(*store.Tx) error) error
	Write(context.Context, func(*store.Tx) error) error

	Put(tx *store.Tx, m *memory.Memory) error
	Rewrite(tx *store.Tx, old, m *memory.Memory) error
	Erase(tx *store.Tx, m *memory.Memory) (warnings []string, err error)
}

// A Syncer syncs one archive. It is safe for concurrent use.
type Syncer struct {
	archive Archive

	turn   chan struct{} // its holder owns the fields below
	group  string        // whose keys these are
	keys   *format.Keys
	last   format.FileID // the head of this process's chain
	tail   []byte        // that file's last HMAC
	calm   calm
	closed bool
}

// New returns a Syncer that has no keys yet.
func New(archive Archive) *Syncer {
	return &Syncer{archive: archive, turn: make(chan struct{}, 1)}
}

// Unlock derives the group's keys and keeps them in locked memory until Close.
func (s *Syncer) Unlock(ctx context.Context, passphrase []byte) error {
	st, err := s.enabledState(ctx)
	if err != nil {
		return err
	}
	keys := newKeys(st.Manifest, passphrase)
	if !keys.Verify(st.Manifest) {
		keys.Destroy()
		return fmt.Errorf("%w; use the one that %s was set up with", ErrPassphrase, st.Folder)
	}
	return s.withKeys(ctx, st.Manifest, keys, func() error { return nil })
}

// Close wipes the keys: at once, or when a folder that hangs lets go of them.
func (s *Syncer) Close() {
	wipe := func() {
		s.setKeys("", nil)
		s.closed = true
		<-s.turn
	}
	select {
	case s.turn <- struct{}{}:
		wipe()
	default:
		go func() {
			s.turn <- struct{}{}
			wipe()
		}()
	}
}

func newKeys(m format.Manifest, passphrase []byte) *format.Keys {
	return format.NewKeys(m, stretch(passphrase, m.Salt))
}

func (s *Syncer) setKeys(group string, keys *format.Keys) {
	if s.keys != nil {
		s.keys.Destroy()
	}
	s.group, s.keys, s.last, s.tail, s.calm = group, keys, format.FileID{}, nil, calm{}
}

// withKeys makes keys the Syncer's own and runs work as [Syncer.inTurn] does.
func (s *Syncer) withKeys(ctx context.Context, m format.Manifest, keys *format.Keys, work func() error) error {
	if err := s.await(ctx); err != nil {
		keys.Destroy()
		return err
	}
	s.setKeys(m.Group(), keys)
	return s.detach(ctx, work)
}

// inTurn runs work when no other is running. A call on a cloud folder can hang
// and cannot be interrupted, so when ctx ends the caller leaves work behind.
func (s *Syncer) inTurn(ctx context.Context, work func() error) error {
	if err := s.await(ctx); err != nil {
		return err
	}
	return s.detach(ctx, work)
}

func (s *Syncer) await(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.closed {
		<-s.turn
		return errors.New("the archive is closed")
	}
	return nil
}

func (s *Syncer) detach(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil { // no caller is above this goroutine to do it
				err = fmt.Errorf("sync failed with an internal error: %v", p)
			}
			<-s.turn
			done <- err
		}()
		err = work()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Syncer) now() time.Time { return wallClock(s.archive) }
