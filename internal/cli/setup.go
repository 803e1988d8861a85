package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cortex/internal/plain"
	"cortex/internal/setup"
)

func init() { register(groupConnect, setupCommand) }

// A setupRun is one run of `cortex setup`.
type setupRun struct {
	*app
	setup.Options
	yes, dryRun bool
}

type clientOutcome struct {
	Client string        `json:"client"`
	Status string        `json:"status"`
	Files  []fileOutcome `json:"files,omitempty"`
}

type fileOutcome struct {
	Path    string   `json:"path"`
	Changes []string `json:"changes"`
	Backup  string   `json:"backup,omitempty"`
}

func setupCommand(a *app) *cobra.Command {
	run := setupRun{app: a}
	var capture bool
	cmd := &cobra.Command{
		Use:   "setup [CLIENT]...",
		Short: "Connect Cortex to the AI clients on this computer",
		Long: `Registers Cortex with each client that it finds, or with those named: claude-code,
claude-desktop, cursor, vscode, codex, gemini-cli. Claude Code also gets hooks that
recall memories for each prompt. Every file is backed up before it is changed.`,
		Example: `  cortex setup
  cortex setup claude-code --capture
  cortex setup --remove`,
		ValidArgs: []string{"claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini-cli"},
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("capture") {
				run.Capture = &capture
			}
			return run.all(names)
		},
	}
	cmd.Flags().BoolVar(&capture, "capture", false, "save Claude Code's conversations as memories (--capture=false stops that)")
	cmd.Flags().BoolVar(&run.Remove, "remove", false, "take Cortex out of the clients; the memories stay")
	cmd.Flags().BoolVar(&run.dryRun, "dry-run", false, "show the changes and write nothing")
	cmd.Flags().BoolVarP(&run.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (r *setupRun) all(names []string) error {
	clients, err := chooseClients(names)
	if err != nil {
		return err
	}
	if r.Program, err = ownPath(); err != nil {
		return err
	}
	// A client does not see the variables of the shell that ran setup.
	if r.GOOS = runtime.GOOS; r.dbFlag != "" || os.Getenv("CORTEX_DB_PATH") != "" {
		if r.DB, err = r.path(); err != nil {
			return err
		}
	}
	if len(clients) == 0 && !r.Remove {
		return fmt.Errorf("no AI client was found; name one, as in `cortex setup claude-code`, or give yours the command %s with the argument mcp", r.Program)
	}
	outcomes := []clientOutcome{}
	var failures error
	for _, client := range clients {
		outcome, err := r.one(client)
		if err != nil {
			outcome.Status, failures = "failed", errors.Join(failures, fmt.Errorf("%s: %w", client.Title, err))
		}
		r.show("%s: %s\n", client.Title, outcome.Status)
		outcomes = append(outcomes, outcome)
	}
	return errors.Join(failures, r.print(map[string]any{"clients": outcomes}, func() {
		if slices.ContainsFunc(outcomes, func(o clientOutcome) bool { return o.Status == "connected" }) {
			r.note("Restart the clients to load Cortex. `cortex import` brings in your chat history and notes.")
		}
	}))
}

func (r *setupRun) one(client setup.Client) (clientOutcome, error) {
	outcome := clientOutcome{Client: client.Name}
	ask := r.interactive() && !r.yes && !r.dryRun
	options := r.Options
	offer := client.HasHooks() && !r.Remove && r.Capture == nil && !client.Captures(options)
	if offer && ask {
		options.Capture = new(r.confirm("Also save your Claude Code conversations as Private memories, each repository's apart?"))
	} else if offer {
		defer r.note("Conversations are not saved. To save them: cortex setup claude-code --capture")
	}
	changes, err := client.Plan(options)
	if err != nil {
		return outcome, err
	}
	for _, change := range changes {
		r.show("%s\n", plain.Line(change.Path))
		for _, step := range change.Steps {
			r.show("  %s\n", plain.Line(step))
		}
		outcome.Files = append(outcome.Files, fileOutcome{Path: change.Path, Changes: change.Steps})
	}
	switch {
	case len(changes) == 0 && r.Remove:
		outcome.Status = "not connected"
	case len(changes) == 0:
		outcome.Status = "already connected"
	case r.dryRun, ask && !r.confirm("Make this change for "+client.Title+"?"):
		outcome.Status = "left unchanged"
	default:
		for i, change := range changes {
			if outcome.Files[i].Backup, err = change.Apply(); err != nil {
				return outcome, err
			} else if backup := outcome.Files[i].Backup; backup != "" {
				r.show("Backup: %s\n", plain.Line(backup))
			}
		}
		if outcome.Status = "connected"; r.Remove {
			outcome.Status = "removed"
		}
	}
	return outcome, nil
}

// show prints for a person, on stderr if stdout is taken by JSON.
func (r *setupRun) show(format string, args ...any) {
	if r.json {
		r.note(strings.TrimSuffix(format, "\n"), args...)
	} else {
		r.printf(format, args...)
	}
}

func chooseClients(names []string) (chosen []setup.Client, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	known := setup.Clients(home, runtime.GOOS)
	if len(names) == 0 {
		return slices.DeleteFunc(known, func(c setup.Client) bool { return !c.Installed() }), nil
	}
	for _, name := range names {
		client, err := setup.Find(known, name)
		if err != nil {
			return nil, usageError{err}
		}
		chosen = append(chosen, client)
	}
	return chosen, nil
}

// ownPath returns a path of this program that will last. A link on PATH is
// preferred, since package managers move its target at every upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(filepath.ToSlash(self), "/go-build") {
		return "", errors.New("`go run` deletes its program afterwards; run `go install ./cmd/cortex` and then `cortex setup`")
	}
	if onPath, err := exec.LookPath("cortex"); err == nil && filepath.IsAbs(onPath) && sameFile(onPath, self) {
		return onPath, nil
	}
	return self, nil
}

func sameFile(x, y string) bool {
	first, err := os.Stat(x)
	if err != nil {
		return false
	}
	second, err := os.Stat(y)
	return err == nil && os.SameFile(first, second)
}
