// Package cortex is a private long-term memory for AI agents. It keeps
// memories in one SQLite file and searches them on the device, by words and by
// meaning, with no language model and no network.
//
// Start with [Open], [Archive.Ingest] and [Archive.Search]. Any number of
// goroutines and processes may use one archive at once: a write that has
// returned is on disk, and every later search sees it.
//
// Search by meaning needs an embedding model in a folder, which
// `cortex model pull` downloads. Without one, keywords serve.
package cortex

import (
	"context"
	"sync"
	"time"

	"cortex/internal/index"
	"cortex/internal/memory"
	"cortex/internal/sqlfile"
	"cortex/internal/store"
)

type (
	// A Memory is one thing that was said or noted.
	Memory = memory.Memory
	// A Version is an earlier text of a memory.
	Version = memory.Version
	// A Claim is the structured form of a fact or a preference.
	Claim = memory.Claim
	// A Filter selects memories exactly. The zero Filter selects all of them.
	Filter = memory.Filter
	// Privacy says where a memory may go.
	Privacy = memory.Privacy
	// A Tier says how settled a memory is.
	Tier = memory.Tier
	// A Kind says what a memory's text is. The zero Kind is free text.
	Kind = memory.Kind
)

// The privacy levels.
const (
	Private = memory.Private // stays on this device; the default
	Shared  = memory.Shared  // syncs to the owner's devices that subscribe to its scope
	Public  = memory.Public  // syncs to all of the owner's devices
)

// The tiers.
const (
	Episodic   = memory.Episodic
	Semantic   = memory.Semantic
	Procedural = memory.Procedural
	Archived   = memory.Archived // kept, but left out of searches
)

// Errors to test for with [errors.Is].
var (
	ErrInvalid    = memory.ErrInvalid     // the input is at fault, and nothing was changed
	ErrNotFound   = memory.ErrNotFound    // the id names nothing that the caller may see
	ErrDamaged    = store.ErrDamaged      // the archive's bytes are not what Cortex wrote
	ErrEncrypted  = store.ErrEncrypted    // the archive is encrypted and could not be unlocked
	ErrPassphrase = sqlfile.ErrPassphrase // the passphrase is not the archive's
)

// Options configure [Open]. The zero value suits most programs.
type Options struct {
	// Passphrase is called if the archive is encrypted. Open does not keep the
	// bytes that it returns, so the caller may wipe them afterwards.
	Passphrase func() ([]byte, error)

	// NoEmbeddings turns the model off. Keywords and supplied vectors serve.
	NoEmbeddings bool
	// Model names the embedding model: "" for the default, or "multilingual".
	Model string
	// ModelDir is the folder that holds the model. The default is under the
	// user's cache folder.
	ModelDir string
}

// An Archive is a person's memory, or a view of a part of it. It is safe for
// concurrent use.
type Archive struct {
	*engine
	view
}

// engine is what all views of one archive share.
type engine struct {
	db       *store.DB
	index    *index.Index
	embedder *embedder
	usage    usageLog
	sharing  sharingState

	idle    *time.Timer
	stop    context.CancelFunc
	workers sync.WaitGroup
	closing sync.Once
}

// Open opens the archive at path. If there is none it creates one, readable
// only by the user. It never writes to a file that is not an archive.
func Open(ctx context.Context, path string, options Options) (*Archive, error) {
	embedder, err := newEmbedder(options)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, path, options.Passphrase)
	if err != nil {
		return nil, err
	}
	a := &Archive{engine: &engine{db: db, index: index.New(), embedder: embedder}}
	a.startUpkeep()
	return a, nil
}

// Path returns the absolute path of the archive's file.
func (a *Archive) Path() string { return a.db.Path() }

// Close closes the archive and all its views. It first spends up to a second
// on vectors that are still to be made; the next process makes the rest.
func (a *Archive) Close() (err error) {
	a.closing.Do(func() {
		a.stopUpkeep()
		a.syncer().Close()
		err = a.db.Close()
		a.embedder.close()
	})
	return err
}

// Encrypted reports whether the archive is encrypted at rest.
func (a *Archive) Encrypted() bool { return a.db.Encrypted() }
