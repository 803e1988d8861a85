package cortex

import "cortex/internal/store"

// barredFromRestore reports whether a backup's memory must stay out.
func barredFromRestore(tx *store.Tx, m *Memory) (bool, error) { return tx.Barred(m.ID) }
