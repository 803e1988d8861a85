package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"cortex/internal/ops"
)

func init() {
	register(groupMemories, archiveCommand, restoreCommand, tagsCommand, namespacesCommand)
	register(groupCare, consolidateCommand, decayCommand, compressCommand, summariesCommand)
}

func archiveCommand(a *app) *cobra.Command {
	return tool[ops.IDInput, ops.Moved]{
		op: ops.Archive, use: "archive ID", short: "Keep a memory but leave it out of searches",
		show: func(a *app, m ops.Moved) { a.note("Archived. `cortex restore %s` brings it back.", m.ID) },
	}.command(a)
}

func restoreCommand(a *app) *cobra.Command {
	return tool[ops.RestoreInput, ops.Moved]{
		op: ops.Restore, use: "restore ID", short: "Bring an archived memory back",
		show: func(a *app, m ops.Moved) { a.note("Restored to the %s tier.", m.RestoredTo) },
	}.command(a)
}

func tagsCommand(a *app) *cobra.Command {
	return tool[struct{}, ops.Tags]{
		op: ops.ListTags, use: "tags", short: "List the tags in use",
		show: func(a *app, found ops.Tags) {
			for _, tag := range found.Tags {
				a.row(strconv.Itoa(tag.Count), tag.Tag)
			}
			a.endList(found.Unique, found.Truncated, "tags")
		},
	}.command(a)
}

func namespacesCommand(a *app) *cobra.Command {
	return tool[struct{}, ops.Namespaces]{
		op: ops.ListNamespaces, use: "namespaces", short: "List the namespaces in use",
		show: func(a *app, found ops.Namespaces) {
			for _, n := range found.Namespaces {
				a.row(strconv.Itoa(n.Count), n.Namespace)
			}
			a.endList(found.Total, false, "memories")
		},
	}.command(a)
}

func consolidateCommand(a *app) *cobra.Command {
	return tool[struct{}, ops.Consolidated]{
		op: ops.Consolidate, use: "consolidate", short: "Promote repeated memories and rank unused ones lower",
		show: func(a *app, c ops.Consolidated) {
			a.printf("Of %d episodes, %d became semantic and %d procedural; %d changed rank.\n", c.Scanned, c.Promoted, c.Patterns, c.Decayed)
		},
	}.command(a)
}

func decayCommand(a *app) *cobra.Command {
	return tool[struct{}, ops.Decayed]{
		op: ops.Decay, use: "decay", short: "Rank unused memories lower",
		show: func(a *app, d ops.Decayed) { a.printf("%d memories changed rank.\n", d.Updated) },
	}.command(a)
}

func compressCommand(a *app) *cobra.Command {
	return tool[ops.CompressInput, ops.Compressed]{
		op: ops.Compress, use: "compress", short: "Give old conversations a summary, keeping the originals",
		show: func(a *app, c ops.Compressed) {
			a.printf("%d new summaries cover %d memories.\n", c.Summaries, c.Episodes)
		},
	}.command(a)
}

func summariesCommand(a *app) *cobra.Command {
	return tool[ops.SummariesInput, ops.Summaries]{
		op: ops.ListSummaries, use: "summaries", short: "List the summaries of old conversations",
		show: func(a *app, found ops.Summaries) {
			for _, s := range found.Summaries {
				a.row(localTime(s.Time), strconv.Itoa(s.Messages)+" messages", s.Namespace)
				showText(a, s.Text)
			}
			a.endList(found.Total, false, "summaries; `cortex compress` makes them")
		},
	}.command(a)
}
