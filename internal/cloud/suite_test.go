package cloud

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cloud/wire"
	"cortex/internal/pgtest"
)

// suite is run on each database. Every test gets an empty one.
var suite = []func(*world){
	signedRequests, refusedBeforeTheBody, bodyLimits, exports, itemIdentity, inbox, statusOfReads,
	registrationLimits, forwardedAddresses, tenantsAreApart,
	links, consentPage, forgedConsent, oneWinnerOfALink, officialClient,
	sealedAtRest, movedCiphertext, masterKey, replicasStartTogether,
	deletion, recovery, expiry,
}

func TestSQLite(t *testing.T) { runSuite(t, func(testing.TB) string { return "" }) }

func TestPostgres(t *testing.T) { runSuite(t, pgtest.Connect(t).Database) }

func runSuite(t *testing.T, database func(testing.TB) string) {
	for _, test := range suite {
		name := strings.TrimPrefix(filepath.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()), ".")
		t.Run(name, func(t *testing.T) { test(newWorld(t, database(t))) })
	}
}

// A world is a service on loopback with a clock that only the test moves.
type world struct {
	*testing.T
	config   Config
	callback string
	db       cloudtest.Database
	server   atomic.Pointer[Server]
	clock    atomic.Int64
}

func newWorld(t *testing.T, databaseURL string) *world {
	w := &world{T: t, callback: cloudtest.Callback(t)}
	w.clock.Store(time.Date(2030, 1, 1, 6, 0, 0, 0, time.UTC).Unix())
	front := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.server.Load().ServeHTTP(rw, r) }))
	w.config = Config{
		BaseURL: front.URL, DatabaseURL: databaseURL, DataDir: t.TempDir(), MasterKey: filepath.Join(t.TempDir(), "master.key"),
		Redirects: []string{w.callback}, TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		Limits: DefaultLimits(), Now: w.now, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	w.restart()
	t.Cleanup(func() {
		front.Close()
		w.server.Load().Close()
	})
	w.db = cloudtest.OpenDatabase(t, databaseURL, w.config.DataDir)
	return w
}

func (w *world) now() time.Time       { return time.Unix(w.clock.Load(), 0) }
func (w *world) pass(d time.Duration) { w.clock.Add(int64(d.Seconds())) }

// restart replaces the server by one that has only the database and w.config.
func (w *world) restart() {
	w.Helper()
	server, err := Open(w.Context(), w.config)
	w.must(err)
	if old := w.server.Swap(server); old != nil {
		w.must(old.Close())
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) newDevice() *cloudtest.Device {
	d := cloudtest.NewDevice(w.config.BaseURL)
	d.Now = w.now
	return d
}

func (w *world) registered() *cloudtest.Device {
	w.Helper()
	d := w.newDevice()
	w.must(d.Register())
	return d
}

// invited returns an assistant that holds a fresh link of d.
func (w *world) invited(d *cloudtest.Device) *cloudtest.Assistant {
	w.Helper()
	link, err := d.Enroll()
	w.must(err)
	return cloudtest.NewAssistant(link, w.callback)
}

func (w *world) connected(texts ...string) (*cloudtest.Device, *cloudtest.Assistant) {
	w.Helper()
	d := w.newDevice()
	a, err := d.Connect(w.callback, texts...)
	w.must(err)
	return d, a
}

func (w *world) status(d *cloudtest.Device) (status wire.Status) {
	w.Helper()
	w.must(d.Request("GET", "/status", nil).Send().Decode(&status))
	return status
}

func (w *world) wantRecall(a *cloudtest.Assistant, query string, want ...string) {
	w.Helper()
	got, err := a.Recall(query)
	if slices.Sort(got); err != nil || !slices.Equal(got, want) {
		w.Fatalf("recall %q = %q, %v; want %q", query, got, err, want)
	}
}

func (w *world) wantRecallRefused(a *cloudtest.Assistant, status int) {
	w.Helper()
	a.Call("recall_memory", map[string]any{"query": "anything"}).Send().Want(w, status)
}

func (w *world) wantError(err error, part string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		w.Fatalf("got %v; want an error with %q", cmp.Or[any](err, "success"), part)
	}
}

// deviceRoutes are all that act on a tenant, each with a body that would succeed.
var deviceRoutes = []struct {
	method, operation string
	body              any
}{
	{"PUT", "/export", `{"version":99,"items":[]}`},
	{"POST", "/enroll", `{}`},
	{"GET", "/inbox", nil},
	{"POST", "/inbox/ack", `{"ids":[]}`},
	{"GET", "/status", nil},
	{"DELETE", "", nil},
}
