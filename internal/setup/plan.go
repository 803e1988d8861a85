package setup

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// serverName is the key of our entry in every client.
const serverName = "cortex"

// Options says what to register.
type Options struct {
	Program string // absolute path of the cortex binary
	DB      string // absolute path of the archive; "" keeps what is registered, or the default
	GOOS    string
	Capture *bool // whether hooks save conversations; nil keeps the earlier choice, or no
	Remove  bool
}

// Plan returns the changes that bring the client's files in line with opts:
// none if they already are. It writes nothing.
func (c Client) Plan(opts Options) ([]*Change, error) {
	changes := []*Change{{Path: c.config, edit: func(doc document) error { return c.editServer(doc, opts) }}}
	if c.HasHooks() {
		changes = append(changes, &Change{Path: c.settings, edit: func(doc document) error { return editHooks(doc, opts) }})
	}
	for _, change := range changes {
		if err := change.prepare(); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(changes, func(c *Change) bool { return len(c.Steps) == 0 }), nil
}

// A server is an entry in a client's table of MCP servers.
type server struct {
	Type    string   `json:"type,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func (c Client) editServer(doc document, opts Options) error {
	var old server
	found, err := get(doc, &old, c.key, serverName)
	if err != nil {
		return err
	}
	ours := found && isProgram(old.Command, opts) && slices.Contains(old.Args, "mcp")
	switch {
	case opts.Remove && ours:
		return doc.remove(c.key, serverName)
	case opts.Remove:
		return nil
	case ours: // The user's own flags, environment and timeouts stay.
		return errors.Join(
			set(doc, opts.Program, c.key, serverName, "command"),
			set(doc, withDB(old.Args, opts.DB), c.key, serverName, "args"))
	case found && !strings.Contains(old.Command, "cortex-mcp-server"):
		return fmt.Errorf("another server is already named %q; rename it and run setup again", serverName)
	case found: // The original Cortex: its arguments and environment name a database that is not ours.
		if err := doc.remove(c.key, serverName); err != nil {
			return err
		}
	}
	entry := server{Command: opts.Program, Args: withDB([]string{"mcp"}, opts.DB)}
	if c.typed {
		entry.Type = "stdio"
	}
	return doc.put(entry, c.key, serverName)
}

// isProgram reports whether command is this binary, here or where it once was.
func isProgram(command string, opts Options) bool {
	base := path.Base(strings.ReplaceAll(command, `\`, "/"))
	return command == opts.Program || base == "cortex" || base == "cortex.exe"
}

// withDB returns args with the archive db, if one is given.
func withDB(args []string, db string) []string {
	args = slices.Clone(args)
	switch i := slices.Index(args, "--db"); {
	case db == "":
	case i >= 0 && i+1 < len(args):
		args[i+1] = db
	default:
		args = append(args, "--db", db)
	}
	return args
}
