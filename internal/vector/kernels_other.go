//go:build !amd64 && !arm64

package vector

func scanKernel(signs, sums, totals []byte) { scanPortable(signs, sums, totals) }

func dotKernel(q []int16, v []byte) int32 { return dotPortable(q, v) }
