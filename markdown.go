package cortex

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"cortex/internal/plain"
	"cortex/internal/store"
)

// ExportMarkdown writes the memories for a person to read, by day in the local
// time zone. It is not a backup: [Archive.Export] writes that.
func (a *Archive) ExportMarkdown(ctx context.Context, w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "# Memories")
	err := a.read(ctx, func(tx *store.Tx) error {
		var lastDay string
		return tx.Query("SELECT " + store.MemoryColumns + " FROM memories m ORDER BY time, row").Each(func(r store.Row) error {
			m, err := r.Memory()
			if err != nil || !a.shows(m.Namespace) {
				return err
			}
			if day := m.Time.Local().Format(time.DateOnly); day != lastDay {
				fmt.Fprintf(out, "\n## %s\n", day)
				lastDay = day
			}
			_, err = fmt.Fprintf(out, "\n%s\n\n%s\n", markdownCaption(m), markdownQuote(m.Text))
			return err
		})
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func markdownCaption(m *Memory) string {
	details := []string{m.Speaker, m.Channel, m.Namespace, string(m.Kind)}
	for _, tag := range m.Tags {
		details = append(details, "#"+tag)
	}
	if m.Privacy != Private {
		details = append(details, string(m.Privacy))
	}
	if m.Tier == Archived {
		details = append(details, string(Archived))
	}
	caption := "**" + m.Time.Local().Format("15:04") + "**"
	for _, detail := range slices.DeleteFunc(details, func(s string) bool { return s == "" }) {
		caption += " · "
		for _, r := range plain.Line(detail) {
			if strings.ContainsRune("\\`*_[]<&~", r) {
				caption += `\`
			}
			caption += string(r)
		}
	}
	return caption + " · `" + m.ID + "`"
}

// markdownQuote sets text off from the document. Text that could hold HTML or
// an image, which a viewer would fetch, goes into a code block.
func markdownQuote(text string) string {
	text = plain.Text(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")))
	if !strings.ContainsAny(text, "<[") {
		return "> " + strings.ReplaceAll(text, "\n", "\n> ")
	}
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + text + "\n" + fence
}
