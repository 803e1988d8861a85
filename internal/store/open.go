package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"cortex/internal/safefile"
	"cortex/internal/sqlfile"
)

const (
	// applicationID is "CTEX" in the database header. It tells an archive from
	// any other SQLite file before SQLite has touched it.
	applicationID = 0x43544558

	lockPoll = 2 * time.Millisecond
)

// A Passphrase is called when an archive turns out to be encrypted. The bytes
// that it returns are used before the caller returns, and are not kept.
type Passphrase func() ([]byte, error)

// Open opens the archive at path, and creates it if there is none. A file that
// is not an archive is never written to.
func Open(ctx context.Context, path string, passphrase Passphrase) (*DB, error) {
	db, header, err := attach(ctx, path)
	if err != nil {
		return nil, err
	}
	if err = db.unlock(header, passphrase); err == nil {
		err = db.migrate(ctx, schema)
	}
	if err == nil {
		err = db.Read(ctx, func(tx *Tx) error {
			_, err := tx.Setting(hashKeySetting, &db.hashKey)
			return err
		})
	}
	if err == nil && len(db.hashKey) != hashKeySize {
		err = fmt.Errorf("the archive %s is %w; run `cortex doctor` to salvage it into a new file", db.path, ErrDamaged)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// attach returns a DB that holds the shared lock on an existing archive, and
// the file's first bytes. Whoever makes or replaces the file holds that lock
// exclusively, so no connection ever sees the file change under it.
func attach(ctx context.Context, path string) (*DB, []byte, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	db := &DB{
		path:   path,
		inUse:  flock.New(path+".lock", flock.SetFlag(os.O_CREATE|os.O_RDWR)),
		writer: make(chan struct{}, 1),
		slots:  make(chan struct{}, maxConnections),
	}
	if err := db.ensureExists(ctx); err != nil {
		return nil, nil, err
	}
	if _, err := db.inUse.TryRLockContext(ctx, lockPoll); err != nil {
		return nil, nil, explainFile(path, err)
	}
	header, err := readHeader(path)
	if err != nil {
		db.Close()
		return nil, nil, err
	}
	removeDatabase(db.nextPath()) // left by a conversion that was killed
	return db, header, nil
}

// nextPath is where the file that will replace the archive is built.
func (db *DB) nextPath() string { return db.path + ".next" }

func (db *DB) ensureExists(ctx context.Context) error {
	const patience = 30 * time.Second
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(lockPoll) {
		if header, err := readHeader(db.path); len(header) > 0 || err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(db.path), 0o700); err != nil {
			return explainFile(db.path, err)
		}
		alone, err := db.inUse.TryLock()
		if alone {
			err = errors.Join(db.create(), db.inUse.Unlock())
		}
		if err != nil {
			return explainFile(db.path, err)
		}
	}
	return cmp.Or(ctx.Err(), fmt.Errorf("%s was removed while another Cortex process has it open; close that process", db.path))
}

// create builds the archive beside its place, so that it appears whole.
func (db *DB) create() error {
	if header, err := readHeader(db.path); len(header) > 0 || err != nil {
		return err // another process was first
	}
	next := db.nextPath()
	removeDatabase(next)
	if err := os.WriteFile(next, nil, 0o600); err != nil {
		return err
	}
	tx, err := connect(sqlfile.URI(next), db)
	if err != nil {
		return err
	}
	if err = tx.run("BEGIN", initialize); err == nil {
		err = tx.conn.Exec("PRAGMA journal_mode=WAL")
	}
	tx.close()
	if err != nil {
		return err
	}
	return db.replaceWithNext()
}

func (db *DB) replaceWithNext() error {
	// SQLite would apply a log that an earlier file left to the new one.
	os.Remove(db.path + "-wal")
	os.Remove(db.path + "-shm")
	return safefile.Rename(db.nextPath(), db.path)
}

func removeDatabase(path string) {
	for _, suffix := range []string{"-journal", "-wal", "-shm", ""} {
		os.Remove(path + suffix)
	}
}

// readHeader returns the first bytes of an archive, nothing for a missing or
// empty file, and an error for any other file.
func readHeader(path string) ([]byte, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, explainFile(path, err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name the archive's file, such as %s", path, filepath.Join(path, "archive.db"))
	}
	header, err := io.ReadAll(io.LimitReader(f, sqlfile.HeaderSize))
	isSQLite := bytes.HasPrefix(header, []byte("SQLite format 3\x00")) && len(header) >= 100
	switch {
	case err != nil:
		return nil, explainFile(path, err)
	case len(header) == 0, sqlfile.IsEncrypted(header), isSQLite && binary.BigEndian.Uint32(header[68:]) == applicationID:
		return header, nil
	case isSQLite:
		return nil, fmt.Errorf("%s is another program's database, not a Cortex archive, and was left untouched; "+
			"name another file with --db, and if this one is from the Rust Cortex, bring it in with `cortex import`", path)
	}
	return nil, fmt.Errorf("%s is not a Cortex archive, or its first bytes are damaged, and was left untouched; "+
		"name another file with --db, or restore a backup into one with `cortex import`", path)
}

func (db *DB) unlock(header []byte, passphrase Passphrase) error {
	if !sqlfile.IsEncrypted(header) {
		return nil
	}
	if passphrase == nil {
		return fmt.Errorf("the archive %s is %w; give its passphrase", db.path, ErrEncrypted)
	}
	phrase, err := passphrase()
	if err == nil {
		db.fileKey, err = sqlfile.Unlock(header, phrase)
	}
	if err != nil {
		return fmt.Errorf("the archive %s is %w: %w", db.path, ErrEncrypted, err)
	}
	return nil
}
