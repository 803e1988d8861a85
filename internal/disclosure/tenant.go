package disclosure

import (
	"context"
	"crypto/rand"
	"time"
)

// A Tenant is one owner's part of a store. It holds no state of its own, and its
// methods return [ErrNoTenant] if there is no such tenant.
type Tenant struct {
	store *Store
	id    string
}

// Tenant returns the tenant with the given id, without looking it up.
func (s *Store) Tenant(id string) *Tenant { return &Tenant{s, id} }

// ID returns the tenant's id.
func (t *Tenant) ID() string { return t.id }

// A Tx acts on one tenant. Given by [Tenant.Update] or [SQL.Lock] it holds the
// disclosure lock; given by [Tenant.View] it is for reading only.
type Tx struct {
	*SQL
	tenant string
	row    tenantRow
}

type tenantRow struct {
	hashKey    []byte // sealed
	off        bool
	indexed    string
	day        int64
	requests   int
	remembers  int
	refusedOff int
	overBudget int64
	auditSeq   int64
	lastCall   int64
}

// TenantID returns the id of the tenant that tx acts on.
func (tx *Tx) TenantID() string { return tx.tenant }

// Off reports whether the owner has switched access off.
func (tx *Tx) Off() bool { return tx.row.off }

// CreateTenant adds a tenant with an empty export, unless it exists, and locks it.
func (q *SQL) CreateTenant(id string) (*Tx, error) {
	key := make([]byte, 32)
	rand.Read(key)
	err := q.Exec(`INSERT INTO tenants (id, hash_key) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, q.store.sealer.Seal(id, "key", key))
	if err != nil {
		return nil, err
	}
	return q.Lock(id)
}

// Lock takes a tenant's disclosure lock for the rest of the write transaction.
func (q *SQL) Lock(tenant string) (*Tx, error) {
	if q.store.file != nil {
		return q.readTenant(tenant, "") // SQLite has one writer
	}
	return q.readTenant(tenant, " FOR UPDATE")
}

func (q *SQL) readTenant(id, locking string) (*Tx, error) {
	tx := &Tx{SQL: q, tenant: id}
	r := &tx.row
	err := q.QueryRow(`SELECT hash_key, switched_off, indexed, day, requests, remembers, refused_off, over_budget, audit_seq, last_call
		FROM tenants WHERE id = $1`+locking, id).
		Scan(&r.hashKey, &r.off, &r.indexed, &r.day, &r.requests, &r.remembers, &r.refusedOff, &r.overBudget, &r.auditSeq, &r.lastCall)
	if err != nil {
		return nil, ifMissing(err, ErrNoTenant)
	}
	return tx, nil
}

// Update runs fn under the disclosure lock, and commits if it returns nil.
func (t *Tenant) Update(ctx context.Context, fn func(*Tx) error) error {
	return t.store.Update(ctx, func(q *SQL) error {
		tx, err := q.Lock(t.id)
		if err != nil {
			return err
		}
		return fn(tx)
	})
}

// View runs fn, which must only read, without the lock.
func (t *Tenant) View(ctx context.Context, fn func(*Tx) error) error {
	return t.store.View(ctx, func(q *SQL) error {
		tx, err := q.readTenant(t.id, "")
		if err != nil {
			return err
		}
		return fn(tx)
	})
}

// Read is [Tenant.View] for a function with a result, such as (*Tx).Items.
func Read[T any](ctx context.Context, t *Tenant, fn func(*Tx) (T, error)) (v T, err error) {
	err = t.View(ctx, func(tx *Tx) (err error) {
		v, err = fn(tx)
		return err
	})
	return v, err
}

// Write is [Tenant.Update] for a function with a result.
func Write[T any](ctx context.Context, t *Tenant, fn func(*Tx) (T, error)) (T, error) {
	var v, none T
	err := t.Update(ctx, func(tx *Tx) (err error) {
		v, err = fn(tx)
		return err
	})
	if err != nil {
		return none, err
	}
	return v, nil
}

// DeleteTenant removes the tenant and, by cascade, every row that belongs to it.
func (tx *Tx) DeleteTenant() error {
	return tx.Exec(`DELETE FROM tenants WHERE id = $1`, tx.tenant)
}

// SetOff works the kill switch. Switching off cancels the sign-ins in progress;
// clients that are signed in stay so, but are refused until it is switched on.
func (t *Tenant) SetOff(ctx context.Context, off bool) error {
	return t.Update(ctx, func(tx *Tx) error {
		if off {
			if err := tx.cancelSignIns(); err != nil {
				return err
			}
		}
		return tx.Exec(`UPDATE tenants SET switched_off = $2 WHERE id = $1`, tx.tenant, off)
	})
}

// Status is a tenant at a glance.
type Status struct {
	Off      bool      `json:"off"`
	Items    int       `json:"shared"`
	Stale    int       `json:"stale"`
	Inbox    int       `json:"waiting_in_inbox"`
	Grants   int       `json:"clients"`
	Today    Budgets   `json:"used_today"`
	Budgets  Budgets   `json:"budgets"`
	LastCall time.Time `json:"last_call,omitzero"`
}

// Status returns the tenant's counts.
func (tx *Tx) Status() (Status, error) {
	s := Status{Off: tx.row.off, Budgets: tx.store.budgets}
	if tx.row.lastCall != 0 {
		s.LastCall = unixTime(tx.row.lastCall)
	}
	var disclosed int
	err := tx.QueryRow(`SELECT
		(SELECT COUNT(*) FROM items WHERE tenant = $1),
		(SELECT COUNT(DISTINCT item) FROM originals WHERE tenant = $1 AND stale),
		(SELECT COUNT(*) FROM inbox WHERE tenant = $1),
		(SELECT COUNT(*) FROM grants WHERE tenant = $1 AND expires_at > $2),
		(SELECT COUNT(*) FROM disclosed WHERE tenant = $1)`, tx.tenant, tx.Now().Unix()).
		Scan(&s.Items, &s.Stale, &s.Inbox, &s.Grants, &disclosed)
	if !tx.newDay() {
		s.Today = Budgets{Requests: tx.row.requests, Disclosures: disclosed, Remembers: tx.row.remembers}
	}
	return s, err
}

func (tx *Tx) seal(row string, plain []byte) []byte {
	if plain == nil {
		plain = []byte{} // nil would be stored as NULL
	}
	return tx.store.sealer.Seal(tx.tenant, row, plain)
}

func (tx *Tx) unseal(row string, sealed []byte) ([]byte, error) {
	return tx.store.sealer.Open(tx.tenant, row, sealed)
}

// noteRemoval records that text was deleted, for [Local.Erase].
func (tx *Tx) noteRemoval() error {
	return tx.Exec(`UPDATE tenants SET removals = removals + 1 WHERE id = $1`, tx.tenant)
}
