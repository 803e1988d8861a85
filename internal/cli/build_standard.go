//go:build !offline

package cli

import (
	"context"

	"cortex"
	"cortex/internal/embed"
	"cortex/internal/modelfetch"
)

const offline = false

func init() {
	serverJobs = append(serverJobs, func(ctx context.Context, a *app, _ *cortex.Archive) { a.fetchModelIfMissing(ctx) })
	networkNeeds = append(networkNeeds, func(_ context.Context, a *app, _ *cortex.Archive) bool { return a.modelMissing() })
}

func fetchModel(ctx context.Context, a *app, spec embed.Spec, folder string) error {
	return modelfetch.Fetch(ctx, spec, folder, a.stderr)
}

// fetchModelIfMissing is for servers, which go on with keywords if it fails.
func (a *app) fetchModelIfMissing(ctx context.Context) {
	if !a.modelMissing() {
		return
	}
	spec, folder, err := a.model()
	if err == nil {
		err = fetchModel(ctx, a, spec, folder)
	}
	if err != nil && ctx.Err() == nil {
		a.note("cortex: searching by keywords only: %v", err)
	}
}
