package kernel

// Slack is the number of spare rows that must follow the matrices given to
// [Set.Attend], which works in whole tiles. It reads those of its input and
// overwrites those of its output.
const Slack = 32

// HeadAlign divides every head size that [Set.Attend] accepts.
const HeadAlign = 32

// Attention is the shape of a model's self-attention, and the scratch memory
// that one goroutine needs for it.
type Attention struct {
	Heads, HeadSize int

	queries, scores []float32
}

// Attend computes attention for the tokens from first up to last of one text,
// and writes a row of Heads*HeadSize values for each to dst. Each of the text's
// rows in qkv is a token's query, key and value. The queries must already be
// multiplied by log2(e)/sqrt(HeadSize).
//
// Scores are laid out with a query in each lane and a key in each row. Softmax
// then needs no sums across lanes, and a text of any length needs no mask.
func (s *Set) Attend(a *Attention, dst, qkv []float32, tokens, first, last int) {
	width := a.Heads * a.HeadSize
	stride, group := 3*width, 2*s.lanes
	if len(qkv) < (tokens+Slack)*stride || len(dst) < (last-first+Slack)*width {
		panic("kernel: no slack after the last row")
	}
	Resize(&a.queries, a.HeadSize*group)
	Resize(&a.scores, (tokens+Slack)*group)
	for head := 0; head < width; head += a.HeadSize {
		keys, values := qkv[width+head:], qkv[2*width+head:]
		for q := first; q < last; q += group {
			count := min(group, last-q)
			vectors := (count + s.lanes - 1) / s.lanes
			for lane := 0; lane < count; lane += s.lanes {
				for d := 0; d < a.HeadSize; d += s.lanes {
					s.transpose(a.queries[d*group+lane:], qkv[(q+lane)*stride+head+d:], stride)
				}
			}
			s.product[vectors-1](a.scores, group, keys, stride, 1, a.queries, group, tokens, a.HeadSize)
			for lane := 0; lane < count; lane += s.lanes {
				s.softmax(a.scores[lane:], tokens)
			}
			for d := 0; d < a.HeadSize; d += group {
				s.product[1](dst[(q-first)*width+head+d:], width, a.scores, 1, group, values[d:], stride, count, tokens)
			}
		}
	}
}
