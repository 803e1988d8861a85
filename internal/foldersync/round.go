package foldersync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

// A Report says what one sync did.
type Report struct {
	Applied   int       `json:"applied"`   // changes made to this archive
	Published int       `json:"published"` // changes written to the folder
	Removed   int       `json:"files_removed"`
	Problems  []Problem `json:"problems"`
}

// A round is one visit to the folder.
type round struct {
	*Syncer
	ctx   context.Context
	st    *state // as of the last transaction
	asked bool   // a person asked for it, so it does not wait for things to mend themselves

	listing folder.Listing
	files   files
	report  Report
	notices []Problem // what it dealt with, and so will not find again
}

// Sync merges what is new in the folder, publishes what is queued and keeps
// the folder small.
func (s *Syncer) Sync(ctx context.Context) (Report, error) {
	return s.visit(ctx, true, func(r *round) error { return r.sync(false) })
}

// Compact syncs and replaces the folder's files with one snapshot.
func (s *Syncer) Compact(ctx context.Context) (Report, error) {
	return s.visit(ctx, true, func(r *round) error { return r.sync(true) })
}

// Rotate moves the group to a new encryption key, and rewrites the folder under it.
func (s *Syncer) Rotate(ctx context.Context) (Report, error) {
	return s.visit(ctx, true, func(r *round) error {
		if err := r.pull(); err != nil {
			return err
		}
		if err := r.update(func(*store.Tx) error {
			if r.st.KeyVersion == format.MaxKeyVersion {
				return errors.New("the group has used its last key version; run `cortex sync rekey`")
			}
			r.st.KeyVersion++
			r.st.Announce = true
			return nil
		}); err != nil {
			return err
		}
		return r.sync(true)
	})
}

// Send publishes what is queued, and reads nothing unless it must.
func (s *Syncer) Send(ctx context.Context) (Report, error) {
	return s.visit(ctx, false, func(r *round) error {
		if r.st.Rescans > 0 { // most of the queue may be in the folder already
			return r.sync(false)
		}
		return r.publish()
	})
}

func (s *Syncer) visit(ctx context.Context, asked bool, work func(*round) error) (Report, error) {
	r := &round{Syncer: s, ctx: ctx, asked: asked, files: files{}}
	if err := s.inTurn(ctx, func() error { return r.run(work) }); err != nil {
		return Report{}, err
	}
	return r.report, nil
}

func (r *round) begin() (err error) {
	if r.st, err = r.enabledState(r.ctx); err == nil && r.group != r.st.Manifest.Group() {
		return ErrLocked
	}
	return err
}

func (r *round) run(work func(*round) error) error {
	err := r.begin()
	if err != nil {
		return err
	}
	if err = r.checkManifest(); err == nil {
		err = work(r)
	}
	if err != nil && r.ctx.Err() == nil {
		r.calm = calm{}
		_ = r.noteFailure(r.ctx, err) // err says more than this failure would
	}
	return err
}

func (r *round) sync(compact bool) error {
	if err := r.pull(); err != nil {
		return err
	}
	if err := r.publish(); err != nil {
		return err
	}
	if err := r.tidy(compact); err != nil {
		return err
	}
	standing := r.problems()
	r.report.Problems = slices.Concat([]Problem{}, r.notices, standing)
	if !r.asked && slices.Equal(standing, r.st.Problems) && r.now().Sub(r.st.Synced).Abs() < time.Minute {
		return nil
	}
	return r.update(func(*store.Tx) error {
		r.st.Synced, r.st.Problems = r.now(), standing
		return nil
	})
}

// update runs fn in a write transaction in which r.st is current and every
// local change is stamped, and saves r.st.
func (r *round) update(fn func(*store.Tx) error) error {
	return r.archive.Write(r.ctx, func(tx *store.Tx) error {
		st, err := loadState(tx)
		if err != nil {
			return err
		}
		if !st.Enabled || st.Manifest.Group() != r.group {
			return errors.New("sync was disabled or moved to another group meanwhile; try again")
		}
		r.st = st
		if err := st.stampChanges(tx); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		return st.save(tx)
	})
}

// checkManifest makes sure that the folder is still this group's.
func (r *round) checkManifest() error {
	dir, ours := r.st.Folder, r.st.Manifest
	found, err := dir.Manifest()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		for _, other := range dir.ManifestCopies() {
			if other.Equal(ours) {
				return nil
			}
		}
		if latest := dir.Latest(); latest != dir && latest.InUse() {
			return fmt.Errorf("another device has rekeyed the group into %s; run `cortex sync enable` with the new passphrase", latest)
		}
		return fmt.Errorf("%s has no manifest.json: the drive is not mounted or has not downloaded it. Nothing is lost; try again later", dir)
	case err != nil:
		return err
	case found.Group() != ours.Group():
		return fmt.Errorf("the manifest in %s is another group's: two devices enabled sync at once, or it was tampered with. "+
			"To join that group, run `cortex sync enable` with the other device's passphrase", dir)
	case !found.Equal(ours):
		return fmt.Errorf("the manifest in %s was tampered with: its HMAC has changed. Restore it from the drive's history", dir)
	}
	return nil
}
