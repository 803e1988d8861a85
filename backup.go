package cortex

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/vector"
)

// A backup is JSON Lines: a backupHeader, then backupRecords, of which the
// last has the type "end" and counts the others.
const (
	backupFormat  = "cortex-backup"
	backupVersion = 1
	memorySection = "memory"
	endRecord     = "end"
)

type backupHeader struct {
	Format   string    `json:"format"`
	Version  int       `json:"version"`
	Exported time.Time `json:"exported_at"`
}

type backupRecord[T any] struct {
	Type string `json:"type"`
	Data T      `json:"data"`
}

// A backupSection writes and reads the records of one type. Restoring a record
// twice must be the same as restoring it once.
type backupSection struct {
	name    string
	write   func(a *Archive, tx *store.Tx, emit func(record any) error) error
	restore func(a *Archive, tx *store.Tx, record json.RawMessage, report *Restored) error
}

// backupSections lists the sections in the order that a restore needs them.
func backupSections() []backupSection {
	return slices.Concat(
		sharingSectionsBefore(), knowledgeSectionsBefore(),
		[]backupSection{{memorySection, writeMemories, restoreMemory}, {"forgotten", writeForgotten, restoreForgotten}},
		knowledgeSectionsAfter())
}

// backedUpMemory leaves out the model's vectors, which are made again.
type backedUpMemory struct {
	*Memory
	Dated     bool      `json:"dated,omitempty"`
	Versions  []Version `json:"versions,omitempty"`
	Embedding []float32 `json:"embedding,omitempty"`
}

// Export streams a complete, unencrypted backup of the archive as it is at one
// moment. [Archive.Import] reads it.
func (a *Archive) Export(ctx context.Context, w io.Writer) error {
	if a.confined != "" {
		return a.outside()
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	if err := out.Encode(backupHeader{backupFormat, backupVersion, memory.Now()}); err != nil {
		return err
	}
	records := 0
	err := a.read(ctx, func(tx *store.Tx) error {
		for _, section := range backupSections() {
			if err := section.write(a, tx, func(record any) error {
				records++
				return out.Encode(backupRecord[any]{section.name, record})
			}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := out.Encode(backupRecord[int]{endRecord, records}); err != nil {
		return err
	}
	return buffered.Flush()
}

func writeMemories(_ *Archive, tx *store.Tx, emit func(any) error) error {
	supplied, err := tx.Space(store.CallerModel)
	if err != nil {
		return err
	}
	return tx.Query("SELECT " + store.MemoryColumns + " FROM memories m ORDER BY row").Each(func(r store.Row) error {
		m, err := r.Memory()
		if err != nil {
			return err
		}
		record := backedUpMemory{Memory: m, Dated: m.Dated}
		if record.Versions, err = tx.Versions(m.Row); err != nil {
			return err
		}
		if record.Embedding, err = suppliedVector(tx, supplied, m.Row); err != nil {
			return err
		}
		return emit(record)
	})
}

func suppliedVector(tx *store.Tx, supplied store.Space, row int64) ([]float32, error) {
	if supplied.Vectors == 0 {
		return nil, nil
	}
	data, err := tx.Vector(supplied.ID, row)
	if err != nil || data == nil {
		return nil, err
	}
	chunks, err := vector.Decode(data)
	if err != nil {
		return nil, err
	}
	return chunks[0], nil
}

func writeForgotten(_ *Archive, tx *store.Tx, emit func(any) error) error {
	return tx.Query("SELECT id FROM forgotten").Each(func(r store.Row) error { return emit(r.Text(0)) })
}
