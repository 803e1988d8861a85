package cloud

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"net/http"
	"strings"

	"cortex/internal/cloud/wire"
	"cortex/internal/disclosure"
	"cortex/internal/oauth"
)

// A link is the URL of a tenant's MCP endpoint. For 30 minutes after it is made,
// whoever holds it can approve one sign-in; after that it is only an address.
const linkPrefix = "/t/"

var errStaleLink = refusef(http.StatusNotFound, "this link is no longer in use; ask Cortex on your computer for a new one")

// hashLink is all that is stored, so that reading the database grants no sign-in.
func hashLink(link string) []byte {
	sum := sha256.Sum256([]byte(link))
	return sum[:]
}

func (s *Server) site(rid, link string) oauth.Site {
	return oauth.Site{Tenant: s.store.Tenant(rid), Issuer: s.origin + linkPrefix + link}
}

func (s *Server) findSite(ctx context.Context, link string) (oauth.Site, error) {
	var rid string
	err := s.store.View(ctx, func(q *disclosure.SQL) error {
		return q.QueryRow(`SELECT tenant FROM cloud_tenants WHERE link_hash = $1`, hashLink(link)).Scan(&rid)
	})
	if errors.Is(err, sql.ErrNoRows) {
		err = errStaleLink
	}
	return s.site(rid, link), err
}

// enroll replaces the link, and with it everything that the last one led to.
func (s *Server) enroll(ctx context.Context, tenant *disclosure.Tenant, _ []byte) (any, error) {
	link := newID()
	err := tenant.Update(ctx, func(tx *disclosure.Tx) error {
		if _, err := tx.DisconnectAll(); err != nil {
			return err
		}
		// Whoever had the old link must not leave the new one with its rates used up.
		if err := tx.Exec(`DELETE FROM rates WHERE tenant = $1`, tenant.ID()); err != nil {
			return err
		}
		return tx.Exec(`UPDATE cloud_tenants SET link_hash = $2, link_expires_at = $3 WHERE tenant = $1`,
			tenant.ID(), hashLink(link), tx.Now().Add(wire.LinkLifetime).Unix())
	})
	return wire.Link{MCPURL: s.site(tenant.ID(), link).Resource(), ExpiresIn: int(wire.LinkLifetime.Seconds())}, err
}

// checkLink refuses a sign-in unless site's link can still approve one. It reads
// the link again, which may have been replaced since the request was routed.
func checkLink(tx *disclosure.Tx, site oauth.Site) error {
	link := strings.TrimPrefix(site.Prefix(), linkPrefix)
	open, err := disclosure.Column[int](tx.QueryRow(`SELECT COUNT(*) FROM cloud_tenants WHERE tenant = $1 AND link_hash = $2 AND link_expires_at > $3`,
		tx.TenantID(), hashLink(link), tx.Now().Unix()))
	if err == nil && open == 0 {
		return oauth.Refusal("This link has expired or has already been used. Ask Cortex on your computer to connect again; a new link also signs out whoever used this one.")
	}
	return err
}

func spendLink(tx *disclosure.Tx) error {
	return tx.Exec(`UPDATE cloud_tenants SET link_expires_at = 0 WHERE tenant = $1`, tx.TenantID())
}
