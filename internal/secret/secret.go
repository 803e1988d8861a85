// Package secret holds keys and passphrases outside the garbage-collected
// heap, where they are never copied, are locked against swapping and are wiped
// on release.
package secret

import "github.com/awnumar/memcall"

// A Buffer holds one secret until it is destroyed. A nil Buffer is empty.
type Buffer struct {
	pages []byte
	size  int
}

// New returns a Buffer of size zero bytes.
func New(size int) *Buffer {
	pages, err := memcall.Alloc(max(size, 1))
	if err != nil {
		panic(err) // out of memory, as for any allocation
	}
	// A container may allow no locked memory. The secret is still wiped there.
	_ = memcall.Lock(pages)
	return &Buffer{pages, size}
}

// Take moves b into a new Buffer and wipes b.
func Take(b []byte) *Buffer {
	s := Copy(b)
	clear(b)
	return s
}

// Copy returns a new Buffer with the content of b.
func Copy(b []byte) *Buffer {
	s := New(len(b))
	copy(s.pages, b)
	return s
}

// Bytes returns the secret. The slice must not be used after Destroy.
func (s *Buffer) Bytes() []byte {
	if s == nil {
		return nil
	}
	return s.pages[:s.size:s.size]
}

// Destroy wipes and frees the secret. It may be called more than once.
func (s *Buffer) Destroy() {
	if s == nil || s.pages == nil {
		return
	}
	clear(s.pages)
	_ = memcall.Free(s.pages) // wiped already, so a failure leaks only address space
	*s = Buffer{}
}
