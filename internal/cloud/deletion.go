package cloud

import (
	"context"
	"errors"
	"net/http"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

var errUnknownCode = refusef(http.StatusNotFound, "No connection has this recovery code. It is mistyped, belongs to another service, or its cloud copy is already deleted.")

func (s *Server) delete(ctx context.Context, tenant *disclosure.Tenant, _ []byte) (any, error) {
	if err := tenant.Update(ctx, (*disclosure.Tx).DeleteTenant); err != nil {
		return nil, err
	}
	s.emptyLog(ctx)
	return wire.Deleted{Deleted: true}, nil
}

// emptyLog clears deleted rows out of SQLite's write-ahead log. If a reader is
// in the way, the next sweep does it.
func (s *Server) emptyLog(ctx context.Context) {
	if err := s.store.Checkpoint(ctx); err != nil {
		s.log.Warn("deleted rows stay in the write-ahead log for now", "error", err)
	}
}

// recover deletes the tenant of a recovery code. There are several if the
// device registered again because a reply was lost. The code is too long to
// guess and a miss costs one indexed read, so attempts are not limited.
func (s *Server) recover(ctx context.Context, code string) error {
	var rids []string
	err := s.store.View(ctx, func(q *disclosure.SQL) (err error) {
		rids, err = disclosure.Collect(q, disclosure.Column[string], `SELECT tenant FROM cloud_tenants WHERE recovery_hash = $1`, wire.HashRecoveryCode(code))
		return err
	})
	if err != nil {
		return err
	}
	if len(rids) == 0 {
		return errUnknownCode
	}
	for _, rid := range rids {
		if _, err := s.delete(ctx, s.store.Tenant(rid), nil); err != nil && !errors.Is(err, disclosure.ErrNoTenant) {
			return err
		}
	}
	return nil
}

func (s *Server) recoverByAPI(r *http.Request) (any, error) {
	body, release, err := s.readBody(r, wire.MaxBody)
	defer release()
	if err != nil {
		return nil, err
	}
	request, err := decode[wire.Recovery](body, `{"code": string}`)
	if err != nil {
		return nil, err
	}
	return wire.Deleted{Deleted: true}, s.recover(r.Context(), request.Code)
}

const recoveryTitle = "Delete your Cortex cloud copy"

func recoveryPage(w http.ResponseWriter, _ *http.Request) {
	show(w, http.StatusOK, recoveryTitle, "recover", "", "'self'")
}

func (s *Server) recoverByForm(w http.ResponseWriter, r *http.Request) {
	form, ok := readForm(w, r)
	if !ok {
		return
	}
	switch err := s.recover(r.Context(), form.Get("code")); {
	case err == nil:
		show(w, http.StatusOK, "Your cloud copy is deleted", "recovered", nil, "")
	case errors.Is(err, errUnknownCode):
		show(w, http.StatusNotFound, recoveryTitle, "recover", err.Error(), "'self'")
	default:
		s.log.Error("a request failed", "route", r.Pattern, "error", err)
		show(w, http.StatusServiceUnavailable, recoveryTitle, "recover", "The service cannot reach its storage, so your copy may still be there. Try again shortly.", "'self'")
	}
}
