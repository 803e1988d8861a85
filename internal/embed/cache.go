package embed

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"cortex/internal/embed/tokenizer"
	"cortex/internal/kernel"
	"cortex/internal/safefile"
)

// A cache file holds a quantised model, in the machine's byte order:
//
//	CRC-32 of all that follows, up to the word table
//	CRC-32 of the word table
//	the header, as a line of JSON
//	the arrays, each starting on a cache line
//
// The word table is most of the file and a text needs a few of its rows, so it
// is checked only when the file's time is not sealTime, which any write changes.
const (
	cacheFile = "cortex-v4-%s.bin" // for each set of kernels; the number changes with the layout
	cacheLine = 64
	sealTime  = 1e9 // in Unix seconds
)

var errStale = errors.New("the cache is stale or damaged")

type header struct {
	Stamp     string // the sizes and times of the source files
	Digest    string // of their content
	Config    config
	Tokenizer tokenizer.Options
	Lengths   []int // of the arrays, in bytes
}

// openWeights maps the cache of the model in folder, and builds it if there is
// none that is sound. It goes beside the model, or, if that folder is read-only,
// in the user's cache folder. Failing both, the model runs from the heap.
func openWeights(folder string, kernels *kernel.Set) (*weights, error) {
	stamp, err := stampFiles(folder)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	name, key := fmt.Sprintf(cacheFile, kernels.Name), sha256.Sum256([]byte(absolute))
	paths := []string{filepath.Join(folder, name), filepath.Join(cacheRoot(), "quantized", fmt.Sprintf("%x", key[:8]), name)}
	for _, path := range paths {
		if w, err := readCache(path, stamp, kernels); err == nil {
			return w, nil
		}
	}
	w, err := quantize(folder, kernels)
	if err != nil {
		return nil, err
	}
	w.Stamp = stamp
	for _, path := range paths {
		if writeCache(path, w) == nil {
			if mapped, err := readCache(path, stamp, kernels); err == nil {
				return mapped, nil
			}
		}
	}
	return w, nil
}

func stampFiles(folder string) (stamp string, err error) {
	for _, name := range []string{configFile, tokenizerFile, weightsFile} {
		info, err := os.Stat(filepath.Join(folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%w: %s has no %s; run `cortex model pull`", ErrMissing, folder, name)
		} else if err != nil {
			return "", fmt.Errorf("open the embedding model: %w", err)
		}
		stamp += fmt.Sprintf("%d@%d ", info.Size(), info.ModTime().UnixNano())
	}
	return stamp, nil
}

func padding(offset int) int { return -offset & (cacheLine - 1) }

func writeCache(path string, w *weights) error {
	h, arrays := w.header, w.arrays()
	for _, a := range arrays {
		h.Lengths = append(h.Lengths, len(a.bytes))
	}
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	sums := make([]byte, 8)
	parts, offset := [][]byte{sums, line, {'\n'}}, len(sums)+len(line)+1
	for _, a := range arrays {
		parts = append(parts, make([]byte, padding(offset)), a.bytes)
		offset += padding(offset) + len(a.bytes)
	}
	binary.NativeEndian.PutUint32(sums[4:], crc32.ChecksumIEEE(w.words))
	front := crc32.ChecksumIEEE(sums[4:])
	for _, part := range parts[1 : len(parts)-1] {
		front = crc32.Update(front, crc32.IEEETable, part)
	}
	binary.NativeEndian.PutUint32(sums, front)

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	err = safefile.Write(path, 0o644, func(file io.Writer) error {
		for _, part := range parts {
			if _, err := file.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		// A file without the seal is as good, only slower to check.
		_ = os.Chtimes(path, time.Time{}, time.Unix(sealTime, 0))
	}
	return err
}

func readCache(path, stamp string, kernels *kernel.Set) (_ *weights, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, unmap, err := mapFile(file, int(info.Size()))
	if err != nil {
		return nil, err
	}
	w, err := parseCache(data, stamp, kernels, info.ModTime().Unix() == sealTime)
	if err != nil {
		return nil, errors.Join(err, unmap())
	}
	w.wordFile = io.NewSectionReader(file, int64(len(data)-len(w.words)), int64(len(w.words)))
	w.release = func() error { return errors.Join(unmap(), file.Close()) }
	return w, nil
}

func parseCache(data []byte, stamp string, kernels *kernel.Set, sealed bool) (*weights, error) {
	var h header
	line, _, _ := bytes.Cut(data[min(8, len(data)):], []byte{'\n'})
	if json.Unmarshal(line, &h) != nil || h.Stamp != stamp || len(h.Lengths) == 0 {
		return nil, errStale
	}
	starts, offset := make([]int, len(h.Lengths)), 8+len(line)+1
	for i, n := range h.Lengths {
		if n < 0 || n > len(data) {
			return nil, errStale
		}
		starts[i] = offset + padding(offset)
		offset = starts[i] + n
	}
	words := starts[len(starts)-1]
	if offset != len(data) || crc32.ChecksumIEEE(data[4:words]) != binary.NativeEndian.Uint32(data) ||
		!sealed && crc32.ChecksumIEEE(data[words:]) != binary.NativeEndian.Uint32(data[4:]) {
		return nil, errStale
	}
	w := newWeights(h, kernels)
	for i, a := range w.arrays() {
		a.set(data[starts[i]:][:h.Lengths[i]])
	}
	return w, nil
}
