//go:build offline

package cli

import (
	"context"

	"cortex/internal/disclosure"
	"cortex/internal/ops"
)

// This build cannot push, but the standard one may have connected the same archive.
func init() {
	ops.PushExport = func(ctx context.Context, s *ops.Session) string {
		if c, err := disclosure.ReadConnection(ctx, s.Archive.Path()); err == nil && (!c.Live() || !c.Due) {
			return ""
		}
		return "The earlier export may still be readable in the cloud, which the offline build cannot reach. The change is queued; `cortex muse status` in the standard build sends it."
	}
}
