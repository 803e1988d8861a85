package index

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"cortex/internal/store"
	"cortex/internal/text"
)

var errDamaged = fmt.Errorf("the search index is %w; run `cortex doctor` to rebuild it (no memory is lost)", store.ErrDamaged)

const (
	blockBits = 12
	blockRows = 1 << blockBits
	maxRows   = 1<<31 - blockRows
)

func blockOf(row Row) int            { return int(row >> blockBits) }
func offsetOf(row Row) int           { return int(row & (blockRows - 1)) }
func rowAt(number, offset int) Row   { return Row(number<<blockBits | offset) }
func partKey(number, part int) int64 { return int64(number)<<16 | int64(part) }

// The parts of a block.
const (
	attributesPart = 0
	firstShardPart = 1
	firstCodesPart = firstShardPart + shards
	lastPart       = 1<<16 - 1
)

// version covers the layout of the parts and the analysis of text.
const version = 1<<16 | text.Version

// Every blob ends in a CRC-32 that starts from its key, so that neither a
// changed nor a misplaced one is believed.
func seal(key int64, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, checksum(key, data))
}

func checksum(key int64, data []byte) uint32 {
	return crc32.Update(uint32(key^key>>32), crc32.IEEETable, data)
}

// unseal checks a blob and has parse read all of it.
func unseal(key int64, blob []byte, parse func(*decoder)) error {
	end := len(blob) - 4
	if end < 0 || checksum(key, blob[:end]) != binary.LittleEndian.Uint32(blob[end:]) {
		return errDamaged
	}
	d := decoder{rest: blob[:end]}
	if parse(&d); d.failed || len(d.rest) > 0 {
		return errDamaged
	}
	return nil
}

func readPart(tx *store.Tx, number, part int, parse func(*decoder)) error {
	key, found := partKey(number, part), false
	err := tx.Query("SELECT data FROM index_parts WHERE key = ?", key).Each(func(r store.Row) error {
		found = true
		return unseal(key, r.Raw(0), parse)
	})
	if err == nil && !found {
		return errDamaged
	}
	return err
}

// writeParts replaces the parts of a block. Those that are the same cost no write.
func writeParts(tx *store.Tx, number int, parts [][]byte) error {
	const upsert = "INSERT INTO index_parts VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data"
	for part, data := range parts {
		key := partKey(number, part)
		if err := tx.Exec(upsert, key, seal(key, data)); err != nil {
			return err
		}
	}
	return tx.Exec("DELETE FROM index_parts WHERE key BETWEEN ? AND ?", partKey(number, len(parts)), partKey(number, lastPart))
}

// A directory lists the blocks.
type directory struct {
	stamps   []uint64 // by block number; 0 where there is no block
	outdated bool     // the blocks are of another version or lost, and are not listed
}

func readDirectory(tx *store.Tx) (directory, error) {
	var dir directory
	var stamp int64
	var blob []byte
	found, err := tx.Query("SELECT stamp, data FROM index_directory").Scan(&stamp, &blob)
	if err != nil {
		return dir, err
	}
	if !found {
		// Either nothing was ever packed, so that the feed has every memory, or the
		// directory was lost.
		const query = "SELECT 1 FROM memories WHERE row NOT IN (SELECT row FROM changes) LIMIT 1"
		dir.outdated, err = tx.Query(query).Scan()
		return dir, err
	}
	err = unseal(stamp, blob, func(d *decoder) {
		if dir.outdated = d.count() != version; dir.outdated {
			d.take(len(d.rest))
		} else {
			dir.stamps = numbers[uint64](d)
		}
	})
	return dir, err
}

func (dir directory) write(tx *store.Tx) error {
	stamp := int64(newStamp())
	data := appendNumbers(appendCount(nil, version), dir.stamps)
	return tx.Exec("REPLACE INTO index_directory VALUES (1, ?, ?)", stamp, seal(stamp, data))
}

// newStamp is random, because a counter would repeat itself after a rollback.
func newStamp() uint64 { return rand.Uint64() | 1 }

// A decoder reads little-endian numbers. After it has failed it returns zeros.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) require(ok bool) { d.failed = d.failed || !ok }

func (d *decoder) take(n int) []byte {
	if d.require(0 <= n && n <= len(d.rest)); d.failed {
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) count() int {
	if b := d.take(4); b != nil {
		return int(binary.LittleEndian.Uint32(b))
	}
	return 0
}

func appendCount(b []byte, n int) []byte { return binary.LittleEndian.AppendUint32(b, uint32(n)) }

// numbers reads what appendNumbers wrote: a count, and that many numbers.
func numbers[T uint16 | uint32 | uint64](d *decoder) []T {
	size := binary.Size(T(0))
	data := d.take(d.count() * size)
	values := make([]T, len(data)/size)
	_, _ = binary.Decode(data, binary.LittleEndian, values) // the sizes agree
	return values
}

func appendNumbers[T uint16 | uint32 | uint64](b []byte, values []T) []byte {
	b, _ = binary.Append(appendCount(b, len(values)), binary.LittleEndian, values) // T has a fixed size
	return b
}
