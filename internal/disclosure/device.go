package disclosure

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// A Connection is a device's record of its tenant on a cloud service.
//
// Snapshots are numbered in the transaction that reads them and the service
// refuses an older one, so pushes from several processes need no other lock.
type Connection struct {
	Origin string
	RID    string
	Items  int // confirmed for the cloud and still exported
	// Due means that the service may hold something other than those items.
	Due      bool
	Failure  string // why the last push failed, while one is due
	FailedAt time.Time
	// Gone means that the service last said that it has no such tenant. The record
	// is kept, as a service that was started on the wrong database says so too.
	Gone bool
}

// Live reports whether there is a connection whose tenant is thought to exist.
func (c *Connection) Live() bool { return c != nil && !c.Gone }

// ReadConnection returns an archive's cloud connection, or nil. It creates no store.
func ReadConnection(ctx context.Context, archive string) (*Connection, error) {
	if !Exists(archive) {
		return nil, nil
	}
	local, err := OpenLocal(ctx, archive, Options{})
	if err != nil {
		return nil, err
	}
	defer local.Close()
	return Read(ctx, local.Tenant, (*Tx).Connection)
}

// Connection returns the cloud connection, or nil if there is none.
func (tx *Tx) Connection() (*Connection, error) {
	var c Connection
	var sent int
	var failed int64
	err := tx.QueryRow(`SELECT origin, rid, (SELECT COUNT(*) FROM device_items WHERE tenant = $1), sent_items, delivered < version, failure, failed_ms, gone
		FROM device_connection WHERE tenant = $1`, tx.tenant).Scan(&c.Origin, &c.RID, &c.Items, &sent, &c.Due, &c.Failure, &failed, &c.Gone)
	if err != nil {
		return nil, ifMissing(err, nil)
	}
	// Additions raise the version, so the count need only reveal removals.
	c.Due, c.FailedAt = c.Due || sent != c.Items, time.UnixMilli(failed)
	return &c, nil
}

// ErrConnectionChanged means that the tenant that a caller read is no longer this device's.
var ErrConnectionChanged = errors.New("another process has just connected or disconnected the cloud: try again")

// Connect records a new tenant, in place of none or of one that is gone.
func (tx *Tx) Connect(origin, rid string, seed []byte) error {
	if err := tx.Exec(`DELETE FROM device_connection WHERE tenant = $1 AND gone`, tx.tenant); err != nil {
		return err
	}
	return tx.changeConnection(`INSERT INTO device_connection (tenant, rid, origin, seed) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, rid, origin, seed)
}

// changeConnection runs a statement on the connection of tenant $1 whose rid is $2.
func (tx *Tx) changeConnection(statement, rid string, args ...any) error {
	changed, err := tx.Change(statement, append([]any{tx.tenant, rid}, args...)...)
	if err == nil && changed == 0 {
		return ErrConnectionChanged
	}
	return err
}

// DeviceSeed returns the seed of the key that signs for rid.
func (tx *Tx) DeviceSeed(rid string) ([]byte, error) {
	seed, err := Column[[]byte](tx.QueryRow(`SELECT seed FROM device_connection WHERE tenant = $1 AND rid = $2`, tx.tenant, rid))
	return seed, ifMissing(err, ErrConnectionChanged)
}

// DropConnection forgets the tenant rid and its key. The export stays.
func (tx *Tx) DropConnection(rid string) error {
	if err := tx.Exec(`DELETE FROM device_connection WHERE tenant = $1 AND rid = $2`, tx.tenant, rid); err != nil {
		return err
	}
	return tx.noteRemoval()
}

// ConfirmForCloud lets pushes to rid carry these texts for as long as they stay exported.
func (tx *Tx) ConfirmForCloud(rid string, texts []string) error {
	if err := tx.changeConnection(`UPDATE device_connection SET version = version + 1 WHERE tenant = $1 AND rid = $2`, rid); err != nil {
		return err
	}
	ids, err := tx.ItemIDs(texts...)
	for i := 0; err == nil && i < len(ids); i++ {
		err = tx.Exec(`INSERT INTO device_items SELECT tenant, id FROM items WHERE tenant = $1 AND id = $2 ON CONFLICT DO NOTHING`, tx.tenant, ids[i])
	}
	return err
}

// CloudItems returns the items that a push may carry.
func (tx *Tx) CloudItems() ([]Item, error) {
	ids, err := Collect(tx.SQL, Column[string], `SELECT item FROM device_items WHERE tenant = $1`, tx.tenant)
	if err != nil {
		return nil, err
	}
	items, err := tx.Items()
	confirmed := setOf(ids)
	return slices.DeleteFunc(items, func(item Item) bool { return !confirmed[item.ID] }), err
}

// Snapshot returns what to push to rid, under a version greater than after and
// than any before. The push is due from now until [Tx.RecordPush] says it arrived.
func (tx *Tx) Snapshot(rid string, after int64) (version int64, items []Item, err error) {
	if items, err = tx.CloudItems(); err != nil {
		return 0, nil, err
	}
	last, err := Column[int64](tx.QueryRow(`SELECT version FROM device_connection WHERE tenant = $1`, tx.tenant))
	if err != nil {
		return 0, nil, ifMissing(err, ErrConnectionChanged)
	}
	version = max(last+1, after+1, tx.Now().UnixMilli())
	return version, items, tx.changeConnection(`UPDATE device_connection SET version = $3, sent_items = $4 WHERE tenant = $1 AND rid = $2`, rid, version, len(items))
}

// RecordPush stores the outcome of pushing a snapshot, unless a later one has arrived.
func (tx *Tx) RecordPush(rid string, version int64, failure error) error {
	const where = ` WHERE tenant = $1 AND rid = $2 AND delivered < $3`
	if failure != nil {
		return tx.Exec(`UPDATE device_connection SET failure = $4, failed_ms = $5`+where, tx.tenant, rid, version, failure.Error(), tx.Now().UnixMilli())
	}
	return tx.Exec(`UPDATE device_connection SET delivered = $3, failure = ''`+where, tx.tenant, rid, version)
}

// SetGone records whether the service has the tenant rid.
func (tx *Tx) SetGone(rid string, gone bool) error {
	return tx.Exec(`UPDATE device_connection SET gone = $3 WHERE tenant = $1 AND rid = $2`, tx.tenant, rid, gone)
}

const confirmationLifetime = 15 * time.Minute

// NewConfirmation returns a code that confirms subject once, within 15 minutes.
func (tx *Tx) NewConfirmation(subject string) (string, error) {
	if err := tx.Exec(`DELETE FROM device_confirmations WHERE tenant = $1 AND expires_at <= $2`, tx.tenant, tx.Now().Unix()); err != nil {
		return "", err
	}
	random := make([]byte, 4)
	rand.Read(random)
	code := hex.EncodeToString(random)
	return code, tx.Exec(`INSERT INTO device_confirmations VALUES ($1, $2, $3)`, tx.tenant, hashSecret(code+"\n"+subject), tx.Now().Add(confirmationLifetime).Unix())
}

// SpendConfirmation reports whether code confirms subject, and uses it up if so.
func (tx *Tx) SpendConfirmation(code, subject string) (bool, error) {
	spent, err := tx.Change(`DELETE FROM device_confirmations WHERE tenant = $1 AND hash = $2 AND expires_at > $3`,
		tx.tenant, hashSecret(strings.ToLower(strings.TrimSpace(code))+"\n"+subject), tx.Now().Unix())
	return spent == 1, err
}
