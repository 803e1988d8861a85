// Command cortex-cloud hosts the exports of any number of Cortex users, so that
// their assistants get answers while their computers sleep.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"cortex/internal/cloud"
	"cortex/internal/embed"
	"cortex/internal/modelfetch"
	"cortex/internal/wipe"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	status := 2 // until the command line is understood
	cmd := newCommand(func(s settings) error {
		status = 1
		return serve(ctx, s)
	})
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "cortex-cloud:", err)
		os.Exit(status)
	}
}

func serve(ctx context.Context, s settings) (err error) {
	if err := errors.Join(wipe.Enable(), wipe.ForbidCoreDumps()); err != nil {
		return err
	}
	s.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv("CORTEX_NO_EMBEDDINGS"))) {
		s.Log.Info("recalling by words alone, as CORTEX_NO_EMBEDDINGS asks")
	} else if model, err := loadModel(ctx); err != nil {
		s.Log.Warn("recalling by words alone until a restart finds the model", "error", err)
	} else {
		defer model.Close()
		s.Embedder = model
	}
	server, err := cloud.Open(ctx, s.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	var private net.Listener
	if s.metricsListen != "" {
		if private, err = net.Listen("tcp", s.metricsListen); err != nil {
			return err
		}
		s.Log.Info("serving metrics", "metrics_address", private.Addr().String())
	}
	public, err := net.Listen("tcp", s.listen)
	if err != nil {
		return err
	}
	s.Log.Info("listening", "address", public.Addr().String(), "version", s.Version)
	defer s.Log.Info("stopped")
	return server.Run(ctx, public, private)
}

func loadModel(ctx context.Context) (*embed.Model, error) {
	spec, err := embed.Lookup(os.Getenv("CORTEX_MODEL"))
	if err != nil {
		return nil, err
	}
	folder := embed.Locate(spec, os.Getenv("CORTEX_MODEL_DIR"))
	model, err := embed.Load(spec, folder)
	if !errors.Is(err, embed.ErrMissing) {
		return model, err
	}
	if err := modelfetch.Fetch(ctx, spec, folder, os.Stderr); err != nil {
		return nil, err
	}
	return embed.Load(spec, folder)
}
