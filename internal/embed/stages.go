package embed

import (
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a goroutine polls for the end of a stage before it
// sleeps. Stages end within microseconds of each other, and waking a thread
// takes longer than that.
const spinTime = 100 * time.Microsecond

// runStages calls do for every block of every stage, on up to the given number
// of goroutines. A stage begins when the one before it is complete.
//
// Blocks are claimed, not assigned, so on a busy machine the caller does them
// all and never waits for a goroutine that has not started.
func runStages(stages, blocks, goroutines int, do func(stage, block int)) {
	var claimed, finished atomic.Int64
	complete := make([]sync.WaitGroup, stages)
	for i := range complete {
		complete[i].Add(blocks)
	}
	await := func(stage int) {
		for start := time.Now(); finished.Load() < int64((stage+1)*blocks); {
			if time.Since(start) > spinTime {
				complete[stage].Wait()
				return
			}
		}
	}
	work := func() {
		for i := int(claimed.Add(1) - 1); i < stages*blocks; i = int(claimed.Add(1) - 1) {
			stage := i / blocks
			if stage > 0 {
				await(stage - 1)
			}
			do(stage, i%blocks)
			finished.Add(1)
			complete[stage].Done()
		}
	}
	for range goroutines - 1 {
		go work()
	}
	work()
	await(stages - 1)
}
