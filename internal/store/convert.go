package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"cortex/internal/sqlfile"
)

// Convert rewrites the archive under a new passphrase, or unencrypted if that
// is nil, and closes it. The new file is built beside the old one and takes
// its place in one rename, so a crash leaves one of the two, whole.
func (db *DB) Convert(ctx context.Context, passphrase []byte) (err error) {
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.excludeOthers(ctx); err != nil {
		return err
	}
	var key *sqlfile.Key
	if passphrase != nil {
		if key, err = sqlfile.NewKey(passphrase); err != nil {
			return err
		}
		defer key.Destroy()
	}
	// The old log is deleted with the old file, so it must be empty by then.
	if err := db.emptyLog(ctx, time.Second); err != nil {
		return err
	}
	next := db.nextPath()
	defer removeDatabase(next)
	if err := os.WriteFile(next, key.Header(), 0o600); err != nil {
		return explainFile(db.path, err)
	}
	err = db.withConnection(ctx, func(tx *Tx) error {
		tx.spent = true
		return tx.conn.Backup("main", key.URI(next)+"&_pragma=synchronous(full)&_pragma=fullfsync(on)")
	})
	if err != nil {
		return err
	}
	if err := checkCopy(key.URI(next), db); err != nil {
		return fmt.Errorf("the converted copy did not check out, so the archive was left as it is; run `cortex doctor`: %w", err)
	}
	return db.replaceWithNext()
}

// excludeOthers trades the shared lock for the exclusive one.
func (db *DB) excludeOthers(ctx context.Context) error {
	db.Release()
	before, err := os.Stat(db.path)
	if err != nil {
		return err
	}
	if err := db.inUse.Unlock(); err != nil {
		return err
	}
	// A one-shot command, such as a hook, is gone by then.
	wait, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if _, err := db.inUse.TryLockContext(wait, lockPoll); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another program has %s open; quit your AI clients and any `cortex serve` or `cortex ui`, then try again", db.path)
	} else if err != nil {
		return err
	}
	if after, err := os.Stat(db.path); err != nil || !os.SameFile(before, after) {
		return fmt.Errorf("another program has just replaced %s; try again", db.path)
	}
	return nil
}

func checkCopy(uri string, db *DB) error {
	tx, err := connect(uri, db)
	if err != nil {
		return err
	}
	defer tx.close()
	return tx.CheckIntegrity()
}
