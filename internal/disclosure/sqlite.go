package disclosure

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"cortex/internal/sqlfile"
)

const (
	applicationID = 0x43784473 // "CxDs"
	busyTimeout   = 10 * time.Second
	// Idle connections are closed, because their page caches hold exported text.
	idleTimeout    = 3 * time.Second
	maxConnections = 8
)

// sqliteFile is the file behind a store on SQLite.
type sqliteFile struct {
	path   string
	opened fs.FileInfo
	writer chan struct{}
}

// OpenSQLite opens the store in the file at path, creating it if need be. A file
// that holds anything else is left untouched.
func OpenSQLite(ctx context.Context, path string, opts Options) (*Store, error) {
	s, err := openSQLite(ctx, path, opts)
	if err != nil {
		return nil, fmt.Errorf("opening the disclosure store %s: %w", path, err)
	}
	return s, nil
}

func openSQLite(ctx context.Context, path string, opts Options) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file := &sqliteFile{path: path, writer: make(chan struct{}, 1)}
	if file.opened, err = os.Stat(path); err != nil {
		return nil, err
	}
	db, err := driver.Open(sqlfile.URI(path)+"&_txlock=immediate", file.setUp)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	db.SetConnMaxIdleTime(idleTimeout)
	return open(ctx, db, file, opts)
}

// setUp prepares a new connection, after making sure that the file is ours.
func (f *sqliteFile) setUp(c *sqlite3.Conn) error {
	if err := c.BusyTimeout(busyTimeout); err != nil {
		return err
	}
	stmt, _, err := c.Prepare(`SELECT application_id, (SELECT COUNT(*) FROM sqlite_schema) FROM pragma_application_id`)
	if err != nil {
		return err
	}
	stmt.Step()
	id, tables := stmt.ColumnInt64(0), stmt.ColumnInt64(1)
	if err := errors.Join(stmt.Err(), stmt.Close()); err != nil {
		return err
	}
	if id == 0 && tables == 0 {
		if err := c.Exec(fmt.Sprintf(`PRAGMA application_id = %d`, applicationID)); err != nil {
			return err
		}
	} else if id != applicationID {
		return errors.New("the file is some other database: move it away")
	}
	// Changing the journal mode fails at once, without the busy timeout, when
	// another process is creating the store too.
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		err = c.Exec(sqlfile.Pragmas + `PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON`)
		if !errors.Is(err, sqlite3.BUSY) || time.Since(start) > busyTimeout {
			break
		}
	}
	return err
}

// queue makes this process's writers wait in line. SQLite's own waiting is by
// sleeping and retrying, which is slow and unfair.
func (f *sqliteFile) queue(ctx context.Context) (release func(), err error) {
	select {
	case f.writer <- struct{}{}:
		return func() { <-f.writer }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// inPlace fails if the file was deleted or replaced. The owner's commands would
// then act on another file than the one that this process still serves from.
func (f *sqliteFile) inPlace() error {
	if f == nil {
		return nil
	}
	now, err := os.Stat(f.path)
	if err != nil {
		return fmt.Errorf("the disclosure store is gone: %w", err)
	}
	if !os.SameFile(f.opened, now) {
		return fmt.Errorf("the disclosure store %s was replaced while in use: restart", f.path)
	}
	return nil
}

// Checkpoint empties SQLite's write-ahead log, where deleted rows linger. It
// does nothing on PostgreSQL.
func (s *Store) Checkpoint(ctx context.Context) error {
	if s.file == nil {
		return nil
	}
	release, err := s.file.queue(ctx)
	if err != nil {
		return err
	}
	defer release()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	// The connection is discarded, or its cache could write a deleted row back.
	defer conn.Raw(func(any) error { return sqldriver.ErrBadConn }) //nolint:errcheck // it returns that error
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 2000`); err != nil {
		return err
	}
	var blocked, logged, moved int
	if err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, &logged, &moved); err != nil {
		return err
	}
	if blocked != 0 {
		return errors.New("another process is in the middle of reading it")
	}
	return nil
}
