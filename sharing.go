package cortex

import "cortex/internal/store"

// sharingState is what an open archive keeps in RAM for sync.
type sharingState struct{}

// applyDefaultPrivacy gives a new memory that names no level its namespace's default.
func applyDefaultPrivacy(tx *store.Tx, m *Memory) error { return nil }

func sharingSectionsBefore() []backupSection { return nil }
func sharingSectionsAfter() []backupSection  { return nil }
