package embed

import (
	"slices"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// One vector for a text of several topics matches none of them well, so a
// passage is embedded sentence by sentence. Chunks grow with the text, which
// keeps their number near usualChunks, but no further than one sentence can
// still be told in them. Only a longer sentence makes a longer chunk.
const (
	minChunkTokens = 8
	fullChunk      = 32
	usualChunks    = 8
)

// chunks returns the encoder's inputs for a passage: all of its tokens, in order.
func (m *Model) chunks(text string) [][]int32 {
	t := &m.weights.tokenizer
	ids := make([]int32, 0, len(text)+1)
	defer func() { clear(ids) }()
	c := cutter{
		room:       m.spec.ChunkTokens - 2, // less the first and last token
		startsWord: func(i int) bool { return t.StartsWord(ids[i]) },
	}
	for it := sentences.FromString(text); it.Next(); {
		ids = t.Append(ids, it.Value())
		c.sentenceEnds = append(c.sentenceEnds, len(ids))
	}
	var chunks [][]int32
	for start := 0; start < len(ids) || chunks == nil; {
		end := c.cut(start, len(ids))
		chunks = append(chunks, slices.Concat([]int32{t.First}, ids[start:end], []int32{t.Last}))
		start = end
	}
	return chunks
}

// A cutter knows where a text's tokens may be cut.
type cutter struct {
	room         int // tokens in the largest chunk
	sentenceEnds []int
	startsWord   func(token int) bool
}

// cut returns where the chunk that begins at start ends.
func (c cutter) cut(start, total int) int {
	enough := min(max(minChunkTokens, total/usualChunks), fullChunk, c.room)
	if start+enough >= total {
		return total
	}
	i, _ := slices.BinarySearch(c.sentenceEnds, start+enough)
	end, limit := c.sentenceEnds[i], start+c.room
	switch {
	case total-end < minChunkTokens && total <= limit:
		return total
	case end <= limit:
		return end
	case i > 0 && c.sentenceEnds[i-1] >= start+minChunkTokens:
		return c.sentenceEnds[i-1]
	}
	// The sentence is too long, so it is cut between words into even shares.
	share := (end - start) / ((end - start + c.room - 1) / c.room)
	for at := start + share; at > start+share/2; at-- {
		if c.startsWord(at) {
			return at
		}
	}
	return start + share
}

// blend adds the direction of a whole passage to the vector of each of its
// chunks, so that a sentence keeps the topic around it. The longer the passage,
// the less its topic says of any one sentence.
func blend(chunks []sequence) {
	if len(chunks) < 2 {
		return
	}
	whole := make([]float32, len(chunks[0].vector))
	for _, c := range chunks {
		addTo(whole, c.vector, float32(len(c.ids)))
	}
	normalize(whole)
	for _, c := range chunks {
		addTo(c.vector, whole, min(1, usualChunks/float32(len(chunks))))
		normalize(c.vector)
	}
}
