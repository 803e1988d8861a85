package foldersync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// Options say how a device joins a group.
type Options struct {
	// Folder is any folder that reaches the other devices. The group lives in
	// cortex-sync inside it.
	Folder string
	// Name is the device's; the default is its earlier one, or the host's.
	Name string
	// Scopes are those that the device receives besides "all". Nil keeps the
	// ones that it has.
	Scopes []string
}

// GroupIn returns the id of the group that a device would join in dir, or ""
// if it would start one.
func GroupIn(dir string) (string, error) {
	_, m, err := locate(dir)
	if m == nil {
		return "", err
	}
	return m.Group(), err
}

func locate(dir string) (folder.Folder, *format.Manifest, error) {
	if strings.TrimSpace(dir) == "" {
		return "", nil, memory.Invalidf("say which folder to sync through")
	}
	root, err := folder.Locate(dir)
	if err != nil || !root.InUse() {
		return root, nil, err
	}
	m, err := root.Manifest()
	if errors.Is(err, fs.ErrNotExist) {
		return root, nil, fmt.Errorf("%s is in use but its manifest.json is missing. Wait for the drive to download it and try again; "+
			"if it is lost for good, delete that folder", root)
	} else if err != nil {
		return root, nil, err
	}
	return root, &m, nil
}

// Enable joins the group in a folder, or starts one there, and unlocks it.
// Nothing is saved unless the passphrase is right. The next sync does the rest.
func (s *Syncer) Enable(ctx context.Context, o Options, passphrase []byte) error {
	err := memory.CheckLabel("device name", o.Name)
	for _, scope := range o.Scopes {
		err = cmp.Or(err, memory.CheckLabel("scope", scope))
	}
	if err != nil {
		return err
	}
	root, found, err := locate(o.Folder)
	if err != nil {
		return err
	}
	var m format.Manifest
	var keys *format.Keys
	if found == nil {
		if m, keys, err = newGroup(passphrase); err != nil {
			return err
		}
	} else if m, keys = *found, newKeys(*found, passphrase); !keys.Verify(m) {
		keys.Destroy()
		return fmt.Errorf("%w for %s, or its manifest was tampered with; use the passphrase of the device that set it up", ErrPassphrase, root)
	}
	return s.withKeys(ctx, m, keys, func() error {
		if found == nil {
			if err := root.Create(m); err != nil {
				return fmt.Errorf("create the sync folder: %w", err)
			}
		}
		return s.join(ctx, root, m, o)
	})
}

func newGroup(passphrase []byte) (format.Manifest, *format.Keys, error) {
	if err := checkStrength(passphrase); err != nil {
		return format.Manifest{}, nil, err
	}
	m := format.NewManifest()
	keys := newKeys(m, passphrase)
	m.HMAC = keys.Sign(m)
	return m, keys, nil
}

func (s *Syncer) join(ctx context.Context, root folder.Folder, m format.Manifest, o Options) error {
	var old state
	err := s.editState(ctx, func(tx *store.Tx, st *state) error {
		old = *st
		if st.Manifest.Group() != m.Group() {
			*st = state{Device: cmp.Or(old.Device, memory.NewID()), Name: old.Name, Scopes: old.Scopes, Clock: old.Clock, Rescans: old.Rescans}
			if err := tx.Exec("DELETE FROM sync_files"); err != nil {
				return err
			}
		}
		host, _ := os.Hostname()
		st.Enabled, st.Announce, st.Problems = true, true, nil
		st.Folder, st.Manifest, st.Name = root, m, cmp.Or(o.Name, st.Name, host, "unnamed")
		if o.Scopes != nil {
			st.Leaving = append(st.Leaving, st.Scopes...) // of which those still wanted are received anyway
			st.Scopes = slices.Compact(slices.Sorted(slices.Values(o.Scopes)))
		}
		return st.audit(tx)
	})
	if err == nil && old.Folder == root && old.Manifest.Group() != m.Group() {
		withdraw(&old)
	}
	return err
}

// withdraw removes what a device wrote for a group that lost its folder to
// another. What it cannot remove, the next sync reports.
func withdraw(old *state) {
	for name, m := range old.Folder.ManifestCopies() {
		if m.Equal(old.Manifest) {
			_ = old.Folder.Remove(name)
		}
	}
	listing, _ := old.Folder.List()
	for _, f := range listing.Files {
		if f.Name.Tag == old.Manifest.Tag() && f.Name.Device == old.Device {
			_ = old.Folder.Remove(f.Path)
		}
	}
}

// Disable stops syncing. The memories and the folder stay as they are, and
// changes go on being queued for a later [Syncer.Enable].
func (s *Syncer) Disable(ctx context.Context) error {
	return s.editState(ctx, func(_ *store.Tx, st *state) error {
		st.Enabled = false
		return nil
	})
}
