package format

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
)

// A Summary describes a file that is authentic and whole.
type Summary struct {
	Header
	Tail []byte `json:"tail"` // its last HMAC
}

// Read authenticates the named file and calls visit with each entry. Entries
// come before the file is known to be whole; with a nil visit, Read only
// checks that. A failure of the file itself is [ErrIncomplete] or [ErrTampered].
func (k *Keys) Read(in io.Reader, name Name, visit func(*Entry) error) (*Summary, error) {
	var (
		s     Summary
		c     = newChain(k, name)
		lines = bufio.NewScanner(in)
		cut   bool // the line has no line feed
	)
	lines.Buffer(nil, maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		cut = n > 0 && data[n-1] != '\n'
		return n, line, err
	})
	for lines.Scan() {
		if s.Tail != nil {
			return nil, tamperedf("something was added after its end")
		}
		body, err := c.open(lines.Bytes())
		if err != nil && cut {
			break
		}
		if err == nil {
			err = s.take(c, body, visit)
		}
		if err != nil {
			return nil, err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, tamperedf("line %d is over the limit of 64 MiB", c.lines+1)
	case err != nil:
		return nil, err
	case s.Tail == nil:
		return nil, ErrIncomplete
	}
	return &s, nil
}

// take interprets the body of the line that c has just opened.
func (s *Summary) take(c *chain, body []byte, visit func(*Entry) error) error {
	op, data := body[0], body[1:]
	switch {
	case c.lines == 1:
		if op != opHeader || json.Unmarshal(data, &s.Header) != nil || s.KeyVersion != c.version {
			return tamperedf("its header is not valid")
		}
	case op == opEnd:
		s.Tail = bytes.Clone(c.tail[:])
	case op != opEntry && op != opBlock:
		return tamperedf("line %d is an unknown operation", c.lines)
	case visit == nil:
	case op == opEntry:
		return decodeEntry(data, visit)
	default:
		return decodeBlock(data, visit)
	}
	return nil
}

func decodeBlock(data []byte, visit func(*Entry) error) error {
	var block bytes.Buffer
	n, err := block.ReadFrom(io.LimitReader(flate.NewReader(bytes.NewReader(data)), maxLine))
	if err != nil || n == maxLine {
		return tamperedf("a block does not inflate")
	}
	for line := range bytes.Lines(block.Bytes()) {
		if err := decodeEntry(line, visit); err != nil {
			return err
		}
	}
	return nil
}

func decodeEntry(data []byte, visit func(*Entry) error) error {
	var e Entry
	if err := json.Unmarshal(data, &e); err != nil {
		return tamperedf("an entry is not valid JSON")
	}
	return visit(&e)
}
