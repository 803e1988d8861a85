//go:build !offline

package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"cortex/internal/ops"
	"cortex/internal/safefile"
	"cortex/internal/web"
)

func init() { register(groupConnect, serveCommand, uiCommand) }

func serveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the REST API, MCP over HTTP and the dashboard",
		Example: `  cortex serve
  curl -H "Authorization: Bearer $(cat ~/.cortex/api-token)" localhost:3315/v1/stats`,
		Args: cobra.NoArgs,
	}
	host := cmd.Flags().String("host", cmp.Or(os.Getenv("CORTEX_HOST"), "127.0.0.1"), "the address to listen on")
	port := cmd.Flags().String("port", cmp.Or(os.Getenv("CORTEX_PORT"), "3315"), "the port to listen on")
	tools := toolsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		archive, err := a.serve(cmd.Context())
		if err != nil {
			return err
		}
		token, source, err := apiToken(archive.Path())
		if err != nil {
			return err
		}
		listener, err := listen(cmp.Or(*host, "127.0.0.1"), *port)
		if err != nil {
			return err
		}
		a.note("Serving on http://%s (REST, described in /openapi.json; MCP at /mcp). The bearer token is in %s.", listener.Addr(), source)
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			a.note("Other machines can reach this address, and HTTP is not encrypted: put a TLS proxy or a VPN in front of it.")
		}
		hosts := strings.FieldsFunc(os.Getenv("CORTEX_ALLOWED_HOSTS"), func(r rune) bool { return r == ',' || r == ' ' })
		return web.New(web.Config{
			Session: ops.Session{Archive: archive}, Token: token, Hosts: hosts, Version: buildVersion(), AllTools: tools.all,
		}).Serve(cmd.Context(), listener)
	}
	return cmd
}

// apiToken returns the bearer token, and where the user can find it.
func apiToken(archive string) (token, source string, err error) {
	if token := os.Getenv("CORTEX_API_TOKEN"); token != "" {
		if err := web.CheckToken(token); err != nil {
			return "", "", fmt.Errorf("CORTEX_API_TOKEN: %w", err)
		}
		return token, "CORTEX_API_TOKEN", nil
	}
	source = filepath.Join(filepath.Dir(archive), "api-token")
	token, err = web.TokenIn(source)
	return token, source, err
}

func listen(host, port string) (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port with --port", err)
	}
	return listener, nil
}

func uiCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "ui", Short: "Open the dashboard: search, correct, and see what leaves this device", Args: cobra.NoArgs}
	port := cmd.Flags().String("port", "0", "the port on loopback; 0 takes a free one")
	stay := cmd.Flags().Bool("no-open", false, "only print the link")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		archive, err := a.serve(cmd.Context())
		if err != nil {
			return err
		}
		listener, err := listen("127.0.0.1", *port)
		if err != nil {
			return err
		}
		// This token has the owner's rights, so it ends with the process.
		token := rand.Text()
		server := web.New(web.Config{Session: ops.Session{Archive: archive, Owner: true}, Token: token, Version: buildVersion()})
		link := "http://" + listener.Addr().String() + "/#token=" + token
		if err := a.print(map[string]string{"url": link}, func() { a.printf("%s\n", link) }); err != nil {
			return err
		}
		if !*stay {
			page := filepath.Join(filepath.Dir(archive.Path()), "open-dashboard.html")
			defer os.Remove(page)
			if err := openBrowser(link, page); err != nil {
				a.note("No browser could be started: %v", err)
			}
		}
		a.note("That link opens the dashboard, until you press Ctrl-C.")
		return server.Serve(cmd.Context(), listener)
	}
	return cmd
}

// openBrowser leads the browser to link by way of a private page, since other
// users can read its command line.
func openBrowser(link, page string) error {
	redirect := `<!doctype html><meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) + `">`
	if err := safefile.WriteBytes(page, []byte(redirect), 0o600); err != nil {
		return err
	}
	command := []string{cmp.Or(os.Getenv("BROWSER"), "xdg-open")}
	switch runtime.GOOS {
	case "darwin":
		command = []string{"open"}
	case "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	browser := exec.Command(command[0], append(command[1:], page)...)
	// A browser may outlive us, and has no use for our passphrases.
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "CORTEX_") && !strings.HasPrefix(variable, "GODEBUG=") {
			browser.Env = append(browser.Env, variable)
		}
	}
	if err := browser.Start(); err != nil {
		return err
	}
	go func() { _ = browser.Wait() }() // its fate is its own
	return nil
}
