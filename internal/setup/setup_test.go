package setup

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var install = Options{Program: "/home/Zoë Park/bin/cortex", GOOS: "linux"}

// client returns a client whose files are all under a temporary home.
func client(t testing.TB, name, config string) Client {
	t.Helper()
	for _, v := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(v, "")
	}
	c, err := Find(Clients(filepath.Join(t.TempDir(), "Zoë Park"), "linux"), name)
	if err != nil {
		t.Fatal(err)
	}
	if config != "" {
		write(t, c.config, config)
	}
	return c
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// apply returns the number of files that it changed.
func apply(t *testing.T, c Client, opts Options) int {
	t.Helper()
	changes, err := c.Plan(opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if _, err := change.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func registered(t *testing.T, c Client) (s server) {
	t.Helper()
	_, doc, err := load(c.config)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := get(doc, &s, c.key, serverName); err != nil {
		t.Fatal(err)
	}
	return s
}

func removal(opts Options) Options {
	opts.Remove = true
	return opts
}

var configs = []struct{ client, text string }{
	{"cursor", "{\n  \"mcpServers\": {}\n}\n"},
	{"cursor", `{"big":12345678901234567890,"mcpServers":{"a":{"command":"<&>"}}}`},
	{"claude", "\ufeff{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {}\r\n\t}\r\n}\r\n"},
	{"VS Code", "// mine\n{\n    \"servers\": {\n        /* a */ \"a\": {}, // why\n    },\n} // end"},
	{"gemini", "{\n  \"mcpServers\": {\n    \"a\": {} // last\n  }\n}\n"},
	{"claude-desktop", "{\n  \"mcpServers\": {\n    // none yet\n  }\n}\n"},
	{"codex", "# mine\nmodel = \"x\" # why\nnote = '''\n[mcp_servers.cortex]\n'''\n\n[mcp_servers.a]\ncommand = \"a\"\n"},
	{"codex", "\ufeffmodel = \"x\"\r\n"},
	{"codex", `model = "x"`},
}

func TestInstallThenRemoveRestoresEveryByte(t *testing.T) {
	for _, config := range configs {
		c := client(t, config.client, config.text)
		apply(t, c, install)
		if s := registered(t, c); s.Command != install.Program || !slices.Equal(s.Args, []string{"mcp"}) || (s.Type == "stdio") != c.typed {
			t.Errorf("%s registered %+v", c.Name, s)
		}
		if text := read(t, c.config); strings.Contains(config.text, "\r") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Errorf("line endings are mixed: %q", text)
		}
		if n := apply(t, c, install); n != 0 {
			t.Errorf("%s: the second run changed %d files", c.Name, n)
		}
		apply(t, c, removal(install))
		if got := read(t, c.config); got != config.text {
			t.Errorf("after removal:\n%q\nwant\n%q", got, config.text)
		}
		if got := read(t, c.config+".cortex.bak"); got != config.text {
			t.Errorf("the first backup holds %q", got)
		}
	}
}

func TestEmptyAndOddFiles(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"name":"Zoë"}`)
	for text, kept := range map[string]string{"": "", "\n": "", "// Zoë": "// Zoë", utf16: "Zoë", `{"mcpServers":null}`: ""} {
		c := client(t, "cursor", text)
		apply(t, c, install)
		if registered(t, c).Command != install.Program || !strings.Contains(read(t, c.config), kept) {
			t.Errorf("%q became %q", text, read(t, c.config))
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ client, text, cause string }{
		{"cursor", "{\n\"mcpServers\": {", "line 3"},
		{"cursor", `[]`, "not a JSON object"},
		{"cursor", `{"mcpServers":[]}`, "mcpServers is not of the form"},
		{"cursor", `{"mcpServers":{"cortex":{"url":"https://example.com"}}}`, "already named"},
		{"codex", "a = 1\nb = ", "line 2"},
		{"codex", `mcp_servers = {a = {command = "a"}}`, "inline"},
	} {
		if _, err := client(t, c.client, c.text).Plan(install); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.cause)
		}
	}
}

func TestMovedBinaryKeepsTheUsersSettings(t *testing.T) {
	for name, text := range map[string]string{
		"cursor": `{"mcpServers":{"cortex":{"command":"/old/cortex","args":["mcp","--tools","all"],"env":{"K":"kept"}}}}`,
		"codex":  "[mcp_servers.cortex]\ncommand = '/old/cortex' # kept\nargs = [\n 'mcp',\n '--tools', 'all']\n[mcp_servers.cortex.env]\nK = 'v'\n[other]\n",
	} {
		c, opts := client(t, name, text), install
		opts.DB = `C:\Users\Zoë Park\a.db`
		apply(t, c, opts)
		s := registered(t, c)
		if s.Command != opts.Program || !slices.Equal(s.Args, []string{"mcp", "--tools", "all", "--db", opts.DB}) || !strings.Contains(read(t, c.config), "kept") {
			t.Errorf("got %s", read(t, c.config))
		}
		apply(t, c, removal(opts))
		if got := read(t, c.config); strings.Contains(got, "cortex") {
			t.Errorf("after removal: %s", got)
		}
	}
}

func TestTheOriginalIsReplaced(t *testing.T) {
	c := client(t, "cursor", `{"mcpServers":{"cortex":{"command":"/bin/cortex-mcp-server","env":{"CORTEX_DB_PATH":"memory.db"}}}}`)
	if apply(t, c, removal(install)) != 0 {
		t.Error("removal touched an entry that is not ours")
	}
	apply(t, c, install)
	if got := read(t, c.config); strings.Contains(got, "memory.db") || registered(t, c).Command != install.Program {
		t.Errorf("got %s", got)
	}
}

func TestHooks(t *testing.T) {
	const theirs = "{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"type\": \"command\", \"command\": \"cortex hook | tee log\"}]}\n    ]\n  }\n}\n"
	for _, goos := range []string{"linux", "windows"} {
		for _, settings := range []string{theirs, "{\n  \"model\": \"x\"\n}\n"} {
			c, opts := client(t, "claude-code", ""), install
			opts.GOOS = goos
			write(t, c.settings, settings)
			for _, step := range []struct {
				capture *bool
				want    bool
				changed int
			}{{nil, false, 2}, {new(true), true, 1}, {nil, true, 0}, {new(false), false, 1}, {new(true), true, 1}} {
				opts.Capture = step.capture
				if n := apply(t, c, opts); n != step.changed || c.Captures(opts) != step.want {
					t.Fatalf("%d files changed, want %d, with capture %v:\n%s", n, step.changed, step.want, read(t, c.settings))
				}
			}
			if direct := strings.Contains(read(t, c.settings), `"args"`); direct != (goos == "windows") {
				t.Errorf("on %s:\n%s", goos, read(t, c.settings))
			}
			apply(t, c, removal(opts))
			if got := read(t, c.settings); got != settings {
				t.Errorf("after removal:\n%s", got)
			}
		}
	}
}

func TestHookCommandSurvivesTheShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("hooks use no shell on Windows")
	}
	opts := Options{Program: filepath.Join(t.TempDir(), `Zoë O'Park $HOME "x" ;`, "cortex")}
	write(t, opts.Program, "#!/bin/sh\nprintf '%s|' \"$@\"")
	args := []string{"hook", "--db", "/a b/`id`.db"}
	command := newHook(args, opts).Command
	if out, err := exec.Command("sh", "-c", command).Output(); err != nil || string(out) != strings.Join(args, "|")+"|" {
		t.Errorf("%s printed %q, %v", command, out, err)
	}
	if got := unquote(command); !slices.Equal(got, append([]string{opts.Program}, args...)) {
		t.Errorf("read back as %q", got)
	}
}

func TestLinkAndLateWriteAreKept(t *testing.T) {
	c := client(t, "cursor", "{}")
	target := filepath.Join(t.TempDir(), "dotfile")
	if os.Rename(c.config, target) != nil || os.Symlink(target, c.config) != nil {
		t.Skip("no symbolic links here")
	}
	changes, err := c.Plan(install)
	if err != nil {
		t.Fatal(err)
	}
	write(t, target, `{"late":1}`)
	if _, err := changes[0].Apply(); err != nil {
		t.Fatal(err)
	}
	if got := read(t, target); !strings.Contains(got, "late") || !strings.Contains(got, "cortex") {
		t.Errorf("the link's target holds %s", got)
	}
}

func TestPlaces(t *testing.T) {
	home := filepath.Dir(client(t, "cursor", "").folder)
	place := func(goos string) string {
		c, _ := Find(Clients(home, goos), "claude-desktop")
		return filepath.ToSlash(strings.TrimPrefix(c.folder, home))
	}
	for goos, want := range map[string]string{"darwin": "/Library/Application Support/Claude", "windows": "/AppData/Roaming/Claude", "linux": "/.config/Claude"} {
		if got := place(goos); got != want {
			t.Errorf("%s: %s, want %s", goos, got, want)
		}
	}
	const store = "/AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude"
	write(t, home+store+"/log", "")
	if got := place("windows"); got != store {
		t.Errorf("with the Store build: %s", got)
	}
}

// Whatever parses must still parse after each edit, with the entry in place.
func FuzzEdit(f *testing.F) {
	for _, config := range configs {
		f.Add([]byte(config.text), config.client == "codex")
	}
	f.Fuzz(func(t *testing.T, text []byte, isTOML bool) {
		parse := func(text []byte) (document, error) {
			if isTOML {
				return parseTOML(text)
			}
			return parseJSON(text)
		}
		c := Client{key: "mcpServers"}
		doc, err := parse(bytes.Clone(text))
		if err != nil || has(doc, c.key, serverName) || c.editServer(doc, install) != nil {
			return
		}
		if doc, err = parse(doc.bytes()); err != nil || !has(doc, c.key, serverName, "command") {
			t.Fatalf("after install: %v", err)
		}
		if err := c.editServer(doc, removal(install)); err != nil {
			t.Fatal(err)
		}
		if doc, err = parse(doc.bytes()); err != nil || has(doc, c.key, serverName) {
			t.Fatalf("after removal: %v", err)
		}
	})
}
