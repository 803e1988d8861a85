// Package format reads and writes the bytes of a sync folder, and defines how
// two accounts of one memory merge. docs/sync-format.md is its specification.
//
// Whoever controls the folder may write anything there, so nothing is decoded
// before it is authenticated, the manifest's few fields apart.
package format

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	formatName    = "cortex-sync-v2"
	rustFormat    = "cortex-sync-v1"
	schemaVersion = 1
	saltSize      = 16
)

// ErrRustFolder means that a manifest was written by the Rust Cortex.
var ErrRustFolder = errors.New("the folder belongs to the Rust Cortex, whose sync format this program does not read. " +
	"To switch: on each device run `cortex import ~/.cortex/memory.db`, move this folder away, and run `cortex sync enable`")

// A Manifest founds a group: the devices that share one passphrase.
type Manifest struct {
	Version       string    `json:"version"`
	SchemaVersion int       `json:"schema_version"`
	KDF           string    `json:"kdf"`
	KDFParams     KDFParams `json:"kdf_params"`
	Salt          []byte    `json:"salt"`
	HMAC          []byte    `json:"hmac"`
}

// KDFParams are the costs of Argon2id. Only one set is accepted, so that a
// forged manifest can neither cheapen the key nor exhaust a device.
type KDFParams struct {
	Time        uint32 `json:"time_cost"`
	MemoryKiB   uint32 `json:"mem_cost"`
	Parallelism uint8  `json:"parallelism"`
}

func fixedParams() KDFParams { return KDFParams{Time: 3, MemoryKiB: 64 * 1024, Parallelism: 1} }

// NewManifest returns the manifest of a new group, yet to be signed.
func NewManifest() Manifest {
	salt := make([]byte, saltSize)
	rand.Read(salt)
	return Manifest{Version: formatName, SchemaVersion: schemaVersion, KDF: "argon2id", KDFParams: fixedParams(), Salt: salt}
}

// ParseManifest checks all of a manifest but its HMAC, which needs the keys.
func ParseManifest(data []byte) (Manifest, error) {
	var m Manifest
	err := json.Unmarshal(data, &m)
	switch {
	case m.Version == rustFormat:
		return m, ErrRustFolder
	case err != nil:
		return m, errors.New("it is incomplete or damaged")
	case m.Version != formatName || m.SchemaVersion != schemaVersion:
		return m, fmt.Errorf("it has format %.40q, schema %d, so it was altered or needs a newer Cortex", m.Version, m.SchemaVersion)
	case m.KDF != "argon2id" || m.KDFParams != fixedParams() || len(m.Salt) != saltSize:
		return m, errors.New("its key derivation (KDF) settings were tampered with")
	case len(m.HMAC) != macSize:
		return m, errors.New("its HMAC is missing, so it was tampered with")
	}
	return m, nil
}

// Encode returns the content of manifest.json.
func (m Manifest) Encode() []byte {
	data, _ := json.MarshalIndent(m, "", "  ") // strings, integers and bytes always encode
	return append(data, '\n')
}

// Equal reports whether two parsed manifests are the same.
func (m Manifest) Equal(other Manifest) bool {
	return bytes.Equal(m.Salt, other.Salt) && bytes.Equal(m.HMAC, other.HMAC)
}

// Group returns the group's id.
func (m Manifest) Group() string { return hex.EncodeToString(m.Salt) }

// Tag returns the start of the group's id, which is part of each file's name.
func (m Manifest) Tag() string { return m.Group()[:tagLength] }

func (m Manifest) signed() []byte {
	p := m.KDFParams
	return fmt.Appendf(nil, "%s %d %s %d %d %d %s", m.Version, m.SchemaVersion, m.KDF, p.Time, p.MemoryKiB, p.Parallelism, m.Group())
}
