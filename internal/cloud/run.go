package cloud

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/wipe"
)

// shutdownGrace lets the slowest request that is allowed to arrive be answered.
const shutdownGrace = wire.Timeout + 5*time.Second

// Run serves until ctx ends, and then lets the requests in progress finish.
// Metrics are served on private, which may be nil, and never on public.
func (s *Server) Run(ctx context.Context, public, private net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.serve(ctx, public, s) })
	if private != nil {
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", s.metrics.handler())
		mux.Handle("GET /healthz", s)
		mux.Handle("GET /readyz", s)
		group.Go(func() error { return s.serve(ctx, private, mux) })
	}
	group.Go(func() error { s.keepSweeping(ctx); return nil })
	group.Go(func() error { s.keepEmbedding(ctx); return nil })
	return group.Wait()
}

func (s *Server) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       wire.Timeout,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute, // longer than proxies keep theirs
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func (s *Server) keepSweeping(ctx context.Context) {
	for ticks := time.Tick(sweepInterval); ; {
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("the sweep failed, and will run again", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// keepEmbedding makes the vectors of new exports, one export at a time, so that
// the first recall need not.
func (s *Server) keepEmbedding(ctx context.Context) {
	for {
		select {
		case rid := <-s.pushed:
			if err := s.store.Tenant(rid).Embed(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, disclosure.ErrNoTenant) {
				s.log.Error("cannot make an export's vectors; its next recall tries again", "error", err)
			}
			wipe.Soon()
		case <-ctx.Done():
			return
		}
	}
}
