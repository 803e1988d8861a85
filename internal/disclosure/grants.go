package disclosure

import "time"

// A Grant is one approved sign-in: all the tokens that descend from one code.
type Grant struct {
	ID         string    `json:"id"`
	Client     string    `json:"client_id"`
	ClientName string    `json:"client_name"` // chosen by the client, and unverified
	Redirect   string    `json:"redirect_uri"`
	CreatedAt  time.Time `json:"created_at"`
	RenewedAt  time.Time `json:"renewed_at"` // when it was last issued tokens
	ExpiresAt  time.Time `json:"expires_at"`

	resource   string
	generation int64
}

const grantColumns = `g.id, g.client, g.client_name, g.redirect, g.resource, g.generation, g.created_at, g.renewed_at, g.expires_at`

// scanGrant reads grantColumns, and the columns after them into more.
func scanGrant(row Row, more ...any) (g Grant, err error) {
	var created, renewed, expires int64
	err = row.Scan(append([]any{&g.ID, &g.Client, &g.ClientName, &g.Redirect, &g.resource, &g.generation, &created, &renewed, &expires}, more...)...)
	g.CreatedAt, g.RenewedAt, g.ExpiresAt = unixTime(created), unixTime(renewed), unixTime(expires)
	return g, err
}

// Grants returns the clients that are signed in, oldest first.
func (tx *Tx) Grants() ([]Grant, error) {
	return Collect(tx.SQL, func(row Row) (Grant, error) { return scanGrant(row) },
		`SELECT `+grantColumns+` FROM grants g WHERE tenant = $1 AND expires_at > $2 ORDER BY created_at, id`, tx.tenant, tx.Now().Unix())
}

// Disconnect revokes the grant with the given id, or all that a client with that
// id has or is about to get. It returns the number of grants revoked.
func (tx *Tx) Disconnect(id string) (int, error) {
	if err := tx.Exec(`DELETE FROM sign_ins WHERE tenant = $1 AND client = $2`, tx.tenant, id); err != nil {
		return 0, err
	}
	return tx.Change(`DELETE FROM grants WHERE tenant = $1 AND (id = $2 OR client = $2)`, tx.tenant, id)
}

// DisconnectAll revokes every grant, sign-in and code, and returns the number of
// grants. Clients stay registered, which lets them only ask again.
func (tx *Tx) DisconnectAll() (int, error) {
	if err := tx.cancelSignIns(); err != nil {
		return 0, err
	}
	return tx.Change(`DELETE FROM grants WHERE tenant = $1`, tx.tenant)
}

// Authenticate returns the caller who holds an access token for resource, or
// [ErrUnauthorized]. Each call checks the token again under the lock.
func (tx *Tx) Authenticate(token, resource string) (Caller, error) {
	return tx.authenticate(hashSecret(token), resource)
}

func (tx *Tx) authenticate(tokenHash, resource string) (Caller, error) {
	caller := Caller{tokenHash: tokenHash, resource: resource}
	err := tx.QueryRow(`SELECT g.id FROM tokens t JOIN grants g ON g.tenant = t.tenant AND g.id = t.grant_id
		WHERE t.tenant = $1 AND t.hash = $2 AND t.kind = $3 AND t.expires_at > $4 AND g.resource = $5`,
		tx.tenant, tokenHash, accessToken, tx.Now().Unix(), resource).Scan(&caller.client)
	if err != nil {
		return Caller{}, ifMissing(err, ErrUnauthorized)
	}
	return caller, nil
}
