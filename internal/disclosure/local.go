package disclosure

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// localTenant is the one tenant of the store beside an archive.
const localTenant = "local"

// A Local is the disclosure store beside an archive: the self-hosted gateway's,
// and the list that a cloud connection is fed from.
type Local struct {
	*Tenant
	identity string
}

// Path returns where the disclosure store of an archive lies. Symbolic links are
// resolved, so that an archive has one store by whichever name it is opened.
func Path(archive string) string {
	if resolved, err := filepath.EvalSymlinks(archive); err == nil {
		archive = resolved
	}
	return archive + ".muse"
}

// Exists reports whether an archive has a disclosure store. A file that cannot
// be examined counts, so that opening it reports the cause.
func Exists(archive string) bool {
	_, err := os.Lstat(Path(archive))
	return !errors.Is(err, fs.ErrNotExist)
}

// OpenLocal opens the disclosure store of an archive, creating it if need be. The
// archive itself is not opened. Unless opts gives budgets, they are those that
// the gateway was last served with.
func OpenLocal(ctx context.Context, archive string, opts Options) (*Local, error) {
	s, err := OpenSQLite(ctx, Path(archive), opts)
	if err != nil {
		return nil, err
	}
	l := &Local{Tenant: s.Tenant(localTenant)}
	if err := l.load(ctx, opts.Budgets == nil); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the disclosure store %s: %w", s.file.path, err), s.Close())
	}
	return l, nil
}

// serving is what a preview needs to know of the server to give its answer.
type serving struct {
	Budgets   Budgets `json:"budgets"`
	WordsOnly bool    `json:"words_only"`
}

func (l *Local) load(ctx context.Context, likeServer bool) error {
	var settings string
	read := func(q *SQL) error {
		return q.QueryRow(`SELECT identity, serving FROM local_state WHERE tenant = $1`, l.id).Scan(&l.identity, &settings)
	}
	err := l.store.View(ctx, read)
	if errors.Is(err, sql.ErrNoRows) {
		err = l.store.Update(ctx, func(q *SQL) error {
			if _, err := q.CreateTenant(l.id); err != nil {
				return err
			}
			if err := q.Exec(`INSERT INTO local_state (tenant, identity) VALUES ($1, $2) ON CONFLICT DO NOTHING`, l.id, randomID()); err != nil {
				return err
			}
			return read(q)
		})
	}
	if err != nil || settings == "" || !likeServer {
		return err
	}
	var server serving
	if err := json.Unmarshal([]byte(settings), &server); err != nil {
		return err
	}
	l.store.budgets = server.Budgets
	if server.WordsOnly {
		l.store.embedder = nil
	}
	return nil
}

// Close releases the store.
func (l *Local) Close() error { return l.store.Close() }

// Identity returns the random name that the store was created with.
func (l *Local) Identity() string { return l.identity }

// Claim makes this process the store's one server, until release is called.
func (l *Local) Claim(ctx context.Context) (release func() error, err error) {
	lock := flock.New(l.store.file.path+".lock", flock.SetPermissions(0o600))
	if ok, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("another gateway is already running on %s: stop it first", l.store.file.path)
	}
	publish := func(ctx context.Context, s serving) error {
		settings, err := json.Marshal(s)
		if err != nil {
			return err
		}
		return l.Update(ctx, func(tx *Tx) error {
			return tx.Exec(`UPDATE local_state SET serving = $2 WHERE tenant = $1`, l.id, string(settings))
		})
	}
	if err := publish(ctx, serving{l.store.budgets, l.store.embedder == nil}); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() error {
		return errors.Join(publish(context.WithoutCancel(ctx), serving{Budgets: l.store.budgets}), lock.Unlock())
	}, nil
}

// Check looks for damage anywhere in the store's file.
func (l *Local) Check(ctx context.Context) error {
	return l.store.View(ctx, func(q *SQL) error {
		verdict, err := Column[string](q.QueryRow(`PRAGMA quick_check(1)`))
		if err == nil && verdict != "ok" {
			err = fmt.Errorf("the disclosure store %s is damaged: %s", l.store.file.path, verdict)
		}
		return err
	})
}

// Revoke takes items out of the export and returns how many were in it.
func (l *Local) Revoke(ctx context.Context, ids ...string) (int, error) {
	return l.remove(ctx, func(tx *Tx) (int, error) { return tx.Remove(ids...) })
}

// Reject takes proposals out of the inbox and returns how many were in it.
func (l *Local) Reject(ctx context.Context, ids ...string) (int, error) {
	return l.remove(ctx, func(tx *Tx) (int, error) { return tx.Discard(ids...) })
}

func (l *Local) remove(ctx context.Context, fn func(*Tx) (int, error)) (int, error) {
	removed, err := Write(ctx, l.Tenant, fn)
	if err == nil {
		_ = l.Erase(ctx) // the removal stands, and the debt is on record
	}
	return removed, err
}

// Erase clears what has been deleted out of the bytes of the store's files. If
// it fails, the debt stays on record and a later call settles it.
func (l *Local) Erase(ctx context.Context) error {
	var removals, erased int64
	err := l.store.View(ctx, func(q *SQL) error {
		return q.QueryRow(`SELECT removals, erased FROM tenants JOIN local_state ON tenant = id WHERE id = $1`, l.id).Scan(&removals, &erased)
	})
	if err != nil || removals == erased {
		return err
	}
	if err := l.store.Checkpoint(ctx); err != nil {
		return fmt.Errorf("removed text is still in the log of %s: %w", l.store.file.path, err)
	}
	return l.Update(ctx, func(tx *Tx) error {
		return tx.Exec(`UPDATE local_state SET erased = $2 WHERE tenant = $1 AND erased < $2`, l.id, removals)
	})
}
