package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cortex/internal/ops"
)

func init() { register(groupMemories, forgetCommand) }

func forgetCommand(a *app) *cobra.Command {
	var many ops.DeleteManyInput
	var yes bool
	cmd := &cobra.Command{
		Use:   "forget [ID]",
		Short: "Erase a memory, a conversation, a namespace or a time range for good",
		Example: `  cortex forget ID
  cortex forget --namespace old-job                       shows what matches, then asks
  cortex forget --since 2026-03-01 --until 2026-03-07 --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if (len(args) == 0) == many.Filter().IsZero() {
				return usagef("give either an id or filters such as --conversation, --namespace, --since and --until")
			}
			session, err := a.session(cmd.Context())
			if err != nil {
				return err
			}
			var out ops.Erased
			if len(args) == 1 {
				out, err = ops.Delete.Call(cmd.Context(), session, ops.IDInput{ID: args[0]})
			} else {
				out, err = forgetMany(cmd.Context(), a, session, many, yes)
			}
			if err != nil {
				return err
			}
			return a.print(out, func() { showErased(a, out) })
		},
	}
	bindFlags(cmd, &many)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "erase what the filters match without asking")
	return cmd
}

func forgetMany(ctx context.Context, a *app, session *ops.Session, in ops.DeleteManyInput, yes bool) (ops.Erased, error) {
	preview, err := ops.DeleteMany.Call(ctx, session, in)
	if err != nil {
		return preview, err
	}
	if !yes && !a.json {
		showItems(a, preview.Sample)
		yes = a.interactive() && a.confirm(fmt.Sprintf("\nErase %s for good?", count(preview.Count, "memory", "memories")))
	}
	if !yes {
		preview.NextStep = "Nothing was forgotten. To erase them, run this again with --yes."
		return preview, nil
	}
	in.Count = preview.Count
	return ops.DeleteMany.Call(ctx, session, in)
}

func showErased(a *app, e ops.Erased) {
	if e.NextStep != "" {
		a.printf("\nThe filters match %s. %s\n", count(e.Count, "memory", "memories"), e.NextStep)
		return
	}
	a.printf("Forgot %s.\n", count(e.Count, "memory", "memories"))
	if e.Unshared > 0 {
		a.printf("Took %s back from the export.\n", count(e.Unshared, "copy", "copies"))
	}
	a.note("%s", e.Warning)
	a.note("%s", e.MuseCloud)
}

// count writes a number with its noun.
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
