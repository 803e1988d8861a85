package disclosure

import (
	"crypto/sha256"
	"strings"
	"time"
)

const (
	// MaxSignIns is how many sign-ins can await one owner's decision.
	MaxSignIns     = 10
	signInLifetime = 10 * time.Minute
	codeLifetime   = time.Minute
)

// A Stage is how far a sign-in has come.
type Stage string

// A sign-in waits, is approved or denied, and if approved is issued a code.
const (
	Waiting  Stage = "waiting"
	Approved Stage = "approved"
	Denied   Stage = "denied"
	issued   Stage = "issued"
)

// A SignIn is an authorization request on its way to becoming a [Grant].
type SignIn struct {
	Client     string
	ClientName string // chosen by the client, and unverified
	Redirect   string
	State      string
	Challenge  string // PKCE, S256
	Resource   string

	// Set by the store.
	Stage     Stage
	CreatedAt time.Time
	id        string
}

// StartSignIn stores s and returns the secret handle by which the browser that
// asked follows it.
func (tx *Tx) StartSignIn(s SignIn) (handle string, err error) {
	if tx.Off() {
		return "", ErrOff
	}
	if err := tx.dropExpired(); err != nil {
		return "", err
	}
	var waiting int
	if err := tx.QueryRow(`SELECT COUNT(*) FROM sign_ins WHERE tenant = $1 AND stage = $2`, tx.tenant, string(Waiting)).Scan(&waiting); err != nil {
		return "", err
	}
	if waiting >= MaxSignIns {
		return "", ErrFull
	}
	handle, now := newSecret(), tx.Now()
	return handle, tx.Exec(`INSERT INTO sign_ins (tenant, id, user_code_hash, stage, client, client_name, redirect, state, challenge, resource, created_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		tx.tenant, hashSecret(handle), hashUserCode(UserCode(handle)), string(Waiting), s.Client, s.ClientName,
		s.Redirect, []byte(s.State), s.Challenge, s.Resource, now.Unix(), now.Add(signInLifetime).Unix())
}

// UserCode returns the code, such as "K7QD-M2XW", by which the owner names the
// sign-in with the given handle.
func UserCode(handle string) string {
	const alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	sum := sha256.Sum256([]byte("user code\x00" + handle))
	code := sum[:8]
	for i, b := range code {
		code[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(code[:4]) + "-" + string(code[4:])
}

// hashUserCode ignores the case, dashes and spaces that a code was typed with.
func hashUserCode(code string) string {
	return hashSecret(strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(code, "-", " ")), "")))
}

// SignIn returns the sign-in with the given handle, or [ErrNotFound] once it has
// expired, been cancelled or been concluded.
func (tx *Tx) SignIn(handle string) (SignIn, error) {
	return tx.findSignIn(`id = $3 AND stage <> $4`, hashSecret(handle), issued)
}

// SignInByUserCode returns the waiting sign-in that shows code, or [ErrNotFound].
func (tx *Tx) SignInByUserCode(code string) (SignIn, error) {
	return tx.findSignIn(`user_code_hash = $3 AND stage = $4`, hashUserCode(code), Waiting)
}

func (tx *Tx) findSignIn(condition, hash string, stage Stage) (s SignIn, err error) {
	var created int64
	err = tx.QueryRow(`SELECT id, stage, client, client_name, redirect, state, challenge, resource, created_at
		FROM sign_ins WHERE tenant = $1 AND expires_at > $2 AND `+condition, tx.tenant, tx.Now().Unix(), hash, string(stage)).
		Scan(&s.id, &s.Stage, &s.Client, &s.ClientName, &s.Redirect, &s.State, &s.Challenge, &s.Resource, &created)
	s.CreatedAt = unixTime(created)
	return s, ifMissing(err, ErrNotFound)
}

// Decide records the owner's answer to s, or returns [ErrNotFound] if s is no
// longer waiting for one.
func (tx *Tx) Decide(s SignIn, approve bool) error {
	stage := Denied
	if approve {
		stage = Approved
	}
	n, err := tx.Change(`UPDATE sign_ins SET stage = $3 WHERE tenant = $1 AND id = $2 AND stage = $4 AND expires_at > $5`,
		tx.tenant, s.id, string(stage), string(Waiting), tx.Now().Unix())
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}

// Conclude ends a decided sign-in, once. It returns the authorization code if
// the sign-in was approved, and "" if it was denied.
func (tx *Tx) Conclude(handle string) (code string, err error) {
	s, err := tx.SignIn(handle)
	switch {
	case err != nil:
		return "", err
	case s.Stage == Waiting:
		return "", ErrNotFound
	case s.Stage == Denied:
		return "", tx.dropSignIn(s)
	}
	code = newSecret()
	return code, tx.Exec(`UPDATE sign_ins SET stage = $3, code_hash = $4, expires_at = $5 WHERE tenant = $1 AND id = $2`,
		tx.tenant, s.id, string(issued), hashSecret(code), tx.Now().Add(codeLifetime).Unix())
}

func (tx *Tx) dropSignIn(s SignIn) error {
	return tx.Exec(`DELETE FROM sign_ins WHERE tenant = $1 AND id = $2`, tx.tenant, s.id)
}

// cancelSignIns also voids the codes that have not been redeemed.
func (tx *Tx) cancelSignIns() error {
	return tx.Exec(`DELETE FROM sign_ins WHERE tenant = $1`, tx.tenant)
}
