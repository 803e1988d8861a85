package foldersync

import (
	"fmt"
	"time"

	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

const (
	// A folder under smallFolder crosses a drive in moments. A larger one gets
	// longWait for a snapshot to catch up with the deletions that follow it.
	smallFolder = 1 << 20
	shortWait   = 10 * time.Second
	longWait    = time.Hour
)

// account records what has changed about the files since before, and makes up
// for those that have stayed lost.
func (r *round) account(before map[string]file) error {
	available := r.files.available()
	var evicted format.FileSet // still on the drive, only not on this disk
	for _, f := range r.files {
		if f.Placeholder() && f.Fault != absent {
			evicted.Add(f.Name.FileID)
		}
	}
	var gone, lost, changed []*file
	for _, f := range r.files.where(func(*file) bool { return true }) {
		needed := f.Summary != nil && !available.Has(f.Name.FileID)
		switch {
		case f.Fault == absent && !needed:
			gone = append(gone, f)
		case needed && f.Fault != unreadable && !evicted.Has(f.Name.FileID) && r.overdue(f):
			lost = append(lost, f)
		case *f != before[f.Path]:
			changed = append(changed, f)
		}
	}
	if len(gone)+len(lost)+len(changed) == 0 {
		return nil
	}
	return r.update(func(tx *store.Tx) error {
		for _, f := range lost {
			r.st.Replaces.Add(f.Name.FileID)
			r.st.Replaces.AddAll(f.Summary.Covers)
			r.st.Replaces.AddAll(f.Summary.Replaces)
			f.Summary = nil
			r.notices = append(r.notices, Problem{Notice, fmt.Sprintf("%s was %s, so what it held was published again", f.Path, lossOf(f))})
			if f.Fault == absent {
				gone = append(gone, f)
			} else {
				changed = append(changed, f)
			}
		}
		if len(lost) > 0 {
			if err := r.st.audit(tx); err != nil {
				return err
			}
		}
		return r.record(tx, changed, gone)
	})
}

func lossOf(f *file) string {
	if f.Fault == absent {
		return "missing"
	}
	return format.ErrTampered.Error()
}

func (r *round) record(tx *store.Tx, changed, gone []*file) error {
	for _, f := range changed {
		if err := f.save(tx); err != nil {
			return err
		}
	}
	for _, f := range gone {
		delete(r.files, f.Path)
		if err := f.drop(tx); err != nil {
			return err
		}
	}
	return nil
}

// overdue reports whether a lost file is this device's to make up for by now.
// Its writer goes first, and the others step in if it does not.
func (r *round) overdue(f *file) bool {
	switch {
	case f.Name.Device != r.st.Device:
		return r.waited(f, 2*longWait)
	case r.asked:
		return true
	case r.small():
		return r.waited(f, shortWait)
	}
	return r.waited(f, longWait)
}

// waited also holds if the clock has been set back, or it would never.
func (r *round) waited(f *file, wait time.Duration) bool { return r.now().Sub(f.Since).Abs() >= wait }

func (r *round) small() bool {
	return totalSize(r.files.where(func(*file) bool { return true })) < smallFolder
}
