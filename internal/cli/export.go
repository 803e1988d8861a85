package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/plain"
	"cortex/internal/safefile"
)

func init() { register(groupCare, exportCommand) }

func exportCommand(a *app) *cobra.Command {
	var output, format string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a complete backup, or the memories as Markdown",
		Long:  "Either holds Private memories too and is not encrypted. cortex import restores a backup.",
		Example: `  cortex export -o backup.jsonl
  cortex export -o memories.md
  cortex export --format markdown | less`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ext := strings.ToLower(filepath.Ext(output)); format == "" && (ext == ".md" || ext == ".markdown") {
				format = "markdown"
			}
			var export func(*cortex.Archive, context.Context, io.Writer) error
			switch format {
			case "", "backup", "json", "jsonl":
				export = (*cortex.Archive).Export
			case "markdown", "md":
				export = (*cortex.Archive).ExportMarkdown
			default:
				return usagef("--format is %q; use backup or markdown", format)
			}
			archive, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			write := func(w io.Writer) error { return export(archive, cmd.Context(), w) }
			if output == "" || output == "-" {
				return write(a.stdout)
			}
			if isArchiveFile(output, archive) {
				return usagef("%s is a part of the archive; export to another file", output)
			}
			if err := writeExport(output, write); err != nil {
				return fmt.Errorf("write %s: %w", output, err)
			}
			return a.print(map[string]string{"status": "exported", "path": output}, func() { a.note("Wrote %s.", plain.Line(output)) })
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the file to write (default standard output)")
	cmd.Flags().StringVar(&format, "format", "", "backup or markdown (default markdown for a .md file, else backup)")
	return cmd
}

func isArchiveFile(path string, archive *cortex.Archive) bool {
	return slices.ContainsFunc([]string{"", "-wal", "-shm", ".muse"}, func(suffix string) bool { return sameFile(path, archive.Path()+suffix) })
}

func writeExport(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return safefile.Write(path, 0o600, write)
	}
	if !info.Mode().IsRegular() { // a pipe or a device, which must not be replaced
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer f.Close()
		return write(f)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return safefile.Write(path, 0o600, write)
}
