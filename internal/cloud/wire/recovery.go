package wire

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// crockford leaves out the letters that people mistake for digits.
const crockford = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

// RecoveryCode returns the 120-bit code that deletes the tenant of key. It is
// derived one way, so the device can show it again and it signs nothing.
func RecoveryCode(key ed25519.PrivateKey) string {
	mac := hmac.New(sha256.New, key[:ed25519.SeedSize])
	mac.Write([]byte("cortex-cloud recovery code"))
	letters := base32.NewEncoding(crockford).EncodeToString(mac.Sum(nil)[:15])
	var groups []string
	for ; letters != ""; letters = letters[4:] {
		groups = append(groups, letters[:4])
	}
	return strings.Join(groups, "-")
}

// HashRecoveryCode returns what the service keeps of a code. It forgives what
// copying from paper does: case, spacing, dashes, O for 0, and I or L for 1.
func HashRecoveryCode(code string) []byte {
	sum := sha256.Sum256([]byte(strings.Map(func(r rune) rune {
		switch r = unicode.ToUpper(r); {
		case r == 'O':
			return '0'
		case r == 'I' || r == 'L':
			return '1'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, norm.NFKC.String(code))))
	return sum[:]
}
