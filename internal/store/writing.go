package store

import "github.com/ncruces/go-sqlite3"

// Writing reports whether this is a write transaction, so that what it reads
// may yet be rolled back.
func (tx *Tx) Writing() bool { return tx.conn.TxnState("") == sqlite3.TXN_WRITE }
