//go:build offline

package cli

import (
	"context"
	"fmt"

	"cortex/internal/embed"
)

const offline = true

func fetchModel(_ context.Context, _ *app, spec embed.Spec, folder string) error {
	return fmt.Errorf("the offline build downloads nothing; copy the files of %s from Hugging Face into %s", spec.Repo, folder)
}
