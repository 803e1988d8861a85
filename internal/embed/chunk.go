package embed

import (
	"slices"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// chunks returns the encoder's inputs for a passage: all of its tokens, in
// order, in as few chunks of similar size as its sentences allow.
func (m *Model) chunks(text string) [][]int32 {
	t := &m.weights.tokenizer
	head := t.Append([]int32{t.First}, m.spec.PassagePrefix)
	room := m.spec.ChunkTokens - len(head) - 1
	enclose := func(ids []int32) []int32 { return slices.Concat(head, ids, []int32{t.Last}) }

	ids := t.Append(make([]int32, 0, len(text)+1), text)
	defer clear(ids[:cap(ids)])
	if len(ids) <= room {
		return [][]int32{enclose(ids)}
	}

	ids = ids[:0]
	var ends []int
	for it := sentences.FromString(text); it.Next(); {
		ids = t.Append(ids, it.Value())
		ends = append(ends, len(ids))
	}
	var chunks [][]int32
	for start := 0; start < len(ids); {
		end := cut(start, len(ids), room, ends, func(i int) bool { return t.StartsWord(ids[i]) })
		chunks = append(chunks, enclose(ids[start:end]))
		start = end
	}
	return chunks
}

// cut returns where the chunk that begins at start ends. It aims for an even
// share of what is left, so that the last chunk is no scrap, and takes the
// nearest sentence end, or failing that a word's.
func cut(start, total, room int, sentenceEnds []int, startsWord func(int) bool) int {
	left := total - start
	if left <= room {
		return total
	}
	share := left / ((left + room - 1) / room)
	aim, earliest := start+share, start+share/2+1
	best := -1
	i, _ := slices.BinarySearch(sentenceEnds, earliest)
	for ; i < len(sentenceEnds) && sentenceEnds[i] <= start+room; i++ {
		if end := sentenceEnds[i]; best < 0 || end-aim < aim-best {
			best = end
		}
	}
	if best >= 0 {
		return best
	}
	for end := aim; end >= earliest; end-- {
		if startsWord(end) {
			return end
		}
	}
	return aim
}
