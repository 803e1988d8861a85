package disclosure

import (
	"context"
	"errors"
	"time"
)

// ErrRateLimited means that a [Rate] is used up for the rest of its minute.
var ErrRateLimited = errors.New("too many requests: try again in a minute")

// A Rate limits how often something named may happen for one tenant.
type Rate struct {
	Name      string
	PerMinute int
}

// Limit counts one event, or returns [ErrRateLimited]. A flood costs only reads:
// once the rate is used up, the disclosure lock is not taken.
func (t *Tenant) Limit(ctx context.Context, rate Rate) error {
	if err := t.View(ctx, func(tx *Tx) error { return tx.checkRate(rate) }); err != nil {
		return err
	}
	return t.Update(ctx, func(tx *Tx) error { return tx.limit(rate) })
}

func (tx *Tx) checkRate(rate Rate) error {
	var hits int
	err := tx.QueryRow(`SELECT hits FROM rates WHERE tenant = $1 AND name = $2 AND resets_at > $3`, tx.tenant, rate.Name, tx.Now().Unix()).Scan(&hits)
	if hits >= rate.PerMinute {
		return ErrRateLimited
	}
	return ifMissing(err, nil)
}

func (tx *Tx) limit(rate Rate) error {
	if err := tx.checkRate(rate); err != nil {
		return err
	}
	now := tx.Now()
	if err := tx.Exec(`DELETE FROM rates WHERE tenant = $1 AND resets_at <= $2`, tx.tenant, now.Unix()); err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO rates (tenant, name, hits, resets_at) VALUES ($1, $2, 1, $3)
		ON CONFLICT (tenant, name) DO UPDATE SET hits = rates.hits + 1`, tx.tenant, rate.Name, now.Add(time.Minute).Unix())
}
