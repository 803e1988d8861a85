package wipe

import "sync"

// The collector does not overwrite goroutine stacks, where a hash's last block
// or a short string may lie. It hands large ones back to the system, but keeps
// those of up to 16 KiB for reuse.
const (
	scrubbers   = 256 // far more than the runtime keeps of any one size
	scrubFrame  = 256
	scrubFrames = 20 << 10 / scrubFrame
)

// scrubStacks overwrites the stacks that are kept for reuse, by using them. The
// goroutines grow in step, so that each takes a stack of its own in every size.
func scrubStacks() {
	steps := make([]sync.WaitGroup, scrubFrames)
	for i := range steps {
		steps[i].Add(scrubbers)
	}
	var all sync.WaitGroup
	for range scrubbers {
		all.Go(func() { descend(steps) })
	}
	all.Wait()
}

//go:noinline
func descend(steps []sync.WaitGroup) byte {
	var frame [scrubFrame]byte
	if len(steps) > 0 {
		steps[0].Done()
		steps[0].Wait()
		frame[len(steps)] = descend(steps[1:]) // a variable index keeps the frame from being optimised away
	}
	return frame[len(steps)/2]
}
