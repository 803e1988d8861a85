package embed

import (
	"io"
	"unsafe"

	"cortex/internal/embed/tokenizer"
	"cortex/internal/kernel"
)

// weights is a model ready to run. Its arrays point into a mapped cache file,
// or into the heap where none could be written.
type weights struct {
	header
	kernels    *kernel.Set // that the layers are packed for
	tokenizer  tokenizer.Tokenizer
	words      []byte // int8, a row for each token
	wordScales []float32
	positions  []float32 // with the embedding of the first token type added
	norm       norm
	layers     []layer

	wordFile io.ReaderAt // the word table in the cache file, if there is one
	release  func() error
}

// word returns a token's row of the word table, which it may read into buffer.
// The system maps many pages for each one that is touched, so using the mapping
// would soon make all of the table resident, and that is most of a model.
func (w *weights) word(id int32, buffer []byte) []byte {
	offset := int(id) * len(buffer)
	if w.wordFile != nil {
		if _, err := w.wordFile.ReadAt(buffer, int64(offset)); err == nil {
			return buffer
		}
	}
	return w.words[offset:][:len(buffer)]
}

type layer struct {
	qkv, mix, up, down kernel.Matrix
	mixNorm, downNorm  norm
}

// A norm is a layer normalisation. Its gain and bias yield the hidden state
// in the smoothed form that suits the next linear layer; restore undoes that for
// the state that it receives.
type norm struct{ restore, gain, bias []float32 }

func (n *norm) arrays() []array {
	return []array{arrayOf(&n.restore), arrayOf(&n.gain), arrayOf(&n.bias)}
}

// config is the part of config.json that shapes the encoder.
type config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	Hidden       int     `json:"hidden_size"`
	Intermediate int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	TokenTypes   int     `json:"type_vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// newWeights returns weights of the header's shape, with every array empty.
func newWeights(h header, kernels *kernel.Set) *weights {
	w := &weights{header: h, kernels: kernels, layers: make([]layer, h.Config.Layers), release: func() error { return nil }}
	w.tokenizer.Options = h.Tokenizer
	narrow, wide := h.Config.Hidden, h.Config.Intermediate
	for i := range w.layers {
		w.layers[i] = layer{
			qkv:  kernel.Matrix{Depth: narrow, Columns: 3 * narrow},
			mix:  kernel.Matrix{Depth: narrow, Columns: narrow},
			up:   kernel.Matrix{Depth: narrow, Columns: wide},
			down: kernel.Matrix{Depth: wide, Columns: narrow},
		}
	}
	return w
}

// An array is one of the slices of weights, seen as bytes.
type array struct {
	bytes []byte
	set   func([]byte)
}

func arrayOf[T byte | uint32 | float32](p *[]T) array {
	return array{recast[byte](*p), func(b []byte) { *p = recast[T](b) }}
}

// recast views a slice as one of another type, in the machine's byte order.
func recast[To, From byte | uint32 | float32](s []From) []To {
	size := len(s) * int(unsafe.Sizeof(From(0))) / int(unsafe.Sizeof(To(0)))
	if size == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&s[0])), size)
}

// arrays lists the slices in the order of the cache file. The word table is last.
func (w *weights) arrays() []array {
	t := &w.tokenizer
	list := []array{
		arrayOf(&t.Slots), arrayOf(&t.Offsets), arrayOf(&t.Pieces), arrayOf(&t.Scores), arrayOf(&t.Trie), arrayOf(&t.Normal),
		arrayOf(&w.wordScales), arrayOf(&w.positions),
	}
	list = append(list, w.norm.arrays()...)
	for i := range w.layers {
		l := &w.layers[i]
		list = append(list, l.mixNorm.arrays()...)
		list = append(list, l.downNorm.arrays()...)
		list = append(list, arrayOf(&l.qkv.Data), arrayOf(&l.mix.Data), arrayOf(&l.up.Data), arrayOf(&l.down.Data))
	}
	return append(list, arrayOf(&w.words))
}
