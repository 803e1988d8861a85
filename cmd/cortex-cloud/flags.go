package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"github.com/spf13/cobra"

	"cortex/internal/cloud"
)

// version is set by the release script.
var version = "devel"

type settings struct {
	cloud.Config
	listen, metricsListen string
}

func newCommand(run func(settings) error) *cobra.Command {
	s := settings{Config: cloud.Config{Limits: cloud.DefaultLimits(), Version: version}}
	var proxies []string
	limits := []struct {
		name, usage string
		value       *int
	}{
		{"max-tenants", "refuse registrations past this many tenants", &s.Limits.Tenants},
		{"registrations-per-hour", "from one address", &s.Limits.RegistrationsPerHour},
		{"registrations-per-minute", "from all addresses together", &s.Limits.RegistrationsPerMinute},
		{"daily-requests", "tool calls for each tenant", &s.Limits.Budgets.Requests},
		{"daily-disclosures", "distinct items disclosed for each tenant", &s.Limits.Budgets.Disclosures},
		{"daily-remembers", "proposals for each tenant", &s.Limits.Budgets.Remembers},
	}
	cmd := &cobra.Command{
		Use:           "cortex-cloud --base-url URL",
		Short:         "Host Cortex users' approved exports for their assistants",
		Example:       "  cortex-cloud --base-url http://127.0.0.1:8787 --data-dir data --master-key master.key",
		Version:       version,
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(*cobra.Command, []string) (err error) {
			// Read here and not as the flags' defaults, which --help would print.
			s.DatabaseURL = cmp.Or(s.DatabaseURL, os.Getenv("CORTEX_CLOUD_DATABASE_URL"))
			if s.BaseURL = cmp.Or(s.BaseURL, os.Getenv("CORTEX_CLOUD_BASE_URL")); s.BaseURL == "" {
				return errors.New("--base-url is required: the address at which users reach this service")
			}
			for _, limit := range limits {
				if *limit.value < 0 {
					return fmt.Errorf("--%s cannot be negative", limit.name)
				}
			}
			if s.TrustedProxies, err = parseProxies(proxies); err != nil {
				return err
			}
			return run(s)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&s.BaseURL, "base-url", "", "the public https address (or $CORTEX_CLOUD_BASE_URL)")
	flags.StringVar(&s.listen, "listen", "127.0.0.1:8787", "where to serve plain HTTP, for a proxy that ends TLS")
	flags.StringVar(&s.DataDir, "data-dir", "/var/lib/cortex-cloud", "the folder of the SQLite database")
	flags.StringVar(&s.DatabaseURL, "database-url", "", "use this PostgreSQL database instead (or $CORTEX_CLOUD_DATABASE_URL)")
	flags.StringVar(&s.MasterKey, "master-key", "/etc/cortex-cloud/master.key", "the key's file, outside the data; created on the first start")
	flags.StringVar(&s.metricsListen, "metrics-listen", "", "serve /metrics on this private address, such as 127.0.0.1:9787")
	flags.StringSliceVar(&proxies, "trusted-proxy", []string{"127.0.0.0/8", "::1"}, "addresses or networks whose X-Forwarded-For is believed, or none")
	flags.StringArrayVar(&s.Redirects, "oauth-redirect", nil, "another OAuth redirect to allow: a URI, claude or chatgpt")
	for _, limit := range limits {
		flags.IntVar(limit.value, limit.name, *limit.value, limit.usage)
	}
	return cmd
}

func parseProxies(values []string) (proxies []netip.Prefix, err error) {
	for _, value := range values {
		if address, err := netip.ParseAddr(value); err == nil {
			proxies = append(proxies, netip.PrefixFrom(address, address.BitLen()))
		} else if network, err := netip.ParsePrefix(value); err == nil {
			proxies = append(proxies, network)
		} else if value != "none" {
			return nil, fmt.Errorf("--trusted-proxy %q is not an address, a network such as 10.0.0.0/8, or none", value)
		}
	}
	return proxies, nil
}
