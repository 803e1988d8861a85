package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"cortex/internal/ops"
)

func init() { register(groupKnowledge, personCommand, beliefCommand) }

func personCommand(a *app) *cobra.Command {
	return family("person", "Tell who is who across channels",
		tool[ops.PersonInput, ops.Resolved]{
			op: ops.ResolvePerson, use: "resolve NAME CHANNEL CHANNEL_USER_ID", short: "Find or add the person who has an address",
			example: "  cortex person resolve Noor email noor@example.com",
			show:    func(a *app, p ops.Resolved) { a.row(p.ID, p.Name) },
		}.command(a),
		tool[struct{}, ops.People]{
			op: ops.ListPeople, use: "list", short: "List people, the last seen first",
			show: func(a *app, found ops.People) {
				for _, p := range found.People {
					cells := []string{p.ID, p.Name, p.Relationship, fmt.Sprintf("%d interactions", p.Interactions)}
					for _, id := range p.Channels {
						cells = append(cells, id.Channel+":"+id.UserID)
					}
					a.row(cells...)
				}
				a.endList(found.Total, false, "people")
			},
		}.command(a),
		tool[ops.MergeInput, ops.Merged]{
			op: ops.MergePeople, use: "merge TARGET_ID SOURCE_ID", short: "Join two records of one person",
			show: func(a *app, p ops.Merged) { a.row(p.ID, p.Name) },
		}.command(a),
		tool[ops.PersonIDInput, ops.Erased]{
			op: ops.ForgetPerson, use: "forget ID", short: "Erase a person's name and addresses", show: showWithdrawn,
		}.command(a))
}

func beliefCommand(a *app) *cobra.Command {
	return family("belief", "Weigh and list guesses",
		tool[ops.ObservationInput, ops.Observed]{
			op: ops.Observe, use: "observe KEY", short: "Add evidence for or against a belief",
			example: `  cortex belief observe prefers_mornings --strength 0.8
  cortex belief observe prefers_mornings --supports=false`,
			defaults: ops.ObservationInput{Supports: true},
			show:     func(a *app, b ops.Observed) { a.row(percent(b.Probability), b.Key, b.Status) },
		}.command(a),
		tool[ops.BeliefsInput, ops.Beliefs]{
			op: ops.ListBeliefs, use: "list", short: "List beliefs, the surest first",
			show: func(a *app, found ops.Beliefs) {
				for _, b := range found.Beliefs {
					a.row(percent(b.Probability), b.Key, b.Namespace)
				}
				a.endList(found.Total, false, "such beliefs")
			},
		}.command(a),
		tool[ops.BeliefKeyInput, ops.Erased]{
			op: ops.ForgetBelief, use: "forget KEY", short: "Erase a belief and its evidence", show: showWithdrawn,
		}.command(a))
}
