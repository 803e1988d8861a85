package index

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
)

// A hash stands for a term or for the value of an attribute. At 64 bits, two
// among a hundred million collide less than once in three thousand archives.
type hash = uint64

// A field keeps equal strings apart: the tag "work" is not the word "work".
// Attributes are posted like words, which is how filters find their rows.
type field byte

const (
	wordField field = iota
	namespaceField
	tagField
	channelField
	personField
	speakerField
	conversationField
	privacyField
)

// A hasher is CBC-MAC under AES with the length first, which makes it a
// pseudorandom function, and takes one AES block for most words. A copy may be
// used by another goroutine.
type hasher struct {
	cipher cipher.Block
	state  [aes.BlockSize]byte
}

func newHasher(archiveKey []byte) hasher {
	key := sha256.Sum256(append([]byte("cortex index terms"), archiveKey...))
	block, _ := aes.NewCipher(key[:16]) // the size is valid
	return hasher{cipher: block}
}

func (h *hasher) sum(f field, value []byte) hash {
	state := h.state[:]
	clear(state)
	binary.LittleEndian.PutUint32(state, uint32(len(value))<<3|uint32(f))
	value = value[copy(state[4:], value):]
	h.cipher.Encrypt(state, state)
	for len(value) > 0 {
		value = value[subtle.XORBytes(state, state, value):]
		h.cipher.Encrypt(state, state)
	}
	return binary.LittleEndian.Uint64(state)
}
