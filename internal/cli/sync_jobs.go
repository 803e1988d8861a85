package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cortex"
	"cortex/internal/foldersync"
	"cortex/internal/ops"
)

// sendPatience is how long a process that is done waits for the sync folder.
const sendPatience = 10 * time.Second

func init() {
	serverJobs = append(serverJobs, syncInBackground)
	farewells = append(farewells, sendChanges)
	checkups = append(checkups, checkSync)
	outlets = append(outlets, syncOutlet)
}

func syncInBackground(ctx context.Context, a *app, archive *cortex.Archive) {
	archive.SyncInBackground(ctx, func(ctx context.Context) error { return ops.UnlockSync(ctx, archive, false) })
	// A client may start a server for one save.
	sendChanges(context.WithoutCancel(ctx), a, archive)
}

// sendChanges never prompts: the command has done what it was asked.
func sendChanges(ctx context.Context, a *app, archive *cortex.Archive) {
	ctx, cancel := context.WithTimeout(ctx, sendPatience)
	defer cancel()
	err := ops.WithSyncKeys(ctx, archive, false, func() error { return archive.SendChanges(ctx) })
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the folder took over %v", sendPatience)
	}
	if err != nil {
		a.note("Changes to shared memories are queued until `cortex sync now` or a running server sends them: %v", err)
	}
}

func checkSync(ctx context.Context, _ *app, archive *cortex.Archive) []finding {
	status, err := archive.SyncStatus(ctx)
	if err != nil {
		return []finding{{Check: "sync", Detail: err.Error(), Remedy: "Run `cortex sync enable` again."}}
	} else if !status.Enabled {
		return []finding{{Check: "sync", OK: true, Detail: "off"}}
	}
	var findings []finding
	fault := func(detail, remedy string) {
		findings = append(findings, finding{Check: "sync", Detail: detail, Remedy: remedy})
	}
	if group, err := foldersync.GroupIn(status.Folder); err != nil {
		fault(err.Error(), "Check the cloud drive, then run `cortex sync now`.")
	} else if group != status.Group {
		fault(status.Folder+" is missing, or is no longer this device's group", "Check the cloud drive. After a rekey, run `cortex sync enable` with the new passphrase.")
	}
	if err := ops.UnlockSync(ctx, archive, false); err != nil {
		fault("nothing can sync unattended: "+err.Error(), "Run `cortex sync enable` in a terminal to put the passphrase in the keychain.")
	}
	for _, p := range status.Problems {
		fault(p.Message, "Run `cortex sync now` here and on your other devices.")
	}
	if len(findings) > 0 {
		return findings
	}
	detail := fmt.Sprintf("%s, %s queued", count(len(status.Peers), "other device", "other devices"), count(status.Backlog, "change", "changes"))
	return []finding{{Check: "sync", OK: true, Detail: detail}}
}

func syncOutlet(ctx context.Context, _ *app, archive *cortex.Archive) ([]outlet, error) {
	status, err := archive.SyncStatus(ctx)
	return []outlet{{
		Name: "sync", Active: status.Enabled, To: status.Folder,
		Sends: "Shared and Public memories, encrypted, and this device's name and system, as files in your cloud folder",
	}}, err
}
