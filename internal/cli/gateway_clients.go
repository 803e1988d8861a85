//go:build !offline

package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cortex/internal/disclosure"
	"cortex/internal/memory"
	"cortex/internal/plain"
)

func gatewayConnectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "connect CODE",
		Short: "Approve the sign-in whose page shows this code",
		Args:  cobra.RangeArgs(1, 2), // a code may be typed with a space
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, args []string) error {
			gone := memory.NotFoundf("no sign-in is waiting with that code: it may be mistyped, expired or cancelled; start again in the assistant")
			var signIn disclosure.SignIn
			var status disclosure.Status
			err := local.View(ctx, func(tx *disclosure.Tx) (err error) {
				if status, err = tx.Status(); err == nil {
					signIn, err = tx.SignInByUserCode(strings.Join(args, ""))
				}
				return err
			})
			if status.Off {
				return errors.New("the gateway is off, which cancels sign-ins; run `cortex gateway on` and start again in the assistant")
			} else if errors.Is(err, disclosure.ErrNotFound) {
				return gone
			} else if err != nil {
				return err
			}
			approve := a.confirm(fmt.Sprintf(`An app asks to read what you share, now (%d items) and later.

  Name (unverified)  %s
  Client             %s
  Redirect           %s
  Started            %v ago

Approve only if you have just started this sign-in yourself, and the code is on your own screen.
If someone sent you the code, approving gives them access.

Approve?`, status.Items, clientName(signIn.ClientName), signIn.Client, plain.Line(signIn.Redirect), time.Since(signIn.CreatedAt).Round(time.Second)))
			err = local.Update(ctx, func(tx *disclosure.Tx) error { return tx.Decide(signIn, approve) })
			switch {
			case errors.Is(err, disclosure.ErrNotFound):
				return gone
			case err != nil:
				return err
			case !approve:
				return errors.New("the sign-in was not approved, and has been cancelled")
			}
			return a.print(map[string]string{"status": "approved", "client_id": signIn.Client}, func() { a.printf("Approved. The sign-in page continues by itself.\n") })
		}),
	}
}

func clientName(name string) string {
	if name == "" {
		return "(none given)"
	}
	return `"` + plain.Line(name) + `"`
}

func gatewayClientsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "clients",
		Short: "List the assistants that are signed in",
		Args:  cobra.NoArgs,
		RunE: a.onDisclosure(func(ctx context.Context, local *disclosure.Local, _ []string) error {
			grants, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Grants)
			if err != nil {
				return err
			}
			return a.print(map[string]any{"clients": grants}, func() {
				if len(grants) == 0 {
					a.note("No assistant is signed in.")
				}
				for _, g := range grants {
					a.printf("%s  since %s  %s  unverified name: %s\n", g.ID, g.CreatedAt.Format(time.RFC3339), plain.Line(g.Redirect), clientName(g.ClientName))
				}
			})
		}),
	}
}

func gatewayDisconnectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "disconnect ID...|--all", Short: "Revoke an assistant's sign-in", Args: idsOrAll}
	all := cmd.Flags().Bool("all", false, "revoke every sign-in, and cancel those in progress")
	cmd.RunE = a.onDisclosure(func(ctx context.Context, local *disclosure.Local, ids []string) error {
		var unknown []error
		revoked, err := disclosure.Write(ctx, local.Tenant, func(tx *disclosure.Tx) (total int, _ error) {
			if *all {
				return tx.DisconnectAll()
			}
			for _, id := range ids {
				n, err := tx.Disconnect(strings.TrimSpace(id))
				if err != nil {
					return 0, err
				}
				if total += n; n == 0 {
					unknown = append(unknown, memory.NotFoundf("no client has the id %.60q; `cortex gateway clients` gives the ids", id))
				}
			}
			return total, nil
		})
		if err != nil || len(unknown) > 0 {
			return errors.Join(append(unknown, err)...)
		}
		if *all {
			a.note("A static token is not affected: to end one, restart the gateway without it.")
		}
		return a.print(map[string]int{"disconnected": revoked}, func() { a.printf("Disconnected %d.\n", revoked) })
	})
	return cmd
}
