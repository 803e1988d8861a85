package format

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"io"
)

// A Writer writes one file.
type Writer struct {
	out   io.Writer
	chain *chain
	kind  Kind

	block    bytes.Buffer // a snapshot's entries that are not sealed yet
	deflater *flate.Writer
}

// NewWriter starts the named file with its header.
func (k *Keys) NewWriter(out io.Writer, name Name, h *Header) (*Writer, error) {
	w := &Writer{out: out, chain: newChain(k, name), kind: name.Kind}
	w.chain.useKey(h.KeyVersion)
	return w, w.writeJSON(opHeader, h)
}

// Add writes one entry.
func (w *Writer) Add(e *Entry) error {
	if w.kind == Segment {
		return w.writeJSON(opEntry, e)
	}
	if err := encode(&w.block, e); err != nil || w.block.Len() < blockSize {
		return err
	}
	return w.flushBlock()
}

// Close ends the file and returns its last HMAC.
func (w *Writer) Close() ([]byte, error) {
	if err := w.flushBlock(); err != nil {
		return nil, err
	}
	if err := w.writeLine([]byte{opEnd}); err != nil {
		return nil, err
	}
	return bytes.Clone(w.chain.tail[:]), nil
}

func (w *Writer) flushBlock() error {
	if w.block.Len() == 0 {
		return nil
	}
	body := bytes.NewBuffer([]byte{opBlock})
	if w.deflater == nil {
		w.deflater = must(flate.NewWriter(nil, flate.BestSpeed))
	}
	w.deflater.Reset(body)
	_, err := w.block.WriteTo(w.deflater)
	if err := errors.Join(err, w.deflater.Close()); err != nil {
		return err
	}
	return w.writeLine(body.Bytes())
}

func (w *Writer) writeJSON(op byte, v any) error {
	body := bytes.NewBuffer([]byte{op})
	if err := encode(body, v); err != nil {
		return err
	}
	return w.writeLine(body.Bytes())
}

func (w *Writer) writeLine(body []byte) error {
	line := w.chain.seal(body)
	if len(line) >= maxLine {
		return errors.New("an operation is over the limit of 64 MiB")
	}
	_, err := w.out.Write(line)
	return err
}

func encode(out io.Writer, v any) error {
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
