package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex/internal/memory"
)

// headSize is how much of a file decides how it is read.
const headSize = 64 << 10

var errNotUTF8 = errors.New("the text is not UTF-8, nor UTF-16 with a byte-order mark; save the file as UTF-8")

// Path imports a file, a zip file or a folder. An error that matches
// [memory.ErrInvalid] names what could not be read; the rest went to the sink.
func (im *Importer) Path(name string) error {
	before := im.Files
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return memory.Invalidf("%w", err)
	case info.IsDir():
		err = im.folder(os.DirFS(name), ".", name, 0)
	default:
		err = im.entry(func() (fs.File, error) { return os.Open(name) }, name, 0)
	}
	return im.conclude(name, before, err)
}

// Stream imports JSON or JSON Lines from r, with errors as [Importer.Path].
func (im *Importer) Stream(name string, r io.Reader) error {
	before := im.Files
	s := &source{Importer: im, name: name}
	return im.conclude(name, before, s.run(func() error { return s.text(r) }))
}

func (im *Importer) conclude(name string, filesBefore int, err error) error {
	failures := im.failures
	im.failures = nil
	if h, ok := errors.AsType[halt](err); ok {
		return h.error
	}
	if err == nil && failures == nil && im.Files == filesBefore {
		err = fmt.Errorf("%w: no file in it is of a known kind", errUnknown)
	}
	if errors.Is(err, errUnknown) {
		err = fmt.Errorf("%w. %s", err, supported)
	}
	if err != nil {
		failures = append(failures, fmt.Errorf("%s: %w", name, err))
	}
	if failures == nil {
		return nil
	}
	return memory.Invalidf("%w", errors.Join(failures...))
}

// entry reads one file, which lies within depth zip files.
func (im *Importer) entry(open func() (fs.File, error), name string, depth int) error {
	f, err := open()
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	r := bufio.NewReader(f)
	magic, _ := r.Peek(16)
	s := &source{Importer: im, name: name, size: info.Size(), modified: info.ModTime()}
	if s.modified.Before(time.Unix(0, 0).AddDate(11, 0, 0)) { // how zip files say "undated"
		s.modified = time.Time{}
	}
	disk, onDisk := f.(*os.File)
	onDisk = onDisk && info.Mode().IsRegular()
	isZip := bytes.HasPrefix(magic, []byte("PK\x03\x04")) || bytes.HasPrefix(magic, []byte("PK\x05\x06"))
	switch {
	case isZip && onDisk:
		return im.zip(disk, info.Size(), name, depth+1)
	case isZip:
		return im.innerZip(r, name, depth+1)
	case string(magic) != "SQLite format 3\x00":
		return s.run(func() error { return s.text(r) })
	case !onDisk:
		return errors.New("a database can only be read from a folder; unpack it and import that file")
	}
	return s.run(func() error { return s.originalDatabase(disk.Name()) })
}

// run reads the source. If nothing in it is recognised, one error stands for
// all its skipped records.
func (s *source) run(read func() error) error {
	s.current = s
	skipped, named := s.Skipped, len(s.Skips)
	err := read()
	if s.format != "" || halted(err) {
		return err
	}
	s.Skipped, s.Skips = skipped, s.Skips[:named]
	switch {
	case err != nil && !errors.Is(err, errUnknown):
		return err
	case s.doubt != nil:
		return s.doubt
	}
	return cmp.Or(err, errUnknown)
}

// counter counts a file's own bytes, for progress.
type counter struct {
	io.Reader
	count *int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	*c.count += int64(n)
	return n, err
}

func decoded(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headSize)
}

func (s *source) text(file io.Reader) error {
	r := decoded(counter{bufio.NewReaderSize(file, headSize), &s.consumed})
	head, err := r.Peek(headSize)
	if err != nil && err != io.EOF {
		return err
	}
	whole := err == io.EOF
	head = bytes.TrimSpace(head)
	ext := extension(s.name)
	switch {
	case bytes.IndexByte(head, 0) >= 0 && (isNote(ext) || isJSON(ext)):
		return errNotUTF8
	case len(head) == 0 && whole:
		return fmt.Errorf("%w: the file is empty", errUnknown)
	case isNote(ext) && (ext != ".txt" || !opensObject(head)):
		return s.note(r)
	case len(head) > 0 && head[0] != '{' && head[0] != '[' && !isJSON(ext):
		return errUnknown
	}
	first, _, _ := bytes.Cut(head, []byte("\n"))
	switch keys := members(first); {
	case string(keys["format"]) == `"cortex-backup"`:
		s.recognise("Cortex backup")
		return s.sink.Backup(r)
	case ext == ".jsonl" || ext == ".ndjson" || keys["type"] != nil && first[len(first)-1] == '}':
		return s.lines(r)
	}
	return s.json(r)
}

// opensObject reports whether text begins as an object, or a list of them, does.
func opensObject(text []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(text, "[ \t\r\n"), []byte("{"))
	return ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func isNote(ext string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ".text"}, ext)
}

func isJSON(ext string) bool { return ext == ".json" || ext == ".jsonl" || ext == ".ndjson" }
