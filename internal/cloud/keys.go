package cloud

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"cortex/internal/disclosure"
	"cortex/internal/safefile"
	"cortex/internal/secret"
)

const masterKeySize = 32

// keys derives every key from the master key, and is the store's
// [disclosure.Sealer]. A sealed value is a 12-byte random nonce, the AES-256-GCM
// ciphertext and its tag, under the tenant's key and bound to tenant and row.
type keys struct {
	mu     sync.RWMutex // a request cut off by shutdown may still be running
	master *secret.Buffer
}

// derive returns HMAC-SHA256(master, purpose ‖ 0 ‖ subject).
func (k *keys) derive(purpose, subject string) []byte {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if k.master == nil {
		panic("cloud: the master key is not loaded")
	}
	mac := hmac.New(sha256.New, k.master.Bytes())
	mac.Write([]byte(purpose + "\x00" + subject))
	return mac.Sum(nil)
}

func (k *keys) destroy() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.master.Destroy()
	k.master = nil
}

func (k *keys) cipher(tenant string) cipher.AEAD {
	key := k.derive("seal", tenant)
	defer clear(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		panic(err) // only for a key of another size
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err) // only for another cipher
	}
	return aead
}

func boundTo(tenant, row string) []byte { return []byte("cortex-cloud-v1\x00" + tenant + "\x00" + row) }

func (k *keys) Seal(tenant, row string, plain []byte) []byte {
	return k.cipher(tenant).Seal(nil, nil, plain, boundTo(tenant, row))
}

func (k *keys) Open(tenant, row string, sealed []byte) ([]byte, error) {
	plain, err := k.cipher(tenant).Open(nil, nil, sealed, boundTo(tenant, row))
	if err != nil {
		return nil, errors.New("a sealed value is damaged, or was moved from another row")
	}
	return plain, nil
}

// load reads the master key and checks it against the database's fingerprint.
// Only a database's first start may create the key. The fingerprint's row is
// claimed first, so that replicas which start together take turns.
func (k *keys) load(q *disclosure.SQL, path string, log *slog.Logger) error {
	claimed, err := q.Change(`INSERT INTO cloud_master (id) SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM tenants) ON CONFLICT DO NOTHING`)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && claimed == 0:
		return fmt.Errorf("the master key %s is missing, and this database is sealed with one: put that file back, or name it with --master-key", path)
	case missing:
		if err := createMasterKey(path); err != nil {
			return fmt.Errorf("creating the master key: %w (--master-key names another place)", err)
		}
		log.Info("created the master key; every replica needs this file, and the data is unreadable without it", "file", path)
	case err == nil && info.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows":
		log.Warn("every user of this machine can read the master key; chmod 600 it", "file", path)
	}
	if k.master, err = readMasterKey(path); err != nil {
		return err
	}
	fingerprint := k.derive("fingerprint", "")
	if claimed == 1 {
		return q.Exec(`UPDATE cloud_master SET fingerprint = $1`, fingerprint)
	}
	matches, err := disclosure.Column[int](q.QueryRow(`SELECT COUNT(*) FROM cloud_master WHERE fingerprint = $1`, fingerprint))
	if err == nil && matches == 0 {
		return fmt.Errorf("the master key %s is not the one that this database is sealed with; nothing was changed", path)
	}
	return err
}

func createMasterKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	key := secret.New(masterKeySize)
	defer key.Destroy()
	rand.Read(key.Bytes())
	line := append(hex.AppendEncode(make([]byte, 0, 2*masterKeySize+1), key.Bytes()), '\n')
	defer clear(line)
	return safefile.WriteBytes(path, line, 0o600)
}

func readMasterKey(path string) (*secret.Buffer, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the master key: %w", err)
	}
	defer clear(content)
	key, err := hex.AppendDecode(make([]byte, 0, masterKeySize), bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\uFEFF"))))
	defer clear(key)
	if err != nil || len(key) != masterKeySize {
		return nil, fmt.Errorf("the master key %s must be plain ASCII or UTF-8 text that holds 64 hexadecimal digits and nothing else", path)
	}
	return secret.Copy(key), nil
}
