package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/memory"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

func init() { register(groupShare, privacyCommand) }

// A privacyRequest is the command line of `cortex privacy`.
type privacyRequest struct {
	filters             ops.Filters
	level               cortex.Privacy
	scope               string
	all, asDefault, yes bool
}

func privacyCommand(a *app) *cobra.Command {
	var r privacyRequest
	cmd := &cobra.Command{
		Use:   "privacy [ID] [private|shared|public]",
		Short: "Choose which memories sync to your other devices",
		Example: `  cortex privacy ID shared --scope work
  cortex privacy ID private                             retracts it
  cortex privacy shared --namespace recipes             shows what matches, then asks
  cortex privacy shared --namespace recipes --default   for new memories
  cortex privacy                                        lists the defaults`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.parse(args); err != nil {
				return err
			}
			ctx := cmd.Context()
			session, err := a.session(ctx)
			if err != nil {
				return err
			}
			var out ops.PrivacySet
			switch {
			case len(args) == 0 || r.asDefault:
				return r.defaults(ctx, a, session.Archive)
			case len(args) == 2:
				out, err = ops.SetPrivacy.Call(ctx, session, ops.PrivacyInput{ID: args[0], Privacy: r.level, Scope: r.scope})
			default:
				out, err = r.setMany(ctx, a, session)
			}
			if err != nil {
				return err
			}
			return a.print(out, func() { showPrivacySet(a, out) })
		},
	}
	bindFlags(cmd, &r.filters)
	cmd.Flags().StringVar(&r.scope, "scope", "", "for shared: only the devices that subscribe to this scope (default all)")
	cmd.Flags().BoolVar(&r.all, "all", false, "every memory")
	cmd.Flags().BoolVar(&r.asDefault, "default", false, "set the level of the namespace's new memories instead")
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "change what the filters match without asking")
	return cmd
}

func (r *privacyRequest) parse(args []string) (err error) {
	selects := r.all || !r.filters.Filter().IsZero()
	others := r.filters.Filter()
	others.Namespaces = nil
	if len(args) > 0 {
		if r.level, err = memory.ParsePrivacy(args[len(args)-1]); err != nil {
			return usageError{err}
		}
	}
	switch {
	case r.level == "" && (selects || r.asDefault || len(args) > 0):
		return usagef("give the level: private, shared or public")
	case len(args) > 0 && (len(args) == 2) == selects:
		return usagef("give either an id or filters such as --namespace, --tag and --all")
	case r.asDefault && (r.filters.Namespace == "" || r.all || !others.IsZero()):
		return usagef("--default takes a --namespace and no other filter")
	}
	return nil
}

func (r *privacyRequest) setMany(ctx context.Context, a *app, session *ops.Session) (ops.PrivacySet, error) {
	preview, err := ops.PreviewPrivacy(ctx, session, r.filters.Filter(), r.level, r.scope)
	if err != nil {
		return preview, err
	}
	yes := r.yes
	if !yes && !a.json {
		showItems(a, preview.Sample)
		yes = a.interactive() && a.confirm(fmt.Sprintf("\nMake %s %s?", count(preview.Count, "memory", "memories"), r.level))
	}
	if !yes {
		preview.Message = "Nothing was changed. To change them, run this again with --yes."
		return preview, nil
	}
	return ops.SetPrivacyAll(ctx, session, r.filters.Filter(), preview.Count, r.level, r.scope)
}

// defaults sets a default if one is given, and lists them.
func (r *privacyRequest) defaults(ctx context.Context, a *app, archive *cortex.Archive) error {
	if r.asDefault {
		d := cortex.DefaultPrivacy{Namespace: r.filters.Filter().Namespaces[0], Privacy: r.level, Scope: r.scope}
		if err := archive.SetDefaultPrivacy(ctx, d); err != nil {
			return err
		}
		a.note("The memories that it already has are unchanged; without --default, this command changes them.")
	}
	defaults, err := archive.DefaultPrivacies(ctx)
	if err != nil {
		return err
	}
	return a.print(map[string]any{"defaults": append([]cortex.DefaultPrivacy{}, defaults...)}, func() {
		for _, d := range defaults {
			a.printf("New memories in the namespace %q are %s.\n", d.Namespace, levelWithScope(d.Privacy, d.Scope))
		}
		a.printf("Unless a default or the writer says otherwise, a new memory is private.\n")
	})
}

func showPrivacySet(a *app, out ops.PrivacySet) {
	switch level := levelWithScope(out.Privacy, out.Scope); {
	case out.Status == "preview":
		a.printf("\nThe filters match %s.\n", count(out.Count, "memory", "memories"))
	case out.ID != "":
		a.printf("%s is %s.\n", out.ID, level)
	default:
		a.printf("Made %s %s.\n", count(out.Count, "memory", "memories"), level)
	}
	if out.Message != "" {
		a.printf("%s\n", plain.Line(out.Message))
	}
}

func levelWithScope(level cortex.Privacy, scope string) string {
	if scope == "" {
		return string(level)
	}
	return fmt.Sprintf("%s (scope %s)", level, plain.Line(scope))
}
