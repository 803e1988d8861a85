// Package cli is the cortex command. Each file adds its own commands, and its
// own part of the shared ones, to the lists in this file.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/plain"
	"cortex/internal/sandbox"
	"cortex/internal/wipe"
)

// version is set by the release script.
var version string

// The sections of the help text.
const (
	groupMemories  = "memories"
	groupKnowledge = "knowledge"
	groupConnect   = "connect"
	groupShare     = "share"
	groupCare      = "care"
)

var (
	// commands make the top-level commands.
	commands []func(*app) *cobra.Command
	// serverJobs run beside a server that has the archive open, until ctx ends.
	serverJobs []func(ctx context.Context, a *app, archive *cortex.Archive)
	// farewells run after a one-shot command that opened the archive succeeded.
	farewells []func(ctx context.Context, a *app, archive *cortex.Archive)
	// networkNeeds report whether `cortex mcp` has a use for the network.
	networkNeeds []func(ctx context.Context, a *app, archive *cortex.Archive) bool
	// checkups are the parts of `cortex doctor`.
	checkups []func(ctx context.Context, a *app, archive *cortex.Archive) []finding
	// outlets list, for `cortex info`, the ways in which data can leave the device.
	outlets []func(ctx context.Context, a *app, archive *cortex.Archive) ([]outlet, error)
)

// register adds commands to a section of the help text.
func register(group string, makers ...func(*app) *cobra.Command) {
	for _, makeCommand := range makers {
		commands = append(commands, func(a *app) *cobra.Command {
			cmd := makeCommand(a)
			cmd.GroupID = group
			return cmd
		})
	}
}

// usageError marks a command line that makes no sense, for exit status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the command and returns its exit status.
func Main(args []string) int {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := newRoot(a)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err = errors.Join(err, a.close(ctx, err == nil)); err == nil {
		return 0
	}
	fmt.Fprintln(a.stderr, "cortex:", plain.Text(err.Error()))
	if _, misused := errors.AsType[usageError](err); misused || !a.started {
		fmt.Fprintf(a.stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
		return 2
	}
	return 1
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:     "cortex",
		Short:   "A private long-term memory for your AI",
		Version: buildVersion(),
		Example: `  cortex setup                              connect your AI clients
  cortex ingest "The spare key is with Noor"
  cortex search "who has the key?"`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.dbFlag, "db", "", "the archive (default $CORTEX_DB_PATH, or ~/.cortex/archive.db)")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.AddGroup(
		&cobra.Group{ID: groupMemories, Title: "Memories:"},
		&cobra.Group{ID: groupKnowledge, Title: "Facts, beliefs and people:"},
		&cobra.Group{ID: groupConnect, Title: "Connecting:"},
		&cobra.Group{ID: groupShare, Title: "Syncing and lending:"},
		&cobra.Group{ID: groupCare, Title: "Looking after the archive:"})
	for _, makeCommand := range commands {
		root.AddCommand(guard(a, makeCommand(a)))
	}
	return root
}

// guard puts the process's protections before the work of cmd and its
// subcommands. An error from before that point is one of usage.
func guard(a *app, cmd *cobra.Command) *cobra.Command {
	for _, sub := range cmd.Commands() {
		guard(a, sub)
	}
	run := cmd.RunE
	if run == nil {
		cmd.Args, run = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := wipe.ForbidCoreDumps(); err != nil {
			return fmt.Errorf("turn core dumps off: %w", err)
		}
		if offline {
			if err := sandbox.DenyNetwork(); err != nil {
				return err
			}
		}
		return run(cmd, args)
	}
	return cmd
}

func buildVersion() string {
	v := version
	if info, ok := debug.ReadBuildInfo(); v == "" && ok && info.Main.Version != "(devel)" {
		v = info.Main.Version
	}
	if v == "" {
		v = "devel"
	}
	if offline {
		v += " (offline)"
	}
	return v
}
