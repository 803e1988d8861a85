package foldersync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

// A transaction merges at most this much, so that other writers get their turn.
const (
	batchEntries = 2000
	batchBytes   = 4 << 20
)

// An arrival is a file that is authentic and whole, and may not be merged yet.
type arrival struct {
	*file
	summary *format.Summary
}

// pull merges what is new in the folder.
func (r *round) pull() error {
	// The archive is read first. The other way round, a file that another
	// process has just published would seem lost.
	err := r.archive.Peek(r.ctx, func(tx *store.Tx) (err error) {
		r.files, err = loadFiles(tx)
		return err
	})
	if err != nil {
		return err
	}
	if r.listing, err = r.st.Folder.List(); err != nil {
		return err
	}
	before := map[string]file{}
	for path, f := range r.files {
		before[path] = *f
	}
	arrivals := r.verify(r.survey())
	if err := r.mergeAll(arrivals); err != nil {
		return err
	}
	if err := r.account(before); err != nil {
		return err
	}
	for r.st.Rescans > 0 {
		if err := r.mergeAll(nil); err != nil {
			return err
		}
	}
	return nil
}

// survey compares the listing with what is known, and returns the files to read.
func (r *round) survey() (unread []*file) {
	listed := map[string]folder.File{}
	for _, found := range r.listing.Files {
		if found.Name.Tag != r.st.Manifest.Tag() {
			continue
		}
		if listed[found.Path] = found; r.files[found.Path] == nil {
			r.files[found.Path] = &file{File: found, Since: r.now()}
		}
	}
	return r.files.where(func(f *file) bool {
		found, ok := listed[f.Path]
		if !ok {
			f.setFault(absent, "", r.now())
			return false
		}
		same := f.File == found
		f.File = found
		return !same || !f.sound() && (r.asked || !f.damaged())
	})
}

// verify authenticates files. Snapshots come first, which spares it those that
// they cover.
func (r *round) verify(unread []*file) (arrivals []arrival) {
	slices.SortStableFunc(unread, func(a, b *file) int { return cmp.Compare(b.Name.Kind, a.Name.Kind) })
	for _, f := range unread {
		if f.sound() { // it has changed since, so it vouches for nothing now
			f.setFault(unreadable, "", r.now())
		}
	}
	covered := r.files.covered()
	for _, f := range unread {
		if covered.Has(f.Name.FileID) {
			f.Summary = nil
			f.setFault("", "", r.now())
		} else if summary, _ := r.read(f, nil); summary != nil {
			covered.AddAll(summary.Covers)
			arrivals = append(arrivals, arrival{f, summary})
		}
	}
	return arrivals
}

// read reads a file. A failure of the file becomes its fault and gives no
// summary; the error is that of visit.
func (r *round) read(f *file, visit func(*format.Entry) error) (summary *format.Summary, visitErr error) {
	each := visit
	if visit != nil {
		each = func(e *format.Entry) error {
			visitErr = visit(e)
			return visitErr
		}
	}
	err := errors.New("it is not downloaded yet")
	if !f.Placeholder() {
		summary, err = r.open(f, each)
	}
	if err != nil && visitErr == nil {
		f.setFault(faultOf(err), err.Error(), r.now())
	}
	return summary, visitErr
}

func (r *round) open(f *file, visit func(*format.Entry) error) (*format.Summary, error) {
	in, err := r.st.Folder.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return r.keys.Read(in, f.Name, visit)
}

// mergeAll merges the arrivals and, if a rescan is wanted, every live file too.
func (r *round) mergeAll(arrivals []arrival) error {
	rescans := r.st.Rescans
	if rescans > 0 {
		for _, f := range r.files.live() {
			arrivals = append(arrivals, arrival{f, f.Summary})
		}
	}
	slices.SortStableFunc(arrivals, func(a, b arrival) int { return cmp.Compare(a.summary.Clock, b.summary.Clock) })
	b := &batch{round: r, rescanning: rescans > 0}
	for _, a := range arrivals {
		if err := b.addFile(a); err != nil {
			return err
		}
	}
	if err := b.commit(); err != nil || rescans == 0 {
		return err
	}
	return r.update(func(*store.Tx) error {
		if r.st.Rescans == rescans { // else one was asked for during this one
			r.st.Rescans, r.st.Leaving = 0, nil
		}
		return nil
	})
}

// A batch gathers entries, across files, for one transaction.
type batch struct {
	*round
	rescanning bool

	entries []*format.Entry
	sources []*file // of each entry
	bytes   int
	whole   []arrival // whose last entry is in this batch
}

func (b *batch) addFile(a arrival) error {
	a.Refused = 0
	summary, err := b.read(a.file, func(e *format.Entry) error {
		if e.Check() != nil {
			a.Refused++
			return nil //nolint:nilerr // the count is reported, and the other entries stand
		}
		b.entries, b.sources = append(b.entries, e), append(b.sources, a.file)
		if b.bytes += e.Size(); len(b.entries) < batchEntries && b.bytes < batchBytes {
			return nil
		}
		return b.commit()
	})
	if summary != nil {
		b.whole = append(b.whole, arrival{a.file, summary})
	}
	return err
}

func (b *batch) commit() error {
	if len(b.entries)+len(b.whole) == 0 {
		return nil
	}
	g := merger{archive: b.archive, rescanning: b.rescanning}
	err := b.update(func(tx *store.Tx) error {
		g.tx, g.st = tx, b.st
		for i, e := range b.entries {
			g.retracts = false
			if err := g.merge(e); err != nil {
				return fmt.Errorf("merge memory %s: %w", e.ID, err)
			}
			b.sources[i].Retracts = b.sources[i].Retracts || g.retracts
		}
		for _, a := range b.whole {
			a.Summary = a.summary
			a.setFault("", "", b.now())
			b.st.KeyVersion = max(b.st.KeyVersion, a.summary.KeyVersion)
			b.st.Clock.Observe(a.summary.Clock, b.now())
			if err := a.save(tx); err != nil {
				return err
			}
		}
		return nil
	})
	b.report.Applied += g.applied
	for _, warning := range slices.Compact(g.warnings) {
		b.notices = append(b.notices, Problem{Notice, warning})
	}
	*b = batch{round: b.round, rescanning: b.rescanning}
	return err
}
