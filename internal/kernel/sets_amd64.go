package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

func isAMD() bool

func accelerated() (sets []*Set) {
	x := &cpu.X86
	wide, narrow := x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW, x.HasAVX2 && x.HasFMA
	if wide && x.HasAVX512VNNI {
		sets = append(sets, newAVX512VNNI(), newAVX512Winograd())
		if isAMD() { // Intel's cores add in the pipes that multiply, so it gains them nothing.
			slices.Reverse(sets)
		}
	}
	if narrow && x.HasAVXVNNI {
		sets = append(sets, newAVXVNNI())
	}
	if narrow {
		sets = append(sets, newAVX2())
	}
	return sets
}
