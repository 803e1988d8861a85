package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/ncruces/go-sqlite3"
)

var (
	// ErrDamaged marks an archive whose bytes are not what Cortex wrote.
	ErrDamaged = errors.New("damaged")
	// ErrEncrypted marks an encrypted archive that was opened with no passphrase.
	ErrEncrypted = errors.New("encrypted")
)

// explain gives a failure of SQLite its cause and its remedy.
func (db *DB) explain(ctx context.Context, err error) error {
	var code sqlite3.ErrorCode
	if !errors.As(err, &code) {
		return err
	}
	if ctx.Err() != nil && (code == sqlite3.INTERRUPT || code == sqlite3.BUSY) {
		return ctx.Err()
	}
	return explainFile(db.path, err)
}

func explainFile(path string, err error) error {
	switch {
	case errors.Is(err, sqlite3.FULL), errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("the disk that holds %s is full; free some space and try again (what was saved before is safe): %w", path, err)
	case errors.Is(err, sqlite3.READONLY), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("the archive %s or its folder is read-only; make both writable, or name another archive with --db: %w", path, err)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return fmt.Errorf("the archive %s is %w; run `cortex doctor` to salvage it into a new file: %w", path, ErrDamaged, err)
	case errors.Is(err, sqlite3.BUSY):
		return fmt.Errorf("another program has kept %s locked for %v; close that program: %w", path, lockTimeout, err)
	}
	return fmt.Errorf("archive %s: %w", path, err)
}
