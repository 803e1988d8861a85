package setup

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// hookTimeout is in seconds. `cortex hook` gives up by itself well before.
const hookTimeout = 10

// A hook is a command that Claude Code runs on an event.
type hook struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout float64  `json:"timeout,omitempty"`
}

type hookGroup struct {
	Hooks []hook `json:"hooks"`
}

// Captures reports whether the client's hooks already save conversations.
func (c Client) Captures(opts Options) bool {
	_, doc, err := load(c.settings)
	if err != nil {
		return false
	}
	_, argv, _ := findHook(doc, "Stop", opts)
	return slices.Contains(argv, "--capture")
}

func editHooks(doc document, opts Options) error {
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop"} {
		at, argv, err := findHook(doc, event, opts)
		if err != nil {
			return err
		}
		args := []string{"hook"}
		if at != nil {
			args = argv[1:]
		}
		// Every event uses the archive that the first one does.
		if i := slices.Index(args, "--db"); i >= 0 && i+1 < len(args) {
			opts.DB = cmp.Or(opts.DB, args[i+1])
		}
		wanted := !opts.Remove
		if event == "Stop" {
			captures := slices.Contains(args, "--capture")
			if opts.Capture != nil {
				captures = *opts.Capture
			}
			wanted = wanted && captures
			if !slices.Contains(args, "--capture") {
				args = append(args, "--capture")
			}
		}
		h := newHook(withDB(args, opts.DB), opts)
		switch {
		case wanted && at == nil:
			err = doc.put(hookGroup{[]hook{h}}, "hooks", event, "-")
		case wanted:
			err = set(doc, h.Command, append(at, "command")...)
			if err == nil && (h.Args != nil || has(doc, append(at, "args")...)) {
				err = updateArgs(doc, at, h.Args)
			}
		case at != nil:
			err = removeHook(doc, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func updateArgs(doc document, at []string, args []string) error {
	if args == nil {
		return doc.remove(append(at, "args")...)
	}
	return set(doc, args, append(at, "args")...)
}

// newHook writes the command for a POSIX shell, which every version of Claude
// Code has on Unix. On Windows the shell may be Git Bash or PowerShell, which
// quote differently, so the hook takes the form that needs no shell.
func newHook(args []string, opts Options) hook {
	if opts.GOOS == "windows" {
		return hook{"command", opts.Program, args, hookTimeout}
	}
	words := []string{quote(opts.Program)}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return hook{"command", strings.Join(words, " "), nil, hookTimeout}
}

// findHook returns the path and the command line of our hook for event, if
// there is one.
func findHook(doc document, event string, opts Options) (at, argv []string, err error) {
	var groups []hookGroup
	if _, err := get(doc, &groups, "hooks", event); err != nil {
		return nil, nil, err
	}
	for g, group := range groups {
		for i, h := range group.Hooks {
			argv := append([]string{h.Command}, h.Args...)
			if h.Args == nil {
				argv = unquote(h.Command)
			}
			if len(argv) > 1 && isProgram(argv[0], opts) && argv[1] == "hook" {
				return []string{"hooks", event, strconv.Itoa(g), "hooks", strconv.Itoa(i)}, argv, nil
			}
		}
	}
	return nil, nil, nil
}

// removeHook takes with the hook whatever held nothing else: its group, its
// event and the table of hooks.
func removeHook(doc document, at []string) error {
	only := func(path []string) bool {
		var list []json.RawMessage
		var table map[string]json.RawMessage
		_, notList := get(doc, &list, path...)
		_, notTable := get(doc, &table, path...)
		return notList == nil && len(list) == 1 || notTable == nil && len(table) == 1
	}
	for _, step := range []struct{ holder, drop int }{{4, 3}, {2, 2}, {1, 1}} {
		if !only(at[:step.holder]) {
			break
		}
		at = at[:step.drop]
	}
	return doc.remove(at...)
}

const bareWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"

func quote(word string) string {
	if word != "" && strings.Trim(word, bareWord) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// unquote splits a shell command into words. It returns nil for a command that
// is more than plain words, such as a pipeline: that one is the user's own.
func unquote(command string) (words []string) {
	var word strings.Builder
	var open rune
	for _, r := range command + " " {
		switch {
		case open == '\\':
			word.WriteRune(r)
			open = 0
		case open != 0 && r == open:
			open = 0
		case open == '"' && strings.ContainsRune("$`\\", r), open == 0 && strings.ContainsRune("$`|&;<>()~*\n", r):
			return nil
		case open != 0:
			word.WriteRune(r)
		case r == '\'' || r == '"' || r == '\\':
			open = r
		case r != ' ':
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}
