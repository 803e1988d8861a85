package foldersync

import (
	"context"
	"errors"
	"fmt"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
)

// Rekey moves all that the folder holds, tombstones too, to a new group under
// a new passphrase, and removes the old one. Until the archive has switched,
// the old group is untouched.
func (s *Syncer) Rekey(ctx context.Context, passphrase []byte) (warning string, err error) {
	// This does not leave work behind when ctx ends: the caller must learn
	// which passphrase is in force.
	if err := s.await(ctx); err != nil {
		return "", err
	}
	defer func() { <-s.turn }()
	r := &round{Syncer: s, ctx: ctx, asked: true}
	if err := r.begin(); err != nil {
		return "", err
	}
	old := r.st
	same := newKeys(old.Manifest, passphrase)
	defer same.Destroy()
	if same.Verify(old.Manifest) {
		return "", memory.Invalidf("the new passphrase is the old one, which the lost device knows; choose another")
	}
	m, keys, err := newGroup(passphrase)
	if err != nil {
		return "", err
	}
	if err := r.run(func(r *round) error { return r.moveTo(m, keys) }); err != nil {
		keys.Destroy()
		return "", err
	}
	s.setKeys(m.Group(), keys)
	if err := old.Folder.Destroy(); err != nil {
		warning = fmt.Sprintf("The old folder %s could not be removed (%v); delete it yourself.", old.Folder, err)
	}
	return warning, nil
}

func (r *round) moveTo(m format.Manifest, keys *format.Keys) error {
	if err := r.pull(); err != nil {
		return err
	}
	root := r.st.Folder.Successor()
	next := &round{Syncer: &Syncer{archive: r.archive, keys: keys}, st: &state{Device: r.st.Device, Name: r.st.Name, Folder: root, Manifest: m}}
	err := root.Create(m)
	if err == nil {
		_, err = next.write(format.Snapshot, next.newHeader(), func(add func(*format.Entry) error) error { return r.fold(r.files.live(), add) })
	}
	if err == nil {
		err = r.join(r.ctx, root, m, Options{})
	}
	if err != nil {
		return errors.Join(err, root.Destroy())
	}
	return nil
}
