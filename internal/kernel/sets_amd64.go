package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []*Set) {
	x := &cpu.X86
	if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL && x.HasAVX512VNNI {
		sets = append(sets, newAVX512VNNI())
	}
	if x.HasAVX2 && x.HasFMA {
		if x.HasAVXVNNI {
			sets = append(sets, newAVXVNNI())
		}
		sets = append(sets, newAVX2())
	}
	return sets
}
