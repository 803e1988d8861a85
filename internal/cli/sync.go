package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

func init() { register(groupShare, syncCommand) }

func syncCommand(a *app) *cobra.Command {
	status := tool[struct{}, ops.SyncState]{op: ops.SyncStatus, use: "status", short: "Show devices, backlog and problems", show: showSyncState}
	now := tool[struct{}, ops.Synced]{op: ops.SyncPull, use: "now", short: "Exchange changes with your other devices", show: showSynced}.command(a)
	now.Aliases = []string{"pull"}

	cmd := status.command(a)
	cmd.Use, cmd.Short, cmd.Args = "sync", "Keep shared memories on all your devices, encrypted, through a cloud folder", cobra.NoArgs
	cmd.Example = `  cortex sync enable --folder ~/Dropbox     on each device
  cortex privacy ID shared
  cortex sync                               shows how it is going`
	cmd.AddCommand(
		tool[ops.SyncEnableInput, ops.SyncEnabled]{op: ops.SyncEnable, use: "enable", short: "Start syncing, or join the devices that do", show: showEnabled,
			example: `  cortex sync enable                        uses the cloud drive that it finds
  cortex sync enable --folder ~/Sync --scope work`}.command(a),
		now, status.command(a),
		tool[struct{}, ops.Providers]{op: ops.SyncProviders, use: "providers", short: "List the cloud drives on this computer", show: showProviders}.command(a),
		visitCommand(a, "rotate", "Encrypt the folder under a new key from the same passphrase", "rotated", (*cortex.Archive).RotateSyncKey),
		visitCommand(a, "compact", "Replace the folder's files with one snapshot", "compacted", (*cortex.Archive).CompactSync),
		ownerCommand(a, "rekey", "Shut a lost device out: move to a new passphrase and folder", ops.RekeySync, showEnabled),
		ownerCommand(a, "passphrase", "Show the passphrase, for setting up another device", storedPassphrase, func(a *app, out map[string]string) {
			a.printf("%s\n", out["passphrase"])
		}),
		ownerCommand(a, "disable", "Stop syncing on this device", disableSync, func(a *app, out map[string]string) { a.printf("%s\n", out["message"]) }))
	return cmd
}

// ownerCommand makes a command of something that no tool may do.
func ownerCommand[Out any](a *app, use, short string, run func(context.Context, *ops.Session) (Out, error), show func(*app, Out)) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		session, err := a.session(cmd.Context())
		if err != nil {
			return err
		}
		out, err := run(cmd.Context(), session)
		if err != nil {
			return err
		}
		return a.print(out, func() { show(a, out) })
	}}
}

func visitCommand(a *app, use, short, done string, visit func(*cortex.Archive, context.Context) (cortex.SyncReport, error)) *cobra.Command {
	return ownerCommand(a, use, short, func(ctx context.Context, s *ops.Session) (ops.Synced, error) {
		out, err := ops.VisitFolder(ctx, s, func(ctx context.Context) (cortex.SyncReport, error) { return visit(s.Archive, ctx) })
		out.Status = done
		return out, err
	}, func(a *app, out ops.Synced) {
		a.printf("The folder is %s: a new snapshot replaces %s.\n", done, count(out.Removed, "file", "files"))
		showSynced(a, out)
	})
}

func storedPassphrase(ctx context.Context, s *ops.Session) (map[string]string, error) {
	group, err := s.Archive.SyncGroup(ctx)
	if err != nil {
		return nil, err
	}
	passphrase, err := ops.SyncPassphrase(group).Find(false)
	if err != nil {
		return nil, err
	}
	defer passphrase.Destroy()
	return map[string]string{"passphrase": string(passphrase.Bytes())}, s.Archive.UnlockSync(ctx, passphrase.Bytes())
}

// disableSync leaves the passphrase in the keychain, which may be its only copy.
func disableSync(ctx context.Context, s *ops.Session) (map[string]string, error) {
	status, err := s.Archive.SyncStatus(ctx)
	if err != nil {
		return nil, err
	}
	message := "Sync is off. Your memories and the folder are as they were, and enabling it with the same folder carries on from here."
	if status.Backlog > 0 {
		message += " Still unsent: " + count(status.Backlog, "change", "changes") + "."
	}
	return map[string]string{"status": "disabled", "message": message}, s.Archive.DisableSync(ctx)
}

func showEnabled(a *app, out ops.SyncEnabled) {
	a.printf("Sync is on, encrypted, through %s.\n", plain.Line(out.Folder))
	if out.Applied > 0 {
		a.printf("Received %s.\n", count(out.Applied, "change", "changes"))
	}
	if out.Passphrase != "" {
		a.printf("\nPassphrase: %s\nYour other devices need it, and nobody can recover it for you.\n\n", out.Passphrase)
	}
	a.printf("%s\n", out.Message)
	showProblems(a, out.Problems)
}

func showSynced(a *app, out ops.Synced) {
	a.printf("Received %s and sent %d.\n", count(out.Applied, "change", "changes"), out.Published)
	showProblems(a, out.Problems)
}

func showProblems(a *app, problems []cortex.SyncProblem) {
	for _, p := range problems {
		a.printf("%s: %s\n", p.Kind, plain.Line(p.Message))
	}
}

func showProviders(a *app, out ops.Providers) {
	for _, p := range out.Providers {
		a.printf("%-10s%s\n", p.Key, plain.Line(p.Folder))
	}
	if out.Total == 0 {
		a.note("No cloud drive was found.")
	}
}

func showSyncState(a *app, s ops.SyncState) {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "never"
		}
		return t.Local().Format("2006-01-02 15:04")
	}
	if s.Enabled {
		a.printf("folder     %s (%s)\n", plain.Line(s.Folder), s.Provider)
		a.printf("device     %s (this one), receiving %s\n", plain.Line(s.DeviceName), plain.Line(strings.Join(s.Scopes, ", ")))
		for _, peer := range s.Peers {
			a.printf("device     %s, last wrote %s\n", plain.Line(peer.Name), when(peer.Written))
		}
		a.printf("shared     %s\nbacklog    %s queued\n", count(s.Shared, "memory", "memories"), count(s.Backlog, "change", "changes"))
		a.printf("key        version %d\nlast sync  %s\n", s.KeyVersion, when(s.Synced))
		showProblems(a, s.Problems)
	}
	if s.Message != "" {
		a.printf("%s\n", s.Message)
	}
	if len(s.Providers) > 0 {
		showProviders(a, ops.Providers{Providers: s.Providers, Total: len(s.Providers)})
	}
}
