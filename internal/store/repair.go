package store

import (
	"context"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"cortex/internal/memory"
)

// CheckIntegrity reads every page and reports the first damage.
func (tx *Tx) CheckIntegrity() error {
	var verdict string
	if _, err := tx.Query("PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s", sqlite3.CORRUPT, verdict)
}

// Recount rebuilds the counters that triggers keep.
func (tx *Tx) Recount() error {
	return tx.conn.Exec(`DELETE FROM tallies;
		INSERT INTO tallies SELECT namespace, tier, count(*) FROM memories GROUP BY namespace, tier;
		UPDATE spaces SET through = 0,
			vectors = (SELECT count(*) FROM vectors WHERE key BETWEEN spaces.space << 40 AND ((spaces.space + 1) << 40) - 1)`)
}

// DropModelVectors deletes every vector that a model can make again.
func (tx *Tx) DropModelVectors() error {
	return tx.Exec("DELETE FROM vectors WHERE space NOT IN (SELECT space FROM spaces WHERE model = ?)", CallerModel)
}

// ReadWreck calls fn on a damaged archive, with none of the checks of [Open].
// Any statement may fail there, and the next may still succeed.
func ReadWreck(ctx context.Context, path string, passphrase Passphrase, fn func(tx *Tx, encrypted bool) error) error {
	db, header, err := attach(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.unlock(header, passphrase); err != nil {
		return err
	}
	// With a writable schema SQLite bears a file that is shorter than its header
	// says, and passes over the parts of the schema that it cannot read.
	tx, err := connect(db.fileKey.URI(db.path)+"&_pragma=writable_schema(on)&_pragma=query_only(on)", db)
	if err != nil {
		return fmt.Errorf("nothing can be read from %s; restore a backup into a new archive: %w", db.path, err)
	}
	defer tx.close()
	tx.conn.SetInterrupt(ctx)
	_, _ = tx.Setting(hashKeySetting, &db.hashKey) // not needed to read memories
	return fn(tx, db.Encrypted())
}

// Readable calls fn for each memory that can still be read, in their order of
// arrival, and returns how many rows could not be.
func (tx *Tx) Readable(fn func(*memory.Memory) error) (lost int, err error) {
	// When the last row number is lost too, this many failures in a row mean the end.
	const patience = 100_000
	var last int64
	known, _ := tx.Query("SELECT seq FROM sqlite_sequence WHERE name = 'memories'").Scan(&last)
	failures, read := 0, 0
	for row := int64(1); (!known || row <= last) && failures < patience; row++ {
		m, err := tx.Query(selectMemories+"WHERE row >= ? ORDER BY row LIMIT 1", row).memory()
		if err == nil && m == nil {
			break
		}
		if err != nil || m.Row < row || known && m.Row > last || m.Validate() != nil {
			failures++
			continue
		}
		if err := fn(m); err != nil {
			return lost, err
		}
		row, lost, failures, read = m.Row, lost+failures, 0, read+1
	}
	if known {
		lost += failures
	}
	// A damaged page can also hide rows without an error, so the counters know better.
	var total int
	if _, err := tx.Query("SELECT sum(memories) FROM tallies").Scan(&total); err == nil && total >= read {
		lost = total - read
	}
	return lost, tx.conn.GetInterrupt().Err()
}
