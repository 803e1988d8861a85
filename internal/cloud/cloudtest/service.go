package cloudtest

import (
	"bufio"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cortex/internal/cortextest"
)

// A Service is the real cortex-cloud as operators run it: replicas behind a proxy.
type Service struct {
	URL       string // the proxy's
	Callback  string // an allowed redirect URI
	DataDir   string
	MasterKey string
	Flags     []string // added to those of every replica
	Env       []string

	t         testing.TB
	mu        sync.Mutex
	replicas  []*Replica
	intercept func(w http.ResponseWriter, r *http.Request, service http.Handler)
}

// NewService starts the proxy. [Service.Start] puts replicas behind it.
func NewService(t testing.TB, flags ...string) *Service {
	s := &Service{
		t: t, Callback: Callback(t), DataDir: t.TempDir(), MasterKey: filepath.Join(t.TempDir(), "master.key"),
		Flags: flags, Env: []string{"CORTEX_NO_EMBEDDINGS=1"},
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		intercept := s.intercept
		s.mu.Unlock()
		if intercept != nil {
			intercept(w, r, http.HandlerFunc(s.forward))
		} else {
			s.forward(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	s.URL = proxy.URL
	return s
}

// Intercept has fn answer in the proxy's place, until it is called with nil.
func (s *Service) Intercept(fn func(w http.ResponseWriter, r *http.Request, service http.Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = fn
}

func (s *Service) forward(w http.ResponseWriter, r *http.Request) {
	badGateway := func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	replicas := s.Replicas()
	if len(replicas) == 0 {
		badGateway(w, r, nil)
		return
	}
	target := &url.URL{Scheme: "http", Host: replicas[rand.N(len(replicas))].Address}
	proxy := httputil.ReverseProxy{Transport: client.Transport, ErrorHandler: badGateway, Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	proxy.ServeHTTP(w, r)
}

// Replicas returns those that are running.
func (s *Service) Replicas() []*Replica {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.replicas)
}

// Command returns a replica that has yet to be started.
func (s *Service) Command() *exec.Cmd {
	cmd := exec.Command(cortextest.Binary(s.t, "cortex-cloud"), append([]string{
		"--base-url", s.URL, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0",
		"--data-dir", s.DataDir, "--master-key", s.MasterKey, "--oauth-redirect", s.Callback,
	}, s.Flags...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CORTEX_") }), s.Env...)
	return cmd
}

// A Replica is one running cortex-cloud.
type Replica struct {
	Address string `json:"address"`
	Metrics string `json:"metrics_address"`
	Cmd     *exec.Cmd

	service *Service
	log     strings.Builder
	ended   chan struct{}
}

// Start runs a replica and returns once it listens. It ends with the test.
func (s *Service) Start() *Replica {
	s.t.Helper()
	r := &Replica{Cmd: s.Command(), service: s, ended: make(chan struct{})}
	stderr, err := r.Cmd.StderrPipe()
	if err == nil {
		err = r.Cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	for r.Address == "" && lines.Scan() {
		r.log.WriteString(lines.Text() + "\n")
		_ = json.Unmarshal(lines.Bytes(), r) // not every line is JSON
	}
	go func() {
		defer close(r.ended)
		for lines.Scan() {
			r.log.WriteString(lines.Text() + "\n")
		}
		_ = r.Cmd.Wait() // the outcome is in ProcessState
	}()
	s.t.Cleanup(func() { r.Stop(os.Kill) })
	if r.Address == "" {
		s.t.Fatalf("cortex-cloud did not start:\n%s", r.Stop(os.Kill))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replicas = append(s.replicas, r)
	return r
}

// Stop sends a signal, waits for the replica to end and returns its log.
func (r *Replica) Stop(signal os.Signal) string {
	s := r.service
	s.mu.Lock()
	s.replicas = slices.DeleteFunc(s.replicas, func(other *Replica) bool { return other == r })
	s.mu.Unlock()
	_ = r.Cmd.Process.Signal(signal) // it may have ended already
	<-r.ended
	return r.log.String()
}
