package embed

import "cortex/internal/kernel"

// A worker takes a block of rows through the steps of the encoder. It has the
// scratch memory of one goroutine.
type worker struct {
	*weights
	rows         kernel.Rows
	attention    kernel.Attention
	narrow, wide []float32
	wordRow      []byte
}

func newWorker(w *weights) *worker {
	c := w.Config
	return &worker{weights: w, attention: kernel.Attention{Heads: c.Heads, HeadSize: c.Hidden / c.Heads}}
}

// lookUp sets rows of the hidden state to their tokens' embeddings.
func (w *worker) lookUp(p *pass, first, last int) {
	width := w.Config.Hidden
	p.each(first, last, func(ids []int32, start, from, to int) {
		for i := from; i < to; i++ {
			x, scale := p.hidden[(start+i)*width:][:width], w.wordScales[ids[i]]
			for j, q := range w.word(ids[i], kernel.Resize(&w.wordRow, width)) {
				x[j] = scale * float32(int8(q))
			}
			w.addAndNormalize(x, w.positions[i*width:], &w.norm)
		}
	})
}

// attend applies the first half of a layer to rows of the hidden state.
func (w *worker) attend(l *layer, p *pass, qkv []float32, first, last int) {
	width := w.Config.Hidden
	kernel.Resize(&w.narrow, (last-first+kernel.Slack)*width)
	p.each(first, last, func(ids []int32, start, from, to int) {
		w.kernels.Attend(&w.attention, w.narrow[(start+from-first)*width:], qkv[start*3*width:], len(ids), from, to)
	})
	w.linear(w.narrow, w.narrow[:(last-first)*width], l.mix)
	w.addAndNormalize(p.hidden[first*width:last*width], w.narrow, &l.mixNorm)
}

// feedForward applies the second half of a layer to the rows x.
func (w *worker) feedForward(l *layer, x []float32) {
	kernel.Resize(&w.wide, len(x)/l.up.Depth*l.up.Columns)
	w.linear(w.wide, x, l.up)
	w.kernels.GELU(w.wide)
	w.linear(w.narrow, w.wide, l.down)
	w.addAndNormalize(x, w.narrow, &l.downNorm)
}

// linear sets dst, which may be x, to the rows x times m.
func (w *worker) linear(dst, x []float32, m kernel.Matrix) {
	w.kernels.Quantize(&w.rows, x, m.Depth)
	w.kernels.Linear(dst, &w.rows, m)
}

func (w *worker) addAndNormalize(x, delta []float32, n *norm) {
	c := &w.Config
	for i := 0; i < len(x); i += c.Hidden {
		w.kernels.LayerNorm(x[i:i+c.Hidden], n.restore, delta[i:], n.gain, n.bias, c.Epsilon)
	}
}
