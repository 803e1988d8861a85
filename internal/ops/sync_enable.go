package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cortex"
	"cortex/internal/foldersync"
	"cortex/internal/keychain"
	"cortex/internal/memory"
	"cortex/internal/secret"
)

// SyncEnableInput says how to join the other devices. A passphrase is never an argument.
type SyncEnableInput struct {
	Provider string   `json:"provider,omitempty" flag:"provider,p" jsonschema:"icloud, gdrive, onedrive or dropbox"`
	Folder   string   `json:"folder,omitempty" jsonschema:"or any synced folder"`
	Name     string   `json:"device_name,omitempty" flag:"name,n" jsonschema:"this device's name"`
	Scopes   []string `json:"scopes,omitempty" flag:"scope" jsonschema:"scopes to receive besides all"`
}

// SyncEnabled is the outcome of joining or starting a group.
type SyncEnabled struct {
	Status     string               `json:"status"` // enabled, or rekeyed
	Provider   string               `json:"provider"`
	Folder     string               `json:"sync_dir"`
	DeviceID   string               `json:"device_id"`
	Encryption bool                 `json:"encryption"`
	Applied    int                  `json:"remote_changes_applied"`
	Passphrase string               `json:"passphrase,omitempty"` // a generated one, for the owner's eyes only
	Message    string               `json:"message"`
	Problems   []cortex.SyncProblem `json:"problems,omitempty"`
}

// SyncEnable joins the group in a folder, or starts one.
var SyncEnable = Define(Spec{
	Name: "sync_enable", Title: "Turn sync on", Group: Sync,
	Listed:      func(ctx context.Context, s *Session) bool { return !syncing(ctx, s) },
	Description: "Set up encrypted sync between the user's devices, if they ask. Never ask for the passphrase.",
}, func(ctx context.Context, s *Session, in SyncEnableInput) (SyncEnabled, error) {
	before, err := s.Archive.SyncStatus(ctx)
	if err != nil {
		return SyncEnabled{}, err
	}
	if s.Archive.Confinement() != "" || before.Enabled && !s.Owner && in.Scopes != nil {
		return SyncEnabled{}, fmt.Errorf("%w: that would change what every namespace receives; the user can, with `cortex sync enable`", ErrDenied)
	}
	dir, err := chooseFolder(in, before)
	if err != nil {
		return SyncEnabled{}, err
	}
	group, err := foldersync.GroupIn(dir)
	if err != nil {
		return SyncEnabled{}, err
	}
	if before.Enabled && !s.Owner && group != before.Group {
		return SyncEnabled{}, memory.Invalidf("sync already uses %s; only the user can move it, with `cortex sync enable`", before.Folder)
	}
	var p groupPassphrase
	if group == "" {
		p, err = newPassphrase(SyncPassphrase(""))
	} else {
		p, err = knownPassphrase(SyncPassphrase(group), s.prompts())
	}
	if err != nil {
		return SyncEnabled{}, err
	}
	defer p.Destroy()
	if p.generated && !s.Owner {
		// The model must not see it, so only the keychain could hold it.
		probe := SyncPassphrase("being set up")
		if err := probe.Store(p.Buffer); err != nil {
			return SyncEnabled{}, fmt.Errorf("there is nowhere to keep a passphrase (%w); ask the user to run `cortex sync enable` in a terminal", err)
		}
		defer probe.Delete()
	}
	// Once begun this is seen through, or a generated passphrase could be in force and unknown.
	if err := s.Archive.EnableSync(context.WithoutCancel(ctx), cortex.SyncOptions{Folder: dir, Name: in.Name, Scopes: in.Scopes}, p.Bytes()); err != nil {
		return SyncEnabled{}, err
	}
	return joined(ctx, s, "enabled", p)
})

// RekeySync starts a new group for the owner. It is not a tool.
func RekeySync(ctx context.Context, s *Session) (SyncEnabled, error) {
	old, err := s.Archive.SyncGroup(ctx)
	if err != nil {
		return SyncEnabled{}, err
	}
	p, err := newPassphrase(keychain.Passphrase{Name: "new sync passphrase", Variable: "CORTEX_SYNC_NEW_PASSPHRASE"})
	if err != nil {
		return SyncEnabled{}, err
	}
	defer p.Destroy()
	var warning string
	if err := WithSyncKeys(ctx, s.Archive, s.prompts(), func() (err error) {
		warning, err = s.Archive.RekeySync(ctx, p.Bytes())
		return err
	}); err != nil {
		return SyncEnabled{}, err
	}
	SyncPassphrase(old).Delete()
	out, err := joined(ctx, s, "rekeyed", p)
	out.Message = strings.TrimSpace(out.Message + "\nOn each device that you still have, run `cortex sync enable` with the new passphrase. " +
		"Wherever CORTEX_SYNC_PASSPHRASE or its file holds the old one, replace it.\n" + warning)
	return out, err
}

// A groupPassphrase knows where it came from.
type groupPassphrase struct {
	*secret.Buffer
	generated       bool
	fromEnvironment bool // the user keeps it, so it stays out of the keychain
}

func newPassphrase(source keychain.Passphrase) (groupPassphrase, error) {
	given, err := source.FromEnvironment()
	if errors.Is(err, keychain.ErrNone) {
		return groupPassphrase{Buffer: foldersync.NewPassphrase(), generated: true}, nil
	}
	return groupPassphrase{Buffer: given, fromEnvironment: true}, err
}

func knownPassphrase(source keychain.Passphrase, prompt bool) (groupPassphrase, error) {
	given, err := source.FromEnvironment()
	if !errors.Is(err, keychain.ErrNone) {
		return groupPassphrase{Buffer: given, fromEnvironment: true}, err
	}
	if given, err = source.Find(prompt); err != nil {
		err = fmt.Errorf("another device has set this folder up; run `cortex sync enable` in a terminal to type its passphrase: %w", err)
	}
	return groupPassphrase{Buffer: given}, err
}

func chooseFolder(in SyncEnableInput, current cortex.SyncStatus) (string, error) {
	switch {
	case in.Folder != "" && in.Provider != "":
		return "", memory.Invalidf("give a provider or a folder, not both")
	case in.Folder == "~" || strings.HasPrefix(filepath.ToSlash(in.Folder), "~/"): // which no shell has expanded
		home, err := os.UserHomeDir()
		return filepath.Join(home, in.Folder[1:]), err
	case in.Folder != "":
		return in.Folder, nil
	case in.Provider == "" && current.Enabled:
		return current.Folder, nil
	}
	found := providers()
	i := slices.IndexFunc(found, func(p Provider) bool {
		return strings.EqualFold(in.Provider, p.Key) || strings.EqualFold(in.Provider, p.Provider) || in.Provider == "" && p.Exists
	})
	switch {
	case i >= 0:
		return found[i].Folder, nil
	case in.Provider != "":
		return "", memory.Invalidf("the provider %.40q was not found on this computer; use icloud, gdrive, onedrive or dropbox, or name a folder with --folder", in.Provider)
	case len(found) == 0:
		return "", memory.Invalidf("no cloud drive was found on this computer; name any synced folder with `cortex sync enable --folder DIR`")
	}
	return found[0].Folder, nil
}

// joined keeps the passphrase and runs the first sync. The group is in force
// by now, so a failure of either is only reported.
func joined(ctx context.Context, s *Session, how string, p groupPassphrase) (SyncEnabled, error) {
	out := SyncEnabled{Status: how, Encryption: true}
	status, err := s.Archive.SyncStatus(context.WithoutCancel(ctx))
	if err != nil {
		return out, err
	}
	out.Provider, out.Folder, out.DeviceID = status.Provider, status.Folder, status.DeviceID

	var notes []string
	if p.generated && s.Owner {
		out.Passphrase = string(p.Bytes())
	} else if p.generated {
		notes = append(notes, "The other devices need the passphrase, which `cortex sync passphrase` shows in a terminal.")
	}
	if !p.fromEnvironment {
		if err := SyncPassphrase(status.Group).Store(p.Buffer); err != nil {
			notes = append(notes, fmt.Sprintf("The passphrase was not stored (%v). Keep it safe, and give it to Cortex in "+
				"CORTEX_SYNC_PASSPHRASE or in a file named by CORTEX_SYNC_PASSPHRASE_FILE.", err))
		}
	}
	first, err := VisitFolder(ctx, s, s.Archive.Sync)
	out.Applied, out.Problems = first.Applied, first.Problems
	switch {
	case err != nil:
		out.Problems = []cortex.SyncProblem{{Kind: foldersync.Failure, Message: "the first sync did not finish: " + err.Error()}}
	case status.Shared+first.Applied == 0:
		notes = append(notes, nothingShared)
	default:
		notes = append(notes, "Shared and Public memories sync; Private ones stay here. `cortex privacy` changes which are which.")
	}
	out.Message = strings.Join(notes, "\n")
	return out, nil
}
