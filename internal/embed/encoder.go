package embed

import (
	"math"
	"slices"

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

// scratch is the memory that a goroutine needs for one block of rows.
type scratch struct {
	rows         kernel.Rows
	attention    kernel.Attention
	narrow, wide []float32
}

func resize(buffer *[]float32, n int) []float32 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

// encode fills in the sequences' vectors, using up to the given number of cores.
//
// Only attention looks at other tokens, so the work is cut into stages just
// before it, and within a stage each block of rows stands alone.
func (m *Model) encode(sequences []sequence, cores int) {
	width, layers := m.weights.Config.Hidden, m.weights.layers
	tokens := 0
	for _, s := range sequences {
		tokens += len(s.ids)
	}
	p := m.passes.Get().(*pass)
	defer m.passes.Put(p)
	p.sequences = sequences
	resize(&p.hidden, tokens*width)
	for i := range p.qkv {
		resize(&p.qkv[i], (tokens+kernel.Slack)*3*width)
	}

	cores = max(1, min(cores, tokens/minBlockRows))
	blocks := cores * ((tokens + cores*blockRows - 1) / (cores * blockRows))
	runStages(len(layers)+1, blocks, cores, func(stage, block int) {
		s := m.scratch.Get().(*scratch)
		defer m.scratch.Put(s)
		first, last := tokens*block/blocks, tokens*(block+1)/blocks
		x := p.hidden[first*width : last*width]
		if stage == 0 {
			m.lookUp(s, p, first, last)
		} else {
			m.attend(s, p, p.qkv[(stage-1)%2], first, last)
			m.transform(s, &layers[stage-1], x)
		}
		if stage < len(layers) {
			m.kernels.Quantize(&s.rows, x, width)
			m.kernels.Linear(p.qkv[stage%2][first*3*width:], &s.rows, layers[stage].qkv)
		}
	})

	hidden := p.hidden
	for _, s := range sequences {
		rows := len(s.ids)
		if m.spec.PoolFirst {
			rows = 1
		}
		pool(s.vector, hidden[:rows*width])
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

// lookUp sets rows of the hidden state to their tokens' embeddings.
func (m *Model) lookUp(s *scratch, p *pass, first, last int) {
	w := m.weights
	width := w.Config.Hidden
	p.each(first, last, func(ids []int32, start, from, to int) {
		for i := from; i < to; i++ {
			x, scale := p.hidden[(start+i)*width:][:width], w.wordScales[ids[i]]
			for j, q := range w.words[int(ids[i])*width:][:width] {
				x[j] = scale * float32(int8(q))
			}
			m.addAndNormalize(x, w.positions[i*width:], w.norm)
		}
	})
}

// attend leaves the attention of the given rows in s.narrow.
func (m *Model) attend(s *scratch, p *pass, qkv []float32, first, last int) {
	c := &m.weights.Config
	s.attention.Heads, s.attention.HeadSize = c.Heads, c.Hidden/c.Heads
	dst := resize(&s.narrow, (last-first+kernel.Slack)*c.Hidden)
	p.each(first, last, func(ids []int32, start, from, to int) {
		m.kernels.Attend(&s.attention, dst[(start+from-first)*c.Hidden:], qkv[start*3*c.Hidden:], len(ids), from, to)
	})
}

// transform applies the part of a layer that follows attention to the rows x.
func (m *Model) transform(s *scratch, l *layer, x []float32) {
	k, c := m.kernels, &m.weights.Config
	narrow, wide := s.narrow[:len(x)], resize(&s.wide, len(x)/c.Hidden*c.Intermediate)

	k.Quantize(&s.rows, narrow, c.Hidden)
	k.Linear(narrow, &s.rows, l.mix)
	m.addAndNormalize(x, narrow, l.mixNorm)

	k.Quantize(&s.rows, x, c.Hidden)
	k.Linear(wide, &s.rows, l.up)
	k.GELU(wide)
	k.Quantize(&s.rows, wide, c.Intermediate)
	k.Linear(narrow, &s.rows, l.down)
	m.addAndNormalize(x, narrow, l.downNorm)
}

func (m *Model) addAndNormalize(x, delta []float32, n norm) {
	c := &m.weights.Config
	for i := 0; i < len(x); i += c.Hidden {
		m.kernels.LayerNorm(x[i:i+c.Hidden], delta[i:], n.gain, n.bias, c.Epsilon)
	}
}

// pool sets vector, which is zero, to the direction of the sum of the rows.
func pool(vector, rows []float32) {
	for row := range slices.Chunk(rows, len(vector)) {
		for i, v := range row[:len(vector)] {
			vector[i] += v
		}
	}
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	factor := float32(1 / max(math.Sqrt(squares), 1e-12))
	for i := range vector {
		vector[i] *= factor
	}
}
