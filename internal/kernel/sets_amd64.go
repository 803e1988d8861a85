package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []*Set) {
	x := &cpu.X86
	wide, narrow := x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512BW, x.HasAVX2 && x.HasFMA
	if wide && x.HasAVX512VNNI {
		sets = append(sets, newAVX512VNNI())
	}
	if narrow && x.HasAVXVNNI {
		sets = append(sets, newAVXVNNI())
	}
	if narrow {
		sets = append(sets, newAVX2())
	}
	return sets
}
