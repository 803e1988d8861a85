//go:build !offline

package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/plain"
)

func gatewayAllowCommand(a *app) *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "allow TEXT|-|--from ID",
		Short: "Share a text, or a copy of a memory",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || (len(args) == 1) == (from != "") {
				return errors.New("give either one text, in quotes, or --from ID")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			if len(args) == 1 && args[0] == "-" {
				if args[0], err = a.readText(); err != nil {
					return err
				}
			}
			archive, err := a.open(ctx)
			if err != nil {
				return err
			}
			var memories []string
			if from != "" {
				memories = []string{from}
			}
			copies, err := archive.Copies(ctx, memories, args)
			if err != nil {
				return err
			}
			loan, err := archive.Lend(ctx, copies...)
			if err != nil {
				return err
			}
			if seen := disclosure.Disclosed(copies[0].Text); from != "" || seen != strings.TrimSpace(args[0]) {
				a.note("Assistants will see: %s", plain.Line(seen))
			}
			return a.print(map[string]string{"id": loan.IDs[0]}, func() { a.printf("%s\n", loan.IDs[0]) })
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "the id of the memory to copy")
	return cmd
}

func gatewayListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List all that assistants can read",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			items, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Items)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"namespace": memory.ExportNamespace, "items": items}, func() {
				if len(items) == 0 {
					a.note("Nothing is shared. `cortex gateway allow` adds an item.")
				}
				for _, item := range items {
					mark := ""
					if item.Stale {
						mark = "(stale: its original has been edited) "
					}
					a.printf("%s  %s%s\n", item.ID, mark, plain.Line(item.Text))
				}
			})
		}),
	}
}

func gatewayPreviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "preview QUERY", Short: "Show exactly what an assistant would get for a query, at no charge", Args: cobra.ExactArgs(1)}
	limit := cmd.Flags().IntP("limit", "l", disclosure.DefaultResults, "the most results, from 1 to 5")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.withRecall(ctx, disclosure.Options{}, func(local *disclosure.Local) error {
			reply, err := local.Preview(ctx, args[0], *limit)
			if err != nil {
				return err
			}
			s, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Status)
			switch {
			case err != nil:
				return err
			case s.Off:
				a.note("The gateway is off, so an assistant gets nothing now. Once it is on:")
			case s.Today.Requests >= s.Budgets.Requests:
				a.note("Today's requests are used up, so an assistant gets nothing now. Otherwise:")
			case s.Today.Disclosures >= s.Budgets.Disclosures:
				a.note("Today's disclosure budget is used up, so only items that were already disclosed today can match.")
			}
			return a.print(reply, func() {
				if len(reply.Results) == 0 {
					a.note("No shared item matches.")
				}
				for _, r := range reply.Results {
					a.printf("%s  %s\n", r.CreatedAt.Format(time.RFC3339), plain.Line(r.Text))
				}
			})
		})
	}
	return cmd
}

func gatewayRevokeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "revoke ID",
		Short: "Stop sharing an item, from the next request on",
		Args:  cobra.ExactArgs(1),
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, args []string) error {
			id := tidyID(args[0])
			removed, err := local.Revoke(ctx, id)
			if err != nil {
				return err
			}
			if removed == 0 {
				return memory.NotFoundf("no shared item has the id %.60q; `cortex gateway list` gives the ids", id)
			}
			if afterGatewayRevoke != nil {
				a.note("%s", afterGatewayRevoke(ctx, a, local))
			}
			return a.print(map[string]string{"id": id, "status": "revoked"}, func() {
				a.printf("Revoked %s. What an assistant has already read cannot be taken back.\n", id)
			})
		}),
	}
}

func tidyID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func gatewayInboxCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "inbox",
		Short: "List what assistants have proposed to remember",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			inbox, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Inbox)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"items": inbox}, func() {
				if len(inbox) == 0 {
					a.note("The inbox is empty.")
				}
				for _, p := range inbox {
					a.printf("%s  %s  %s\n", p.ID, p.Time.Format(time.RFC3339), plain.Line(p.Text))
				}
			})
		}),
	}
}

func gatewayApproveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "approve ID",
		Short: "Keep a proposal as a Private memory, and share a copy of it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			archive, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			receipt, loan, err := archive.Approve(cmd.Context(), tidyID(args[0]))
			if err != nil {
				return err
			}
			return a.print(map[string]string{"id": receipt.ID, "shared_id": loan.IDs[0], "status": "approved"}, func() {
				a.printf("Kept as the memory %s, and shared as %s: %s\n", receipt.ID, loan.IDs[0], plain.Line(receipt.Text))
			})
		},
	}
}

func gatewayRejectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "reject ID...|--all", Short: "Discard proposals", Args: idsOrAll}
	all := cmd.Flags().Bool("all", false, "empty the inbox")
	cmd.RunE = a.onDisclosure(func(ctx context.Context, local *disclosure.Local, args []string) error {
		inbox, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Inbox)
		if err != nil {
			return err
		}
		waiting := map[string]bool{}
		for _, p := range inbox {
			waiting[p.ID] = true
			if *all {
				args = append(args, p.ID)
			}
		}
		for i := range args {
			if args[i] = tidyID(args[i]); !waiting[args[i]] {
				return memory.NotFoundf("proposal %.60q was not found; `cortex gateway inbox` gives the ids", args[i])
			}
		}
		rejected, err := local.Reject(ctx, args...)
		if err != nil {
			return err
		}
		return a.print(map[string]int{"rejected": rejected}, func() { a.printf("Rejected %d.\n", rejected) })
	})
	return cmd
}
