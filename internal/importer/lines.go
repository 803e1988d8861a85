package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// lines reads JSON Lines. A bad line costs only itself.
func (s *source) lines(r io.Reader) error {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, headSize), maxRecord)
	n := 1
	for ; scanner.Scan(); n++ {
		// Files that were joined end to end have a byte-order mark in the middle.
		raw := bytes.Trim(scanner.Bytes(), " \t\r\ufeff")
		if len(raw) == 0 {
			continue
		}
		s.place = fmt.Sprintf("line %d", n)
		if err := s.settle(s.line(raw)); err != nil {
			return err
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w", n, errTooLarge)
	}
	return scanner.Err()
}

func (s *source) line(raw []byte) error {
	err := read(raw, s.transcriptLine)
	switch {
	case err == nil || halted(err) || !jsontext.Value(raw).IsValid(lenient()):
		return err
	case !s.transcript.seen:
		return s.record("", raw)
	}
	// A transcript's other lines use the same names for other things.
	if kind := string(members(raw)["type"]); kind != "" && kind != `"user"` && kind != `"assistant"` {
		return nil
	}
	return err
}
