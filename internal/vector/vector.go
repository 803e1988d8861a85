// Package vector stores embeddings in 8 bits a dimension and compares them by
// cosine. For large sets, Codes of 1 bit a dimension find the few vectors that
// are worth comparing.
package vector

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed reports bytes that this package did not write.
var ErrMalformed = errors.New("a stored vector is malformed")

// The stored form is the dimension as a uint32, and then for each chunk its
// largest magnitude and the inverse of its integers' length, as float32s, and
// one int8 a dimension. All numbers are little-endian.
const (
	header      = 4
	chunkHeader = 8
)

// Below this magnitude, the steps of a quantised vector would be denormal.
const smallestPeak = 1e-30

// Stored is the stored form of one memory's vectors, a vector for each chunk of
// its text. The empty Stored has no chunks.
type Stored []byte

// Size returns the length of the stored form of a single vector.
func Size(dim int) int { return header + chunkHeader + dim }

// Encode returns the stored form of chunks, which share one dimension. A chunk
// that is not finite is stored as zeros, which resemble nothing.
func Encode(chunks [][]float32) []byte {
	if len(chunks) == 0 {
		return make([]byte, header)
	}
	dim := len(chunks[0])
	data := make([]byte, header+len(chunks)*(chunkHeader+dim))
	binary.LittleEndian.PutUint32(data, uint32(dim))
	for i, chunk := range chunks {
		quantize(Stored(data).chunk(i), chunk)
	}
	return data
}

func quantize(out []byte, v []float32) {
	peak := largest(v)
	if peak == 0 {
		return
	}
	scale, squares := 127/float64(peak), 0
	values := out[chunkHeader:]
	for i, x := range v {
		n := int(math.RoundToEven(float64(x) * scale))
		values[i] = byte(n)
		squares += n * n
	}
	putFloat(out, peak)
	putFloat(out[4:], float32(1/math.Sqrt(float64(squares))))
}

// largest returns the largest magnitude in v, or 0 if v has no usable direction.
func largest(v []float32) float32 {
	var bits uint32 // magnitudes order as their bits do, with NaN last
	for _, x := range v {
		bits = max(bits, math.Float32bits(x)&^(1<<31))
	}
	if peak := math.Float32frombits(bits); smallestPeak <= peak && peak <= math.MaxFloat32 {
		return peak
	}
	return 0
}

// Decode returns the chunks in data. Encoding them gives the same bytes again.
func Decode(data []byte) ([][]float32, error) {
	s, err := Parse(data)
	if err != nil {
		return nil, err
	}
	chunks := make([][]float32, s.Chunks())
	for i := range chunks {
		chunk := s.chunk(i)
		step := float64(getFloat(chunk)) / 127
		chunks[i] = make([]float32, s.Dim())
		for j, n := range chunk[chunkHeader:] {
			chunks[i][j] = float32(step * float64(int8(n)))
		}
	}
	return chunks, nil
}

// Parse checks the shape of data and returns it, without a copy.
func Parse(data []byte) (Stored, error) {
	if len(data) < header {
		return nil, ErrMalformed
	}
	s := Stored(data)
	if (len(data)-header)%(chunkHeader+s.Dim()) != 0 {
		return nil, ErrMalformed
	}
	for i := range s.Chunks() {
		if inverse := getFloat(s.chunk(i)[4:]); !(0 <= inverse && inverse <= 1) {
			return nil, ErrMalformed
		}
	}
	return s, nil
}

// Dim returns the dimension of the vectors.
func (s Stored) Dim() int {
	if len(s) == 0 {
		return 0
	}
	return int(binary.LittleEndian.Uint32(s))
}

// Chunks returns the number of vectors.
func (s Stored) Chunks() int { return max(len(s)-header, 0) / (chunkHeader + s.Dim()) }

// Unit writes chunk i, scaled to length 1, to out.
func (s Stored) Unit(i int, out []float32) {
	chunk := s.chunk(i)
	inverse := getFloat(chunk[4:])
	for j, n := range chunk[chunkHeader:] {
		out[j] = inverse * float32(int8(n))
	}
}

func (s Stored) chunk(i int) []byte {
	size := chunkHeader + s.Dim()
	return s[header+i*size:][:size]
}

func getFloat(b []byte) float32    { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }
func putFloat(b []byte, x float32) { binary.LittleEndian.PutUint32(b, math.Float32bits(x)) }
