package tokenizer

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// definition is the part of tokenizer.json that decides the ids.
type definition struct {
	AddedTokens []Special `json:"added_tokens"`
	Normalizer  struct {
		Type         string
		Lowercase    bool
		StripAccents *bool  `json:"strip_accents"`
		Rules        []byte `json:"precompiled_charsmap"`
	}
	PostProcessor struct {
		Single []struct{ SpecialToken struct{ ID string } }
	} `json:"post_processor"`
	Model struct {
		Type        string
		Vocab       json.RawMessage
		UnknownID   int32  `json:"unk_id"`
		Unknown     string `json:"unk_token"`
		LongestWord int    `json:"max_input_chars_per_word"`
	}
}

// Compile reads the content of a tokenizer.json.
func Compile(data []byte) (*Tokenizer, error) {
	var d definition
	if err := json.Unmarshal(data, &d); err != nil {
		return nil, err
	}
	t := &Tokenizer{Options: Options{Special: d.AddedTokens}}
	var err error
	switch {
	case d.Model.Type == "WordPiece" && d.Normalizer.Type == "BertNormalizer":
		err = t.compileWordPiece(&d)
	case d.Model.Type == "Unigram" && d.Normalizer.Type == "Precompiled":
		err = t.compileUnigram(&d)
	default:
		err = fmt.Errorf("a %q tokenizer with a %q normalizer is not supported", d.Model.Type, d.Normalizer.Type)
	}
	if err != nil {
		return nil, err
	}
	template := d.PostProcessor.Single
	if len(template) != 3 {
		return nil, errors.New("the template does not enclose the text in two tokens")
	}
	t.First, t.Last = t.id(template[0].SpecialToken.ID), t.id(template[2].SpecialToken.ID)
	outside := func(id int32) bool { return id < 0 || int(id) >= t.Size() }
	if outside(t.First) || outside(t.Last) || outside(t.Unknown) ||
		slices.ContainsFunc(t.Special, func(s Special) bool { return s.Content == "" || outside(s.ID) }) {
		return nil, errors.New("a special token is not in the vocabulary")
	}
	return t, nil
}

func (t *Tokenizer) id(piece string) int32 { return t.find(hash(hashStart, piece), piece, nil) }

func (t *Tokenizer) compileWordPiece(d *definition) error {
	var ids map[string]uint
	if err := json.Unmarshal(d.Model.Vocab, &ids); err != nil {
		return err
	}
	pieces := make([]string, len(ids))
	for piece, id := range ids {
		if id >= uint(len(pieces)) {
			return errors.New("the vocabulary's ids have gaps")
		}
		pieces[id] = piece
	}
	t.index(pieces)
	t.Unknown, t.LongestWord = t.id(d.Model.Unknown), d.Model.LongestWord
	t.Lowercase, t.StripAccents = d.Normalizer.Lowercase, d.Normalizer.Lowercase
	if d.Normalizer.StripAccents != nil {
		t.StripAccents = *d.Normalizer.StripAccents
	}
	return nil
}

func (t *Tokenizer) compileUnigram(d *definition) error {
	var entries [][2]any
	if err := json.Unmarshal(d.Model.Vocab, &entries); err != nil {
		return err
	}
	pieces := make([]string, len(entries))
	t.Scores = make([]float32, len(entries))
	for id, e := range entries {
		piece, isText := e[0].(string)
		score, isNumber := e[1].(float64)
		if !isText || !isNumber {
			return fmt.Errorf("token %d is not a piece and a score", id)
		}
		pieces[id], t.Scores[id] = piece, float32(score)
		// SentencePiece rates an unknown character 10 below the rarest piece.
		t.UnknownScore = min(t.UnknownScore, score-10)
	}
	t.index(pieces)
	t.Unigram, t.Unknown, t.Longest = true, d.Model.UnknownID, max(t.Longest, 1)

	// The rules are the trie's size in bytes, the trie, and the replacements.
	rules := d.Normalizer.Rules
	if len(rules) < 4 || int64(binary.LittleEndian.Uint32(rules)) > int64(len(rules)-4) {
		return errors.New("the normalizer's rules are cut short")
	}
	t.Trie = make([]uint32, binary.LittleEndian.Uint32(rules)/4)
	n, err := binary.Decode(rules[4:], binary.LittleEndian, t.Trie)
	t.Normal = rules[4+n:]
	return err
}
