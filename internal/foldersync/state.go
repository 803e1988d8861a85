package foldersync

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

const stateSetting = "sync"

// state is an archive's membership of a group. It holds no key.
type state struct {
	Enabled  bool            `json:"enabled"`
	Device   string          `json:"device"` // kept from group to group
	Name     string          `json:"name"`
	Scopes   []string        `json:"scopes"`
	Folder   folder.Folder   `json:"folder"`
	Manifest format.Manifest `json:"manifest"` // as it was when the device joined

	KeyVersion int          `json:"key_version"` // the highest seen
	Clock      format.Clock `json:"clock"`

	// For the header of the next file.
	Tips     format.FileSet `json:"tips"` // this archive's files that no later one names
	Replaces format.FileSet `json:"replaces"`
	Announce bool           `json:"announce"` // write one even with nothing queued

	// Rescans counts the open requests to merge the whole folder again.
	Rescans int      `json:"rescans"`
	Leaving []string `json:"leaving"` // scopes whose memories that rescan removes

	Synced   time.Time `json:"synced"`
	Problems []Problem `json:"problems"`
}

func loadState(tx *store.Tx) (*state, error) {
	var st state
	var data []byte
	if found, err := tx.Setting(stateSetting, &data); err != nil || !found {
		return &st, err
	}
	if err := json.Unmarshal(data, &st); err != nil {
		return nil, fmt.Errorf("the archive's sync settings are %w: %w", store.ErrDamaged, err)
	}
	return &st, nil
}

func (st *state) save(tx *store.Tx) error {
	data, err := json.Marshal(st)
	if err != nil {
		return err
	}
	return tx.SetSetting(stateSetting, data)
}

func (s *Syncer) enabledState(ctx context.Context) (st *state, err error) {
	err = s.archive.Peek(ctx, func(tx *store.Tx) error {
		if st, err = loadState(tx); err == nil && !st.Enabled {
			return ErrOff
		}
		return err
	})
	return st, err
}

// receives reports whether this device is to hold the memory of a live entry.
// Those who shared it and who chose its scope keep it whatever they subscribe to.
func (st *state) receives(e *format.Entry) bool {
	a := e.Audience
	return a.Privacy == memory.Public || a.Scope == memory.DefaultScope || slices.Contains(st.Scopes, a.Scope) ||
		a.SetBy == st.Device || slices.Contains(e.Authors, st.Device)
}

// audit queues every share and asks for a rescan, which takes those that the
// folder already has off the queue again.
func (st *state) audit(tx *store.Tx) error {
	st.Rescans++
	return tx.Exec("UPDATE sync_shares SET revision = revision + 1")
}

func (s *Syncer) editState(ctx context.Context, edit func(*store.Tx, *state) error) error {
	return s.archive.Write(ctx, func(tx *store.Tx) error {
		st, err := loadState(tx)
		if err == nil {
			err = edit(tx, st)
		}
		if err != nil {
			return err
		}
		return st.save(tx)
	})
}
