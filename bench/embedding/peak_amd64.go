package main

import (
	"time"

	"golang.org/x/sys/cpu"
)

// multiplyBytes runs 12 independent VPDPBUSD on registers, n times.
func multiplyBytes(n int)

// peakRate returns the most int8 multiplications that one core can do in a
// second, or 0 without AVX-512 VNNI.
func peakRate() (rate float64) {
	if !cpu.X86.HasAVX512VNNI {
		return 0
	}
	const n = 200_000
	for range 100 {
		start := time.Now()
		multiplyBytes(n)
		rate = max(rate, n*12*64/time.Since(start).Seconds())
	}
	return rate
}
