// Package store is the archive: one SQLite file that is the only truth about
// a person's memories, shared by any number of processes.
//
// It owns the file, its schema and the memories table. Other packages keep
// their own tables, declared under schema/, and reach them through a [Tx].
package store

import (
	"context"
	"errors"
	"sync"

	"github.com/gofrs/flock"

	"cortex/internal/sqlfile"
)

// maxConnections bounds the memory that concurrent readers can take.
const maxConnections = 8

// A DB is an open archive. It is safe for concurrent use.
type DB struct {
	path    string
	inUse   *flock.Flock // shared by all who have the archive open
	fileKey *sqlfile.Key
	hashKey []byte

	writer chan struct{} // held during a write transaction
	slots  chan struct{} // one for each connection in use

	mu     sync.Mutex
	idle   []*Tx // the last one has the warmest page cache
	closed bool
}

// Path returns the absolute path of the archive.
func (db *DB) Path() string { return db.path }

// Encrypted reports whether the archive is encrypted at rest.
func (db *DB) Encrypted() bool { return db.fileKey != nil }

// Read calls fn with a snapshot that holds every write committed before it.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.withConnection(ctx, func(tx *Tx) error { return tx.run("BEGIN", fn) })
}

// Write calls fn in a write transaction, after any other writer in any
// process. If it returns nil the changes are on disk; otherwise none was made.
// fn must not start another transaction.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	if err := acquire(ctx, db.writer); err != nil {
		return err
	}
	defer func() { <-db.writer }()
	return db.withConnection(ctx, func(tx *Tx) error { return tx.run("BEGIN IMMEDIATE", fn) })
}

func acquire(ctx context.Context, semaphore chan struct{}) error {
	select {
	case semaphore <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (db *DB) withConnection(ctx context.Context, fn func(*Tx) error) error {
	if err := acquire(ctx, db.slots); err != nil {
		return err
	}
	defer func() { <-db.slots }()
	tx, err := db.take()
	if err != nil {
		return db.explain(ctx, err)
	}
	returned := false
	defer func() {
		// After a panic the connection's state is unknown. Closing it rolls back.
		if !returned || tx.spent {
			tx.close()
			return
		}
		db.mu.Lock()
		defer db.mu.Unlock()
		db.idle = append(db.idle, tx)
	}()
	tx.conn.SetInterrupt(ctx)
	err = fn(tx)
	tx.conn.SetInterrupt(context.Background())
	returned = true
	return db.explain(ctx, err)
}

func (db *DB) take() (*Tx, error) {
	db.mu.Lock()
	closed, n := db.closed, len(db.idle)
	var tx *Tx
	if n > 0 {
		tx, db.idle = db.idle[n-1], db.idle[:n-1]
	}
	db.mu.Unlock()
	switch {
	case closed:
		return nil, errors.New("the archive is closed")
	case tx != nil:
		return tx, nil
	}
	return connect(db.fileKey.URI(db.path), db)
}

// Release closes the connections that are not in use, which unmaps the pages
// that they cached. The next transaction opens a new one.
func (db *DB) Release() {
	db.mu.Lock()
	idle := db.idle
	db.idle = nil
	db.mu.Unlock()
	for _, tx := range idle {
		tx.close()
	}
}

// Close waits for running transactions and closes the archive.
func (db *DB) Close() error {
	for range maxConnections {
		db.slots <- struct{}{}
	}
	db.Release()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closed = true
	for range maxConnections {
		<-db.slots
	}
	db.fileKey.Destroy()
	return db.inUse.Close()
}
