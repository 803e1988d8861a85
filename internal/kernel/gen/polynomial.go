package main

import (
	"math"
	"slices"
)

// interpolate returns the coefficients, lowest first, of the polynomial that
// equals f at the Chebyshev points from lo to hi. Its largest error is close to
// the least possible.
func interpolate(f func(float64) float64, lo, hi float64, degree int) []float64 {
	xs, differences := make([]float64, degree+1), make([]float64, degree+1)
	for i := range xs {
		xs[i] = lo + (hi-lo)*(1-math.Cos(math.Pi*float64(i)/float64(degree)))/2
		differences[i] = f(xs[i])
	}
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			differences[i] = (differences[i] - differences[i-1]) / (xs[i] - xs[i-order])
		}
	}
	// Multiply out Newton's form, from the inside.
	coefficients := make([]float64, degree+1)
	for i, x := range slices.Backward(xs) {
		for j := degree; j > 0; j-- {
			coefficients[j] = coefficients[j-1] - x*coefficients[j]
		}
		coefficients[0] = differences[i] - x*coefficients[0]
	}
	return coefficients
}

func constants(m machine, values []float64) (list []vec) {
	for _, value := range values {
		list = append(list, constant(m, value))
	}
	return list
}

// polynomial sets each dst to the polynomial of its x, side by side.
func polynomial(m machine, dst, x, coefficients []vec) {
	for j, c := range slices.Backward(coefficients) {
		for i := range dst {
			if j == len(coefficients)-1 {
				m.do(move, dst[i], c)
			} else {
				m.horner(dst[i], x[i], c)
			}
		}
	}
}
