package foldersync

import (
	"context"
	"fmt"
	"io"

	"cortex/internal/foldersync/format"
	"cortex/internal/store"
)

const whereQueued = "INDEXED BY sync_queue WHERE revision > sent "

// Pending reports whether sync is enabled and has something to publish. It
// needs no keys and never touches the folder.
func (s *Syncer) Pending(ctx context.Context) (pending bool, err error) {
	err = s.archive.Peek(ctx, func(tx *store.Tx) error {
		st, err := loadState(tx)
		if err != nil || !st.Enabled {
			return err
		}
		pending, err = tx.Query("SELECT 1 FROM sync_shares " + whereQueued).Scan()
		pending = pending || st.Announce || len(st.Replaces) > 0
		return err
	})
	return pending, err
}

// publish writes the queue to the folder, a segment at a time.
func (r *round) publish() error {
	for {
		if pending, err := r.Pending(r.ctx); err != nil || !pending {
			return err
		}
		if err := r.publishSegment(); err != nil {
			return err
		}
	}
}

func (r *round) publishSegment() error {
	var (
		shares  []*share
		entries []*format.Entry
		header  *format.Header
	)
	err := r.update(func(tx *store.Tx) (err error) {
		var drained bool
		if shares, entries, drained, err = takeQueued(tx); err != nil {
			return err
		}
		if header = r.newHeader(); drained {
			header.Replaces = r.st.Replaces
		}
		return nil
	})
	if err != nil {
		return err
	}
	if r.st.Announce {
		if err := r.st.Folder.Describe(r.st.Device, r.st.Name); err != nil {
			return fmt.Errorf("write to the sync folder: %w", err)
		}
	}
	f, err := r.write(format.Segment, header, func(add func(*format.Entry) error) error {
		for _, e := range entries {
			if err := add(e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.report.Published += len(entries)
	return r.recordWritten(f, func(tx *store.Tx) error {
		for i, sh := range shares {
			f.Retracts = f.Retracts || sh.Ended || sh.Epoch > 1 && entries[i].Content != nil
			// A change made since it was read has a later revision, and stays queued.
			if err := tx.Exec("UPDATE sync_shares SET sent = max(sent, ?) WHERE id = ?", sh.revision, sh.ID); err != nil {
				return err
			}
		}
		r.st.Replaces = r.st.Replaces.Without(header.Replaces)
		r.st.Announce = r.st.Announce && r.st.KeyVersion > header.KeyVersion
		return nil
	})
}

// takeQueued reads one segment's worth of the queue, and reports whether that
// is all of it.
func takeQueued(tx *store.Tx) (shares []*share, entries []*format.Entry, drained bool, err error) {
	if shares, err = queryShares(tx, whereQueued+"ORDER BY seq LIMIT ?", batchEntries); err != nil {
		return nil, nil, false, err
	}
	size := 0
	for i, sh := range shares {
		if size >= batchBytes {
			return shares[:i], entries, false, nil
		}
		m, err := tx.Memory(sh.ID)
		if err != nil {
			return nil, nil, false, err
		}
		e, err := sh.entry(tx, m)
		if err != nil {
			return nil, nil, false, err
		}
		entries, size = append(entries, e), size+e.Size()
	}
	return shares, entries, len(shares) < batchEntries, nil
}

// newHeader starts the header of this device's next file, inside [round.update].
func (r *round) newHeader() *format.Header {
	h := &format.Header{
		Clock:      r.st.Clock.Tick(r.now()),
		KeyVersion: r.st.KeyVersion,
		Devices:    []format.Device{{ID: r.st.Device, Name: r.st.Name, Written: r.now()}},
	}
	h.After.AddAll(r.st.Tips)
	return h
}

// write adds the next file to this process's chain.
func (r *round) write(kind format.Kind, h *format.Header, fill func(add func(*format.Entry) error) error) (*file, error) {
	id := format.FileID{Writer: r.last.Writer, Number: r.last.Number + 1}
	if id.Number == 1 {
		id.Writer = format.NewWriter()
	}
	h.Previous = r.tail
	// Until the file is recorded it may exist or not. After a failure only a
	// new chain is safe from both a gap and a second file of the same name.
	r.last, r.tail = format.FileID{}, nil

	summary := &format.Summary{Header: *h}
	name := format.Name{Kind: kind, Tag: r.st.Manifest.Tag(), Device: r.st.Device, FileID: id}
	written, err := r.st.Folder.Write(name, func(out io.Writer) error {
		w, err := r.keys.NewWriter(out, name, h)
		if err == nil {
			err = fill(w.Add)
		}
		if err == nil {
			summary.Tail, err = w.Close()
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("write to the sync folder: %w", err)
	}
	return &file{File: written, Summary: summary, Since: r.now()}, nil
}

// recordWritten notes a file of this process's, in one transaction with also.
func (r *round) recordWritten(f *file, also func(*store.Tx) error) error {
	err := r.update(func(tx *store.Tx) error {
		r.st.Tips = r.st.Tips.Without(f.Summary.After)
		r.st.Tips.Add(f.Name.FileID)
		if err := also(tx); err != nil {
			return err
		}
		return f.save(tx)
	})
	if err != nil {
		return err
	}
	r.last, r.tail, r.files[f.Path] = f.Name.FileID, f.Summary.Tail, f
	return nil
}
