package vector

import "math"

// A Query is a vector prepared for many comparisons. It is for one goroutine.
type Query struct {
	unit   []float32
	values []int16 // finer than a stored vector, so that only one side adds error
	step   float32 // of values
	table  *table  // made by the first scan
}

// NewQuery prepares v. A v that is zero or not finite resembles nothing.
func NewQuery(v []float32) *Query {
	q := &Query{unit: make([]float32, len(v)), values: make([]int16, len(v))}
	peak := float64(largest(v))
	if peak == 0 {
		return q
	}
	var squares float64
	for _, x := range v {
		squares += float64(x) * float64(x)
	}
	length := math.Sqrt(squares)
	levels := float64(min(math.MaxInt16, math.MaxInt32/(128*len(v)))) // a dot product fits an int32
	inverse, scale := 1/length, levels/peak
	for i, x := range v {
		q.unit[i] = float32(float64(x) * inverse)
		q.values[i] = int16(math.RoundToEven(float64(x) * scale))
	}
	q.step = float32(inverse / scale)
	return q
}

// Dim returns the dimension of the query.
func (q *Query) Dim() int { return len(q.values) }

// Similarity returns the cosine between q and the closest chunk of s. It
// reports false if s has no chunk of q's dimension.
func (q *Query) Similarity(s Stored) (float32, bool) {
	if s.Dim() != q.Dim() || len(s) <= header {
		return 0, false
	}
	best, size := float32(-1), chunkHeader+q.Dim()
	for rest := s[header:]; len(rest) >= size; rest = rest[size:] {
		if cosine := float32(dot(q.values, rest[chunkHeader:size])) * q.step * getFloat(rest[4:]); cosine > best {
			best = cosine
		}
	}
	return min(best, 1), true
}

// dot returns the dot product of q and the int8s in v.
func dot(q []int16, v []byte) int32 {
	n := len(q) &^ 15
	if n == 0 {
		return dotPortable(q, v)
	}
	return dotKernel(q[:n], v[:n]) + dotPortable(q[n:], v[n:])
}

func dotPortable(q []int16, v []byte) (sum int32) {
	v = v[:len(q)]
	for i, x := range q {
		sum += int32(x) * int32(int8(v[i]))
	}
	return sum
}

func dotFloats(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	b = b[:len(a)]
	for len(a) >= 4 && len(b) >= 4 {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
		a, b = a[4:], b[4:]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}
