package modelfetch

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"cortex/internal/embed"
)

// A meter shows progress: on a terminal as one line that is redrawn, and in a
// log as a line for every quarter.
type meter struct {
	out      io.Writer
	terminal bool
	total    int64
	finished int64 // bytes of the files before the current one
	percent  int64 // last shown
	lineOpen bool
}

func newMeter(out io.Writer, files []embed.File) *meter {
	file, ok := out.(*os.File)
	m := &meter{out: out, terminal: ok && term.IsTerminal(int(file.Fd()))}
	for _, f := range files {
		m.total += f.Size
	}
	return m
}

// show reports that current bytes of the current file have arrived.
func (m *meter) show(current int64) {
	done := min(m.finished+current, m.total)
	percent := 100 * done / m.total
	format, step := "  %3d%%  %s of %s\n", int64(25)
	if m.terminal {
		format, step = "\r  %3d%%  %s of %s", 1
	}
	if percent/step > m.percent/step {
		fmt.Fprintf(m.out, format, percent, megabytes(done), megabytes(m.total))
		m.percent, m.lineOpen = percent, m.terminal
	}
}

func (m *meter) endLine() {
	if m.lineOpen {
		fmt.Fprintln(m.out)
		m.lineOpen = false
	}
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }
