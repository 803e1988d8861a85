package ops

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cortex"
	"cortex/internal/foldersync/folder"
	"cortex/internal/keychain"
)

// folderPatience is how long a tool call waits for the sync folder. What it
// has not finished by then, the server's background sync does.
const folderPatience = 20 * time.Second

func syncing(ctx context.Context, s *Session) bool {
	_, err := s.Archive.SyncGroup(ctx)
	return err == nil
}

// SyncPassphrase returns the places where a group's passphrase may be.
func SyncPassphrase(group string) keychain.Passphrase {
	return keychain.Passphrase{Name: "sync passphrase", Variable: "CORTEX_SYNC_PASSPHRASE", Account: "sync " + group}
}

// UnlockSync finds the passphrase of the archive's group and gives it to the archive.
func UnlockSync(ctx context.Context, archive *cortex.Archive, prompt bool) error {
	group, err := archive.SyncGroup(ctx)
	if err != nil {
		return err
	}
	passphrase, err := SyncPassphrase(group).Find(prompt)
	if err != nil {
		return err
	}
	defer passphrase.Destroy()
	return archive.UnlockSync(ctx, passphrase.Bytes())
}

// WithSyncKeys calls do, and again after [UnlockSync] if it turns out to need that.
func WithSyncKeys(ctx context.Context, archive *cortex.Archive, prompt bool, do func() error) error {
	err := do()
	if errors.Is(err, cortex.ErrSyncLocked) {
		if err = UnlockSync(ctx, archive, prompt); err == nil {
			err = do()
		}
	}
	return err
}

// prompts reports whether the session has a person at a terminal.
func (s *Session) prompts() bool { return s.Owner && s.Confirm != nil }

// Synced is the outcome of a visit to the sync folder.
type Synced struct {
	Status string `json:"status"` // changes_applied, up_to_date, or incomplete if there are problems
	cortex.SyncReport
}

// VisitFolder runs one of the archive's kinds of sync.
func VisitFolder(ctx context.Context, s *Session, visit func(context.Context) (cortex.SyncReport, error)) (out Synced, err error) {
	if !s.Owner {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, folderPatience)
		defer cancel()
	}
	err = WithSyncKeys(ctx, s.Archive, s.prompts(), func() (err error) {
		out.SyncReport, err = visit(ctx)
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return out, fmt.Errorf("the sync folder took over %v, so sync goes on in the background; sync_status shows how far it is", folderPatience)
	}
	switch {
	case out.Applied > 0:
		out.Status = "changes_applied"
	case len(out.Problems) > 0:
		out.Status = "incomplete"
	default:
		out.Status = "up_to_date"
	}
	return out, err
}

// SyncPull syncs in both directions.
var SyncPull = Define(Spec{
	Name: "sync_pull", Title: "Sync now", Group: Sync,
	Description: "Exchange changes with the user's other devices now. Sync also runs by itself, so use this only when asked.",
}, func(ctx context.Context, s *Session, _ struct{}) (Synced, error) {
	return VisitFolder(ctx, s, s.Archive.Sync)
})

// SyncState is the status of sync, with what to do next.
type SyncState struct {
	cortex.SyncStatus
	Status    string     `json:"status"` // enabled, ready or no_providers_detected
	Message   string     `json:"message,omitempty"`
	Providers []Provider `json:"available_providers,omitzero"`
}

const nothingShared = "Nothing is shared yet: memories are Private unless you choose otherwise. Share one with `cortex privacy ID shared`, " +
	"many with `cortex privacy shared --namespace NAME`, and new ones with `cortex privacy shared --namespace NAME --default`."

// SyncStatus reports devices, backlog and problems.
var SyncStatus = Define(Spec{
	Name: "sync_status", Title: "Sync status", Group: Sync, ReadOnly: true, Listed: syncing,
	Description: "Show the devices that sync, the changes waiting to be sent, and any problem with the sync folder.",
}, func(ctx context.Context, s *Session, _ struct{}) (out SyncState, err error) {
	if out.SyncStatus, err = s.Archive.SyncStatus(ctx); err != nil || out.Enabled {
		if out.Status = "enabled"; out.Shared == 0 {
			out.Message = nothingShared
		}
		if s.Archive.Confinement() != "" {
			out.Scopes, out.Shared, out.Message = nil, 0, "This session is confined, so scopes and the count of shared memories are left out."
		}
		return out, err
	}
	out.Status, out.Message = "ready", "Sync is off. `cortex sync enable` turns it on."
	if out.Providers = providers(); len(out.Providers) == 0 {
		out.Status, out.Message = "no_providers_detected", "Sync is off, and no cloud drive was found. `cortex sync enable --folder DIR` uses any folder."
	}
	return out, nil
})

// A Provider is a cloud drive on this computer.
type Provider struct {
	Provider string `json:"provider"`
	Key      string `json:"key"` // what sync_enable takes
	Folder   string `json:"sync_dir"`
	Exists   bool   `json:"exists"` // a device has set sync up there
}

// Providers lists cloud drives.
type Providers struct {
	Providers []Provider `json:"providers"`
	Total     int        `json:"total"`
}

func providers() []Provider {
	found := []Provider{}
	for _, p := range folder.Providers() {
		if dir, err := folder.Locate(p.Root); err == nil {
			found = append(found, Provider{p.Label, p.Key, string(dir), dir.InUse()})
		}
	}
	return found
}

// SyncProviders finds the cloud drives.
var SyncProviders = Define(Spec{
	Name: "sync_providers", Title: "Cloud drives", Group: Sync, ReadOnly: true,
	Description: "List the cloud drives on this computer that sync_enable can use.",
}, func(context.Context, *Session, struct{}) (Providers, error) {
	found := providers()
	return Providers{found, len(found)}, nil
})
