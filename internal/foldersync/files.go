package foldersync

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

// A fault is why a file cannot be used at present.
type fault string

const (
	absent     fault = "absent"
	unreadable fault = "unreadable" // not downloaded, or the system refuses
	incomplete fault = "incomplete"
	tampered   fault = "tampered"
)

// A file is what this archive knows of one file in the folder.
type file struct {
	folder.File
	Summary  *format.Summary // nil until it has been merged
	Fault    fault
	Detail   string    // of the fault
	Since    time.Time // when it arrived, or when its fault began
	Retracts bool      // it calls for a compaction; see [merger.retracts]
	Refused  int       // entries that no device may accept
}

// sound reports whether the file is merged and can be read again.
func (f *file) sound() bool { return f.Summary != nil && f.Fault == "" }

func (f *file) damaged() bool { return f.Fault == incomplete || f.Fault == tampered }

func (f *file) setFault(fault fault, detail string, now time.Time) {
	if (f.Fault == "") != (fault == "") {
		f.Since = now
	}
	f.Fault, f.Detail = fault, detail
}

func faultOf(err error) fault {
	switch {
	case errors.Is(err, format.ErrTampered):
		return tampered
	case errors.Is(err, format.ErrIncomplete):
		return incomplete
	}
	return unreadable
}

func (f *file) save(tx *store.Tx) error {
	known, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return tx.Exec("INSERT OR REPLACE INTO sync_files VALUES (?, ?)", f.Path, string(known))
}

func (f *file) drop(tx *store.Tx) error {
	return tx.Exec("DELETE FROM sync_files WHERE path = ?", f.Path)
}

// files are keyed by path.
type files map[string]*file

func loadFiles(tx *store.Tx) (files, error) {
	all := files{}
	err := tx.Query("SELECT known FROM sync_files").Each(func(r store.Row) error {
		f := new(file)
		err := r.JSON(0, f)
		all[f.Path] = f
		return err
	})
	return all, err
}

// where returns the files that pass the test, in the order of their paths.
func (fs files) where(test func(*file) bool) []*file {
	var found []*file
	for _, path := range slices.Sorted(maps.Keys(fs)) {
		if test(fs[path]) {
			found = append(found, fs[path])
		}
	}
	return found
}

// gather returns the union of one set from each sound file.
func (fs files) gather(set func(*format.Summary) format.FileSet) format.FileSet {
	var all format.FileSet
	for _, f := range fs {
		if f.sound() {
			all.AddAll(set(f.Summary))
		}
	}
	return all
}

// covered returns the files that a sound snapshot supersedes.
func (fs files) covered() format.FileSet {
	return fs.gather(func(s *format.Summary) format.FileSet { return s.Covers })
}

// replaced returns the lost files whose content has been published again.
func (fs files) replaced() format.FileSet {
	return fs.gather(func(s *format.Summary) format.FileSet { return s.Replaces })
}

// available returns the files whose content can be read from the folder.
func (fs files) available() format.FileSet {
	all := fs.covered()
	for _, f := range fs {
		if f.sound() {
			all.Add(f.Name.FileID)
		}
	}
	return all
}

// live returns the sound files that nothing supersedes, oldest first.
func (fs files) live() []*file {
	covered := fs.covered()
	live := fs.where(func(f *file) bool { return f.sound() && !covered.Has(f.Name.FileID) })
	slices.SortStableFunc(live, func(a, b *file) int { return cmp.Compare(a.Summary.Clock, b.Summary.Clock) })
	return live
}

// gaps returns the files that others refer to and that nothing stands in for.
func (fs files) gaps() format.FileSet {
	expected := fs.gather(func(s *format.Summary) format.FileSet { return s.After })
	for _, f := range fs {
		if f.Summary != nil {
			expected.AddThrough(f.Name.FileID)
		}
	}
	return expected.Without(fs.available()).Without(fs.replaced())
}

// devices returns the latest word on each device, by name.
func (fs files) devices() []format.Device {
	latest := map[string]format.Device{}
	for _, f := range fs.where(func(f *file) bool { return f.Summary != nil }) {
		for _, d := range f.Summary.Devices {
			if !d.Written.Before(latest[d.ID].Written) {
				latest[d.ID] = d
			}
		}
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b format.Device) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

func totalSize(fs []*file) (size int64) {
	for _, f := range fs {
		size += f.Size
	}
	return size
}
