package embed

import (
	"math"

	"cortex/internal/kernel"
)

const (
	// blockRows is the most tokens that go through a layer together. More
	// would push their activations out of the second-level cache.
	blockRows = 128

	// minBlockRows is the fewest that repay a core for reading all the weights.
	minBlockRows = 6
)

// A sequence is one input of the encoder and the place for its result.
type sequence struct {
	ids    []int32
	vector []float32
}

// A pass is the state of one run of the encoder. The tokens of all its
// sequences are the rows of one matrix, without padding.
type pass struct {
	sequences []sequence
	hidden    []float32
	qkv       [2][]float32 // of even and odd layers: one is read while the other is written
}

func (p *pass) reset(sequences []sequence, width int) (tokens int) {
	for _, s := range sequences {
		tokens += len(s.ids)
	}
	p.sequences = sequences
	kernel.Resize(&p.hidden, tokens*width)
	for i := range p.qkv {
		kernel.Resize(&p.qkv[i], (tokens+kernel.Slack)*3*width)
	}
	return tokens
}

// encode fills in the sequences' vectors, using up to the given number of cores.
//
// Only attention looks at other tokens, so the work is cut into stages just
// before it, and within a stage each block of rows stands alone.
func (m *Model) encode(sequences []sequence, cores int) {
	width, layers := m.weights.Config.Hidden, m.weights.layers
	p := m.passes.Get().(*pass)
	defer m.passes.Put(p)
	tokens := p.reset(sequences, width)

	cores = max(1, min(cores, tokens/minBlockRows))
	blocks := cores * ((tokens + cores*blockRows - 1) / (cores * blockRows))
	runStages(len(layers)+1, blocks, cores, func(stage, block int) {
		w := m.workers.Get().(*worker)
		defer m.workers.Put(w)
		first, last := tokens*block/blocks, tokens*(block+1)/blocks
		x := p.hidden[first*width : last*width]
		if stage == 0 {
			w.lookUp(p, first, last)
		} else {
			w.attend(&layers[stage-1], p, p.qkv[(stage-1)%2], first, last)
			w.feedForward(&layers[stage-1], x)
		}
		if stage < len(layers) {
			w.linear(p.qkv[stage%2][first*3*width:], x, layers[stage].qkv)
		}
	})

	hidden := p.hidden
	for _, s := range sequences {
		for i := range s.ids {
			addTo(s.vector, hidden[i*width:], 1)
		}
		normalize(s.vector)
		hidden = hidden[len(s.ids)*width:]
	}
}

// each calls f for every sequence that has rows from first up to last, with the
// row where it starts and the positions of those rows within it.
func (p *pass) each(first, last int, f func(ids []int32, start, from, to int)) {
	start := 0
	for _, s := range p.sequences {
		if from, to := max(first-start, 0), min(last-start, len(s.ids)); from < to {
			f(s.ids, start, from, to)
		}
		start += len(s.ids)
	}
}

func addTo(sum, vector []float32, weight float32) {
	for i, v := range vector[:len(sum)] {
		sum[i] += weight * v
	}
}

// normalize scales a vector to unit length.
func normalize(vector []float32) {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	factor := float32(1 / max(math.Sqrt(squares), 1e-12))
	for i := range vector {
		vector[i] *= factor
	}
}
