package foldersync

import (
	"context"
	"slices"
	"time"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// Status is the state of sync as of the last visit to the folder.
type Status struct {
	Enabled    bool      `json:"enabled"`
	Group      string    `json:"group,omitempty"`
	DeviceID   string    `json:"device_id,omitempty"`
	DeviceName string    `json:"device_name,omitempty"`
	Provider   string    `json:"provider,omitempty"`
	Folder     string    `json:"sync_dir,omitempty"`
	Scopes     []string  `json:"scopes,omitempty"`
	KeyVersion int       `json:"key_version"`
	Shared     int       `json:"shared"`  // Shared and Public memories here
	Backlog    int       `json:"backlog"` // changes that are not in the folder yet
	Synced     time.Time `json:"last_synced_at,omitzero"`
	Peers      []Peer    `json:"remote_devices"`
	Problems   []Problem `json:"problems"`
}

// A Peer is another device of the group.
type Peer struct {
	format.Device
	Files int `json:"oplog_files"`
}

// Status needs no keys and never waits for the folder.
func (s *Syncer) Status(ctx context.Context) (Status, error) {
	status := Status{Peers: []Peer{}, Problems: []Problem{}}
	err := s.archive.Peek(ctx, func(tx *store.Tx) error {
		st, err := loadState(tx)
		if err != nil {
			return err
		}
		if _, err := tx.Query("SELECT count(*) FROM sync_shares WHERE held = epoch AND NOT ended").Scan(&status.Shared); err != nil || !st.Enabled {
			return err
		}
		status.Enabled, status.Group, status.DeviceID, status.DeviceName = true, st.Manifest.Group(), st.Device, st.Name
		status.Folder, status.Provider, status.KeyVersion, status.Synced = string(st.Folder), st.Folder.ProviderOf(), st.KeyVersion, st.Synced
		status.Scopes = append([]string{memory.DefaultScope}, slices.DeleteFunc(st.Scopes, func(s string) bool { return s == memory.DefaultScope })...)
		status.Problems = append(status.Problems, st.Problems...)
		known, err := loadFiles(tx)
		if err != nil {
			return err
		}
		for _, d := range known.devices() {
			if d.ID != st.Device {
				written := known.where(func(f *file) bool { return f.Name.Device == d.ID && f.Fault != absent })
				status.Peers = append(status.Peers, Peer{d, len(written)})
			}
		}
		_, err = tx.Query("SELECT count(*) FROM sync_shares " + whereQueued).Scan(&status.Backlog)
		return err
	})
	return status, err
}

// Group returns the id of the archive's group, or [ErrOff].
func (s *Syncer) Group(ctx context.Context) (string, error) {
	st, err := s.enabledState(ctx)
	if err != nil {
		return "", err
	}
	return st.Manifest.Group(), nil
}

// Keepers returns the names of the other devices that would keep these shared
// memories as Private if they were demoted: those that wrote them.
func Keepers(tx *store.Tx, memories []*memory.Memory) (names []string, err error) {
	st, err := loadState(tx)
	if err != nil {
		return nil, err
	}
	var authors []string
	for _, m := range memories {
		if !syncs(m) {
			continue
		}
		sh, err := loadShare(tx, m.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range sh.Authors {
			if id != st.Device && !slices.Contains(authors, id) {
				authors = append(authors, id)
			}
		}
	}
	known, err := loadFiles(tx)
	devices := known.devices()
	for _, name := range authors {
		if i := slices.IndexFunc(devices, func(d format.Device) bool { return d.ID == name }); i >= 0 {
			name = devices[i].Name
		}
		names = append(names, name)
	}
	return names, err
}
