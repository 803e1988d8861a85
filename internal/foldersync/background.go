package foldersync

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"cortex/internal/foldersync/folder"
)

const (
	queueEvery = 500 * time.Millisecond // a look at the queue, which any process may add to
	pollEvery  = 15 * time.Second       // a look at the folder, for drives that send no events
	calmFor    = time.Minute            // how long an unchanged listing is taken at its word
	retryEvery = 5 * time.Minute        // a wrong passphrase costs a key derivation each time
)

// calm is a listing that a poll has found nothing to do about.
type calm struct {
	digest uint64
	at     time.Time
}

// poll is [Syncer.Sync] for nobody in particular. With nothing new, it lists
// the folder and opens only the manifest.
func (s *Syncer) poll(ctx context.Context) (Report, error) {
	return s.visit(ctx, false, func(r *round) error {
		listing, err := r.st.Folder.List()
		if err != nil {
			return err
		}
		digest := fnv.New64a()
		fmt.Fprint(digest, listing, r.st.Clock, r.st.Rescans)
		if r.calm.digest == digest.Sum64() && r.now().Sub(r.calm.at).Abs() < calmFor {
			return r.publish()
		}
		if err := r.sync(false); err != nil {
			return err
		}
		if len(r.report.Problems) == 0 {
			r.calm = calm{digest.Sum64(), r.now()}
		}
		return nil
	})
}

// Run syncs until ctx ends, whenever sync is enabled. It calls unlock when it
// lacks the group's keys. Failures go to the status.
func (s *Syncer) Run(ctx context.Context, unlock func(context.Context) error) {
	for ctx.Err() == nil {
		if st, err := s.enabledState(ctx); err == nil {
			s.serve(ctx, st.Folder, st.Manifest.Group(), unlock)
		}
		select {
		case <-ctx.Done():
		case <-time.After(2 * queueEvery):
		}
	}
}

// serve syncs for as long as the archive belongs to one group.
func (s *Syncer) serve(ctx context.Context, dir folder.Folder, group string, unlock func(context.Context) error) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	changed := make(chan struct{}, 1)
	go dir.Watch(watching, changed)
	tick := time.NewTicker(queueEvery)
	defer tick.Stop()

	var due, unlockDue time.Time
	var failing bool
	for {
		if !time.Now().Before(due) {
			_, err := s.poll(ctx)
			if errors.Is(err, ErrLocked) && !time.Now().Before(unlockDue) {
				if err = unlock(ctx); err == nil {
					_, err = s.poll(ctx)
				} else {
					_ = s.noteFailure(ctx, fmt.Errorf("a server cannot sync: %w", err)) // there is nowhere else to say it
				}
				if errors.Is(err, ErrPassphrase) {
					unlockDue = time.Now().Add(retryEvery)
				}
			}
			due, failing = time.Now().Add(pollEvery), err != nil
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
			due = time.Time{}
		case <-tick.C:
			if st, err := s.enabledState(ctx); err != nil || st.Folder != dir || st.Manifest.Group() != group {
				_ = s.inTurn(ctx, func() error { return s.dropStaleKeys(ctx) }) // Close wipes them at the latest
				return
			}
			if pending, _ := s.Pending(ctx); pending && !failing {
				due = time.Time{}
			}
		}
	}
}

// dropStaleKeys wipes the keys of a group that the archive has left.
func (s *Syncer) dropStaleKeys(ctx context.Context) error {
	group, err := s.Group(ctx)
	if group != s.group {
		s.setKeys("", nil)
	}
	return err
}
