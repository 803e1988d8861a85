// Command driver is the part of the benchmark that runs inside Cortex's own
// process. bench/run.py starts it in the folder that holds the corpus, and reads
// the JSON that it prints.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"time"
)

var (
	archive = flag.String("archive", "", "the archive to build or time")
	size    = flag.Int("size", 0, "how many memories to build")
	count   = flag.Int("count", 200, "how many calls to time")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this file")
)

func main() {
	flag.Parse()
	result, err := run(context.Background(), flag.Arg(0))
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "driver:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, command string) (any, error) {
	if *profile != "" {
		f, err := os.Create(*profile)
		if err == nil {
			err = pprof.StartCPUProfile(f)
		}
		if err != nil {
			return nil, err
		}
		defer pprof.StopCPUProfile()
	}
	switch command {
	case "embed":
		return nil, embedFile(flag.Arg(1))
	case "build":
		return build(ctx)
	case "batches":
		return timeBatches(ctx, flag.Arg(1))
	case "adopt":
		return nil, adopt(ctx)
	case "supplied":
		return timeSupplied(ctx, flag.Args()[1:])
	case "nearest":
		return timeNearest(ctx)
	case "operations":
		return timeOperations(ctx, flag.Args()[1:])
	case "write":
		return nil, writeUntilEOF(ctx)
	}
	return nil, errors.New("give one of embed, build, batches, adopt, supplied, nearest, operations and write")
}

// timings holds the seconds that each call of each operation took.
type timings map[string][]float64

// measure times calls 0 to n-1, none of which may fail.
func (t timings) measure(name string, n int, call func(i int) error) error {
	for i := range n {
		start := time.Now()
		if err := call(i); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t[name] = append(t[name], time.Since(start).Seconds())
	}
	return nil
}

// An operation is a named call, with a number that tells its runs apart.
type operation struct {
	name string
	call func(i int) error
}

// timeNamed times the operations that are named, or with no names all of them,
// each for no longer than a short budget.
func timeNamed(operations []operation, names []string) (timings, error) {
	const budget = 500 * time.Millisecond
	t := timings{}
	for _, op := range operations {
		if len(names) > 0 && !slices.Contains(names, op.name) {
			continue
		}
		for i, start := 0, time.Now(); i < *count && (len(names) > 0 || time.Since(start) < budget); i++ {
			if err := t.measure(op.name, 1, func(int) error { return op.call(i) }); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// failure drops a call's result.
func failure[T any](_ T, err error) error { return err }
