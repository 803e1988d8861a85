package cortex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"cortex/internal/index"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Checkup is what [Archive.Check] found.
type Checkup struct {
	File        error // damage to the file, for [Salvage]
	Index       error // damage to what is derived, for [Archive.Rebuild]
	ErasureOwed bool  // a reader still keeps forgotten bytes on disk
}

// Check reads the whole archive and looks for damage.
func (a *Archive) Check(ctx context.Context) (c Checkup) {
	if c.File = a.read(ctx, (*store.Tx).CheckIntegrity); c.File != nil {
		return c
	}
	c.Index = a.read(ctx, index.Check)
	erased, err := a.db.Erase(ctx, erasePatience)
	c.File, c.ErasureOwed = err, !erased
	return c
}

// Rebuild makes all that is derived from the memories again: the index and the
// facts at once, and the model's vectors in the background.
func (a *Archive) Rebuild(ctx context.Context) error {
	defer a.embedder.noteBacklog()
	return a.write(ctx, func(tx *store.Tx) error {
		if err := errors.Join(tx.DropModelVectors(), tx.Recount()); err != nil {
			return err
		}
		if err := a.rederive(tx); err != nil {
			return err
		}
		return index.Rebuild(tx)
	})
}

func (a *Archive) rederive(tx *store.Tx) error {
	rows, err := store.Column[int64](tx.Query("SELECT row FROM memories ORDER BY row"))
	if err != nil {
		return err
	}
	for _, row := range rows {
		m, err := tx.MemoryAt(row)
		if err != nil {
			return err
		}
		if err := errors.Join(a.underive(tx, m), a.derive(tx, m)); err != nil {
			return err
		}
	}
	return nil
}

// Salvaged is the outcome of [Salvage].
type Salvaged struct {
	Memories int      // how many were saved
	Lost     int      // at most this many could not be read
	Partial  []string // the other kinds of record that could not be read in full
}

// Salvage copies what can still be read of a damaged archive into a new one at
// destination, which is encrypted if the damaged one is.
func Salvage(ctx context.Context, path, destination string, options Options) (report Salvaged, err error) {
	if _, err := os.Lstat(destination); err == nil {
		return report, memory.Invalidf("%s exists already; use it, or remove it to salvage again", destination)
	}
	options.NoEmbeddings = true
	err = store.ReadWreck(ctx, path, options.Passphrase, func(wreck *store.Tx, encrypted bool) error {
		if encrypted {
			passphrase, err := options.Passphrase()
			if err != nil {
				return err
			}
			if err := Encrypt(ctx, destination, passphrase); err != nil {
				return err
			}
		}
		a, err := Open(ctx, destination, options)
		if err != nil {
			return err
		}
		defer a.Close()
		return a.write(ctx, func(tx *store.Tx) error { return a.salvage(wreck, tx, &report) })
	})
	return report, err
}

// salvage passes each section of a backup from the wreck to tx, as far as it goes.
func (a *Archive) salvage(wreck, tx *store.Tx, report *Salvaged) error {
	var restored Restored
	for _, section := range backupSections() {
		var failure error // of the new archive, as opposed to the wreck
		emit := func(record any) error {
			data, err := json.Marshal(record)
			if err != nil {
				return err
			}
			if err := section.restore(a, tx, data, &restored); !errors.Is(err, ErrInvalid) {
				failure = err
			}
			return failure
		}
		var err error
		if section.name == memorySection {
			report.Lost, err = salvageMemories(wreck, emit)
		} else {
			err = section.write(a, wreck, emit)
		}
		if failure != nil {
			return fmt.Errorf("salvage the %s records: %w", section.name, failure)
		} else if err != nil {
			report.Partial = append(report.Partial, section.name)
		}
	}
	report.Memories = restored.Added
	if err := salvageLoans(wreck, tx); err != nil {
		report.Partial = append(report.Partial, "loan")
	}
	return nil
}

// salvageMemories keeps a memory even if its versions or its vector are lost.
func salvageMemories(wreck *store.Tx, emit func(any) error) (lost int, err error) {
	supplied, _ := wreck.Space(store.CallerModel)
	return wreck.Readable(func(m *Memory) error {
		record := backedUpMemory{Memory: m, Dated: m.Dated}
		record.Versions, _ = wreck.Versions(m.Row)
		record.Embedding, _ = suppliedVector(wreck, supplied, m.Row)
		return emit(record)
	})
}
