// Package setup registers Cortex in the configuration files of AI clients, and
// leaves every other byte of those files as it was.
package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Client is an AI program that can start an MCP server.
type Client struct {
	Name  string // as typed on the command line
	Title string

	folder   string // exists once the client has been run
	config   string
	key      string // the table of servers in config
	typed    bool   // its entries say "type": "stdio"
	settings string // the file of hooks, if it has them
}

// Clients lists the supported clients, with the places of their files for a
// user whose home folder is home, on the system goos.
func Clients(home, goos string) []Client {
	var apps string
	switch goos {
	case "darwin":
		apps = filepath.Join(home, "Library", "Application Support")
	case "windows":
		apps = cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	default:
		apps = cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	}
	desktop := filepath.Join(apps, "Claude")
	if goos == "windows" {
		desktop = cmp.Or(storeDesktop(home), desktop)
	}
	claudeDir := os.Getenv("CLAUDE_CONFIG_DIR")
	claude := cmp.Or(claudeDir, filepath.Join(home, ".claude"))
	code := filepath.Join(apps, "Code")
	cursor := filepath.Join(home, ".cursor")
	codex := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	gemini := filepath.Join(home, ".gemini")
	return []Client{
		{"claude-code", "Claude Code", claude, filepath.Join(cmp.Or(claudeDir, home), ".claude.json"), "mcpServers", true, filepath.Join(claude, "settings.json")},
		{"claude-desktop", "Claude Desktop", desktop, filepath.Join(desktop, "claude_desktop_config.json"), "mcpServers", false, ""},
		{"cursor", "Cursor", cursor, filepath.Join(cursor, "mcp.json"), "mcpServers", false, ""},
		{"vscode", "VS Code", code, filepath.Join(code, "User", "mcp.json"), "servers", true, ""},
		{"codex", "Codex", codex, filepath.Join(codex, "config.toml"), "mcp_servers", false, ""},
		{"gemini-cli", "Gemini CLI", gemini, filepath.Join(gemini, "settings.json"), "mcpServers", false, ""},
	}
}

// storeDesktop returns the folder of Claude Desktop's Microsoft Store build,
// to which Windows redirects that build's view of %APPDATA%.
func storeDesktop(home string) string {
	packages := filepath.Join(cmp.Or(os.Getenv("LOCALAPPDATA"), filepath.Join(home, "AppData", "Local")), "Packages")
	entries, _ := os.ReadDir(packages)
	for _, entry := range entries {
		dir := filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", "Claude")
		if strings.HasPrefix(entry.Name(), "Claude_") && exists(dir) {
			return dir
		}
	}
	return ""
}

// Find returns the client that name stands for, in any case and spelling of
// its spaces. "claude" is Claude Code and "gemini" is Gemini CLI.
func Find(clients []Client, name string) (Client, error) {
	squeeze := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	typed := squeeze(strings.ToLower(name))
	var names []string
	for _, c := range clients {
		if first, _, _ := strings.Cut(c.Name, "-"); typed == squeeze(c.Name) || typed == first {
			return c, nil
		}
		names = append(names, c.Name)
	}
	return Client{}, fmt.Errorf("client %q is unknown; use %s", name, strings.Join(names, ", "))
}

// Installed reports whether the client has been used on this account.
func (c Client) Installed() bool { return exists(c.folder) || exists(c.config) }

// HasHooks reports whether the client can run `cortex hook`.
func (c Client) HasHooks() bool { return c.settings != "" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
