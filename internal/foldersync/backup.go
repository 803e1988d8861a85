package foldersync

import (
	"encoding/json"
	"slices"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A backup carries each memory's epoch and stamps, and every tombstone. A
// restored memory is then the same act of sharing as before, which whatever has
// happened since overrules. The device's identity and settings stay behind.

// ExportShares calls emit with each record for a backup.
func ExportShares(tx *store.Tx, emit func(any) error) error {
	return tx.Query(selectShares + "ORDER BY seq").Each(func(r store.Row) error { return emit(scanShare(r)) })
}

// RestoreShare takes a record from a backup, before its memory, unless this
// archive knows as much already. If the record retracts a memory that is still
// shared here, it returns that memory, for the caller to make Private.
func RestoreShare(tx *store.Tx, record json.RawMessage) (retracted *memory.Memory, err error) {
	var sh share
	if err := json.Unmarshal(record, &sh); err != nil || !sh.valid() {
		return nil, memory.Invalidf("it is not a record of sharing")
	}
	known, err := loadShare(tx, sh.ID)
	if err != nil {
		return nil, err
	}
	present, err := tx.Memory(sh.ID)
	switch {
	case present != nil && syncs(present) && sh.Ended && sh.Epoch >= known.Epoch:
		return present, nil
	case err != nil || present != nil || known.Epoch >= sh.Epoch:
		return nil, err
	}
	if barred, err := tx.Barred(sh.ID); err != nil || barred && known.Epoch == known.Declined {
		return nil, err
	}
	sh.Forgotten = slices.Compact(slices.Sorted(slices.Values(append(sh.Forgotten, known.Forgotten...))))
	sh.revision, sh.sent = known.revision+1, known.sent
	return nil, sh.save(tx)
}

func (sh *share) valid() bool {
	stamps := []format.Stamp{sh.Audience.Stamp, sh.Wording, sh.Details}
	return memory.IsID(sh.ID) && 0 < sh.Epoch && sh.Epoch < format.MaxEpoch && sh.Held <= sh.Epoch &&
		!slices.ContainsFunc(stamps, func(s format.Stamp) bool { return s != "" && !s.Valid() })
}

// BarredFromRestore reports whether a backup's memory, which the archive
// lacks, must stay out: it was forgotten, or it is a shared copy that has since
// been retracted. A Private copy of a demoted memory is its owner's to restore.
func BarredFromRestore(tx *store.Tx, m *memory.Memory) (bool, error) {
	sh, err := loadShare(tx, m.ID)
	switch {
	case err != nil:
		return false, err
	case sh.Epoch == 0:
		return tx.Barred(m.ID)
	case syncs(m):
		return sh.Ended || sh.Held != sh.Epoch, nil
	case sh.Held > 0: // as the backup's own record has just said
		return slices.Contains(sh.Forgotten, sh.Held), nil
	}
	return len(sh.Forgotten) > 0 || sh.Declined > 0, nil
}
