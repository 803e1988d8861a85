package disclosure

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"time"
)

const (
	accessLifetime  = time.Hour
	refreshLifetime = 30 * 24 * time.Hour
	grantLifetime   = 180 * 24 * time.Hour
	// rememberedRefreshes is how many spent refresh tokens of a grant are
	// recognised when replayed: more than a month of hourly ones.
	rememberedRefreshes = 1000
	exchangesPerMinute  = 60
)

// The kinds of row in the tokens table.
const (
	accessToken  = "access"
	refreshToken = "refresh"
	spentCode    = "code"
)

// ErrInvalidGrant means that a code or refresh token earns no tokens. It does
// not say why, since the one who asks may have stolen it.
var ErrInvalidGrant = errors.New("the code or refresh token is invalid, expired or revoked")

// Tokens are what a client gets for a code or a refresh token.
type Tokens struct {
	Access    string
	Refresh   string // empty if the client does not refresh
	ExpiresIn time.Duration
}

// A Redemption is a client's offer of an authorization code.
type Redemption struct {
	Code     string
	Verifier string
	Redirect string // may be empty, as PKCE binds the code (OAuth 2.1, section 4.1.3)
	Resource string
}

// Redeem exchanges an authorization code for a new grant's tokens. The first
// attempt spends the code, and a later one revokes the grant.
func (t *Tenant) Redeem(ctx context.Context, client Client, r Redemption) (Tokens, error) {
	hash := hashSecret(r.Code)
	return t.exchange(ctx, client, hash, func(tx *Tx) (Tokens, error) {
		s, err := tx.findSignIn(`code_hash = $3 AND stage = $4`, hash, issued)
		if errors.Is(err, ErrNotFound) {
			g, _, _, err := tx.findToken(hash, spentCode)
			if err != nil {
				return Tokens{}, err
			}
			return Tokens{}, tx.revokeReplayed(g)
		}
		if err != nil {
			return Tokens{}, err
		}
		if err := tx.dropSignIn(s); err != nil {
			return Tokens{}, err
		}
		proof := sha256.Sum256([]byte(r.Verifier))
		if s.Client != client.ID || s.Resource != r.Resource || r.Redirect != "" && r.Redirect != s.Redirect ||
			base64.RawURLEncoding.EncodeToString(proof[:]) != s.Challenge {
			return Tokens{}, ErrInvalidGrant
		}
		g := Grant{ID: "g-" + randomText(12), CreatedAt: tx.Now()}
		err = tx.Exec(`INSERT INTO grants (tenant, id, client, client_name, redirect, resource, created_at, renewed_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $7, $7)`, tx.tenant, g.ID, s.Client, s.ClientName, s.Redirect, s.Resource, g.CreatedAt.Unix())
		if err != nil {
			return Tokens{}, err
		}
		if err := tx.addToken(g, spentCode, r.Code, g.CreatedAt); err != nil {
			return Tokens{}, err
		}
		return tx.issue(g, client)
	})
}

// Refresh exchanges a refresh token for new tokens. Offering one that has been
// exchanged already revokes its grant.
func (t *Tenant) Refresh(ctx context.Context, client Client, token, resource string) (Tokens, error) {
	hash := hashSecret(token)
	return t.exchange(ctx, client, hash, func(tx *Tx) (Tokens, error) {
		g, generation, expires, err := tx.findToken(hash, refreshToken)
		switch {
		case err != nil:
			return Tokens{}, err
		case generation != g.generation:
			return Tokens{}, tx.revokeReplayed(g)
		case g.Client != client.ID || g.resource != resource || expires <= tx.Now().Unix():
			return Tokens{}, ErrInvalidGrant
		}
		if err := tx.limit(Rate{"refresh " + g.ID, exchangesPerMinute}); err != nil {
			return Tokens{}, err
		}
		return tx.issue(g, client)
	})
}

// exchange runs fn under the lock and commits even when it returns
// ErrInvalidGrant, so that a spent code stays spent and a revocation holds.
//
// Only secrets that we never issued count against the client's rate. Its id may
// be public, and strangers must not be able to use up a signed-in client's share.
func (t *Tenant) exchange(ctx context.Context, client Client, hash string, fn func(*Tx) (Tokens, error)) (tokens Tokens, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	known, err := Read(ctx, t, func(tx *Tx) (bool, error) {
		return Column[bool](tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM tokens WHERE tenant = $1 AND hash = $2)
			OR EXISTS (SELECT 1 FROM sign_ins WHERE tenant = $1 AND code_hash = $2)`, tx.tenant, hash))
	})
	if err != nil {
		return Tokens{}, err
	}
	if !known {
		if err := t.Limit(ctx, Rate{"token " + client.ID, exchangesPerMinute}); err != nil {
			return Tokens{}, err
		}
		return Tokens{}, ErrInvalidGrant
	}
	var refusal error
	err = t.Update(ctx, func(tx *Tx) (err error) {
		if tx.Off() {
			return ErrOff
		}
		if tokens, err = fn(tx); errors.Is(err, ErrInvalidGrant) {
			refusal = err
			return nil
		}
		return err
	})
	if err != nil {
		return Tokens{}, err
	}
	return tokens, refusal
}

func (tx *Tx) findToken(hash, kind string) (g Grant, generation, expires int64, err error) {
	g, err = scanGrant(tx.QueryRow(`SELECT `+grantColumns+`, t.generation, t.expires_at
		FROM tokens t JOIN grants g ON g.tenant = t.tenant AND g.id = t.grant_id
		WHERE t.tenant = $1 AND t.hash = $2 AND t.kind = $3`, tx.tenant, hash, kind), &generation, &expires)
	return g, generation, expires, ifMissing(err, ErrInvalidGrant)
}

// revokeReplayed revokes a grant that two parties hold secrets of.
func (tx *Tx) revokeReplayed(g Grant) error {
	if _, err := tx.Disconnect(g.ID); err != nil {
		return err
	}
	return ErrInvalidGrant
}

// issue makes a grant's next generation of tokens, which spends its refresh token.
func (tx *Tx) issue(g Grant, client Client) (Tokens, error) {
	now := tx.Now()
	after := func(d time.Duration) time.Time { return now.Add(min(d, g.CreatedAt.Add(grantLifetime).Sub(now))) }
	g.generation++
	expires := after(accessLifetime)
	tokens := Tokens{Access: newSecret(), ExpiresIn: expires.Sub(now)}
	if err := tx.addToken(g, accessToken, tokens.Access, expires); err != nil {
		return Tokens{}, err
	}
	if client.Refreshes {
		tokens.Refresh, expires = newSecret(), after(refreshLifetime)
		if err := tx.addToken(g, refreshToken, tokens.Refresh, expires); err != nil {
			return Tokens{}, err
		}
	}
	err := tx.Exec(`DELETE FROM tokens WHERE tenant = $1 AND grant_id = $2 AND (kind = $3 AND expires_at <= $4 OR kind <> $5 AND generation < $6)`,
		tx.tenant, g.ID, accessToken, now.Unix(), spentCode, g.generation-rememberedRefreshes)
	if err != nil {
		return Tokens{}, err
	}
	return tokens, tx.Exec(`UPDATE grants SET generation = $3, renewed_at = $4, expires_at = $5 WHERE tenant = $1 AND id = $2`,
		tx.tenant, g.ID, g.generation, now.Unix(), expires.Unix())
}

func (tx *Tx) addToken(g Grant, kind, secret string, expires time.Time) error {
	return tx.Exec(`INSERT INTO tokens (tenant, hash, grant_id, kind, generation, expires_at) VALUES ($1, $2, $3, $4, $5, $6)`,
		tx.tenant, hashSecret(secret), g.ID, kind, g.generation, expires.Unix())
}
