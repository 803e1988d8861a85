package cortex

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"

	"cortex/internal/memory"
	"cortex/internal/store"
)

// preview returns the receipts that saving the drafts would, without writing.
func (s *importSink) preview(ctx context.Context, drafts []Draft) ([]Receipt, error) {
	receipts := make([]Receipt, len(drafts))
	return receipts, s.archive.read(ctx, func(tx *store.Tx) (err error) {
		for i, d := range drafts {
			if receipts[i], err = d.prepare(memory.Now()); err != nil {
				return err
			}
			if receipts[i].Status, err = s.fate(tx, receipts[i].Memory); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *importSink) fate(tx *store.Tx, m *Memory) (Status, error) {
	sum := sha256.Sum256([]byte(m.ID))
	key := [16]byte(sum[:])
	if same, err := tx.Memory(m.ID); err != nil || same != nil || s.previewed[key] {
		return Duplicate, err
	}
	if earlier, err := tx.Repeated(m); err != nil || earlier != nil {
		return Duplicate, err
	}
	if barred, err := tx.Barred(m.ID); err != nil || barred {
		return Forgotten, err
	}
	s.previewed[key] = true
	return Stored, nil
}

// previewBackup counts the memories of a backup.
func (s *importSink) previewBackup(r io.Reader) error {
	records := json.NewDecoder(r)
	return s.archive.read(s.ctx, func(tx *store.Tx) error {
		for {
			var record backupRecord[json.RawMessage]
			var m Memory
			err := records.Decode(&record)
			if err == nil && record.Type == "memory" {
				err = json.Unmarshal(record.Data, &m)
			}
			switch {
			case err != nil:
				return memory.Invalidf("the backup is damaged or cut off: %w", err)
			case record.Type == endRecord:
				return nil
			case record.Type == "memory":
				status, err := s.fate(tx, &m)
				if err != nil {
					return err
				}
				s.count(Receipt{Status: status})
			}
		}
	})
}

// previewName reports whether a person or a belief would be new.
func (s *importSink) previewName(name string) (bool, error) {
	if s.known == nil {
		people, err := s.archive.People(s.ctx)
		if err != nil {
			return false, err
		}
		beliefs, err := s.archive.Beliefs(s.ctx, 0)
		if err != nil {
			return false, err
		}
		s.known = make(map[string]bool)
		for _, p := range people {
			s.known["person "+p.ID] = true
		}
		for _, b := range beliefs {
			s.known["belief "+b.Key] = true
		}
	}
	known := s.known[name]
	s.known[name] = true
	return !known, nil
}
