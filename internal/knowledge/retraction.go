package knowledge

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"slices"

	"cortex/internal/knowledge/extract"
	"cortex/internal/memory"
	"cortex/internal/store"
)

// A Retraction bars one fact from being extracted, without saying which.
type Retraction struct {
	Key    []byte `json:"key"`
	Digest []byte `json:"digest"`
}

func (s Statement) digest(key []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(s.Namespace + "\x00" + s.topic + "\x00" + s.value))
	return mac.Sum(nil)
}

// retractionKeys returns the archive's own key, if it has one yet, and those of restored backups.
func retractionKeys(tx *store.Tx) (keys [][]byte, err error) {
	for last := []byte{}; ; keys = append(keys, last) {
		found, err := tx.Query("SELECT key FROM retractions WHERE key > ? ORDER BY key LIMIT 1", last).Scan(&last)
		if !found {
			return keys, err
		}
	}
}

func isRetracted(tx *store.Tx, keys [][]byte, s Statement) (bool, error) {
	if s.Effect == extract.Denies {
		return false, nil
	}
	for _, key := range keys {
		if found, err := tx.Query("SELECT 1 FROM retractions WHERE key = ? AND digest = ?", key, s.digest(key)).Scan(); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// Retract withdraws the statement with this mark of the memory in this row, or
// its claim if mark is "". The fact goes from every memory that states it and
// is not extracted again. It returns the memories that state it explicitly,
// which the caller must erase, and whether there was such a statement.
func Retract(tx *store.Tx, reach Reach, m *memory.Memory, mark string) (explicit []*memory.Memory, found bool, err error) {
	said, err := Said(tx, m.Row)
	i := slices.IndexFunc(said, func(s Statement) bool { return s.mark() == mark || mark == "" && m.Claim != nil })
	if err != nil || i < 0 {
		return nil, false, err
	}
	var wrong []Statement
	if err := timeline(tx, reach, said[i].topic, m.Namespace, func(s Statement) error {
		if s.value == said[i].value && s.Effect != extract.Denies {
			wrong = append(wrong, s)
		}
		return nil
	}); err != nil {
		return nil, false, err
	}
	keys, err := retractionKeys(tx)
	if err != nil {
		return nil, false, err
	}
	key := append(keys, []byte(rand.Text()))[0]
	for _, s := range wrong {
		source, err := tx.MemoryAt(s.Row)
		if err != nil {
			return nil, false, err
		}
		if source.Claim != nil {
			explicit = append(explicit, source)
		}
		if err := tx.Exec("INSERT OR IGNORE INTO retractions VALUES (?, ?)", key, s.digest(key)); err != nil {
			return nil, false, err
		}
		if err := remove(tx, s); err != nil {
			return nil, false, err
		}
	}
	return explicit, true, nil
}

func remove(tx *store.Tx, s Statement) error {
	return tx.Exec("DELETE FROM statements WHERE row = ? AND topic = ? AND value = ? AND effect = ?", s.Row, s.topic, s.value, s.Effect)
}

// Retractions returns all of the archive's.
func Retractions(tx *store.Tx) (all []Retraction, err error) {
	err = tx.Query("SELECT key, digest FROM retractions").Each(func(r store.Row) error {
		all = append(all, Retraction{r.Bytes(0), r.Bytes(1)})
		return nil
	})
	return all, err
}

// RestoreRetractions adds retractions from a backup and applies them to what was already extracted.
func RestoreRetractions(tx *store.Tx, all []Retraction) error {
	added := 0
	for _, r := range all {
		if len(r.Key) == 0 || len(r.Digest) != sha256.Size {
			return memory.Invalidf("it holds a retraction that is not whole")
		}
		if err := tx.Exec("INSERT OR IGNORE INTO retractions VALUES (?, ?)", r.Key, r.Digest); err != nil {
			return err
		}
		added += tx.Changes()
	}
	keys, err := retractionKeys(tx)
	if err != nil || added == 0 {
		return err
	}
	return tx.Query("SELECT " + statementColumns + " FROM statements s WHERE (SELECT kind FROM memories WHERE row = s.row) = ''").Each(func(r store.Row) error {
		s := readStatement(r)
		if retracted, err := isRetracted(tx, keys, s); err != nil || !retracted {
			return err
		}
		return remove(tx, s)
	})
}
