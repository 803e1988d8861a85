package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

func init() {
	register(groupMemories, ingestCommand, updateCommand, searchCommand, listCommand, getCommand)
	register(groupCare, statsCommand)
}

func ingestCommand(a *app) *cobra.Command {
	return withKeepSecrets(a, tool[ops.IngestInput, ops.Saved]{
		op: ops.Ingest, use: "ingest TEXT", short: "Save a memory (- reads it from standard input)",
		example: `  cortex ingest "The spare key is with Noor" --tag home
  cortex ingest - --namespace work < standup.txt`,
		defaults: ops.IngestInput{Channel: "cli"}, show: showSaved,
	}.command(a))
}

func updateCommand(a *app) *cobra.Command {
	return withKeepSecrets(a, tool[ops.UpdateInput, ops.Saved]{
		op: ops.Update, use: "update ID [TEXT]", short: "Correct a memory, keeping its earlier version",
		example: `  cortex update ID "The spare key is with Noor's sister"`, show: showSaved,
	}.command(a))
}

func withKeepSecrets(a *app, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.keepSecrets, "keep-secrets", false, "store API keys and passwords as typed instead of masking them")
	return cmd
}

func showSaved(a *app, saved ops.Saved) {
	a.printf("%s\n", saved.ID)
	if saved.Status == cortex.Duplicate {
		a.note("That was saved already; this is the earlier memory's id.")
	}
	a.note("%s", saved.Note)
}

func searchCommand(a *app) *cobra.Command {
	return tool[ops.SearchInput, ops.Items]{
		op: ops.Search, use: "search [QUERY]", short: "Find memories by meaning and keywords",
		example: `  cortex search "who has the key?"
  cortex search dentist --since 2026-03-01 --explain`,
		show: func(a *app, found ops.Items) { showList(a, found, "Nothing relevant was found.") },
	}.command(a)
}

func listCommand(a *app) *cobra.Command {
	return tool[ops.ListInput, ops.Items]{
		op: ops.List, use: "list", short: "List memories, latest first", example: "  cortex list --tag home -l 5",
		show: func(a *app, found ops.Items) { showList(a, found, "There are no such memories.") },
	}.command(a)
}

func showList(a *app, list ops.Items, whenEmpty string) {
	showItems(a, list.Results)
	if list.Total == 0 {
		a.note("%s", whenEmpty)
	}
	a.note("%s", list.Note)
}

func showItems(a *app, items []ops.Item) {
	for i, item := range items {
		if i > 0 {
			a.printf("\n")
		}
		details := []string{item.ID, localTime(item.Time), item.Speaker, item.Namespace, hashtags(item.Tags)}
		if item.Privacy != cortex.Private {
			details = append(details, string(item.Privacy))
		}
		if item.Superseded {
			details = append(details, "(outdated)")
		}
		a.printf("%s\n", plain.Line(strings.Join(slices.DeleteFunc(details, func(s string) bool { return s == "" }), "  ")))
		showText(a, item.Text)
		if item.Explain != nil {
			a.printf("  score %.3f: %s\n", item.Score, shares(item.Explain))
		}
	}
}

// showText indents every line, so that a text cannot pose as another entry.
func showText(a *app, text string) {
	a.printf("    %s\n", strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "))
}

func shares(signals map[string]float64) string {
	names := slices.SortedFunc(maps.Keys(signals), func(x, y string) int {
		return cmp.Or(cmp.Compare(signals[y], signals[x]), cmp.Compare(x, y))
	})
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %.0f%%", name, 100*signals[name])
	}
	return strings.Join(names, ", ")
}

func hashtags(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	return "#" + strings.Join(tags, " #")
}

func localTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func getCommand(a *app) *cobra.Command {
	return tool[ops.IDInput, ops.Detail]{
		op: ops.Get, use: "get ID", short: "Show a memory with its history and neighbouring turns", show: showDetail,
	}.command(a)
}

func showDetail(a *app, d ops.Detail) {
	for _, field := range [][2]string{
		{"id", d.ID}, {"time", localTime(d.Time)}, {"speaker", d.Speaker}, {"conversation", d.Conversation},
		{"channel", d.Channel}, {"namespace", d.Namespace}, {"tags", hashtags(d.Tags)}, {"tier", string(d.Tier)},
		{"privacy", string(d.Privacy)}, {"scope", d.Scope},
	} {
		if field[1] != "" {
			a.printf("%-13s%s\n", field[0], plain.Line(field[1]))
		}
	}
	a.printf("\n")
	showText(a, d.Text)
	for _, version := range slices.Backward(d.History) {
		a.printf("\nUntil %s:\n", localTime(version.Replaced))
		showText(a, version.Text)
	}
	if len(d.Before) > 0 {
		a.printf("\nBefore it:\n")
		showItems(a, d.Before)
	}
	if len(d.After) > 0 {
		a.printf("\nAfter it:\n")
		showItems(a, d.After)
	}
}

func statsCommand(a *app) *cobra.Command {
	return tool[struct{}, ops.Statistics]{
		op: ops.Stats, use: "stats", short: "Count what the archive holds",
		show: func(a *app, s ops.Statistics) {
			a.printf("memories  %d (%d episodic, %d semantic, %d procedural)\narchived  %d\npeople    %d\nbeliefs   %d\n",
				s.Total, s.Episodic, s.Semantic, s.Procedural, s.Archived, s.People, s.Beliefs)
			switch e := s.Embeddings; {
			case e.Active:
				a.printf("search    by meaning (%s) and keywords; %d memories await a vector\n", e.Model, e.Pending)
			case e.Model != "":
				a.printf("search    by keywords, until `cortex model pull` has fetched %s\n", e.Model)
			default:
				a.printf("search    by keywords; embeddings are off\n")
			}
		},
	}.command(a)
}
