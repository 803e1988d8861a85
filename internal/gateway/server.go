package gateway

import (
	"container/list"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"cortex/internal/oauth"
)

// maxStrangers is how many connections may be open that carry no signed-in
// request. It is well below any system's limit on open files.
const maxStrangers = 512

// Run serves one site on listener until ctx ends, and then lets the requests in
// progress finish.
func (g *Gateway) Run(ctx context.Context, listener net.Listener, site oauth.Site) error {
	strangers := &strangers{places: map[net.Conn]*list.Element{}}
	server := &http.Server{
		Handler:        g.Handler(site),
		ReadTimeout:    oauth.ReadTimeout,
		WriteTimeout:   time.Minute,
		IdleTimeout:    2 * time.Minute, // longer than proxies keep theirs
		MaxHeaderBytes: 16 << 10,
		ErrorLog:       slog.NewLogLogger(g.config.Log.Handler(), slog.LevelError),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, signedInKey{}, func() { strangers.remove(c) })
		},
		ConnState: func(c net.Conn, state http.ConnState) {
			strangers.remove(c)
			if state != http.StateClosed {
				strangers.add(c)
			}
		},
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// strangers are the connections without a signed-in request, longest silent
// first. A new one is never refused: the first of these makes room for it.
type strangers struct {
	mu     sync.Mutex
	queue  list.List
	places map[net.Conn]*list.Element
}

func (s *strangers) add(c net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.places[c] = s.queue.PushBack(c)
	if s.queue.Len() > maxStrangers {
		oldest := s.queue.Remove(s.queue.Front()).(net.Conn)
		delete(s.places, oldest)
		oldest.Close()
	}
}

func (s *strangers) remove(c net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if place, ok := s.places[c]; ok {
		s.queue.Remove(place)
		delete(s.places, c)
	}
}

type signedInKey struct{}

// markSignedIn keeps r's connection from being closed to make room, until it has
// been answered. It does nothing on a server that [Gateway.Run] did not start.
func markSignedIn(r *http.Request) {
	if mark, ok := r.Context().Value(signedInKey{}).(func()); ok {
		mark()
	}
}
