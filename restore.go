package cortex

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex/internal/knowledge"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// maxBackupLine leaves room for a longest text with thousands of versions.
const maxBackupLine = 256 << 20

// Restored counts what [Archive.Import] did with a backup's memories.
type Restored struct {
	Added     int `json:"added"`
	Updated   int `json:"updated"` // the backup had a later text
	Present   int `json:"already_present"`
	Forgotten int `json:"forgotten"` // skipped, because they were forgotten in this archive
}

// Import adds a backup that [Archive.Export] wrote: all of it or, with an
// error, none. Importing it again changes nothing.
func (a *Archive) Import(ctx context.Context, r io.Reader) (Restored, error) {
	return a.restore(ctx, r, false)
}

func (a *Archive) restore(ctx context.Context, r io.Reader, skipDefaults bool) (report Restored, err error) {
	if a.confined != "" {
		return report, a.outside()
	}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), maxBackupLine)
	err = a.write(ctx, func(tx *store.Tx) error {
		restore := restoration{archive: a, tx: tx, report: &report, sections: backupSections(), skipDefaults: skipDefaults}
		for number := 1; lines.Scan(); number++ {
			if err := restore.line(bytes.TrimSpace(lines.Bytes())); err != nil {
				return fmt.Errorf("line %d of the backup: %w", number, err)
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return memory.Invalidf("the backup has a line of over %d MiB", maxBackupLine>>20)
		} else if lines.Err() == nil && !restore.ended {
			return memory.Invalidf("the backup is cut off after %d records; copy or export it again", restore.records)
		}
		// The backup may hold the address of someone whose memories were not let back in.
		return cmp.Or(lines.Err(), knowledge.DropUnusedLinks(tx))
	})
	if err != nil {
		return Restored{}, fmt.Errorf("nothing was imported: %w", err)
	}
	return report, nil
}

type restoration struct {
	archive      *Archive
	tx           *store.Tx
	report       *Restored
	sections     []backupSection
	skipDefaults bool
	begun, ended bool
	records      int
}

func (r *restoration) line(line []byte) error {
	switch {
	case len(line) == 0:
		return nil
	case !utf8.Valid(line):
		return memory.Invalidf("it is not valid UTF-8; save the file as UTF-8")
	case r.ended:
		return memory.Invalidf("it follows the end of the backup; import each backup from a file of its own")
	case !r.begun:
		r.begun = true
		return checkBackupHeader(line)
	}
	var record backupRecord[json.RawMessage]
	if err := json.Unmarshal(line, &record); err != nil {
		return memory.Invalidf("it is damaged or cut off: %w", err)
	}
	if r.ended = record.Type == endRecord; r.ended {
		if string(record.Data) != fmt.Sprint(r.records) {
			return memory.Invalidf("the backup should have %.20s records but has %d; lines were lost or added", record.Data, r.records)
		}
		return nil
	}
	i := slices.IndexFunc(r.sections, func(s backupSection) bool { return s.name == record.Type })
	if i < 0 {
		return memory.Invalidf("the record type %.40q is unknown; upgrade Cortex", record.Type)
	}
	if r.records++; r.skipDefaults && record.Type == defaultsSection {
		return nil
	}
	return r.sections[i].restore(r.archive, r.tx, record.Data, r.report)
}

func checkBackupHeader(line []byte) error {
	var header backupHeader
	if json.Unmarshal(line, &header) != nil || header.Format != backupFormat {
		return memory.Invalidf("this is not a Cortex backup")
	}
	if header.Version != backupVersion {
		return memory.Invalidf("the backup has format version %d, and this Cortex knows version %d; upgrade Cortex", header.Version, backupVersion)
	}
	return nil
}

func restoreMemory(a *Archive, tx *store.Tx, data json.RawMessage, report *Restored) error {
	record := backedUpMemory{Memory: new(Memory)}
	if err := json.Unmarshal(data, &record); err != nil {
		return memory.Invalidf("it is not a memory: %w", err)
	}
	m := record.Memory
	m.Dated = record.Dated
	present, err := tx.Memory(m.ID)
	if err != nil {
		return err
	}
	if present != nil {
		return a.restoreEdit(tx, present, m, report)
	}
	if barred, err := barredFromRestore(tx, m); err != nil || barred {
		report.Forgotten++
		return err
	}
	if err := a.put(tx, m); err != nil {
		return err
	}
	report.Added++
	for _, v := range record.Versions {
		if err := tx.AddVersion(m.Row, v); err != nil {
			return err
		}
	}
	return addCallerVector(tx, m.Row, record.Embedding)
}

// restoreEdit takes a later text from the backup. Where the memory may go is
// this archive's decision, so a text that was Private there is not taken into
// a memory that syncs here.
func (a *Archive) restoreEdit(tx *store.Tx, present, backedUp *Memory, report *Restored) error {
	if backedUp.Text == present.Text || !backedUp.Updated.After(present.Updated) || present.Privacy.Syncs() && !backedUp.Privacy.Syncs() {
		report.Present++
		return nil
	}
	report.Updated++
	m := *present
	m.Text, m.Tags, m.Kind, m.Claim, m.Updated = backedUp.Text, backedUp.Tags, backedUp.Kind, backedUp.Claim, backedUp.Updated
	return a.rewrite(tx, present, &m)
}

func restoreForgotten(_ *Archive, tx *store.Tx, data json.RawMessage, _ *Restored) error {
	var id string
	if json.Unmarshal(data, &id) != nil || !memory.IsID(id) {
		return memory.Invalidf("it is not an id")
	}
	return tx.Bar(id)
}
