package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/mcpserver"
	"cortex/internal/memory"
	"cortex/internal/ops"
	"cortex/internal/project"
	"cortex/internal/sandbox"
)

func init() { register(groupConnect, mcpCommand, callCommand) }

func mcpCommand(a *app) *cobra.Command {
	var namespace string
	var tools *toolList
	cmd := &cobra.Command{
		Use:   "mcp [DB_PATH]",
		Short: "Serve an AI client over MCP on standard input and output",
		Example: `  claude mcp add --scope user cortex -- cortex mcp
  cortex mcp --tools all --namespace work`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := memory.CheckNamespace(namespace); err != nil {
				return usageError{err}
			}
			if len(args) == 1 {
				a.dbFlag = args[0]
			}
			a.noPrompt = true
			// A client that has gone must not kill the process before it has closed the archive.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			archive, err := a.serve(cmd.Context())
			if err != nil {
				return err
			}
			denyUnneededNetwork(cmd.Context(), a, archive)
			folder, _ := os.Getwd() // with no working folder there is no repository either
			session := ops.Session{Archive: archive.Confine(namespace).InProject(project.Namespace(folder))}
			server := mcpserver.New(session, mcpserver.Options{Version: buildVersion(), AllTools: tools.all})
			return mcpserver.ServeStdio(cmd.Context(), server, a.stdin, a.stdout)
		},
	}
	tools = toolsFlag(cmd)
	cmd.Flags().StringVar(&namespace, "namespace", "", "confine every tool to this namespace and the memories that have none")
	return cmd
}

// A toolList is the value of --tools.
type toolList struct{ all bool }

func toolsFlag(cmd *cobra.Command) *toolList {
	list := new(toolList)
	cmd.Flags().Func("tools", "which tools to list: `core` (the default) or all; an unlisted tool can still be called", func(value string) error {
		if list.all = value == "all"; !list.all && value != "core" {
			return errors.New("use core or all")
		}
		return nil
	})
	return list
}

func denyUnneededNetwork(ctx context.Context, a *app, archive *cortex.Archive) {
	for _, needed := range networkNeeds {
		if needed(ctx, a, archive) {
			return
		}
	}
	// Nothing in this process would connect anyway, so a kernel without seccomp
	// costs a second line of defence and not the memory.
	if err := sandbox.DenyNetwork(); err != nil {
		a.note("cortex: could not %v", err)
	}
}

func callCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "call [TOOL [JSON]]",
		Short:   "Call any MCP tool by name, or list them",
		Example: `  cortex call memory_ingest_batch '{"items": [{"text": "one"}, {"text": "two"}]}'`,
		Args:    cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				for _, op := range ops.All() {
					a.printf("%-24s%s\n", op.Name, op.Title)
				}
				return nil
			}
			op := ops.Find(args[0])
			if op == nil {
				return usagef("there is no tool %q; `cortex call` lists them", args[0])
			}
			session, err := a.session(cmd.Context())
			if err != nil {
				return err
			}
			out, err := op.CallJSON(cmd.Context(), session, []byte(append(args, "")[1]))
			if err != nil {
				return err
			}
			return a.print(out, nil)
		},
	}
}
