package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

func init() {
	register(groupMemories, contextCommand, digestCommand)
	register(groupKnowledge, factCommand, preferenceCommand, inferCommand, relationshipsCommand)
}

// family is a command that only holds others.
func family(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(members...)
	return cmd
}

// row prints one line of a list, leaving out the empty cells.
func (a *app) row(cells ...string) {
	a.printf("%s\n", plain.Line(strings.Join(slices.DeleteFunc(cells, func(s string) bool { return s == "" }), "  ")))
}

// endList says why a list is empty or short.
func (a *app) endList(total int, truncated bool, what string) {
	if total == 0 {
		a.note("There are no %s.", what)
	} else if truncated {
		a.note("There are more %s than these.", what)
	}
}

func contextCommand(a *app) *cobra.Command {
	return tool[ops.ContextInput, ops.Text]{
		op: ops.Context, use: "context [QUERY]", short: "Print the briefing that an AI gets",
		example: `  cortex context "planning the trip" --max-tokens 500`,
		show:    func(a *app, text ops.Text) { a.printf("%s\n", text) },
	}.command(a)
}

func digestCommand(a *app) *cobra.Command {
	return tool[ops.DigestInput, ops.Digested]{
		op: ops.Digest, use: "digest", short: "Sum up the last days in Markdown", example: "  cortex digest -d 30 > month.md",
		show: func(a *app, d ops.Digested) { a.printf("%s", d.Markdown) },
	}.command(a)
}

func factCommand(a *app) *cobra.Command {
	return family("fact", "Add, look up and retract facts",
		withKeepSecrets(a, tool[ops.FactInput, ops.Claimed]{
			op: ops.AddFact, use: "add SUBJECT PREDICATE OBJECT", short: "State a fact",
			example:  `  cortex fact add User works_at "Cedar Bank" --time 2026-06-01`,
			defaults: ops.FactInput{Channel: "cli"}, show: showClaimed,
		}.command(a)),
		listing(tool[ops.FactQueryInput, ops.Facts]{
			op: ops.QueryFacts, use: "query [ENTITY]", short: "List the current facts", example: "  cortex fact query User --history",
			show: func(a *app, found ops.Facts) {
				for _, f := range found.Facts {
					showFact(a, f, f.Subject+" "+f.Predicate+" "+f.Object)
				}
				a.endList(found.Total, found.Truncated, "such facts")
			},
		}.command(a)),
		tool[ops.ProposalInput, ops.Contradictions]{
			op: ops.CheckContradiction, use: "check SUBJECT PREDICATE OBJECT", short: "Show the facts that a new one would end",
			show: func(a *app, found ops.Contradictions) {
				for _, c := range found.Contradictions {
					a.row(c.ID, c.Existing)
				}
				a.endList(len(found.Contradictions), false, "conflicts")
			},
		}.command(a),
		tool[ops.RetractInput, ops.Erased]{
			op: ops.Retract, use: "retract ID", short: "Withdraw a wrong fact or preference for good", show: showWithdrawn,
		}.command(a))
}

// listing lets a query be called as "list" too.
func listing(cmd *cobra.Command) *cobra.Command {
	cmd.Aliases = []string{"list"}
	return cmd
}

func showClaimed(a *app, c ops.Claimed) {
	showSaved(a, ops.Saved{ID: c.ID, Status: c.Status, Masking: c.Masking})
}

func showWithdrawn(a *app, e ops.Erased) {
	a.note("Done.")
	a.note("%s", e.Warning)
	a.note("%s", e.MuseCloud)
}

func showFact(a *app, f cortex.Fact, claim string) {
	var held string
	if !f.From.IsZero() {
		held = "from " + f.From.Local().Format(time.DateOnly)
	}
	if !f.Current {
		held = strings.TrimSpace(held + " until " + f.Until.Local().Format(time.DateOnly))
	}
	a.row(f.ID, held, percent(f.Confidence), f.Namespace)
	showText(a, claim)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func preferenceCommand(a *app) *cobra.Command {
	return family("preference", "Set and look up preferences",
		withKeepSecrets(a, tool[ops.PreferenceInput, ops.Claimed]{
			op: ops.SetPreference, use: "set KEY VALUE", short: "Set a preference", example: "  cortex preference set units metric", show: showClaimed,
		}.command(a)),
		listing(tool[ops.PreferenceQueryInput, ops.Preferences]{
			op: ops.QueryPreferences, use: "query [KEY]", short: "List the current preferences",
			show: func(a *app, found ops.Preferences) {
				for _, p := range found.Preferences {
					showFact(a, p.Fact, p.Key+" = "+p.Value)
				}
				a.endList(found.Total, found.Truncated, "such preferences")
			},
		}.command(a)))
}

func inferCommand(a *app) *cobra.Command {
	return tool[ops.TextInput, ops.Inferred]{
		op: ops.Infer, use: "infer TEXT", short: "Show the facts in a text, without saving it",
		example: `  cortex infer "I left Birch Labs and joined Cedar Bank"`,
		show: func(a *app, found ops.Inferred) {
			for _, f := range found.Facts {
				a.row(percent(f.Confidence), f.Subject+" "+f.Predicate+" "+f.Object)
			}
			for _, p := range found.Preferences {
				a.row(percent(p.Confidence), p.Key+" = "+p.Value)
			}
			a.endList(found.Total, false, "facts that Cortex can read in it")
		},
	}.command(a)
}

func relationshipsCommand(a *app) *cobra.Command {
	return tool[ops.TextInput, ops.Relationships]{
		op: ops.ExtractRelationships, use: "relationships TEXT", short: "Show the relationships in a text, without saving it",
		example: `  cortex relationships "Ana reports to Bo"`,
		show: func(a *app, found ops.Relationships) {
			for _, r := range found.Relationships {
				a.row(percent(r.Confidence), r.A+" "+r.Relation+" "+r.B)
			}
			a.endList(found.Total, false, "relationships that Cortex can read in it")
		},
	}.command(a)
}
