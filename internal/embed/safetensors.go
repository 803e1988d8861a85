package embed

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxTensorHeader is far above the few dozen kilobytes that an encoder needs.
const maxTensorHeader = 4 << 20

// tensors reads a safetensors file: the length of a JSON table, the table, and
// the values. The first failure sticks in err, and later reads yield nothing.
type tensors struct {
	values *io.SectionReader
	table  map[string]tensorInfo
	err    error
}

type tensorInfo struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func openTensors(file io.ReaderAt, size int64) (*tensors, error) {
	var prefix [8]byte
	_, err := file.ReadAt(prefix[:], 0)
	length := binary.LittleEndian.Uint64(prefix[:])
	if err != nil || length > maxTensorHeader || int64(length) > size-8 {
		return nil, errors.New("not a safetensors file")
	}
	start := 8 + int64(length)
	t := &tensors{values: io.NewSectionReader(file, start, size-start)}
	return t, json.NewDecoder(io.NewSectionReader(file, 8, int64(length))).Decode(&t.table)
}

// rows calls f with successive runs of whole rows of a float32 tensor, so that a
// large one is never in memory at once.
func (t *tensors) rows(name string, shape []int, f func([]float32)) {
	if t.err != nil {
		return
	}
	info, ok := t.table[name]
	width, size := shape[len(shape)-1], int64(4)
	for _, n := range shape {
		size *= int64(n)
	}
	start := info.Offsets[0]
	switch {
	case !ok:
		t.err = fmt.Errorf("%s is missing", name)
	case info.Type != "F32" || !slices.Equal(info.Shape, shape):
		t.err = fmt.Errorf("%s is %q %v, not F32 %v", name, info.Type, info.Shape, shape)
	case start < 0 || start > t.values.Size()-size:
		t.err = fmt.Errorf("the file ends before %s does", name)
	}
	if t.err != nil {
		return
	}
	raw := make([]byte, min(size, int64(256*4*width)))
	values := make([]float32, len(raw)/4)
	for done := int64(0); done < size; done += int64(len(raw)) {
		raw = raw[:min(int64(len(raw)), size-done)]
		if _, t.err = t.values.ReadAt(raw, start+done); t.err != nil {
			return
		}
		values = values[:len(raw)/4]
		for i := range values {
			v := math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
			if !(-1e6 < v && v < 1e6) {
				t.err = fmt.Errorf("%s holds %g, which is no weight", name, v)
				return
			}
			values[i] = v
		}
		f(values)
	}
}

// all returns the whole of a float32 tensor.
func (t *tensors) all(name string, shape ...int) (values []float32) {
	t.rows(name, shape, func(rows []float32) { values = append(values, rows...) })
	return values
}
