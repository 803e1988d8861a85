package foldersync_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"cortex"
	"cortex/internal/foldersync"
)

// sharing returns a folder, and a device that has shared so many memories through it.
func sharing(b *testing.B, memories int) (string, *device) {
	dir, rng := b.TempDir(), rand.New(rand.NewPCG(1, 1))
	d, words := newDevice(b).join(dir, "first"), rand.NewZipf(rng, 1.1, 4, 30_000)
	for range memories / 1000 {
		drafts := make([]cortex.Draft, 1000)
		for i := range drafts {
			for range 16 {
				drafts[i].Text += fmt.Sprintf("w%x ", words.Uint64())
			}
			drafts[i].Privacy = cortex.Shared
		}
		must(d.IngestBatch(b.Context(), drafts))
	}
	must(d.CompactSync(b.Context()))
	return dir, d
}

func BenchmarkNewDevice(b *testing.B) {
	const memories = 100_000
	dir, first := sharing(b, memories)
	backup := first.backup()
	for name, fill := range map[string]func(*device){
		"join":   func(d *device) { d.join(dir, "new") },
		"import": func(d *device) { must(d.Import(b.Context(), bytes.NewReader(backup))) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := newDevice(b)
				if fill(d); must(d.Stats(b.Context())).Total != memories {
					b.Fatal("memories are missing")
				}
			}
		})
	}
}

// A sync that is asked for does all that a poll does, and never takes its shortcut.
func BenchmarkNothingNew(b *testing.B) {
	foldersync.CheapKeys(b)
	for _, memories := range []int{1000, 100_000} {
		_, d := sharing(b, memories)
		b.Run(fmt.Sprint(memories), func(b *testing.B) {
			for b.Loop() {
				d.sync()
			}
		})
	}
}
