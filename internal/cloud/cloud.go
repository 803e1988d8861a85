// Package cloud is the hosted service, which keeps many people's exports where
// an assistant can reach them while their devices sleep.
//
// An assistant is served by packages gateway, oauth and disclosure, exactly as
// on a self-hosted gateway. This package adds what only a shared host needs:
// the signed device API of package wire, links and their consent page, sealing
// at rest, and expiry. A [Server] keeps no tenant's state between requests, so
// any number of them can share one PostgreSQL database.
package cloud

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/sync/semaphore"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/gateway"
	"cortex/internal/oauth"
)

// How many requests one replica works on at a time.
const (
	deviceConcurrency    = 64
	assistantConcurrency = 192
)

// Config are a server's settings. Replicas must agree on all of them.
type Config struct {
	BaseURL   string // the public address
	MasterKey string // the key's file, created on a database's first start
	// DatabaseURL names a PostgreSQL database. If it is empty, the data is a
	// SQLite file in DataDir.
	DatabaseURL string
	DataDir     string

	Redirects      []string       // added to Muse's; see [oauth.Allowlist]
	TrustedProxies []netip.Prefix // whose X-Forwarded-For is believed
	Limits         Limits

	Embedder disclosure.Embedder // nil recalls by words alone
	Version  string
	Log      *slog.Logger     // nil discards
	Now      func() time.Time // nil means time.Now
}

// Limits bound what strangers and tenants can use.
type Limits struct {
	Tenants                int
	RegistrationsPerHour   int // from one address
	RegistrationsPerMinute int // from everywhere
	Budgets                disclosure.Budgets
}

// DefaultLimits returns limits that suit a small machine.
func DefaultLimits() Limits {
	return Limits{Tenants: 20_000, RegistrationsPerHour: 5, RegistrationsPerMinute: 30, Budgets: disclosure.DefaultBudgets()}
}

// A Server is one replica of the service.
type Server struct {
	http.Handler // of the public listener

	origin  string
	proxies []netip.Prefix
	limits  Limits
	log     *slog.Logger

	store   *disclosure.Store
	keys    *keys
	oauth   *oauth.Server
	gateway *gateway.Gateway
	metrics *metrics

	devices *semaphore.Weighted // requests in progress
	uploads *semaphore.Weighted // bytes of their bodies
	pushed  chan string         // tenants whose export lacks vectors
}

//go:embed schema
var schema embed.FS

// Open checks config, opens the database and makes sure that the master key is
// the database's own.
func Open(ctx context.Context, config Config) (*Server, error) {
	origin, err := wire.Origin(config.BaseURL)
	if err != nil {
		return nil, fmt.Errorf("the base URL: %w", err)
	}
	redirects, err := oauth.Allowlist(config.Redirects)
	if err != nil {
		return nil, err
	}
	s := &Server{
		origin:  origin,
		proxies: config.TrustedProxies,
		limits:  config.Limits,
		log:     cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		keys:    new(keys),
		devices: semaphore.NewWeighted(deviceConcurrency),
		uploads: semaphore.NewWeighted(uploadBytes),
		pushed:  make(chan string, 1024),
	}
	s.metrics = newMetrics(s.countTenants)
	s.oauth = &oauth.Server{Redirects: redirects, Consent: linkConsent{s}, Log: s.log}
	s.gateway, err = gateway.New(gateway.Config{
		OAuth: s.oauth, Remember: true, Concurrency: assistantConcurrency,
		Version: config.Version, Log: s.log, Observe: s.metrics.observeCall,
	})
	if err != nil {
		return nil, err
	}
	s.Handler = s.routes()

	s.store, err = openStore(ctx, config, disclosure.Options{Sealer: s.keys, Embedder: config.Embedder, Budgets: &s.limits.Budgets, Now: config.Now})
	if err != nil {
		return nil, err
	}
	if err = s.store.Migrate(ctx, "cloud", schema); err == nil {
		err = s.store.Update(ctx, func(q *disclosure.SQL) error { return s.keys.load(q, config.MasterKey, s.log) })
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close releases the database and wipes the master key.
func (s *Server) Close() error {
	defer s.keys.destroy()
	return s.store.Close()
}
