package cortex

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"cortex/internal/embed"
	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/vector"
)

// quickText is the most text that a save embeds itself, in about as long as a
// second commit would take. More is left to the background.
const quickText = 1024

// An embedder is the model, which may arrive while the archive is open.
type embedder struct {
	off    bool
	spec   embed.Spec
	folder string

	model   atomic.Pointer[embed.Model]
	loading sync.Mutex
	failure atomic.Pointer[error] // why there is no model

	working chan struct{} // held while the backlog is worked off
	wanted  chan struct{} // wakes the background worker
	behind  atomic.Int64  // how many vectors the last search lacked
	owing   atomic.Bool   // this process has saved text without its vector
}

func newEmbedder(options Options) (*embedder, error) {
	e := &embedder{off: options.NoEmbeddings, working: make(chan struct{}, 1), wanted: make(chan struct{}, 1)}
	if e.off {
		return e, nil
	}
	var err error
	if e.spec, err = embed.Lookup(options.Model); err != nil {
		return nil, err
	}
	e.folder = embed.Locate(e.spec, options.ModelDir)
	return e, nil
}

// load returns the model, or nil if it is off, not there yet or unusable.
func (e *embedder) load() *embed.Model {
	if model := e.model.Load(); model != nil || e.off {
		return model
	}
	e.loading.Lock()
	defer e.loading.Unlock()
	if e.model.Load() == nil {
		if model, err := embed.Load(e.spec, e.folder); err == nil {
			e.model.Store(model)
		} else {
			e.failure.Store(&err)
		}
	}
	return e.model.Load()
}

func (e *embedder) close() {
	if model := e.model.Swap(nil); model != nil {
		model.Close()
	}
}

// Notice says why the latest search used keywords alone for some or all
// memories, when that was not by choice. Otherwise it is empty.
func (a *Archive) Notice() string {
	e := a.embedder
	failure, behind := e.failure.Load(), e.behind.Load()
	switch {
	case behind > 0:
		return fmt.Sprintf("%d memories still await their vectors and were searched by keywords only.", behind)
	case e.model.Load() != nil || failure == nil:
		return ""
	case errors.Is(*failure, embed.ErrMissing):
		return "Searched by keywords only: the embedding model is not on this device yet (`cortex model pull` fetches it)."
	}
	return "Searched by keywords only: " + (*failure).Error()
}

func (e *embedder) noteBacklog() {
	if !e.off {
		e.owing.Store(true)
		select {
		case e.wanted <- struct{}{}:
		default:
		}
	}
}

// ifQuick embeds the texts if that will not hold up a save. Otherwise it
// returns nil.
func (e *embedder) ifQuick(ctx context.Context, texts []string) *embedded {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	model := e.model.Load()
	if model == nil || size > quickText {
		return nil
	}
	vectors, _ := embedTexts(ctx, model, texts) // on failure the background tries again
	return vectors
}

// embedded holds one model's encoded vectors for a list of texts.
type embedded struct {
	model   *embed.Model
	encoded [][]byte
	space   store.Space
}

func embedTexts(ctx context.Context, model *embed.Model, texts []string) (*embedded, error) {
	chunks, err := model.Passages(ctx, texts)
	if err != nil {
		return nil, err
	}
	e := &embedded{model: model, encoded: make([][]byte, len(texts))}
	for i := range chunks {
		e.encoded[i] = vector.Encode(chunks[i])
	}
	return e, nil
}

// store gives the vectors of text i to the memory in this row.
func (e *embedded) store(tx *store.Tx, i int, row int64) (err error) {
	if e.space.ID == 0 {
		if e.space, err = tx.EnsureSpace(e.model.ID(), e.model.Dim()); err != nil {
			return err
		}
	}
	return tx.AddVector(e.space.ID, row, e.encoded[i])
}

func addCallerVector(tx *store.Tx, row int64, v []float32) error {
	if err := checkVector(v); err != nil || len(v) == 0 {
		return err
	}
	space, err := tx.EnsureSpace(store.CallerModel, len(v))
	if err != nil {
		return err
	}
	if len(v) != space.Dim {
		return wrongSize(space, v)
	}
	return tx.AddVector(space.ID, row, vector.Encode([][]float32{v}))
}

func wrongSize(space store.Space, v []float32) error {
	return memory.Invalidf("the embedding has %d dimensions, but those in this archive have %d; use the same model for all, or leave it out", len(v), space.Dim)
}
