package embed

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"cortex/internal/embed/tokenizer"
	"cortex/internal/kernel"
)

// quantize reads a model as it was published and makes it ready to run.
func quantize(folder string, kernels *kernel.Set) (*weights, error) {
	unusable := func(name string, err error) error {
		return fmt.Errorf("the model's file %s is unusable (%w): delete it and run `cortex model pull`", filepath.Join(folder, name), err)
	}
	digest := sha256.New()
	read := func(name string) ([]byte, error) {
		data, err := os.ReadFile(filepath.Join(folder, name))
		digest.Write(data)
		return data, err
	}

	var c config
	data, err := read(configFile)
	if err == nil {
		c, err = parseConfig(data)
	}
	if err != nil {
		return nil, unusable(configFile, err)
	}

	var t *tokenizer.Tokenizer
	if data, err = read(tokenizerFile); err == nil {
		t, err = tokenizer.Compile(data)
	}
	if err == nil && t.Size() > c.Vocabulary {
		err = fmt.Errorf("it has %d tokens, and the model %d", t.Size(), c.Vocabulary)
	}
	if err != nil {
		return nil, unusable(tokenizerFile, err)
	}

	w := newWeights(header{Config: c, Tokenizer: t.Options}, kernels)
	w.tokenizer = *t
	if err := w.readFile(filepath.Join(folder, weightsFile), digest); err != nil {
		return nil, unusable(weightsFile, err)
	}
	w.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return w, nil
}

func parseConfig(data []byte) (c config, err error) {
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	if c.Type != "bert" || c.Activation != "gelu" {
		return c, fmt.Errorf("it describes a %q model with %q, not BERT with GELU", c.Type, c.Activation)
	}
	if min(c.Hidden, c.Intermediate, c.Heads, c.Layers, c.Vocabulary, c.TokenTypes) < 1 || c.Positions < longestSample || c.Epsilon <= 0 ||
		max(c.Hidden, c.Intermediate, c.Heads, c.Layers, c.Positions, c.TokenTypes) > 1<<14 || c.Vocabulary > 1<<22 ||
		c.Hidden%kernel.Align != 0 || c.Intermediate%kernel.Align != 0 || c.Hidden%(c.Heads*kernel.HeadAlign) != 0 {
		return c, fmt.Errorf("the shape %+v is not supported", c)
	}
	return c, nil
}

// readFile fills in the weights from a safetensors file, and adds the file to digest.
func (w *weights) readFile(path string, digest io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := io.Copy(digest, file)
	if err != nil {
		return err
	}
	t, err := openTensors(file, size)
	if err != nil {
		return err
	}
	if w.readEmbeddings(t); t.err == nil {
		w.readLayers(t)
	}
	return t.err
}

func (w *weights) readEmbeddings(t *tensors) {
	c := w.Config
	t.rows("embeddings.word_embeddings.weight", []int{c.Vocabulary, c.Hidden}, func(rows []float32) {
		if w.words == nil {
			w.words = make([]byte, c.Vocabulary*c.Hidden)
		}
		for row := range slices.Chunk(rows, c.Hidden) {
			w.wordScales = append(w.wordScales, kernel.Narrow(w.words[len(w.wordScales)*c.Hidden:], row))
		}
	})
	w.norm = readNorm(t, "embeddings.", c)
	w.positions = t.all("embeddings.position_embeddings.weight", c.Positions, c.Hidden)
	types := t.all("embeddings.token_type_embeddings.weight", c.TokenTypes, c.Hidden)
	if t.err != nil {
		return
	}
	for i := range w.positions {
		w.positions[i] += types[i%c.Hidden]
	}
}

func readNorm(t *tensors, prefix string, c config) norm {
	return norm{
		restore: slices.Repeat([]float32{1}, c.Hidden),
		gain:    t.all(prefix+"LayerNorm.weight", c.Hidden),
		bias:    t.all(prefix+"LayerNorm.bias", c.Hidden),
	}
}
