package foldersync

import (
	"crypto/sha256"
	"slices"
	"testing"
	"time"

	"cortex/internal/foldersync/format"
)

// CheapKeys replaces Argon2id until the test ends, and returns its stand-in.
// No real device could open a folder that is made meanwhile.
func CheapKeys(t testing.TB) func(passphrase, salt []byte) []byte {
	stretch = func(passphrase, salt []byte) []byte {
		sum := sha256.Sum256(slices.Concat(passphrase, salt))
		return sum[:]
	}
	t.Cleanup(func() { stretch = format.Stretch })
	return stretch
}

// SetClocks gives each archive, by path, its own time until the test ends.
func SetClocks(t testing.TB, now func(path string) time.Time) {
	real := wallClock
	wallClock = func(a Archive) time.Time { return now(a.Path()) }
	t.Cleanup(func() { wallClock = real })
}

var CheckStrength = checkStrength
