package format

import (
	"bytes"
	"crypto/cipher"
	"crypto/hmac"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
)

var (
	// ErrIncomplete means that a file ends early, as one does while it downloads.
	ErrIncomplete = errors.New("incomplete")
	// ErrTampered means that a file holds something that no device of the
	// group wrote in that place.
	ErrTampered = errors.New("damaged or tampered with")
)

func tamperedf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTampered, fmt.Sprintf(format, args...))
}

// A chain seals or opens the lines of one file, in order. A line's HMAC covers
// its place and the HMAC before it.
type chain struct {
	keys    *Keys
	place   string // the associated data, but for the line's number
	version int
	cipher  cipher.AEAD
	mac     hash.Hash
	lines   int
	tail    [macSize]byte
}

func newChain(keys *Keys, n Name) *chain {
	place := fmt.Sprintf("%s %s %s %s %s %d", formatName, keys.group, n.Kind, n.Device, n.Writer, n.Number)
	return &chain{keys: keys, place: place, mac: keys.mac("operation")}
}

func (c *chain) useKey(version int) { c.version, c.cipher = version, c.keys.cipher(version) }

// nextPlace returns the associated data of the next line.
func (c *chain) nextPlace() []byte {
	c.lines++
	return fmt.Appendf(nil, "%s %d\n", c.place, c.lines)
}

func (c *chain) link(place, body []byte) []byte {
	c.mac.Reset()
	c.mac.Write(place)
	c.mac.Write(c.tail[:])
	c.mac.Write(body)
	return c.mac.Sum(c.tail[:0])
}

// seal returns the next line, with its line feed.
func (c *chain) seal(body []byte) []byte {
	place := c.nextPlace()
	return c.envelope(place, append(bytes.Clone(c.link(place, body)), body...))
}

func (c *chain) envelope(place, plaintext []byte) []byte {
	prefix, sealed := "ENC1:", []byte(nil)
	if c.version > 0 {
		prefix, sealed = "ENC2:", binary.LittleEndian.AppendUint16(nil, uint16(c.version))
	}
	sealed = c.cipher.Seal(sealed, nil, plaintext, place)
	return append(base64.StdEncoding.AppendEncode([]byte(prefix), sealed), '\n')
}

// open returns the body of the next line. The first line sets the key version.
func (c *chain) open(line []byte) ([]byte, error) {
	place := c.nextPlace()
	version, sealed, ok := parseEnvelope(line)
	if !ok {
		return nil, tamperedf("line %d is not an encrypted envelope", c.lines)
	}
	if c.cipher == nil {
		c.useKey(version)
	}
	plaintext, err := c.cipher.Open(sealed[:0], nil, sealed, place)
	if err != nil || version != c.version {
		return nil, tamperedf("line %d fails authentication", c.lines)
	}
	if len(plaintext) <= macSize || !hmac.Equal(plaintext[:macSize], c.link(place, plaintext[macSize:])) {
		return nil, tamperedf("line %d has no valid HMAC", c.lines)
	}
	return plaintext[macSize:], nil
}

func parseEnvelope(line []byte) (version int, sealed []byte, ok bool) {
	prefix, encoded, _ := bytes.Cut(line, []byte(":"))
	sealed, err := base64.StdEncoding.Strict().AppendDecode(nil, encoded)
	switch {
	case err != nil:
	case string(prefix) == "ENC1":
		return 0, sealed, true
	case string(prefix) == "ENC2" && len(sealed) >= 2:
		version = int(binary.LittleEndian.Uint16(sealed))
		return version, sealed[2:], version > 0
	}
	return 0, nil, false
}
