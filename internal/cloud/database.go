package cloud

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"cortex/internal/disclosure"
)

// postgresConnections is how many connections a replica opens at most.
const postgresConnections = 16

func openStore(ctx context.Context, config Config, opts disclosure.Options) (*disclosure.Store, error) {
	if config.DatabaseURL != "" {
		return openPostgres(ctx, config.DatabaseURL, opts)
	}
	if inside, err := filepath.Rel(resolve(config.DataDir), resolve(config.MasterKey)); err == nil && filepath.IsLocal(inside) {
		return nil, fmt.Errorf("the master key %s is inside the data folder, where any copy of the data would include it: give --master-key a file elsewhere", config.MasterKey)
	}
	return disclosure.OpenSQLite(ctx, filepath.Join(config.DataDir, "cloud.db"), opts)
}

// resolve makes path absolute and follows the links in the part that exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func openPostgres(ctx context.Context, address string, opts disclosure.Options) (*disclosure.Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// Not wrapped, because it may quote a password that it failed to recognise.
		return nil, errors.New("the database URL must look like postgres://user:password@host/database, and any certificate that it names must be readable")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// A revocation must outlast a crash, whatever the server's default is, and
		// a replica that freezes must not keep a tenant's lock for ever.
		_, err := conn.Exec(ctx, `
			SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
			SET idle_in_transaction_session_timeout = '15s'`)
		return err
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	store, err := disclosure.OpenPostgres(ctx, db, opts)
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL database: %w", err)
	}
	return store, nil
}
