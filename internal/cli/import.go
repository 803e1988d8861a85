package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"cortex"
	"cortex/internal/plain"
)

// skipsShown is how many skipped items are listed for a person.
const skipsShown = 20

func init() { register(groupConnect, importCommand) }

func importCommand(a *app) *cobra.Command {
	var options cortex.ImportOptions
	cmd := &cobra.Command{
		Use:   "import PATH...",
		Short: "Bring in chat exports, notes, other memory stores or a backup",
		Long: `Reads files, zip files and folders, and tells their format by itself: ChatGPT and
Claude exports, Claude Code transcripts, Markdown and text notes, memory.jsonl,
Mem0's JSON, the original Cortex's export or database, and backups written by
cortex export. A PATH of - reads JSON from standard input.

Running it again adds only what is missing, so an interrupted import resumes.`,
		Example: `  cortex import ~/Downloads/chatgpt-export.zip
  cortex import --dry-run ~/Notes ~/.claude/projects
  cortex import ~/.cortex/memory.db`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) > 1 && slices.Contains(paths, "-") {
				return usagef("- cannot be imported together with files")
			}
			return a.runImport(cmd.Context(), paths, options)
		},
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "count what would be imported and change nothing")
	return cmd
}

// archiveMissing reports whether opening the archive would create it.
func (a *app) archiveMissing() bool {
	path, err := a.path()
	if err == nil {
		_, err = os.Stat(path)
	}
	return errors.Is(err, fs.ErrNotExist)
}

func (a *app) runImport(ctx context.Context, paths []string, options cortex.ImportOptions) error {
	if options.DryRun && a.archiveMissing() {
		scratch, err := os.MkdirTemp("", "cortex-dry-run-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		a.dbFlag = filepath.Join(scratch, "empty.db")
		defer a.closeNow()
	}
	archive, err := a.open(ctx)
	if err != nil {
		return err
	}
	status := newStatusLine(a)
	options.Progress = func(file string, done float64, counts cortex.Restored) {
		status.update("%s: %.0f%%, %d memories read", filepath.Base(file), 100*done, counts.Added+counts.Present+counts.Forgotten)
	}
	var report cortex.ImportReport
	if paths[0] == "-" {
		report, err = archive.ImportJSON(ctx, a.stdin, options)
	} else {
		report, err = archive.ImportFiles(ctx, paths, options)
	}
	status.clear()
	if ctx.Err() != nil {
		err = errors.New("interrupted; run the same command to resume")
	}
	if err == nil || report.Files > 0 || report.Skipped > 0 {
		err = errors.Join(err, a.print(report, func() { showImport(a, report) }))
	}
	if err != nil || options.DryRun {
		return err
	}
	return a.embedImported(ctx, archive)
}

// closeNow closes the archive without the farewells of a one-shot command.
func (a *app) closeNow() {
	if a.archive != nil {
		a.archive.Close()
		a.archive = nil
	}
}

func (a *app) embedImported(ctx context.Context, archive *cortex.Archive) error {
	if a.modelMissing() {
		a.note("Search by keyword works now. Search by meaning follows once your AI client has started Cortex, or after `cortex model pull`.")
		return nil
	}
	status := newStatusLine(a)
	defer status.clear()
	err := archive.Embed(ctx, func(pending int) {
		status.update("Searchable by keyword now; %d vectors to make (Ctrl-C leaves them for later)", pending)
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func showImport(a *app, r cortex.ImportReport) {
	row := func(count int, what string) {
		if count > 0 {
			a.printf("%8d %s\n", count, what)
		}
	}
	verb := "added"
	if r.DryRun {
		verb = "would be added (dry run)"
	}
	if r.Files > 0 {
		a.printf("Read: %s\n", strings.Join(r.Formats, ", "))
	}
	row(r.Files, "files")
	row(r.Conversations, "conversations")
	a.printf("%8d memories %s\n", r.Added, verb)
	row(r.People, "people "+verb)
	row(r.Beliefs, "beliefs "+verb)
	row(r.Updated, "updated")
	row(r.Present, "already present")
	row(r.Forgotten, "forgotten earlier, and not restored")
	row(r.Masked, "credentials masked")
	for _, kind := range slices.Sorted(maps.Keys(r.LeftOut)) {
		row(r.LeftOut[kind], "left out: "+kind)
	}
	row(r.Skipped, "skipped:")
	for _, skip := range r.Skips[:min(len(r.Skips), skipsShown)] {
		a.printf("         %s\n", plain.Line(skip.Place+": "+skip.Cause))
	}
	if r.Skipped > skipsShown {
		a.printf("         and %d more; --json lists the first thousand\n", r.Skipped-skipsShown)
	}
	for _, warning := range r.Warnings {
		a.note("%s.", plain.Line(warning))
	}
}

// A statusLine shows progress on stderr: in place on a terminal, and now and
// then in a log. Work that takes under a second shows none.
type statusLine struct {
	a        *app
	terminal bool
	due      time.Time
	width    int
}

func newStatusLine(a *app) *statusLine {
	return &statusLine{a: a, terminal: term.IsTerminal(int(os.Stderr.Fd())), due: time.Now().Add(time.Second)}
}

func (s *statusLine) update(format string, args ...any) {
	if time.Now().Before(s.due) {
		return
	}
	line := plain.Line(fmt.Sprintf(format, args...))
	if !s.terminal {
		s.a.note("%s", line)
		s.due = time.Now().Add(5 * time.Second)
		return
	}
	fmt.Fprintf(s.a.stderr, "\r%-*s", s.width, line)
	s.due, s.width = time.Now().Add(200*time.Millisecond), len(line)
}

func (s *statusLine) clear() {
	if s.width > 0 {
		fmt.Fprintf(s.a.stderr, "\r%*s\r", s.width, "")
	}
}
