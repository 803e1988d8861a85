package wire

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"filippo.io/edwards25519"
)

const (
	headerKey       = "X-Cortex-Key"
	headerTime      = "X-Cortex-Ts"
	headerNonce     = "X-Cortex-Nonce"
	headerSignature = "X-Cortex-Sig"

	nonceSize = 16

	// MaxSkew is how far a request's time may be from the service's clock.
	MaxSkew = 300 * time.Second
)

// A Signature is what a request's headers claim. It can be read, and refused,
// before any of the body is.
type Signature struct {
	Key   ed25519.PublicKey
	Time  time.Time
	Nonce string

	value []byte
}

// Sign adds the signature headers to r, whose body is body.
func Sign(r *http.Request, body []byte, key ed25519.PrivateKey, now time.Time) {
	nonce := make([]byte, nonceSize)
	rand.Read(nonce)
	s := Signature{Time: now, Nonce: base64.RawURLEncoding.EncodeToString(nonce)}
	r.Header.Set(headerKey, base64.StdEncoding.EncodeToString(key.Public().(ed25519.PublicKey)))
	r.Header.Set(headerTime, strconv.FormatInt(now.Unix(), 10))
	r.Header.Set(headerNonce, s.Nonce)
	r.Header.Set(headerSignature, base64.StdEncoding.EncodeToString(ed25519.Sign(key, s.message(r.Method, r.URL.RequestURI(), body))))
}

// ReadSignature parses the signature headers and checks their time against now.
func ReadSignature(h http.Header, now time.Time) (Signature, error) {
	key, keyErr := decode(h, headerKey, base64.StdEncoding, ed25519.PublicKeySize)
	value, valueErr := decode(h, headerSignature, base64.StdEncoding, ed25519.SignatureSize)
	_, nonceErr := decode(h, headerNonce, base64.RawURLEncoding, nonceSize)
	for _, err := range []error{keyErr, valueErr, nonceErr} {
		if err != nil {
			return Signature{}, err
		}
	}
	seconds, err := strconv.ParseInt(h.Get(headerTime), 10, 64)
	if err != nil || strconv.FormatInt(seconds, 10) != h.Get(headerTime) {
		return Signature{}, fmt.Errorf("the %s header is missing or malformed", headerTime)
	}
	if seconds < now.Add(-MaxSkew).Unix() || seconds > now.Add(MaxSkew).Unix() {
		return Signature{}, errors.New("the request's time is more than 5 minutes from the service's; check the device's clock")
	}
	return Signature{Key: key, Time: time.Unix(seconds, 0), Nonce: h.Get(headerNonce), value: value}, nil
}

// Verify reports whether s signs this request. Target is the path and query as
// they were sent.
func (s Signature) Verify(method, target string, body []byte) bool {
	return !smallOrder(s.Key) && ed25519.Verify(s.Key, s.message(method, target, body), s.value)
}

func (s Signature) message(method, target string, body []byte) []byte {
	return fmt.Appendf(nil, "cortex-cloud-v1\n%s\n%s\n%x\n%d\n%s", method, target, sha256.Sum256(body), s.Time.Unix(), s.Nonce)
}

// smallOrder reports whether anyone could sign for key, or it is no key at all.
func smallOrder(key []byte) bool {
	point, err := new(edwards25519.Point).SetBytes(key)
	return err != nil || point.MultByCofactor(point).Equal(edwards25519.NewIdentityPoint()) == 1
}

// decode accepts one spelling of a value, so that a nonce has no second one.
func decode(h http.Header, name string, encoding *base64.Encoding, size int) ([]byte, error) {
	value, err := encoding.DecodeString(h.Get(name))
	if err != nil || len(value) != size || encoding.EncodeToString(value) != h.Get(name) {
		return nil, fmt.Errorf("the %s header is missing or malformed", name)
	}
	return value, nil
}
