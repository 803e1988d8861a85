package cortex

import (
	"context"
	"errors"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// Encrypt converts the archive at path so that it opens only with the
// passphrase. No other program may have it open. A crash at any point leaves
// one whole archive, converted or not.
func Encrypt(ctx context.Context, path string, passphrase []byte) error {
	if len(passphrase) == 0 {
		return memory.Invalidf("the passphrase is empty")
	}
	db, err := store.Open(ctx, path, nil)
	if errors.Is(err, ErrEncrypted) {
		return memory.Invalidf("%s is encrypted already; to change its passphrase, decrypt it first", path)
	} else if err != nil {
		return err
	}
	return db.Convert(ctx, passphrase)
}

// Decrypt undoes [Encrypt], as safely. It calls passphrase as [Open] does.
func Decrypt(ctx context.Context, path string, passphrase func() ([]byte, error)) error {
	db, err := store.Open(ctx, path, passphrase)
	if err != nil {
		return err
	}
	if !db.Encrypted() {
		db.Close()
		return memory.Invalidf("%s is not encrypted", path)
	}
	return db.Convert(ctx, nil)
}
