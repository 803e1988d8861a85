//go:build !offline

package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"cortex/internal/disclosure"
	"cortex/internal/gateway"
	"cortex/internal/oauth"
	"cortex/internal/wipe"
)

type gatewayFlags struct {
	host      string
	port      uint16
	budgets   disclosure.Budgets
	remember  bool
	origins   []string
	oauth     bool
	publicURL string
	redirects []string
}

func gatewayServeCommand(a *app) *cobra.Command {
	var f gatewayFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the shared items over MCP, for a tunnel of yours to reach",
		Long: `Serve the shared items over MCP, for a tunnel of yours to reach. The archive is never opened.

Clients sign in by OAuth (--oauth), or show the static token in CORTEX_GATEWAY_TOKEN.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd.Context(), a) },
	}
	flags, defaults := cmd.Flags(), disclosure.DefaultBudgets()
	flags.StringVar(&f.host, "host", "127.0.0.1", "the address to listen on")
	flags.Uint16Var(&f.port, "port", 3316, "the port to listen on; 0 picks a free one")
	flags.IntVar(&f.budgets.Requests, "daily-requests", defaults.Requests, "tool calls in a UTC day")
	flags.IntVar(&f.budgets.Disclosures, "daily-disclosures", defaults.Disclosures, "distinct items disclosed in a UTC day")
	flags.IntVar(&f.budgets.Remembers, "daily-remembers", defaults.Remembers, "proposals in a UTC day")
	flags.BoolVar(&f.remember, "enable-remember", false, "let assistants propose memories for your review")
	flags.StringArrayVar(&f.origins, "allow-origin", nil, "a web origin that may call /mcp (repeatable)")
	flags.BoolVar(&f.oauth, "oauth", false, "let assistants sign in by OAuth; needs --public-url")
	flags.StringVar(&f.publicURL, "public-url", "", "the https address of your tunnel")
	flags.StringArrayVar(&f.redirects, "oauth-redirect", nil, "allow a redirect besides Muse's: a URI, claude or chatgpt (repeatable)")
	return cmd
}

// config checks the flags, before anything is opened.
func (f *gatewayFlags) config(a *app) (config gateway.Config, issuer string, err error) {
	config = gateway.Config{
		Token: strings.TrimSpace(os.Getenv("CORTEX_GATEWAY_TOKEN")), Origins: f.origins, Remember: f.remember,
		Version: buildVersion(), Log: slog.New(slog.NewTextHandler(a.stderr, nil)),
		Observe: func(string, string) { wipe.Soon() },
	}
	switch {
	case min(f.budgets.Requests, f.budgets.Disclosures, f.budgets.Remembers) < 0:
		return config, "", errors.New("a daily budget cannot be negative")
	case f.host == "":
		return config, "", errors.New("--host cannot be empty; 0.0.0.0 listens everywhere")
	case f.oauth != (f.publicURL != ""):
		return config, "", errors.New("--oauth and --public-url go together")
	case !f.oauth && len(f.redirects) > 0:
		return config, "", errors.New("--oauth-redirect needs --oauth")
	case !f.oauth:
		return config, "", nil
	}
	config.OAuth = &oauth.Server{Consent: oauth.OwnerCode{}, Log: config.Log}
	if config.OAuth.Redirects, err = oauth.Allowlist(f.redirects); err != nil {
		return config, "", err
	}
	issuer, err = oauth.ParseIssuer(f.publicURL)
	return config, issuer, err
}

func (f *gatewayFlags) serve(ctx context.Context, a *app) error {
	config, issuer, err := f.config(a)
	if err != nil {
		return usageError{err}
	}
	g, err := gateway.New(config)
	if err != nil {
		return err
	}
	if err := wipe.Enable(); err != nil {
		return fmt.Errorf("restart with RAM wiping on: %w", err)
	}
	return a.withRecall(ctx, disclosure.Options{Budgets: &f.budgets}, func(local *disclosure.Local) (err error) {
		release, err := local.Claim(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, release()) }()
		status, err := disclosure.Read(ctx, local.Tenant, (*disclosure.Tx).Status)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", net.JoinHostPort(f.host, strconv.Itoa(int(f.port))))
		if err != nil {
			return err
		}
		a.note("The gateway listens on http://%s/mcp (%s).", listener.Addr(), describeGateway(status))
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			a.note("That is not a loopback address, and the gateway speaks plain HTTP: whoever can watch the network can read tokens and items.")
		}
		if f.oauth {
			a.note("Give your assistant %s/mcp. If it asks for a client ID, enter %q and no secret.", issuer, oauth.BuiltInClient)
		}
		ctx, stop := context.WithCancel(ctx)
		var upkeep sync.WaitGroup
		defer upkeep.Wait()
		defer stop()
		upkeep.Go(func() { keepDisclosure(ctx, local) })
		return g.Run(ctx, listener, oauth.Site{Tenant: local.Tenant, Issuer: issuer})
	})
}

// keepDisclosure makes missing vectors ahead of the first recall, and completes
// erasures that were blocked. What fails is tried again at the next tick.
func keepDisclosure(ctx context.Context, local *disclosure.Local) {
	ticker := time.NewTicker(15 * time.Second)
	defer ticker.Stop()
	for {
		_, _ = local.Embed(ctx), local.Erase(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func gatewayTokenCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "token",
		Short:   "Print a new static token, for clients that cannot sign in by OAuth",
		Example: `  export CORTEX_GATEWAY_TOKEN=$(cortex gateway token)`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			token := gateway.NewToken()
			return a.print(map[string]string{"token": token}, func() { a.printf("%s\n", token) })
		},
	}
}
