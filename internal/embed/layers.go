package embed

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"cortex/internal/kernel"
)

// longestSample is the length of the longest input that calibration uses.
const longestSample = 64

// A dense is a linear layer as published: the weights of one output after another.
type dense struct{ weights, bias []float32 }

// readDense joins linear layers side by side, in the shape of m.
func readDense(t *tensors, m kernel.Matrix, names ...string) (d dense) {
	for _, name := range names {
		d.weights = append(d.weights, t.all(name+".weight", m.Columns/len(names), m.Depth)...)
		d.bias = append(d.bias, t.all(name+".bias", m.Columns/len(names))...)
	}
	return d
}

func (w *weights) pack(d dense) kernel.Matrix { return w.kernels.Pack(d.weights, d.bias) }

// readLayers quantises the layers in order. Sample inputs pass through each as
// it is made, to show how large the next one's activations are.
func (w *weights) readLayers(t *tensors) {
	c := w.Config
	var p pass
	tokens := p.reset(w.samples(), c.Hidden)
	run := newWorker(w)
	run.lookUp(&p, 0, tokens)

	previous := &w.norm
	for i := range w.layers {
		l, prefix := &w.layers[i], fmt.Sprintf("encoder.layer.%d.", i)
		qkv := readDense(t, l.qkv, prefix+"attention.self.query", prefix+"attention.self.key", prefix+"attention.self.value")
		mix := readDense(t, l.mix, prefix+"attention.output.dense")
		up := readDense(t, l.up, prefix+"intermediate.dense")
		down := readDense(t, l.down, prefix+"output.dense")
		l.mixNorm, l.downNorm = readNorm(t, prefix+"attention.output.", c), readNorm(t, prefix+"output.", c)
		if t.err != nil {
			return
		}

		l.mixNorm.restore = smooth(previous, p.hidden, qkv)
		queryFactor := []float32{float32(math.Log2E / math.Sqrt(float64(c.Hidden/c.Heads)))}
		multiply(qkv.weights[:c.Hidden*c.Hidden], queryFactor)
		multiply(qkv.bias[:c.Hidden], queryFactor)
		l.qkv, l.mix = w.pack(qkv), w.pack(mix)
		run.linear(p.qkv[0], p.hidden, l.qkv)
		run.attend(l, &p, p.qkv[0], 0, tokens)

		l.downNorm.restore = smooth(&l.mixNorm, p.hidden, up)
		l.up, l.down = w.pack(up), w.pack(down)
		run.feedForward(l, p.hidden)
		previous = &l.downNorm
	}
}

// samples returns inputs of random tokens. The channels that run large are the
// same for any text, so these serve as well as real sentences, in any language.
func (w *weights) samples() (sequences []sequence) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 4; n <= longestSample; n *= 2 {
		ids := make([]int32, n)
		for i := range ids {
			ids[i] = rng.Int32N(int32(w.tokenizer.Size()))
		}
		ids[0], ids[n-1] = w.tokenizer.First, w.tokenizer.Last
		sequences = append(sequences, sequence{ids: ids})
	}
	return sequences
}

// smooth shrinks each large channel of the rows x, and of the norm that yields
// them, and enlarges the weights that read it, until both are equally hard to
// quantise. It returns the factors that restore x. This is the method of
// SmoothQuant (Xiao et al., 2023).
func smooth(source *norm, x []float32, reader dense) []float32 {
	width := len(source.gain)
	activations, weights := peaks(x, width), peaks(reader.weights, width)
	restore, shrink := make([]float32, width), make([]float32, width)
	for i := range restore {
		restore[i] = float32(math.Sqrt(float64(activations[i] / weights[i])))
		shrink[i] = 1 / restore[i]
	}
	multiply(reader.weights, restore)
	multiply(source.gain, shrink)
	multiply(source.bias, shrink)
	multiply(x, shrink)
	return restore
}

// peaks returns the largest magnitude in each column, with a floor for dead ones.
func peaks(rows []float32, width int) []float32 {
	peak := slices.Repeat([]float32{1e-2}, width)
	for row := range slices.Chunk(rows, width) {
		for i, v := range row {
			if a := float32(math.Abs(float64(v))); a > peak[i] {
				peak[i] = a
			}
		}
	}
	return peak
}

// multiply scales every row, of the factors' length, by the factors.
func multiply(rows, factors []float32) {
	for row := range slices.Chunk(rows, len(factors)) {
		for i, f := range factors {
			row[i] *= f
		}
	}
}
