package store

// CallerModel names the space of the vectors that callers supply.
const CallerModel = "caller"

// A Space holds the vectors of one model. Those of two spaces are never compared.
type Space struct {
	ID      int64 // 0 when the archive has no such space
	Model   string
	Dim     int
	Vectors int   // how many memories have one
	Through int64 // every memory up to this row has one
}

// VectorKey is the key in the vectors table of one memory's vectors in one space.
func VectorKey(space, row int64) int64 { return space<<40 | row }

// Space returns the space of a model.
func (tx *Tx) Space(model string) (Space, error) {
	s := Space{Model: model}
	_, err := tx.Query("SELECT space, dim, vectors, through FROM spaces WHERE model = ?", model).Scan(&s.ID, &s.Dim, &s.Vectors, &s.Through)
	return s, err
}

// EnsureSpace returns the space of a model, and makes it for vectors of size
// dim if there is none.
func (tx *Tx) EnsureSpace(model string, dim int) (Space, error) {
	s, err := tx.Space(model)
	if err != nil || s.ID != 0 {
		return s, err
	}
	err = tx.Exec("INSERT INTO spaces (model, dim) VALUES (?, ?)", model, dim)
	return Space{ID: tx.LastRow(), Model: model, Dim: dim}, err
}

// AddVector stores a memory's encoded vectors, unless it has some in that space.
func (tx *Tx) AddVector(space, row int64, data []byte) error {
	return tx.Exec("INSERT OR IGNORE INTO vectors (key, data) VALUES (?, ?)", VectorKey(space, row), data)
}

// Vector returns a memory's encoded vectors, or nil.
func (tx *Tx) Vector(space, row int64) (data []byte, err error) {
	_, err = tx.Query("SELECT data FROM vectors WHERE key = ?", VectorKey(space, row)).Scan(&data)
	return data, err
}

// Pending returns how many memories lack a vector in the space.
func (tx *Tx) Pending(s Space) (int, error) {
	var memories int
	_, err := tx.Query("SELECT total(memories) FROM tallies").Scan(&memories)
	return memories - s.Vectors, err
}

const unembedded = "FROM memories m WHERE row > ?2 AND NOT EXISTS (SELECT 1 FROM vectors WHERE key = ?1 << 40 | m.row) ORDER BY row"

// Unembedded returns the first memories that lack a vector of the model: up to
// limit of them, and fewer if they are long.
func (tx *Tx) Unembedded(model string, limit int) (rows []int64, texts []string, err error) {
	s, err := tx.Space(model)
	if err != nil {
		return nil, nil, err
	}
	room := limit * 256
	err = tx.Query("SELECT row, text "+unembedded+" LIMIT ?3", s.ID, s.Through, limit).Each(func(r Row) error {
		rows, texts = append(rows, r.Int64(0)), append(texts, r.Text(1))
		if room -= len(r.Raw(1)); room < 0 {
			return Stop
		}
		return nil
	})
	return rows, texts, err
}

// Advance moves the space's Through past the memories that now have a vector.
// The space must have been read in this transaction.
func (tx *Tx) Advance(s Space) error {
	return tx.Exec("UPDATE spaces SET through = coalesce((SELECT row - 1 "+unembedded+" LIMIT 1), (SELECT max(row) FROM memories), 0) WHERE space = ?1",
		s.ID, s.Through)
}
