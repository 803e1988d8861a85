// Package embed turns text into vectors on this device, with a BERT encoder
// that runs on the int8 kernels of package kernel. It never uses the network:
// package modelfetch downloads the files that [Load] reads.
package embed

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"cortex/internal/kernel"
)

var (
	// ErrMissing means that the folder does not hold the whole model yet.
	ErrMissing = errors.New("the embedding model is not downloaded")

	errClosed = errors.New("the embedding model is closed")
)

// queryBytesPerToken bounds how much of a query is read. It is far more than
// real text needs to reach MaxTokens.
const queryBytesPerToken = 128

// A Model is safe for concurrent use.
type Model struct {
	spec    Spec
	id      string
	kernels string
	workers sync.Pool // of *worker
	passes  sync.Pool // of *pass

	mu      sync.RWMutex // held for reading while the weights are in use
	weights *weights     // nil once closed
}

// Load opens the model in folder. The first call quantises it, which takes a
// moment; later ones map the result into memory.
func Load(spec Spec, folder string) (*Model, error) {
	return load(spec, folder, kernel.Available()[0])
}

func load(spec Spec, folder string, kernels *kernel.Set) (*Model, error) {
	w, err := openWeights(folder, kernels)
	if err != nil {
		return nil, err
	}
	if w.Config.Hidden != spec.Dim || w.Config.Positions < max(spec.MaxTokens, spec.ChunkTokens) {
		return nil, errors.Join(fmt.Errorf("%s holds a model of %d dimensions and %d positions, which cannot stand in for %s: choose another folder",
			folder, w.Config.Hidden, w.Config.Positions, spec.Name), w.release())
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%s %d", w.Digest, []int{minChunkTokens, fullChunk, usualChunks, spec.ChunkTokens}))
	m := &Model{spec: spec, id: fmt.Sprintf("%s@%x", spec.Name, id[:6]), kernels: kernels.Name, weights: w}
	m.workers.New = func() any { return newWorker(w) }
	m.passes.New = func() any { return new(pass) }
	return m, nil
}

// ID identifies the weights and the chunking. Vectors compare only when their
// IDs are equal.
func (m *Model) ID() string { return m.id }

// Dim returns the length of the model's vectors.
func (m *Model) Dim() int { return m.spec.Dim }

// Spec returns what the model was loaded with.
func (m *Model) Spec() Spec { return m.spec }

// Kernels names the instruction set in use.
func (m *Model) Kernels() string { return m.kernels }

// Close waits for calls in progress and releases the weights.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.weights == nil {
		return nil
	}
	w := m.weights
	m.weights = nil
	return w.release()
}

// Query returns the unit vector of the first MaxTokens tokens of text, or nil
// after Close.
func (m *Model) Query(text string) []float32 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.weights == nil {
		return nil
	}
	ids := m.queryTokens(text)
	defer clear(ids[:cap(ids)])
	vector := make([]float32, m.spec.Dim)
	m.encode([]sequence{{ids, vector}}, runtime.GOMAXPROCS(0))
	return vector
}

func (m *Model) queryTokens(text string) []int32 {
	t := &m.weights.tokenizer
	text = text[:min(len(text), queryBytesPerToken*m.spec.MaxTokens)]
	ids := t.Append(append(make([]int32, 0, len(text)+3), t.First), text)
	return append(ids[:min(len(ids), m.spec.MaxTokens-1)], t.Last)
}

// Passages returns, for each text, the unit vector of each of its chunks. A
// text has at least one chunk, and its vectors do not depend on the other texts.
func (m *Model) Passages(ctx context.Context, texts []string) ([][][]float32, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.weights == nil {
		return nil, errClosed
	}
	vectors := make([][][]float32, len(texts))
	var sequences []sequence
	defer func() {
		for _, s := range sequences {
			clear(s.ids)
		}
	}()
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, ids := range m.chunks(text) {
			vector := make([]float32, m.spec.Dim)
			vectors[i] = append(vectors[i], vector)
			sequences = append(sequences, sequence{ids, vector})
		}
	}

	// Many batches get a core each; a few share the cores.
	batches, cores := batch(sequences), runtime.GOMAXPROCS(0)
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(batches)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			m.encode(batches[i], max(1, cores/len(batches)))
		}
	}
	var others sync.WaitGroup
	for range min(cores, len(batches)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rest := sequences
	for _, chunks := range vectors {
		blend(rest[:len(chunks)])
		rest = rest[len(chunks):]
	}
	return vectors, nil
}

// batch groups sequences so that a group fills a block of rows.
func batch(sequences []sequence) (batches [][]sequence) {
	for len(sequences) > 0 {
		n, tokens := 1, len(sequences[0].ids)
		for ; n < len(sequences) && tokens+len(sequences[n].ids) <= blockRows; n++ {
			tokens += len(sequences[n].ids)
		}
		batches, sequences = append(batches, sequences[:n]), sequences[n:]
	}
	return batches
}
