package vector

// Every arm64 processor has NEON, so there is nothing to choose.

//go:noescape
func scanKernel(signs, sums, totals []byte)

// dotKernel takes a length that is a positive multiple of 16.
//
//go:noescape
func dotKernel(q []int16, v []byte) int32
