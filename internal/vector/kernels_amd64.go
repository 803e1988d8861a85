package vector

import "golang.org/x/sys/cpu"

var (
	hasAVX2   = cpu.X86.HasAVX2
	hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW
)

func scanKernel(signs, sums, totals []byte) {
	switch {
	case hasAVX512:
		scanAVX512(signs, sums, totals)
	case hasAVX2:
		scanAVX2(signs, sums, totals)
	default:
		scanPortable(signs, sums, totals)
	}
}

// dotKernel takes a length that is a positive multiple of 16. It waits on
// memory, so wider registers gain nothing.
func dotKernel(q []int16, v []byte) int32 {
	if hasAVX2 {
		return dotAVX2(q, v)
	}
	return dotPortable(q, v)
}

//go:noescape
func scanAVX512(signs, sums, totals []byte)

//go:noescape
func scanAVX2(signs, sums, totals []byte)

//go:noescape
func dotAVX2(q []int16, v []byte) int32
