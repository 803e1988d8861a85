package tokenizer

import "math/bits"

// The hash is FNV-1a, which can be extended a byte at a time as a candidate
// piece grows.
const hashStart = 2166136261

func hash[T string | []byte](h uint32, text T) uint32 {
	for i := range len(text) {
		h = (h ^ uint32(text[i])) * 16777619
	}
	return h
}

func (t *Tables) piece(id int32) []byte { return t.Pieces[t.Offsets[id]:t.Offsets[id+1]] }

// Size returns the number of tokens.
func (t *Tables) Size() int { return len(t.Offsets) - 1 }

// slot returns the slot that holds the piece prefix+rest, whose hash is h, or
// the empty one where it would go.
func (t *Tables) slot(h uint32, prefix string, rest []byte) *uint32 {
	mask := uint32(len(t.Slots) - 1)
	for i := h ^ h>>16; ; i++ {
		slot := &t.Slots[i&mask]
		if *slot == 0 {
			return slot
		}
		p := t.piece(int32(*slot - 1))
		if len(p) == len(prefix)+len(rest) && string(p[:len(prefix)]) == prefix && string(p[len(prefix):]) == string(rest) {
			return slot
		}
	}
}

// find returns the id of the piece prefix+rest, whose hash is h, or -1.
func (t *Tables) find(h uint32, prefix string, rest []byte) int32 {
	return int32(*t.slot(h, prefix, rest)) - 1
}

// index fills the vocabulary from the pieces in order of id.
func (t *Tokenizer) index(pieces []string) {
	t.Slots = make([]uint32, 1<<bits.Len(uint(2*len(pieces))))
	t.Offsets = make([]uint32, 1, len(pieces)+1)
	for id, p := range pieces {
		t.Pieces = append(t.Pieces, p...)
		t.Offsets = append(t.Offsets, uint32(len(t.Pieces)))
		*t.slot(hash(hashStart, p), p, nil) = uint32(id) + 1
		t.Longest = max(t.Longest, len(p))
	}
}
