package disclosure

import (
	"context"
	"errors"
	"time"
)

// The tools that an assistant can call.
const (
	ToolRecall   = "recall_memory"
	ToolRemember = "remember"
)

// Budgets bound what all of a tenant's clients together can do in a UTC day.
type Budgets struct {
	Requests    int `json:"requests"`    // tool calls, refused ones too
	Disclosures int `json:"disclosures"` // distinct items returned
	Remembers   int `json:"remembers"`   // proposals
}

// DefaultBudgets returns the budgets of a store that is given none.
func DefaultBudgets() Budgets { return Budgets{Requests: 100, Disclosures: 30, Remembers: 20} }

// A Refusal is why a call was turned down. Its text is safe to show the caller,
// unlike that of any other error.
type Refusal struct {
	Outcome string // as in the audit
	message string
}

func (r *Refusal) Error() string { return r.message }

// The refusals that do not depend on a call's arguments.
var (
	ErrOff            = &Refusal{"denied:disabled", "The user has switched memory access off."}
	ErrRequestBudget  = &Refusal{"denied:request_budget", "Today's request budget is used up. It renews at midnight UTC."}
	ErrRememberBudget = &Refusal{"denied:remember_budget", "Today's budget for saving memories is used up. It renews at midnight UTC."}
)

// ErrUnauthorized means that a token is unknown, expired, revoked or meant for
// another resource.
var ErrUnauthorized = errors.New("the access token is not valid")

func badArguments(message string) *Refusal { return &Refusal{"denied:bad_args", message} }

// A Caller is a client that has been authenticated, by [Tx.Authenticate] or as
// [StaticCaller]. The zero Caller is refused.
type Caller struct {
	client    string // as in the audit
	tokenHash string
	resource  string
}

const staticClient = "static"

// StaticCaller returns the caller who has shown the server's static token.
func StaticCaller() Caller { return Caller{client: staticClient} }

const (
	// callTimeout bounds a call, which no longer ends with its request.
	callTimeout = 30 * time.Second
	// maxRefusedOff is how many calls a day are recorded while switched off, so
	// that a suspended client cannot push disclosures out of the audit.
	maxRefusedOff = 100
)

// Decline charges and records a call whose arguments could not be decoded. It
// returns a [Refusal] with the given message, unless another comes first.
func (t *Tenant) Decline(ctx context.Context, caller Caller, tool, message string) error {
	return t.call(ctx, caller, tool, func(*Tx, *Record) error { return badArguments(message) })
}

// call runs one tool call under the disclosure lock. It charges the call, runs
// serve, which fills in the audit record, and writes that record. If either
// fails, their writes are undone but the charge is committed; nor does a caller
// who hangs up get it back. What serve built may leave only if call returns nil.
func (t *Tenant) call(ctx context.Context, caller Caller, tool string, serve func(*Tx, *Record) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	var failure error
	err := t.Update(ctx, func(tx *Tx) error {
		if caller.client != staticClient {
			if _, err := tx.authenticate(caller.tokenHash, caller.resource); err != nil {
				return err
			}
		}
		refusal, recorded, err := tx.charge()
		if err != nil {
			return err
		}
		if refusal != nil && !recorded {
			return refusal
		}
		record := Record{Client: caller.client, Tool: tool}
		failure = tx.attempt(func() error {
			if refusal != nil {
				return refusal
			}
			if err := serve(tx, &record); err != nil {
				return err
			}
			return tx.record(record)
		})
		if failure != nil {
			record := Record{Client: caller.client, Tool: tool, Outcome: outcomeOf(tool, failure)}
			if err := tx.attempt(func() error { return tx.record(record) }); err != nil {
				failure = err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return failure
}

func outcomeOf(tool string, failure error) string {
	if refusal, ok := errors.AsType[*Refusal](failure); ok {
		return refusal.Outcome
	}
	if tool == ToolRemember {
		return "error:inbox"
	}
	return "error:storage"
}

// attempt runs fn and undoes its writes, and only its, if it fails.
func (tx *Tx) attempt(fn func() error) error {
	if err := tx.Exec(`SAVEPOINT attempt`); err != nil {
		return err
	}
	failure := fn()
	if failure != nil {
		if err := tx.Exec(`ROLLBACK TO attempt`); err != nil {
			return err
		}
	}
	return failure
}

func utcDay(t time.Time) int64 { return t.Unix() / (24 * 60 * 60) }

// newDay reports whether the counts in the tenant's row are of an earlier day.
// A clock that steps back, or a replica's that lags, renews nothing.
func (tx *Tx) newDay() bool { return utcDay(tx.Now()) > tx.row.day }

// charge counts a call and reserves its place in the audit. It returns the
// refusal that the call has earned, if any, and whether it is to be recorded:
// only the day's first call over the budget is.
func (tx *Tx) charge() (refusal *Refusal, recorded bool, err error) {
	r, limit := &tx.row, tx.store.budgets.Requests
	if tx.newDay() {
		r.day, r.requests, r.remembers, r.refusedOff = utcDay(tx.Now()), 0, 0, 0
		if err := tx.Exec(`DELETE FROM disclosed WHERE tenant = $1`, tx.tenant); err != nil {
			return nil, false, err
		}
	}
	switch {
	case r.off && r.refusedOff >= maxRefusedOff:
		return ErrOff, false, nil
	case r.off:
		r.refusedOff++
		refusal = ErrOff
	case r.requests >= limit && r.overBudget == r.day:
		return ErrRequestBudget, false, nil
	case r.requests >= limit:
		r.overBudget = r.day
		refusal = ErrRequestBudget
	default:
		r.requests++
	}
	r.auditSeq++
	return refusal, true, tx.Exec(`UPDATE tenants SET day = $2, requests = $3, remembers = $4, refused_off = $5,
		over_budget = $6, audit_seq = $7, last_call = $8 WHERE id = $1`,
		tx.tenant, r.day, r.requests, r.remembers, r.refusedOff, r.overBudget, r.auditSeq, tx.Now().Unix())
}
