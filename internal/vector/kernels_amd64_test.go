package vector

// eachKernel runs fn once for each instruction set that this processor has.
func eachKernel[T interface{ Run(string, func(T)) bool }](t T, fn func(T)) {
	defer func(avx2, avx512 bool) { hasAVX2, hasAVX512 = avx2, avx512 }(hasAVX2, hasAVX512)
	if hasAVX512 {
		t.Run("AVX-512", fn)
	}
	if hasAVX512 = false; hasAVX2 {
		t.Run("AVX2", fn)
	}
	hasAVX2 = false
	t.Run("portable", fn)
}
