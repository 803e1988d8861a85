package tokenizer

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// wordMark stands for the space before a word.
const wordMark = "▁"

// A node is the best split of a word's first bytes.
type node struct {
	score float64
	start int // of the last piece
	id    int32
	found bool
}

func (t *Tokenizer) appendUnigram(ids []int32, text string, s *scratch) []int32 {
	s.normal = t.normalize(s.normal[:0], text)
	for field := range bytes.FieldsSeq(s.normal) {
		for word := range bytes.SplitSeq(bytes.TrimPrefix(field, []byte(wordMark)), []byte(wordMark)) {
			s.word = append(append(s.word[:0], wordMark...), word...)
			ids = t.appendBestSplit(ids, s)
		}
	}
	return ids
}

// normalize applies SentencePiece's compiled rules as the reference does: to a
// short grapheme as a whole, and otherwise to each character.
func (t *Tokenizer) normalize(dst []byte, text string) []byte {
	for it := graphemes.FromString(text); it.Next(); {
		g := it.Value()
		if len(g) < 6 {
			if r, ok := t.replacement(g); ok {
				dst = append(dst, r...)
				continue
			}
		}
		for _, c := range g {
			if r, ok := t.replacement(string(c)); ok {
				dst = append(dst, r...)
			} else {
				dst = utf8.AppendRune(dst, c)
			}
		}
	}
	return dst
}

// replacement returns the rule for the shortest prefix of key that has one. The
// trie is in the format of the darts-clone library.
func (t *Tokenizer) replacement(key string) ([]byte, bool) {
	unit := func(i uint32) uint32 {
		if int64(i) >= int64(len(t.Trie)) {
			return 0
		}
		return t.Trie[i]
	}
	offset := func(u uint32) uint32 { return u >> 10 << (u & (1 << 9) >> 6) }
	at := offset(unit(0))
	for i := 0; i < len(key) && key[i] != 0; i++ {
		at ^= uint32(key[i])
		u := unit(at)
		if u&(1<<31|0xFF) != uint32(key[i]) {
			break
		}
		at ^= offset(u)
		if hasLeaf := u&(1<<8) != 0; hasLeaf {
			start := min(int(unit(at)&^(1<<31)), len(t.Normal))
			r, _, _ := bytes.Cut(t.Normal[start:], []byte{0})
			return r, true
		}
	}
	return nil, false
}

// appendBestSplit finds the most probable split of s.word by Viterbi's method.
func (t *Tokenizer) appendBestSplit(ids []int32, s *scratch) []int32 {
	word := s.word
	s.lattice = append(s.lattice[:0], make([]node, len(word)+1)...)
	best := s.lattice
	offer := func(start, end int, id int32, score float64) {
		if score += best[start].score; !best[end].found || score > best[end].score {
			best[end] = node{score, start, id, true}
		}
	}
	for start := 0; start < len(word); {
		_, first := utf8.DecodeRune(word[start:])
		h := uint32(hashStart)
		for end := start; end < len(word) && end-start < t.Longest; {
			_, size := utf8.DecodeRune(word[end:])
			h, end = hash(h, word[end:end+size]), end+size
			if id := t.find(h, "", word[start:end]); id >= 0 {
				offer(start, end, id, float64(t.Scores[id]))
			} else if end == start+first {
				offer(start, end, t.Unknown, t.UnknownScore)
			}
		}
		start += first
	}
	from := len(ids)
	for end := len(word); end > 0; end = best[end].start {
		// A run of unknown characters is one token.
		if id := best[end].id; id != t.Unknown || len(ids) == from || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[from:])
	return ids
}
