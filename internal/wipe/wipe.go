// Package wipe keeps memory text out of the RAM of a process that is done
// with it.
//
// Go strings cannot be overwritten, so the collector does it: with
// GODEBUG=clobberfree=1 it fills whatever it frees. What is left is to make it
// run once a server falls idle.
package wipe

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// quiet is how long after the last call of [Soon] the collector runs.
const quiet = 2 * time.Second

const (
	clobber = "clobberfree=1"
	// A preemption signal would leave the vector registers, and so the last
	// bytes that were copied, on a stack that nothing overwrites.
	noSignals = "asyncpreemptoff=1"
)

var timer atomic.Pointer[time.Timer]

// Enable turns wiping on for a long-lived process, and must come before it has
// read any input. The runtime reads its setting only at start, so Enable may
// run the program again in place of this one. GODEBUG=clobberfree=0 opts out.
func Enable() error {
	settings := strings.Split(os.Getenv("GODEBUG"), ",")
	if slices.Contains(settings, "clobberfree=0") {
		return nil
	}
	if !slices.Contains(settings, clobber) {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		if err := os.Setenv("GODEBUG", strings.TrimPrefix(strings.Join(append(settings, clobber, noSignals), ","), ",")); err != nil {
			return err
		}
		return restart(self)
	}
	timer.Store(time.AfterFunc(quiet, collect))
	return nil
}

// Soon says that some text has just been let go. It does nothing in a process
// that has not called [Enable], such as one that embeds the library.
func Soon() {
	if t := timer.Load(); t != nil {
		t.Reset(quiet)
	}
}

// collect needs several rounds: a sync.Pool gives up its buffers only at the
// second collection, and each one halves the stacks of the goroutines that live on.
func collect() {
	for range 6 {
		scrubStacks()
		debug.FreeOSMemory()
	}
}
