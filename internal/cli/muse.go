//go:build !offline

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cortex/internal/memory"
	"cortex/internal/muse"
	"cortex/internal/ops"
)

func init() { register(groupShare, museCommand) }

func museCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "muse",
		Short: "Lend chosen notes to a phone assistant through a hosted service",
		Example: `  export CORTEX_CLOUD_URL=https://cloud.example.com
  cortex muse connect "I am vegetarian and allergic to peanuts"
  cortex muse status`,
	}
	cmd.AddCommand(
		lendingCommand(a, muse.Connect, "connect", "Upload the shared list and make a link for one assistant", showConnected),
		lendingCommand(a, muse.Share, "share", "Add texts, or copies of memories, to the shared list", showShared),
		museUnshareCommand(a),
		tool[struct{}, muse.State]{op: muse.Status, use: "status", short: "Show what is shared and what was read, and retry a failed push", show: showMuseState}.command(a),
		tool[muse.InboxInput, muse.Reviewed]{op: muse.Inbox, use: "inbox", short: "List, keep or discard what the assistant proposed", show: showReviewed}.command(a),
		museDisconnectCommand(a),
	)
	return cmd
}

func callAsOwner[In, Out any](ctx context.Context, a *app, op *ops.Operation[In, Out], in In) (out Out, err error) {
	session, err := a.session(ctx)
	if err != nil {
		return out, err
	}
	return op.Call(ctx, session, in)
}

func lendingCommand[Out any](a *app, op *ops.Operation[muse.ShareInput, Out], name, short string, show func(*app, Out)) *cobra.Command {
	var in muse.ShareInput
	cmd := &cobra.Command{
		Use:   name + " [TEXT]...",
		Short: short,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				if memory.IsID(arg) { // nobody means to share an id as a text
					in.MemoryIDs = append(in.MemoryIDs, arg)
				} else {
					in.Texts = append(in.Texts, arg)
				}
			}
			out, err := callAsOwner(cmd.Context(), a, op, in)
			if err != nil {
				return err
			}
			return a.print(out, func() { show(a, out) })
		},
	}
	cmd.Flags().StringArrayVar(&in.MemoryIDs, "from", nil, "share a copy of the memory with this id")
	cmd.Flags().StringArrayVar(&in.Texts, "text", nil, "share this text")
	cmd.Flags().StringVar(&in.Confirmation, "confirmation", "", "the code from the preview, where there is no terminal to ask in")
	return cmd
}

func museUnshareCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "unshare ID...",
		Short: "Take items off the shared list",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			out, err := callAsOwner(cmd.Context(), a, muse.Unshare, muse.UnshareInput{IDs: ids})
			if err != nil {
				return err
			}
			err = a.print(out, func() {
				a.printf("Unshared %s; %d still shared.\n", count(out.Removed, "item", "items"), out.Shared)
				a.note("%s", out.SyncError)
			})
			if out.NotFound != nil {
				err = errors.Join(err, fmt.Errorf("nothing is shared under %q; `cortex muse status` gives the ids", out.NotFound))
			}
			return err
		},
	}
}

func museDisconnectCommand(a *app) *cobra.Command {
	var code string
	var abandon bool
	cmd := &cobra.Command{
		Use:   "disconnect",
		Short: "Delete the cloud copy",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := a.path()
			if err != nil {
				return err
			}
			var out muse.Disconnected
			switch {
			case cmd.Flags().Changed("recovery-code"):
				out, err = muse.Recover(cmd.Context(), path, code)
			case abandon:
				out, err = muse.Abandon(cmd.Context(), path)
			default:
				out, err = callAsOwner(cmd.Context(), a, muse.Disconnect, struct{}{})
			}
			if err != nil {
				return err
			}
			return a.print(out, func() { a.printf("%s\n", out.Note) })
		},
	}
	cmd.Flags().StringVar(&code, "recovery-code", "", "delete a lost computer's copy at $CORTEX_CLOUD_URL")
	cmd.Flags().BoolVar(&abandon, "abandon", false, "forget a service that has shut down, without deleting anything there")
	cmd.MarkFlagsMutuallyExclusive("recovery-code", "abandon")
	return cmd
}
