package disclosure

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"
)

// SQL runs statements that both databases understand. Parameters are written
// $1, $2 and so on, and a statement holds no other dollar sign.
type SQL struct {
	ctx   context.Context
	store *Store
	on    interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
}

// Update runs fn in a write transaction, which commits if fn returns nil. It
// locks no tenant until fn calls [SQL.Lock].
func (s *Store) Update(ctx context.Context, fn func(*SQL) error) error {
	var opts *sql.TxOptions
	if s.file == nil {
		// A statement after the row lock must see what its last holder committed,
		// whatever the server's default isolation is.
		opts = &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	} else {
		release, err := s.file.queue(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	tx, err := s.db.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	if err := s.file.inPlace(); err != nil {
		return err
	}
	if err := fn(&SQL{ctx, s, tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// View runs fn outside any transaction: each statement sees the latest commit.
func (s *Store) View(ctx context.Context, fn func(*SQL) error) error {
	if err := s.file.inPlace(); err != nil {
		return err
	}
	return fn(&SQL{ctx, s, s.db})
}

// native rewrites the parameters for SQLite, which would number $N by first
// appearance and not by N.
func (q *SQL) native(query string) string {
	if q.store.file == nil {
		return query
	}
	return strings.ReplaceAll(query, "$", "?")
}

// Now returns the time by the store's clock.
func (q *SQL) Now() time.Time { return q.store.now() }

// Exec runs a statement.
func (q *SQL) Exec(query string, args ...any) error {
	_, err := q.on.ExecContext(q.ctx, q.native(query), args...)
	return err
}

// Change runs a statement and returns the number of rows that it affected.
func (q *SQL) Change(query string, args ...any) (int, error) {
	result, err := q.on.ExecContext(q.ctx, q.native(query), args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// QueryRow runs a query that returns at most one row.
func (q *SQL) QueryRow(query string, args ...any) *sql.Row {
	return q.on.QueryRowContext(q.ctx, q.native(query), args...)
}

// A Row is a row of a query's result.
type Row interface{ Scan(dest ...any) error }

// Collect runs a query and converts each row with scan. The result is never nil
// unless there is an error.
func Collect[T any](q *SQL, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.on.QueryContext(q.ctx, q.native(query), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		v, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return all, nil
}

// Column is the scan function for a query of one column.
func Column[T any](row Row) (v T, err error) {
	err = row.Scan(&v)
	return v, err
}

// ifMissing replaces the error of a query that found no row.
func ifMissing(err, replacement error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return replacement
	}
	return err
}

func unixTime(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
