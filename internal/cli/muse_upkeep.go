//go:build !offline

package cli

import (
	"context"
	"time"

	"cortex"
	"cortex/internal/disclosure"
	"cortex/internal/muse"
)

func init() {
	started := time.Now()
	serverJobs = append(serverJobs, keepPushing)
	farewells = append(farewells, func(ctx context.Context, a *app, archive *cortex.Archive) { pushInPassing(ctx, a, archive, started) })
	networkNeeds = append(networkNeeds, func(ctx context.Context, _ *app, archive *cortex.Archive) bool {
		return muse.SetUp(ctx, archive.Path())
	})
	checkups = append(checkups, checkCloud)
	outlets = append(outlets, cloudOutlet)
	afterGatewayRevoke = func(ctx context.Context, a *app, _ *disclosure.Local) string {
		path, _ := a.path() // it has just named the store
		return muse.Push(ctx, path)
	}
}

// duePush returns the archive's connection if it awaits a push.
func duePush(ctx context.Context, archive *cortex.Archive) *disclosure.Connection {
	// An unreadable store is reported by `cortex doctor` and by whatever changes it.
	if c, _ := disclosure.ReadConnection(ctx, archive.Path()); c.Live() && c.Due {
		return c
	}
	return nil
}

// keepPushing retries a push that is due, whichever process made it so.
func keepPushing(ctx context.Context, _ *app, archive *cortex.Archive) {
	const shortest, longest = 5 * time.Second, time.Minute
	for wait := shortest; ; {
		if duePush(ctx, archive) != nil && muse.Push(ctx, archive.Path()) != "" {
			wait = min(wait*3/2, longest)
		} else {
			wait = shortest
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

// pushInPassing retries briefly after a command, unless the command has just
// tried, or a program such as a prompt hook is waiting for it.
func pushInPassing(ctx context.Context, a *app, archive *cortex.Archive, started time.Time) {
	if a.noPrompt {
		return
	}
	if c := duePush(ctx, archive); c != nil && c.FailedAt.UnixMilli() < started.UnixMilli() {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		a.note("%s", muse.Push(ctx, archive.Path()))
	}
}

func checkCloud(ctx context.Context, _ *app, archive *cortex.Archive) []finding {
	c, err := disclosure.ReadConnection(ctx, archive.Path())
	switch {
	case err != nil:
		return []finding{{Check: "cloud", Detail: err.Error(), Remedy: "If a cloud was connected, `cortex muse disconnect --recovery-code CODE` deletes its copy."}}
	case c == nil:
		return nil
	case c.Gone:
		return []finding{{Check: "cloud", Detail: c.Origin + " no longer holds the shared list", Remedy: "Run `cortex muse connect` to start anew, or `cortex muse disconnect`."}}
	}
	if warning := muse.Push(ctx, archive.Path()); warning != "" {
		return []finding{{Check: "cloud", Detail: "a change has yet to reach " + c.Origin, Remedy: warning}}
	}
	return []finding{{Check: "cloud", OK: true, Detail: "no change awaits " + c.Origin}}
}

func cloudOutlet(ctx context.Context, _ *app, archive *cortex.Archive) ([]outlet, error) {
	o := outlet{Name: "cloud", Sends: "the shared items that you confirm with `cortex muse`, never the archive"}
	o.To, _ = muse.NamedService() // nothing is sent to an address that is refused
	c, err := disclosure.ReadConnection(ctx, archive.Path())
	if c.Live() {
		o.Active, o.To = true, c.Origin
	}
	return []outlet{o}, err
}
