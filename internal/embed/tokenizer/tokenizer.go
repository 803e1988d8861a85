// Package tokenizer turns text into the token ids that Hugging Face's
// tokenizers library gives, for the two kinds of tokenizer.json that small
// sentence encoders use: BERT's WordPiece and SentencePiece's Unigram.
//
// [Compile] does the slow work once. Its [Tables] are flat, so a [Tokenizer]
// can use them straight from a mapped file.
package tokenizer

import (
	"strings"
	"sync"
)

// Options is the small part of a compiled tokenizer.
type Options struct {
	Unigram     bool
	First, Last int32 // the tokens that enclose every input
	Unknown     int32
	Special     []Special
	Longest     int // bytes in the longest piece

	Lowercase, StripAccents bool // WordPiece
	LongestWord             int  // WordPiece: a word of more characters is unknown

	UnknownScore float64 // Unigram
}

// A Special token, such as [SEP], is matched in the text before it is normalised.
type Special struct {
	ID      int32
	Content string
}

// Tables is the large part of a compiled tokenizer.
type Tables struct {
	Slots   []uint32  // a hash table of token ids plus one
	Offsets []uint32  // where each token's piece starts in Pieces, and where the last ends
	Pieces  []byte    // the text of every token
	Scores  []float32 // Unigram: each token's log probability
	Trie    []uint32  // Unigram: the normaliser's double-array trie
	Normal  []byte    // Unigram: the normaliser's replacements, each ended by a zero
}

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	Options
	Tables
}

// scratch holds pieces of the text, so it lives only in a pool, which the
// collector empties.
type scratch struct {
	normal, word []byte
	lattice      []node
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// Append adds the tokens of text to ids, without First and Last.
func (t *Tokenizer) Append(ids []int32, text string) []int32 {
	s := scratchPool.Get().(*scratch)
	defer scratchPool.Put(s)
	for text != "" {
		at, special := t.nextSpecial(text)
		if t.Unigram {
			ids = t.appendUnigram(ids, text[:at], s)
		} else {
			ids = t.appendWordPiece(ids, text[:at], s)
		}
		if at < len(text) {
			ids = append(ids, special.ID)
		}
		text = text[at+len(special.Content):]
	}
	return ids
}

// nextSpecial finds the first special token, or returns the end of the text.
func (t *Tokenizer) nextSpecial(text string) (int, Special) {
	for i := range len(text) {
		for _, s := range t.Special {
			if text[i] == s.Content[0] && strings.HasPrefix(text[i:], s.Content) {
				return i, s
			}
		}
	}
	return len(text), Special{}
}

// StartsWord reports whether a text can be cut before the token without
// splitting a word.
func (t *Tokenizer) StartsWord(id int32) bool {
	if t.Unigram {
		return strings.HasPrefix(string(t.piece(id)), wordMark)
	}
	return !strings.HasPrefix(string(t.piece(id)), continuation)
}
