//go:build !offline

package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/disclosure"
	"cortex/internal/embed"
	"cortex/internal/plain"
)

func init() {
	register(groupShare, gatewayCommand)
	checkups = append(checkups, checkGateway)
	outlets = append(outlets, gatewayOutlet)
}

// afterGatewayRevoke brings a connected cloud in line with an export that just
// shrank. It returns a warning if it could not.
var afterGatewayRevoke func(context.Context, *app, *disclosure.Local) (warning string)

func gatewayCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gateway",
		Short: "Let a cloud assistant read only the notes that you choose",
		Example: `  cortex gateway allow "I am vegetarian and allergic to peanuts"
  cortex gateway serve --oauth --public-url https://my-laptop.example.net
  cortex gateway connect K7QD-M2XW`,
	}
	for _, makeCommand := range []func(*app) *cobra.Command{
		gatewayServeCommand, gatewayTokenCommand,
		gatewayAllowCommand, gatewayListCommand, gatewayPreviewCommand, gatewayRevokeCommand,
		gatewayInboxCommand, gatewayApproveCommand, gatewayRejectCommand,
		gatewayConnectCommand, gatewayClientsCommand, gatewayDisconnectCommand,
		gatewayOffCommand, gatewayOnCommand, gatewayStatusCommand, gatewayAuditCommand,
	} {
		cmd.AddCommand(makeCommand(a))
	}
	return cmd
}

// withDisclosure calls fn with the disclosure store. The archive stays closed, so
// no passphrase is needed.
func (a *app) withDisclosure(ctx context.Context, options disclosure.Options, fn func(*disclosure.Local) error) error {
	path, err := a.path()
	if err != nil {
		return err
	}
	local, err := disclosure.OpenLocal(ctx, path, options)
	if err != nil {
		return err
	}
	return errors.Join(fn(local), local.Close())
}

// onDisclosure makes a command's RunE of a function on the disclosure store.
func (a *app) onDisclosure(run func(ctx context.Context, local *disclosure.Local, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.withDisclosure(cmd.Context(), disclosure.Options{}, func(local *disclosure.Local) error { return run(cmd.Context(), local, args) })
	}
}

// withRecall is withDisclosure for the commands that search the export, and so
// want the embedding model.
func (a *app) withRecall(ctx context.Context, options disclosure.Options, fn func(*disclosure.Local) error) error {
	if !a.options().NoEmbeddings {
		spec, folder, err := a.model()
		if err != nil {
			return err
		}
		if model, err := embed.Load(spec, folder); err == nil {
			defer model.Close()
			options.Embedder = model
		} else {
			a.note("cortex: recalling by keywords only: %v. `cortex model pull` fetches it for the next start.", err)
		}
	}
	return a.withDisclosure(ctx, options, fn)
}

// idsOrAll is the Args of a command that takes either ids or the flag --all.
func idsOrAll(cmd *cobra.Command, args []string) error {
	if all, _ := cmd.Flags().GetBool("all"); all == (len(args) > 0) {
		return errors.New("give either an id or --all")
	}
	return nil
}

func gatewayOffCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "off",
		Short: "Refuse every request and sign-in, at once and until `on`",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, off := cmd.Context(), false
			err := a.withDisclosure(ctx, disclosure.Options{}, func(local *disclosure.Local) error {
				if err := local.SetOff(ctx, true); err != nil {
					return err
				}
				off = true
				const note = "This does not disable a cloud connection; `cortex muse disconnect` does."
				return a.print(map[string]any{"off": true, "note": note}, func() {
					a.printf("The gateway is off. Clients are suspended until `cortex gateway on`; `cortex gateway disconnect --all` revokes them.\n%s\n", note)
				})
			})
			if err != nil && !off {
				return fmt.Errorf("the gateway could NOT be switched off, so stop its process or its tunnel: %w", err)
			}
			return err
		},
	}
}

func gatewayOnCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "on",
		Short: "Undo `off`",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			if err := local.SetOff(ctx, false); err != nil {
				return err
			}
			return a.print(map[string]bool{"off": false}, func() { a.printf("The gateway is on.\n") })
		}),
	}
}

func gatewayStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the switch, the counts and what is left of today's budgets",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			s, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Status)
			if err != nil {
				return err
			}
			return a.print(s, func() {
				a.printf("%s\ntoday (UTC): %d of %d requests, %d of %d items disclosed, %d of %d proposals\n", describeGateway(s),
					s.Today.Requests, s.Budgets.Requests, s.Today.Disclosures, s.Budgets.Disclosures, s.Today.Remembers, s.Budgets.Remembers)
			})
		}),
	}
}

func describeGateway(s disclosure.Status) string {
	state := "on"
	if s.Off {
		state = "off"
	}
	return fmt.Sprintf("switched %s; shared: %d, signed in: %d, in the inbox: %d", state, s.Items, s.Grants, s.Inbox)
}

func gatewayAuditCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "audit",
		Short: "Show every call: who, when, which items and the outcome (JSON Lines with --json)",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			records, err := disclosure.Read(ctx, local.Tenant, func(tx *disclosure.Tx) ([]disclosure.Record, error) { return tx.Audit(time.Time{}) })
			if err != nil {
				return err
			}
			if len(records) == 0 {
				a.note("No call has been made.")
			}
			for _, r := range records {
				err := a.print(r, func() {
					a.printf("%s  %-18s  %-13s  %s", r.Time.Format(time.RFC3339), plain.Line(r.Client), r.Tool, r.Outcome)
					for _, id := range r.Items {
						a.printf("  %s", id)
					}
					a.printf("\n")
				})
				if err != nil {
					return err
				}
			}
			return nil
		}),
	}
}

// gatewayStatus returns the zero Status, and creates nothing, if there is no store.
func gatewayStatus(ctx context.Context, a *app, archive *cortex.Archive) (s disclosure.Status, err error) {
	if disclosure.Exists(archive.Path()) {
		err = a.withDisclosure(ctx, disclosure.Options{}, func(local *disclosure.Local) (err error) {
			s, err = disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Status)
			return err
		})
	}
	return s, err
}

func gatewayOutlet(ctx context.Context, a *app, archive *cortex.Archive) ([]outlet, error) {
	s, err := gatewayStatus(ctx, a, archive)
	return []outlet{{
		Name: "gateway", Active: s.Items > 0 && !s.Off,
		Sends: fmt.Sprintf("the %d items of `cortex gateway list`, and only while `cortex gateway serve` runs", s.Items),
		To:    fmt.Sprintf("the %d clients of `cortex gateway clients`, and whoever holds its static token", s.Grants),
	}}, err
}

func checkGateway(ctx context.Context, a *app, archive *cortex.Archive) []finding {
	f := finding{Check: "sharing"}
	erasure, err := archive.RetrieveCopies(ctx)
	s, statusErr := gatewayStatus(ctx, a, archive)
	if err == nil && statusErr == nil && disclosure.Exists(archive.Path()) {
		err = a.withDisclosure(ctx, disclosure.Options{}, func(local *disclosure.Local) error { return local.Check(ctx) })
	}
	switch err := errors.Join(err, statusErr); {
	case err != nil:
		f.Detail = err.Error()
		f.Remedy = "stop the gateway, delete " + disclosure.Path(archive.Path()) + " and share again with `cortex gateway allow`"
	case len(erasure.Warnings) > 0:
		f.Detail = erasure.Warnings[0]
		f.Remedy = "put the disclosure store back beside the archive; if you deleted it, the next `cortex gateway allow` starts a new one"
	case s.Stale > 0:
		f.Detail = fmt.Sprintf("%d shared items are copies of memories that have been edited since", s.Stale)
		f.Remedy = "`cortex gateway list` marks them: revoke each, and allow its memory again if you like"
	case !disclosure.Exists(archive.Path()):
		f.OK, f.Detail = true, "nothing is shared with cloud assistants"
	default:
		f.OK, f.Detail = true, "the gateway is "+describeGateway(s)
	}
	if erasure.Copies > 0 {
		f.Detail += fmt.Sprintf("; removed %d copies of forgotten memories", erasure.Copies)
	}
	return []finding{f}
}
