package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const erasureSetting = "erasure_due"

// OweErasure records that this transaction deletes something whose bytes must
// leave the write-ahead log too. The debt survives a crash.
func (tx *Tx) OweErasure() error {
	tx.erasing = true
	return tx.SetSetting(erasureSetting, rand.Text())
}

// OwesErasure reports whether this transaction has called [Tx.OweErasure].
func (tx *Tx) OwesErasure() bool { return tx.erasing }

// Erase settles any erasure that is owed, and reports whether none is left. It
// waits up to patience for readers of older snapshots, who still need the old
// pages; if one stays, a later call completes the work.
func (db *DB) Erase(ctx context.Context, patience time.Duration) (done bool, err error) {
	var debt string
	if err := db.Read(ctx, func(tx *Tx) error {
		_, err := tx.Setting(erasureSetting, &debt)
		return err
	}); err != nil || debt == "" {
		return err == nil, err
	}
	if err := db.emptyLog(ctx, patience); errors.Is(err, sqlite3.BUSY) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, db.Write(ctx, func(tx *Tx) error {
		// A debt made since then is its maker's to settle.
		return tx.Exec("DELETE FROM settings WHERE name = ? AND value = ?", erasureSetting, debt)
	})
}

func (db *DB) emptyLog(ctx context.Context, patience time.Duration) error {
	return db.withConnection(ctx, func(tx *Tx) error {
		defer tx.conn.BusyTimeout(lockTimeout) //nolint:errcheck // it fails only on a closed connection
		if err := tx.conn.BusyTimeout(patience); err != nil {
			return err
		}
		// Unlike a reader, another checkpoint makes this one fail without waiting.
		for deadline := time.Now().Add(patience); ; time.Sleep(lockPoll) {
			err := tx.Exec("PRAGMA user_version") // a new connection opens the log at its first read
			if err == nil {
				_, _, err = tx.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
			}
			if !errors.Is(err, sqlite3.BUSY) || time.Now().After(deadline) {
				return err
			}
		}
	})
}
