//go:build !amd64

package main

// peakRate is measured only on x86.
func peakRate() float64 { return 0 }
