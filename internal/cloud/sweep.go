package cloud

import (
	"context"
	"errors"
	"time"

	"cortex/internal/disclosure"
)

const (
	idleLifetime  = 90 * 24 * time.Hour
	sweepInterval = 10 * time.Minute
)

// idleTenants selects those that neither device nor assistant has used since $1.
// Renewing a token counts as use.
const idleTenants = `SELECT id FROM cloud_tenants JOIN tenants ON id = tenant
	WHERE device_seen_at < $1 AND last_call < $1
	AND NOT EXISTS (SELECT 1 FROM grants WHERE grants.tenant = tenants.id AND renewed_at >= $1)`

// sweep deletes what has expired. Every replica may run it at any time.
func (s *Server) sweep(ctx context.Context) error {
	now := s.store.Now()
	for _, table := range []string{"cloud_nonces", "cloud_rates"} {
		err := s.store.Update(ctx, func(q *disclosure.SQL) error {
			return q.Exec(`DELETE FROM `+table+` WHERE expires_at < $1`, now.Unix())
		})
		if err != nil {
			return err
		}
	}
	cutoff := now.Add(-idleLifetime).Unix()
	var idle []string
	err := s.store.View(ctx, func(q *disclosure.SQL) (err error) {
		idle, err = disclosure.Collect(q, disclosure.Column[string], idleTenants, cutoff)
		return err
	})
	if err != nil {
		return err
	}
	for _, rid := range idle {
		// The tenant may have come back since, so look again under its lock.
		deleted, err := disclosure.Write(ctx, s.store.Tenant(rid), func(tx *disclosure.Tx) (int, error) {
			return tx.Change(`DELETE FROM tenants WHERE id IN (`+idleTenants+` AND id = $2)`, cutoff, rid)
		})
		if err != nil && !errors.Is(err, disclosure.ErrNoTenant) {
			return err
		}
		s.metrics.expired.Add(float64(deleted))
	}
	s.emptyLog(ctx)
	return nil
}
