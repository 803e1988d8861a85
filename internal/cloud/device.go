package cloud

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

const (
	// uploadBytes is how much of large bodies a replica holds at a time. Each
	// body's first freeBytes do not count, so that others' uploads cannot block
	// a small export, such as the empty one.
	uploadBytes = 2 * wire.MaxExportBody
	freeBytes   = 64 << 10

	// nonceLifetime counts from the request's own time. It exceeds wire.MaxSkew by
	// enough for a slow body and for replicas whose clocks differ.
	nonceLifetime = 3 * wire.MaxSkew
)

var errSignature = refusef(http.StatusUnauthorized, "the signature is not valid for this tenant")

// newID returns a tenant's or a link's id: 128 random bits in 22 characters.
func newID() string {
	b := make([]byte, 16)
	rand.Read(b)
	return base64.RawURLEncoding.EncodeToString(b)
}

// An operation is something that a tenant's device has been found to ask for.
type operation func(ctx context.Context, tenant *disclosure.Tenant, body []byte) (any, error)

// device serves a route that only the device of the tenant in the path may
// call. Time, tenant and key are checked before any of the body is read.
func (s *Server) device(bodyLimit int64, serve operation) http.HandlerFunc {
	return s.api(http.StatusOK, func(r *http.Request) (any, error) {
		signature, err := s.readSignature(r)
		if err != nil {
			return nil, err
		}
		ctx, tenant := r.Context(), s.store.Tenant(r.PathValue("rid"))
		if key, err := s.deviceKey(ctx, tenant.ID()); err != nil {
			return nil, err
		} else if !signature.Key.Equal(key) {
			return nil, errSignature
		}
		return s.verified(r, signature, bodyLimit, func(body []byte) (any, error) {
			// A commit of its own keeps the nonce spent even if the operation fails.
			err := tenant.Update(ctx, func(tx *disclosure.Tx) error {
				if err := spendNonce(tx.SQL, signature); err != nil {
					return err
				}
				return tx.Exec(`UPDATE cloud_tenants SET device_seen_at = $2 WHERE tenant = $1`, tenant.ID(), tx.Now().Unix())
			})
			if err != nil {
				return nil, err
			}
			return serve(ctx, tenant, body)
		})
	})
}

func (s *Server) readSignature(r *http.Request) (wire.Signature, error) {
	signature, err := wire.ReadSignature(r.Header, s.store.Now())
	if err != nil {
		return signature, refusef(http.StatusUnauthorized, "%v", err)
	}
	return signature, nil
}

func (s *Server) deviceKey(ctx context.Context, rid string) (ed25519.PublicKey, error) {
	if _, err := base64.RawURLEncoding.DecodeString(rid); err != nil {
		return nil, disclosure.ErrNoTenant // PostgreSQL would choke on some such bytes
	}
	var key []byte
	err := s.store.View(ctx, func(q *disclosure.SQL) error {
		return q.QueryRow(`SELECT device_key FROM cloud_tenants WHERE tenant = $1`, rid).Scan(&key)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, disclosure.ErrNoTenant
	}
	return key, err
}

// verified reads the body and passes it to serve if signature covers it. A
// worker is taken only then, so that slow strangers cannot occupy one.
func (s *Server) verified(r *http.Request, signature wire.Signature, limit int64, serve func(body []byte) (any, error)) (any, error) {
	body, release, err := s.readBody(r, limit)
	defer release()
	if err != nil {
		return nil, err
	}
	if !signature.Verify(r.Method, r.RequestURI, body) {
		return nil, errSignature
	}
	if !s.devices.TryAcquire(1) {
		return nil, errBusy
	}
	defer s.devices.Release(1)
	return serve(body)
}

// readBody counts a large body against uploadBytes as it arrives, until release
// is called: merely announcing one takes nothing from the others.
func (s *Server) readBody(r *http.Request, limit int64) (body []byte, release func(), err error) {
	var held int64
	release = func() { s.uploads.Release(held) }
	tooLarge := refusef(http.StatusRequestEntityTooLarge, "the body is larger than %d KiB", limit>>10)
	if r.ContentLength > limit {
		return nil, release, tooLarge
	}
	var parts [][]byte
	for size := int64(0); ; held += freeBytes {
		part, err := io.ReadAll(io.LimitReader(r.Body, min(freeBytes, limit+1)))
		parts, size = append(parts, part), size+int64(len(part))
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, release, refusef(http.StatusRequestTimeout, "the request took more than %v to arrive", wire.Timeout)
		case err != nil:
			return nil, release, refusef(http.StatusBadRequest, "the body is incomplete")
		case size > limit:
			return nil, release, tooLarge
		case len(part) < freeBytes:
			return slices.Concat(parts...), release, nil
		case !s.uploads.TryAcquire(freeBytes):
			return nil, release, errBusy
		}
	}
}

// spendNonce refuses a request that any replica has seen before.
func spendNonce(q *disclosure.SQL, signature wire.Signature) error {
	hash := sha256.Sum256(slices.Concat(signature.Key, []byte(signature.Nonce)))
	fresh, err := q.Change(`INSERT INTO cloud_nonces (hash, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		hash[:], signature.Time.Add(nonceLifetime).Unix())
	if err == nil && fresh == 0 {
		return refusef(http.StatusUnauthorized, "the nonce has been used before")
	}
	return err
}
