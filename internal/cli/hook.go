package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"cortex/internal/hook"
)

// hookPatience is the longest that a prompt waits for its memories.
const hookPatience = 4 * time.Second

func init() { register(groupConnect, hookCommand) }

// hookCommand always exits with 0. Claude Code takes 2, which is also the
// status of wrong usage and of a Go panic, as an order to block the prompt.
func hookCommand(a *app) *cobra.Command {
	var capture bool
	cmd := &cobra.Command{
		Use:                "hook",
		Short:              "Answer a Claude Code hook (cortex setup installs it)",
		Example:            `  echo '{"hook_event_name": "UserPromptSubmit", "prompt": "who has the key?"}' | cortex hook`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			debug.SetTraceback("crash") // a panic on another goroutine ends in a signal instead
			defer time.AfterFunc(hookPatience, func() {
				a.note("cortex hook: gave up after %v", hookPatience)
				os.Exit(0)
			}).Stop()
			if err := a.runHook(cmd.Context(), capture); err != nil {
				a.note("cortex hook: %v", err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&capture, "capture", false, "on Stop, save the conversation as Private memories")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		a.note("cortex hook: %v", err)
		return nil
	})
	return cmd
}

func (a *app) runHook(ctx context.Context, capture bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	a.noPrompt = true
	event, err := hook.ReadEvent(a.stdin)
	if err != nil {
		return err
	}
	captures := capture && event.Captures()
	if !captures && (!event.Recalls() || a.archiveMissing()) {
		return nil
	}
	archive, err := a.open(ctx)
	if err != nil {
		return err
	}
	defer a.closeNow()
	if captures {
		return hook.Capture(ctx, archive, event)
	}
	return hook.Recall(ctx, archive, event, a.stdout)
}
