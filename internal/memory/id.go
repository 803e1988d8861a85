package memory

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"time"
)

// NewID returns a version 7 UUID. Such ids sort by time, which keeps the
// archive's id index compact.
func NewID() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	rand.Read(id[6:])
	return formatID(id, 7)
}

// IDFor returns the version 8 UUID that always stands for origin, so that
// importing the same record twice yields the same memory.
func IDFor(origin string) string {
	sum := sha256.Sum256([]byte("cortex origin\x00" + origin))
	return formatID([16]byte(sum[:]), 8)
}

func formatID(id [16]byte, version byte) string {
	id[6] = id[6]&0x0f | version<<4
	id[8] = id[8]&0x3f | 0x80
	var h [32]byte
	hex.Encode(h[:], id[:])
	return string(h[:8]) + "-" + string(h[8:12]) + "-" + string(h[12:16]) + "-" + string(h[16:20]) + "-" + string(h[20:])
}

// IsID reports whether s is a UUID in lower case.
func IsID(s string) bool {
	if len(s) != 36 {
		return false
	}
	for i, c := range []byte(s) {
		dash := i == 8 || i == 13 || i == 18 || i == 23
		digit := '0' <= c && c <= '9' || 'a' <= c && c <= 'f'
		if dash && c != '-' || !dash && !digit {
			return false
		}
	}
	return true
}
