package kernel

// AMD's cores have two pipes that multiply and two that only add, which a
// matrix product leaves idle. Winograd's identity (1968) gives them a share:
//
//	a₀w₀ + a₁w₁ = (a₀+w₁)(a₁+w₀) - a₀a₁ - w₀w₁
//
// The last two terms depend on the row or the column alone, so they are summed
// once and subtracted. The result is exact, but each sum must fit in a byte, so
// activations and weights have seven bits.
//
// A step is four values of a row. Of every eight steps the first six are paired
// like this and two are multiplied directly, which keeps all four pipes busy.
// The instruction wants one factor unsigned and one signed. With z for the
// activations' zero, w₁ is therefore stored plus z and w₀ minus z, and the
// first factor comes out 2z too large.

// pairWeights puts a column's weights into that form, and returns what their
// sums start from.
func pairWeights(column []byte, zero int32) (start int32) {
	const step, paired, period = 4, 24, 32
	for d, v := range column {
		w := int32(int8(v))
		switch {
		case d%period >= paired:
			start -= zero * w
		case d/step%2 == 0:
			start -= w * (int32(int8(column[d+step])) + 2*zero)
			column[d] -= byte(zero)
		default:
			column[d] += byte(zero)
		}
	}
	return start
}
