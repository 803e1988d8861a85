package kernel

import "golang.org/x/sys/cpu"

func accelerated() (sets []*Set) {
	if cpu.ARM64.HasASIMDDP {
		sets = append(sets, newNEONDot())
	}
	return append(sets, newNEON())
}
