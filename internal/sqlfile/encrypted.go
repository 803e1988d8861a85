package sqlfile

import (
	"bytes"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
	"github.com/ncruces/go-sqlite3/vfs/adiantum"
	"golang.org/x/crypto/argon2"
	cipher "lukechampine.com/adiantum"
	"lukechampine.com/adiantum/hbsh"

	"cortex/internal/secret"
)

// An encrypted file is a header of HeaderSize bytes, then the database with
// each 4 KiB block under Adiantum. The header is the magic line, a 16-byte
// salt, a 32-byte check value and zeros. Argon2id (time 3, 64 MiB, 4 lanes)
// turns the passphrase into a master key, from which HKDF-SHA256 expands the
// check value and the block key. Other parameters would be another magic line.
const (
	HeaderSize = 4096

	magicPrefix = "cortex encrypted archive "
	magic       = magicPrefix + "v1\n"
	saltSize    = 16
	keySize     = 32
)

// ErrPassphrase means that a passphrase is not the file's.
var ErrPassphrase = errors.New("wrong passphrase")

// IsEncrypted reports whether a file that begins with start is encrypted.
func IsEncrypted(start []byte) bool { return bytes.HasPrefix(start, []byte(magicPrefix)) }

// A Key opens one encrypted database. A nil Key opens an unencrypted one.
type Key struct {
	header []byte
	key    *secret.Buffer
	vfs    string
}

// NewKey returns the key for a new file, which must begin with its Header.
func NewKey(passphrase []byte) (*Key, error) {
	salt := make([]byte, saltSize)
	rand.Read(salt)
	return deriveKey(passphrase, salt)
}

// Unlock returns the key of the file that has this header.
func Unlock(header, passphrase []byte) (*Key, error) {
	if len(header) < HeaderSize || !bytes.HasPrefix(header, []byte(magic)) {
		return nil, errors.New("its encryption header is damaged or from a newer Cortex; upgrade Cortex or restore a backup")
	}
	k, err := deriveKey(passphrase, header[len(magic):][:saltSize])
	if err != nil {
		return nil, err
	}
	if n := len(magic) + saltSize + keySize; subtle.ConstantTimeCompare(k.header[:n], header[:n]) != 1 {
		k.Destroy()
		return nil, ErrPassphrase
	}
	return k, nil
}

func deriveKey(passphrase, salt []byte) (*Key, error) {
	master := argon2.IDKey(passphrase, salt, 3, 64*1024, 4, keySize)
	defer clear(master)
	keys, err := hkdf.Expand(sha256.New, master, magic, 2*keySize)
	if err != nil {
		return nil, err
	}
	k := &Key{header: make([]byte, HeaderSize), key: secret.Take(keys[keySize:]), vfs: plainVFS + rand.Text()}
	copy(k.header, magic+string(salt)+string(keys[:keySize]))
	vfs.Register(k.vfs, privateVFS{adiantum.Wrap(headedVFS{vfs.Find("")}, blockCipher{k.key})})
	return k, nil
}

// Header returns the bytes that the file begins with.
func (k *Key) Header() []byte {
	if k == nil {
		return nil
	}
	return k.header
}

// URI returns the SQLite URI of the database at path under this key.
func (k *Key) URI(path string) string {
	if k == nil {
		return URI(path)
	}
	return uri(path, k.vfs) + "&textkey=" + keyPlaceholder
}

// Destroy wipes the key. Its connections must be closed first.
func (k *Key) Destroy() {
	if k != nil {
		vfs.Unregister(k.vfs)
		k.key.Destroy()
	}
}

// keyPlaceholder makes the Adiantum VFS ask blockCipher for the key, which so
// stays out of the URI and out of SQLite's memory.
const keyPlaceholder = "held"

type blockCipher struct{ key *secret.Buffer }

func (c blockCipher) HBSH(key []byte) *hbsh.HBSH { return cipher.New(key) }

func (c blockCipher) KDF(text string) []byte {
	if text == keyPlaceholder {
		return c.key.Bytes()
	}
	key := make([]byte, keySize) // for a temporary file
	rand.Read(key)
	return key
}

// headedVFS hides the header from the layers above it.
type headedVFS struct{ vfs.VFS }

func (v headedVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, flags, err := vfsutil.WrapOpenFilename(v.VFS, name, flags)
	if err == nil && flags&vfs.OPEN_MAIN_DB != 0 {
		file = headedFile{file}
	}
	return file, flags, err
}

type headedFile struct{ vfs.File }

func (f headedFile) ReadAt(p []byte, at int64) (int, error)  { return f.File.ReadAt(p, at+HeaderSize) }
func (f headedFile) WriteAt(p []byte, at int64) (int, error) { return f.File.WriteAt(p, at+HeaderSize) }
func (f headedFile) Truncate(size int64) error               { return f.File.Truncate(size + HeaderSize) }

func (f headedFile) Size() (int64, error) {
	size, err := f.File.Size()
	return max(size-HeaderSize, 0), err
}

// The optional methods that WAL mode depends on are passed on.

func (f headedFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }
func (f headedFile) LockState() vfs.LockLevel       { return vfsutil.WrapLockState(f.File) }
func (f headedFile) HasMoved() (bool, error)        { return vfsutil.WrapHasMoved(f.File) }

// DeviceCharacteristics hides batch writes, which are not.
func (f headedFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return f.File.DeviceCharacteristics() &^ vfs.IOCAP_BATCH_ATOMIC
}
