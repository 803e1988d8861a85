package gateway_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"database/sql"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cortex/internal/disclosure"
	"cortex/internal/gateway"
	"cortex/internal/oauth"
	"cortex/internal/pgtest"
)

// A suite runs each of its cases on SQLite, and sealed on PostgreSQL.
type suite struct {
	*testing.T
	postgres string // the URL of an empty database; "" on SQLite
}

func onBothDatabases(t *testing.T, cases func(suite)) {
	t.Run("sqlite", func(t *testing.T) { cases(suite{T: t}) })
	t.Run("postgres", func(t *testing.T) { cases(suite{t, pgtest.Connect(t).Database(t)}) })
}

// A fixture is a gateway in this process, with a clock that the test moves. Its
// client and tenant are those of the site /a; there is another at /b.
type fixture struct {
	client
	store   *disclosure.Store
	tenant  *disclosure.Tenant
	root    string
	clock   *atomic.Int64
	config  gateway.Config
	budgets disclosure.Budgets
}

func (s suite) run(name string, test func(*fixture), setUp ...func(*fixture)) {
	s.Run(name, func(t *testing.T) {
		f := &fixture{client: client{TB: t}, clock: new(atomic.Int64), budgets: disclosure.DefaultBudgets()}
		f.clock.Store(time.Date(2030, 3, 4, 12, 0, 0, 0, time.UTC).Unix())
		f.config = gateway.Config{Token: staticToken, Remember: true, OAuth: &oauth.Server{Redirects: []string{callback, otherCallback}, Consent: oauth.OwnerCode{}}}
		for _, change := range setUp {
			change(f)
		}
		f.open(s.postgres)
		f.serve()
		test(f)
	})
}

func withBudgets(requests, disclosures, remembers int) func(*fixture) {
	return func(f *fixture) {
		f.budgets = disclosure.Budgets{Requests: requests, Disclosures: disclosures, Remembers: remembers}
	}
}

func (f *fixture) open(postgres string) {
	options := disclosure.Options{Budgets: &f.budgets, Now: func() time.Time { return time.Unix(f.clock.Load(), 0) }}
	var err error
	if postgres == "" {
		f.store, err = disclosure.OpenSQLite(f.Context(), filepath.Join(f.TempDir(), "store"), options)
	} else {
		schema := "t" + strings.ToLower(rand.Text())
		var db *sql.DB
		db, err = sql.Open("pgx", postgres+"&search_path="+schema)
		f.check(err)
		db.SetMaxIdleConns(16)
		_, err = db.Exec("CREATE SCHEMA " + schema)
		f.check(err)
		options.Sealer = newSealer()
		f.store, err = disclosure.OpenPostgres(f.Context(), db, options)
	}
	f.check(err)
	f.Cleanup(func() { f.store.Close() })
	for _, id := range []string{"a", "b"} {
		f.check(f.store.Update(f.Context(), func(q *disclosure.SQL) error {
			_, err := q.CreateTenant(id)
			return err
		}))
	}
	f.tenant = f.store.Tenant("a")
}

func (f *fixture) serve() {
	g, err := gateway.New(f.config)
	f.check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The site /moved is tenant a under another name.
		name, path, _ := strings.Cut(r.URL.Path[1:], "/")
		g.Serve(w, r, oauth.Site{Tenant: f.store.Tenant(strings.Replace(name, "moved", "a", 1)), Issuer: f.root + "/" + name}, "/"+path)
	}))
	f.root = "http://" + server.Listener.Addr().String()
	f.base = f.root + "/a"
	server.Start()
	f.Cleanup(server.Close)
}

func (f *fixture) site(name string) client { return client{f.TB, f.root + "/" + name} }

func (f *fixture) advance(d time.Duration) { f.clock.Add(int64(d.Seconds())) }

func (f *fixture) update(fn func(*disclosure.Tx) error) {
	f.Helper()
	f.check(f.tenant.Update(f.Context(), fn))
}

func (f *fixture) exec(statement string, args ...any) {
	f.Helper()
	f.update(func(tx *disclosure.Tx) error { return tx.Exec(statement, args...) })
}

func read[T any](f *fixture, fn func(*disclosure.Tx) (T, error)) T {
	f.Helper()
	v, err := disclosure.Read(f.Context(), f.tenant, fn)
	f.check(err)
	return v
}

func write[T any](f *fixture, fn func(*disclosure.Tx) (T, error)) T {
	f.Helper()
	v, err := disclosure.Write(f.Context(), f.tenant, fn)
	f.check(err)
	return v
}

func (f *fixture) allow(texts ...string) []string {
	f.Helper()
	return write(f, func(tx *disclosure.Tx) ([]string, error) {
		var copies []disclosure.Copy
		for _, text := range texts {
			copies = append(copies, disclosure.Copy{Text: text})
		}
		ids, _, err := tx.Add(copies...)
		return ids, err
	})
}

func (f *fixture) revoke(id string) {
	f.Helper()
	f.equal(write(f, func(tx *disclosure.Tx) (int, error) { return tx.Remove(id) }), 1)
}

func (f *fixture) setOff(off bool) {
	f.Helper()
	f.check(f.tenant.SetOff(f.Context(), off))
}

func (f *fixture) used() disclosure.Budgets { return read(f, (*disclosure.Tx).Status).Today }

func (f *fixture) audit() []disclosure.Record {
	f.Helper()
	return read(f, func(tx *disclosure.Tx) ([]disclosure.Record, error) { return tx.Audit(time.Time{}) })
}

func (f *fixture) wantOutcomes(want ...string) {
	f.Helper()
	var got []string
	for _, record := range f.audit() {
		got = append(got, record.Outcome)
	}
	f.equal(got, want)
}

func (f *fixture) decide(p page, approve bool) error {
	return f.tenant.Update(f.Context(), func(tx *disclosure.Tx) error {
		s, err := tx.SignInByUserCode(p.userCode)
		if err != nil {
			return err
		}
		return tx.Decide(s, approve)
	})
}

// code takes a sign-in as far as its authorization code.
func (f *fixture) code(changes ...string) string {
	f.Helper()
	p := f.readPage(f.authorize(changes...))
	f.check(f.decide(p, true))
	return f.want(f.do("GET", p.wait, ""), 302).redirected().Get("code")
}

func (f *fixture) signIn() tokens {
	f.Helper()
	return f.issued(f.redeem(f.code()))
}

// dump returns every value in the given tables, or in all, as text.
func (f *fixture) dump(tables ...string) string {
	f.Helper()
	if len(tables) == 0 {
		tables = strings.Fields("items originals indexes disclosed inbox audit rates clients sign_ins grants tokens")
	}
	var all strings.Builder
	for _, table := range tables {
		f.check(f.store.View(f.Context(), func(q *disclosure.SQL) error {
			_, err := disclosure.Collect(q, func(row disclosure.Row) (any, error) {
				columns, err := row.(*sql.Rows).Columns()
				if err != nil {
					return nil, err
				}
				values := make([]any, len(columns))
				for i := range values {
					values[i] = new(string)
				}
				err = row.Scan(values...)
				for _, v := range values {
					all.WriteString(*v.(*string) + "\n")
				}
				return nil, err
			}, "SELECT * FROM "+table+" WHERE tenant = 'a'")
			return err
		}))
	}
	return all.String()
}

type sealer struct{ aead cipher.AEAD }

func newSealer() sealer {
	block, _ := aes.NewCipher(make([]byte, 32))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer{aead}
}

func (s sealer) Seal(tenant, row string, plain []byte) []byte {
	return s.aead.Seal(nil, nil, plain, []byte(tenant+"\x00"+row))
}

func (s sealer) Open(tenant, row string, sealed []byte) ([]byte, error) {
	return s.aead.Open(nil, nil, sealed, []byte(tenant+"\x00"+row))
}
