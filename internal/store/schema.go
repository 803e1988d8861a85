package store

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
)

// schema has a folder for each version. Its files, in order, turn the version
// before into that one. A released folder never changes.
//
//go:embed schema
var schema embed.FS

const (
	hashKeySetting = "hash_key"
	hashKeySize    = 32
)

func latestVersion(steps fs.FS) int {
	versions, _ := fs.ReadDir(steps, "schema") // embedded, so it cannot fail
	return len(versions)
}

func initialize(tx *Tx) error {
	if err := tx.conn.Exec(fmt.Sprintf("PRAGMA application_id=%d", applicationID)); err != nil {
		return err
	}
	if err := tx.upgrade(schema); err != nil {
		return err
	}
	key := make([]byte, hashKeySize)
	rand.Read(key)
	return tx.SetSetting(hashKeySetting, key)
}

// migrate brings the archive to the latest version, in one transaction.
func (db *DB) migrate(ctx context.Context, steps fs.FS) error {
	var version int
	err := db.Read(ctx, func(tx *Tx) (err error) {
		version, err = tx.version(steps)
		return err
	})
	if err != nil || version == latestVersion(steps) {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error { return tx.upgrade(steps) })
}

func (tx *Tx) version(steps fs.FS) (version int, err error) {
	if _, err := tx.Query("PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	if latest := latestVersion(steps); version > latest {
		return 0, fmt.Errorf("the archive %s has schema version %d, from a newer Cortex, and this one knows up to version %d; upgrade Cortex",
			tx.db.path, version, latest)
	}
	return version, nil
}

func (tx *Tx) upgrade(steps fs.FS) error {
	version, err := tx.version(steps)
	if err != nil {
		return err
	}
	for version < latestVersion(steps) {
		version++
		files, err := fs.Glob(steps, fmt.Sprintf("schema/%d/*.sql", version))
		if err != nil {
			return err
		}
		for _, file := range files {
			script, err := fs.ReadFile(steps, file)
			if err != nil {
				return err
			}
			if err := tx.conn.Exec(string(script)); err != nil {
				return fmt.Errorf("apply %s: %w", file, err)
			}
		}
	}
	return tx.conn.Exec(fmt.Sprintf("PRAGMA user_version=%d", version))
}

// Setting reads a setting as [Row.Scan] does, and reports whether it is set.
func (tx *Tx) Setting(name string, dest any) (bool, error) {
	return tx.Query("SELECT value FROM settings WHERE name = ?", name).Scan(dest)
}

// SetSetting stores a setting. A nil value removes it.
func (tx *Tx) SetSetting(name string, value any) error {
	if value == nil {
		return tx.Exec("DELETE FROM settings WHERE name = ?", name)
	}
	return tx.Exec("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, value)
}
