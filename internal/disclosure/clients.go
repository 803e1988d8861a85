package disclosure

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
)

// MaxClients is how many OAuth clients a tenant can have registered.
const MaxClients = 50

// ErrFull means that there is no room for another client or sign-in.
var ErrFull = errors.New("too many are in use: try again later")

// A Client is an OAuth client. Anyone can register one, so its name proves nothing.
type Client struct {
	ID         string
	Name       string
	Redirects  []string
	Refreshes  bool // whether it may use refresh tokens
	secretHash string
}

// Accepts reports whether secret authenticates c. A public client needs none.
func (c Client) Accepts(secret string) bool {
	return c.secretHash == "" || subtle.ConstantTimeCompare([]byte(c.secretHash), []byte(hashSecret(secret))) == 1
}

// Register stores c under a new id and returns it, with a secret if the client
// is confidential. To make room it drops the oldest client that is neither
// signed in nor signing in.
func (tx *Tx) Register(c Client, confidential bool) (id, secret string, err error) {
	if tx.Off() {
		return "", "", ErrOff
	}
	if err := tx.dropExpired(); err != nil {
		return "", "", err
	}
	var count int
	if err := tx.QueryRow(`SELECT COUNT(*) FROM clients WHERE tenant = $1`, tx.tenant).Scan(&count); err != nil {
		return "", "", err
	}
	if count >= MaxClients {
		dropped, err := tx.Change(`DELETE FROM clients WHERE tenant = $1 AND id = (
			SELECT id FROM clients WHERE tenant = $1
			AND id NOT IN (SELECT client FROM grants WHERE tenant = $1)
			AND id NOT IN (SELECT client FROM sign_ins WHERE tenant = $1)
			ORDER BY created_at LIMIT 1)`, tx.tenant)
		if err != nil {
			return "", "", err
		}
		if dropped == 0 {
			return "", "", ErrFull
		}
	}
	id = "cortex-" + randomText(16)
	if confidential {
		secret = newSecret()
		c.secretHash = hashSecret(secret)
	}
	return id, secret, tx.Exec(`INSERT INTO clients (tenant, id, secret_hash, name, redirects, refreshes, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		tx.tenant, id, c.secretHash, c.Name, strings.Join(c.Redirects, " "), c.Refreshes, tx.Now().Unix())
}

// Client returns a registered client, or [ErrNotFound].
func (tx *Tx) Client(id string) (Client, error) {
	c := Client{ID: id}
	var redirects string
	err := tx.QueryRow(`SELECT secret_hash, name, redirects, refreshes FROM clients WHERE tenant = $1 AND id = $2`, tx.tenant, id).
		Scan(&c.secretHash, &c.Name, &redirects, &c.Refreshes)
	c.Redirects = strings.Fields(redirects)
	return c, ifMissing(err, ErrNotFound)
}

func (tx *Tx) dropExpired() error {
	for _, table := range []string{"sign_ins", "grants"} {
		if err := tx.Exec(`DELETE FROM `+table+` WHERE tenant = $1 AND expires_at <= $2`, tx.tenant, tx.Now().Unix()); err != nil {
			return err
		}
	}
	return nil
}

func randomText(bytes int) string {
	b := make([]byte, bytes)
	rand.Read(b)
	return base64.RawURLEncoding.EncodeToString(b)
}

func newSecret() string { return randomText(32) }

func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
