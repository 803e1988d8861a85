package foldersync

import (
	"fmt"
	"slices"
	"time"

	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

// maxLiveFiles bounds what a poll lists and a new device opens.
const maxLiveFiles = 256

// tidy writes a snapshot if one is due, and deletes what is superseded.
func (r *round) tidy(force bool) error {
	if live := r.files.live(); len(live) > 0 && force || r.compactionDue(live) {
		if err := r.snapshot(live); err != nil {
			return err
		}
	}
	return r.sweep(force)
}

// compactionDue lets the device that caused the need act first, so that the
// devices seldom all write a snapshot at once.
func (r *round) compactionDue(live []*file) bool {
	if len(live) < 2 {
		return false
	}
	base := baseOf(live)
	segments := slices.DeleteFunc(slices.Clone(live), func(f *file) bool { return f == base })
	overgrown := len(live) > maxLiveFiles || totalSize(segments) > max(totalSize(live)/2, smallFolder)
	small := r.small()
	return slices.ContainsFunc(live, func(f *file) bool {
		stale := f.Retracts || f.Summary.KeyVersion < r.st.KeyVersion || f != base && f.Name.Kind == format.Snapshot
		switch {
		case f.Name.Device != r.st.Device:
			return stale && r.waited(f, 2*longWait) || overgrown && f != base && r.waited(f, longWait)
		case overgrown && f != base:
			return true
		}
		return stale && (small && f.Name.Kind == format.Segment || r.waited(f, longWait))
	})
}

// baseOf returns the largest snapshot, or nil.
func baseOf(live []*file) (base *file) {
	for _, f := range live {
		if f.Name.Kind == format.Snapshot && (base == nil || f.Size > base.Size) {
			base = f
		}
	}
	return base
}

func (r *round) snapshot(live []*file) error {
	var h *format.Header
	if err := r.update(func(*store.Tx) error {
		h = r.newHeader()
		return nil
	}); err != nil {
		return err
	}
	h.Devices = append(slices.DeleteFunc(r.files.devices(), func(d format.Device) bool { return d.ID == r.st.Device }), h.Devices...)
	h.Covers, h.Replaces = r.files.available(), r.files.replaced()
	h.After.AddAll(r.files.gaps())
	f, err := r.write(format.Snapshot, h, func(add func(*format.Entry) error) error { return r.fold(live, add) })
	if err != nil {
		return err
	}
	return r.recordWritten(f, func(*store.Tx) error { return nil })
}

// fold calls emit with the merge of the files' entries for each memory. It
// reads the folder and not the archive, which lacks other devices' scopes. The
// largest snapshot is streamed; only the rest is held in memory.
func (r *round) fold(live []*file, emit func(*format.Entry) error) error {
	each := func(f *file, visit func(*format.Entry) error) error {
		summary, err := r.read(f, func(e *format.Entry) error {
			if e.Check() != nil {
				return nil //nolint:nilerr // refused when the file was merged, and reported then
			}
			return visit(e)
		})
		if err == nil && summary == nil {
			return fmt.Errorf("%s could not be read (%s); try again", f.Path, f.Detail)
		}
		return err
	}
	base := baseOf(live)
	merged := map[string]*format.Entry{}
	var order []string
	for _, f := range live {
		if f == base {
			continue
		}
		if err := each(f, func(e *format.Entry) error {
			if earlier := merged[e.ID]; earlier != nil {
				e = format.Merge(earlier, e)
			} else {
				order = append(order, e.ID)
			}
			merged[e.ID] = e
			return r.ctx.Err()
		}); err != nil {
			return err
		}
	}
	if base != nil {
		if err := each(base, func(e *format.Entry) error {
			if later := merged[e.ID]; later != nil {
				e = format.Merge(e, later)
				delete(merged, e.ID)
			}
			return emit(e)
		}); err != nil {
			return err
		}
	}
	for _, id := range order {
		if e := merged[id]; e != nil {
			if err := emit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweep deletes the files that a snapshot covers, the damaged ones that have
// been made up for, and what crashed writers left.
func (r *round) sweep(force bool) error {
	replaced := r.files.replaced()
	var covered format.FileSet
	doomed := func(f *file) bool {
		return f.Fault != absent && covered.Has(f.Name.FileID) || f.damaged() && f.Summary == nil && replaced.Has(f.Name.FileID)
	}
	for _, f := range r.files.live() {
		supersedes := func(old *file) bool { return old.Fault != absent && f.Summary.Covers.Has(old.Name.FileID) }
		// A large snapshot gets time to cross the drive before the deletions do.
		ripe := force || f.Size < smallFolder || r.waited(f, longWait)
		if f.Name.Kind != format.Snapshot || !ripe || len(r.files.where(supersedes)) == 0 {
			continue
		}
		if summary, _ := r.read(f, nil); summary != nil { // it is whole at this moment
			covered.AddAll(summary.Covers)
		}
	}
	for _, f := range r.listing.Unfinished {
		if r.now().Sub(time.Unix(0, f.Modified)) > longWait {
			_ = r.st.Folder.Remove(f.Path) // tried again at the next sync
		}
	}
	gone := r.files.where(doomed)
	if len(gone) == 0 {
		return nil
	}
	for _, f := range gone {
		if err := r.st.Folder.Remove(f.Path); err != nil {
			return fmt.Errorf("delete a superseded file: %w", err)
		}
		r.report.Removed++
	}
	return r.update(func(tx *store.Tx) error { return r.record(tx, nil, gone) })
}
