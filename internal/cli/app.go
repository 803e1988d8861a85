package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/term"

	"cortex"
	"cortex/internal/keychain"
	"cortex/internal/ops"
	"cortex/internal/plain"
	"cortex/internal/secret"
	"cortex/internal/wipe"
)

// An app is one run of the command.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer

	dbFlag      string
	json        bool
	keepSecrets bool

	started  bool // the command line was understood
	noPrompt bool // standard input belongs to a program
	archive  *cortex.Archive
	stopJobs func() // set once the process is a server
}

// path returns the absolute path of the archive, which may not exist yet.
func (a *app) path() (string, error) {
	path := cmp.Or(a.dbFlag, os.Getenv("CORTEX_DB_PATH"), "~/.cortex/archive.db")
	// No shell expands a path in an AI client's configuration file.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the archive: %w; name it with --db", err)
		}
		path = filepath.Join(home, rest)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Abs(path)
}

// options returns the settings that the environment gives the library.
func (a *app) options() cortex.Options {
	off := strings.ToLower(os.Getenv("CORTEX_NO_EMBEDDINGS"))
	return cortex.Options{
		NoEmbeddings: off != "" && off != "0" && off != "false",
		Model:        os.Getenv("CORTEX_MODEL"),
		ModelDir:     os.Getenv("CORTEX_MODEL_DIR"),
	}
}

func archivePassphrase(path string) keychain.Passphrase {
	return keychain.Passphrase{Name: "archive's passphrase", Variable: "CORTEX_DB_PASSPHRASE", Account: "archive " + path}
}

// withOptions calls fn with the archive's path and the options that open it,
// and then wipes the passphrase if one was needed.
func (a *app) withOptions(fn func(path string, options cortex.Options) error) error {
	path, err := a.path()
	if err != nil {
		return err
	}
	var passphrase *secret.Buffer
	defer func() { passphrase.Destroy() }()
	options := a.options()
	options.Passphrase = func() (_ []byte, err error) {
		if passphrase == nil {
			passphrase, err = archivePassphrase(path).Find(!a.noPrompt)
		}
		return passphrase.Bytes(), err
	}
	return fn(path, options)
}

// open returns the archive, which stays open until the command ends.
func (a *app) open(ctx context.Context) (_ *cortex.Archive, err error) {
	if a.archive == nil {
		err = a.withOptions(func(path string, options cortex.Options) (err error) {
			a.archive, err = cortex.Open(ctx, path, options)
			return err
		})
	}
	return a.archive, err
}

// session returns the owner's access to the operations.
func (a *app) session(ctx context.Context) (*ops.Session, error) {
	archive, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	s := &ops.Session{Archive: archive, Owner: true, KeepSecrets: a.keepSecrets}
	if a.interactive() {
		s.Confirm = func(_ context.Context, question string) (bool, error) { return a.confirm(question), nil }
	}
	return s, nil
}

// serve opens the archive for a long-lived process, with wiping on and the
// background jobs running. It may restart the program, so it comes before any
// input or output.
func (a *app) serve(ctx context.Context) (*cortex.Archive, error) {
	if err := wipe.Enable(); err != nil {
		return nil, fmt.Errorf("restart with RAM wiping on: %w", err)
	}
	// A server's heap is mostly the index, which has few pointers and so costs
	// little to collect. By default it would take twice its size.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
	archive, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var jobs sync.WaitGroup
	for _, job := range serverJobs {
		jobs.Go(func() { job(ctx, a, archive) })
	}
	a.stopJobs = func() {
		cancel()
		jobs.Wait()
	}
	return archive, nil
}

func (a *app) close(ctx context.Context, succeeded bool) error {
	if a.archive == nil {
		return nil
	}
	if a.stopJobs != nil {
		a.stopJobs()
	} else if succeeded {
		for _, farewell := range farewells {
			farewell(ctx, a, a.archive)
		}
	}
	return a.archive.Close()
}

// interactive reports whether a person is at the keyboard.
func (a *app) interactive() bool { return !a.noPrompt && term.IsTerminal(int(a.stdin.Fd())) }

// confirm asks a question on stderr and reports whether the answer was yes.
func (a *app) confirm(question string) bool {
	fmt.Fprintf(a.stderr, "%s [y/N] ", plain.Text(question))
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n') // the end of input is a no
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// note tells the person something that is not the result.
func (a *app) note(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); message != "" {
		fmt.Fprintln(a.stderr, plain.Text(message))
	}
}

// printf writes a part of the result. Untrusted text that must stay on its
// line goes through [plain.Line] first.
func (a *app) printf(format string, args ...any) {
	fmt.Fprint(a.stdout, plain.Text(fmt.Sprintf(format, args...)))
}

// print writes a result as JSON if --json asks for it, and otherwise calls show.
func (a *app) print(result any, show func()) error {
	if !a.json && show != nil {
		show()
		return nil
	}
	if text, ok := result.(ops.Text); ok {
		result = map[string]ops.Text{"context": text}
	}
	encoded, err := ops.Encode(result)
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "%s\n", plain.JSON(encoded))
	}
	return err
}
