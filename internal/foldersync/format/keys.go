package format

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"strconv"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"cortex/internal/secret"
)

const (
	keySize = 32
	macSize = sha256.Size

	// MaxKeyVersion is the most that an ENC2 envelope can name.
	MaxKeyVersion = 1<<16 - 1
)

// Stretch derives a group's master key, at the cost of 64 MiB and a tenth of a
// second. The passphrase is normalised because systems compose accents differently.
func Stretch(passphrase, salt []byte) []byte {
	normal := norm.NFC.Append(make([]byte, 0, 3*len(passphrase)), passphrase...)
	defer clear(normal)
	p := fixedParams()
	return argon2.IDKey(normal, salt, p.Time, p.MemoryKiB, p.Parallelism, keySize)
}

// Keys hold a group's master key. The others are derived from it for one file
// at a time.
type Keys struct {
	master *secret.Buffer
	group  string
}

// NewKeys moves the master key of m's group into locked memory.
func NewKeys(m Manifest, master []byte) *Keys {
	return &Keys{secret.Take(master), m.Group()}
}

// Destroy wipes the master key.
func (k *Keys) Destroy() { k.master.Destroy() }

// Sign returns the HMAC that m must carry.
func (k *Keys) Sign(m Manifest) []byte {
	mac := k.mac("manifest")
	mac.Write(m.signed())
	return mac.Sum(nil)
}

// Verify reports whether m was signed with these keys.
func (k *Keys) Verify(m Manifest) bool { return hmac.Equal(k.Sign(m), m.HMAC) }

func (k *Keys) mac(purpose string) hash.Hash {
	key := k.derive(purpose)
	defer clear(key)
	return hmac.New(sha256.New, key)
}

func (k *Keys) cipher(version int) cipher.AEAD {
	key := k.derive("encryption " + strconv.Itoa(version))
	defer clear(key)
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(key))))
}

func (k *Keys) derive(purpose string) []byte {
	master := k.master.Bytes()
	if len(master) != keySize {
		panic("format: the keys were destroyed")
	}
	return must(hkdf.Expand(sha256.New, master, formatName+" "+purpose, keySize))
}

// must is for calls that fail only on a wrong size, and ours are constants.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
