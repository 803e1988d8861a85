// Package disclosure keeps everything that a remote assistant can reach, in a
// database apart from the archive: the export, the inbox, the budgets, the
// audit, the OAuth state and the kill switch.
//
// A [Store] holds any number of tenants, on SQLite or PostgreSQL. The
// self-hosted gateway is a store with one, opened by [OpenLocal].
//
// The write transaction that holds a tenant's row ([Tenant.Update]) is the
// disclosure lock. A call checks its credential and the kill switch, reads the
// export and writes its audit record under that lock, and returns nothing until
// the commit. Every revocation takes the same lock, so once one has returned, no
// later disclosure is built. Nothing is cached between calls.
package disclosure

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/singleflight"

	"cortex/internal/memory"
)

var (
	// ErrNoTenant means that the tenant was deleted or never existed.
	ErrNoTenant = errors.New("no such tenant")
	// ErrNotFound means that no item, proposal, client, sign-in or grant matches.
	ErrNotFound = memory.ErrNotFound
)

// A Sealer encrypts a tenant's texts, words and vectors at rest. Open must fail
// unless tenant and row are those given to Seal.
type Sealer interface {
	Seal(tenant, row string, plain []byte) []byte
	Open(tenant, row string, sealed []byte) ([]byte, error)
}

// An Embedder turns a query, or each chunk of a text, into a unit vector, as the
// Model of package embed does. ID changes whenever the vectors would.
type Embedder interface {
	ID() string
	Query(text string) []float32
	Passages(ctx context.Context, texts []string) ([][][]float32, error)
}

// Options are the settings of a [Store]. The zero value is ready to use.
type Options struct {
	Sealer   Sealer           // nil stores plain text
	Embedder Embedder         // nil recalls by words alone
	Budgets  *Budgets         // nil means DefaultBudgets
	Now      func() time.Time // nil means time.Now
}

// A Store is a disclosure database. It is safe for concurrent use, also by
// several processes.
type Store struct {
	db       *sql.DB
	file     *sqliteFile // nil on PostgreSQL
	sealer   Sealer
	embedder Embedder
	budgets  Budgets
	now      func() time.Time
	filling  singleflight.Group // of tenants whose vectors are being made
}

//go:embed schema
var schema embed.FS

// OpenPostgres makes a store of a PostgreSQL database, creating or upgrading
// its tables. Closing the store closes db.
func OpenPostgres(ctx context.Context, db *sql.DB, opts Options) (*Store, error) {
	return open(ctx, db, nil, opts)
}

func open(ctx context.Context, db *sql.DB, file *sqliteFile, opts Options) (*Store, error) {
	s := &Store{db: db, file: file, sealer: opts.Sealer, embedder: opts.Embedder, budgets: DefaultBudgets(), now: opts.Now}
	if s.sealer == nil {
		s.sealer = unsealed{}
	}
	if opts.Budgets != nil {
		s.budgets = *opts.Budgets
	}
	if s.now == nil {
		s.now = time.Now
	}
	if err := s.Migrate(ctx, "disclosure", schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

// Now returns the time by the store's clock.
func (s *Store) Now() time.Time { return s.now() }

// migrationLock names the PostgreSQL advisory lock that replicas take in turn.
const migrationLock = 0x436f72746578

// Migrate brings one component's tables up to date. Version N is reached by
// running the files schema/N/*.sql of fsys in order of name.
func (s *Store) Migrate(ctx context.Context, component string, fsys fs.FS) error {
	versions, err := fs.ReadDir(fsys, "schema")
	if err != nil {
		return err
	}
	var have int
	readVersion := func(q *SQL) error {
		return q.QueryRow(`SELECT COALESCE(MAX(version), 0) FROM schema_versions WHERE component = $1`, component).Scan(&have)
	}
	// An up-to-date store opens without the write lock. If this read fails, the
	// transaction below either creates the table or reports the cause.
	if s.View(ctx, readVersion) == nil && have == len(versions) {
		return nil
	}
	return s.Update(ctx, func(q *SQL) error {
		if s.file == nil {
			if err := q.Exec(`SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
				return err
			}
		}
		if err := q.Exec(`CREATE TABLE IF NOT EXISTS schema_versions (component TEXT NOT NULL, version BIGINT NOT NULL, PRIMARY KEY (component, version))`); err != nil {
			return err
		}
		if err := readVersion(q); err != nil {
			return err
		}
		if have > len(versions) {
			return fmt.Errorf("the %s tables are of version %d, and this program knows %d: upgrade Cortex", component, have, len(versions))
		}
		for v := have + 1; v <= len(versions); v++ {
			if err := runScripts(q, fsys, fmt.Sprintf("schema/%d/*.sql", v)); err != nil {
				return err
			}
			if err := q.Exec(`INSERT INTO schema_versions VALUES ($1, $2)`, component, v); err != nil {
				return err
			}
		}
		return nil
	})
}

func runScripts(q *SQL, fsys fs.FS, pattern string) error {
	names, err := fs.Glob(fsys, pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		script, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		if err := q.Exec(string(script)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

type unsealed struct{}

func (unsealed) Seal(_, _ string, plain []byte) []byte           { return plain }
func (unsealed) Open(_, _ string, sealed []byte) ([]byte, error) { return sealed, nil }
