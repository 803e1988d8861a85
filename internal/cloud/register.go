package cloud

import (
	"bytes"
	"context"
	"crypto/sha256"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
)

// register creates a tenant. A refused registration writes nothing, not even
// its nonce, so a flood of them cannot grow the database.
func (s *Server) register(r *http.Request) (any, error) {
	signature, err := s.readSignature(r)
	if err != nil {
		return nil, err
	}
	return s.verified(r, signature, wire.MaxBody, func(body []byte) (any, error) {
		request, err := decode[wire.Registration](body, `{"public_key": Base64}`)
		switch {
		case err != nil:
			return nil, err
		case request.PublicKey == nil:
			return nil, refusef(http.StatusBadRequest, "public_key is required")
		case !bytes.Equal(request.PublicKey, signature.Key):
			return nil, refusef(http.StatusUnauthorized, "public_key must be the key that signs the request")
		case request.RecoveryHash != nil && len(request.RecoveryHash) != sha256.Size:
			return nil, refusef(http.StatusBadRequest, "recovery_hash must be a SHA-256 in Base64")
		}
		rid, link := newID(), newID()
		err = s.store.Update(r.Context(), func(q *disclosure.SQL) error {
			if err := spendNonce(q, signature); err != nil {
				return err
			}
			if err := s.admitRegistration(q, s.clientNetwork(r)); err != nil {
				return err
			}
			if _, err := q.CreateTenant(rid); err != nil {
				return err
			}
			return q.Exec(`INSERT INTO cloud_tenants (tenant, device_key, recovery_hash, link_hash, device_seen_at) VALUES ($1, $2, $3, $4, $5)`,
				rid, request.PublicKey, request.RecoveryHash, hashLink(link), q.Now().Unix())
		})
		return wire.Registered{RID: rid, MCPURL: s.site(rid, link).Resource()}, err
	})
}

func (s *Server) admitRegistration(q *disclosure.SQL, from netip.Prefix) error {
	if err := s.limitRate(q, from.String(), s.limits.RegistrationsPerHour, time.Hour); err != nil {
		return err
	}
	if err := s.limitRate(q, "everywhere", s.limits.RegistrationsPerMinute, time.Minute); err != nil {
		return err
	}
	// Registrations queue on that last rate's row, so this count cannot be overtaken.
	tenants, err := tenantCount(q)
	if err == nil && tenants >= s.limits.Tenants {
		return refusef(http.StatusServiceUnavailable, "the service is full")
	}
	return err
}

// limitRate counts one registration from source. Addresses are stored only as keyed hashes.
func (s *Server) limitRate(q *disclosure.SQL, source string, limit int, window time.Duration) error {
	now := q.Now()
	hits, err := disclosure.Column[int](q.QueryRow(`INSERT INTO cloud_rates (hash, hits, expires_at) VALUES ($1, 1, $3)
		ON CONFLICT (hash) DO UPDATE SET
			hits = CASE WHEN cloud_rates.expires_at > $2 THEN cloud_rates.hits + 1 ELSE 1 END,
			expires_at = CASE WHEN cloud_rates.expires_at > $2 THEN cloud_rates.expires_at ELSE $3 END
		RETURNING hits`, s.keys.derive("rate", source), now.Unix(), now.Add(window).Unix()))
	if err == nil && hits > limit {
		return refusef(http.StatusTooManyRequests, "too many new connections; try again later")
	}
	return err
}

func tenantCount(q *disclosure.SQL) (int, error) {
	return disclosure.Column[int](q.QueryRow(`SELECT COUNT(*) FROM cloud_tenants`))
}

func (s *Server) countTenants(ctx context.Context) (n int, err error) {
	err = s.store.View(ctx, func(q *disclosure.SQL) (err error) {
		n, err = tenantCount(q)
		return err
	})
	return n, err
}

// clientNetwork returns the IPv4 address or the IPv6 /64 that r came from. It
// follows X-Forwarded-For from the right for as long as the sender of an entry
// is a trusted proxy; anything further left is the client's own claim.
func (s *Server) clientNetwork(r *http.Request) netip.Prefix {
	client := parseAddress(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseAddress(strings.TrimSpace(hop))
		if !next.IsValid() || !slices.ContainsFunc(s.proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
			break
		}
		client = next
	}
	network, _ := client.Prefix(min(client.BitLen(), 64))
	return network
}

// parseAddress accepts an address with or without a port, as proxies write both.
func parseAddress(s string) netip.Addr {
	address, _ := netip.ParseAddr(s)
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
