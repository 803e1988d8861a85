package index

import (
	"cmp"
	"math/bits"
	"slices"
)

// A block's postings are split into shards by the top bits of their terms.
const (
	shardBits = 5
	shards    = 1 << shardBits
)

func shardOf(term hash) int { return int(term >> (64 - shardBits)) }

// A posting packs a row's offset (12 bits), its length (12) and how often it
// has the term (8). With the length at hand, BM25 reads nothing else.
type posting = uint32

const (
	maxLength = 1<<12 - 1
	maxCount  = 1<<8 - 1
)

func newPosting(e *entry) posting    { return posting(offsetOf(e.row))<<20 | posting(e.length)<<8 | 1 }
func postingOffset(p posting) int    { return int(p >> 20) }
func postingLength(p posting) uint16 { return uint16(p >> 8 & maxLength) }
func postingCount(p posting) uint16  { return uint16(p & maxCount) }

// A shard holds a list of postings, in order of offset, for each of its terms.
type shard struct {
	terms    []hash   // ascending
	ends     []uint32 // of each term's list in postings
	postings []posting
}

func (s *shard) appendTo(b []byte) []byte {
	b = slices.Grow(b, 16+12*len(s.terms)+4*len(s.postings))
	return appendNumbers(appendNumbers(appendNumbers(b, s.terms), s.ends), s.postings)
}

func (s *shard) parse(d *decoder) {
	s.terms, s.ends, s.postings = numbers[hash](d), numbers[uint32](d), numbers[posting](d)
	d.require(len(s.ends) == len(s.terms) && slices.IsSorted(s.ends))
	d.require(len(s.ends) == 0 || int(s.ends[len(s.ends)-1]) == len(s.postings))
}

func (s *shard) list(i int) []posting {
	if i == 0 {
		return s.postings[:s.ends[0]]
	}
	return s.postings[s.ends[i-1]:s.ends[i]]
}

// lookUp returns a term's postings. Hashes are evenly spread, so a guess from
// the term's value lands within a cache line or two of it.
func (s *shard) lookUp(term hash) []posting {
	guess, _ := bits.Mul64(term<<shardBits, uint64(len(s.terms)))
	i := int(guess)
	for i > 0 && s.terms[i] > term {
		i--
	}
	for i < len(s.terms) && s.terms[i] < term {
		i++
	}
	if i == len(s.terms) || s.terms[i] != term {
		return nil
	}
	return s.list(i)
}

// invert returns the postings of entries, which ascend within one block.
func invert(entries []*entry) *[shards]shard {
	type list struct {
		term       hash
		size, last int32 // last is the index in found of its latest posting
	}
	type occurrence struct {
		list int32
		posting
	}
	tokens := 0
	for _, e := range entries {
		tokens += len(e.terms)
	}
	var lists []list
	found, places := make([]occurrence, 0, tokens), make(map[hash]int32, tokens/8)
	for _, e := range entries {
		first := int32(len(found))
		for _, term := range e.terms {
			place, ok := places[term]
			if !ok {
				place = int32(len(lists))
				places[term], lists = place, append(lists, list{term: term, last: -1})
			}
			if l := &lists[place]; l.last < first {
				l.size, l.last = l.size+1, int32(len(found))
				found = append(found, occurrence{place, newPosting(e)})
			} else if p := &found[l.last].posting; postingCount(*p) < maxCount {
				*p++
			}
		}
	}

	order := make([]int32, len(lists))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(lists[a].term, lists[b].term) })
	inverted, next := new([shards]shard), make([]uint32, len(lists))
	for _, place := range order {
		l := lists[place]
		s := &inverted[shardOf(l.term)]
		next[place] = uint32(len(s.postings))
		s.postings = append(s.postings, make([]posting, l.size)...)
		s.terms, s.ends = append(s.terms, l.term), append(s.ends, uint32(len(s.postings)))
	}
	for _, o := range found {
		inverted[shardOf(lists[o.list].term)].postings[next[o.list]] = o.posting
		next[o.list]++
	}
	return inverted
}

// with returns the shard without the changed offsets and with the added postings.
func (s *shard) with(changed *bitmap, added *shard) *shard {
	next := &shard{
		terms:    make([]hash, 0, len(s.terms)+len(added.terms)),
		ends:     make([]uint32, 0, len(s.terms)+len(added.terms)),
		postings: make([]posting, 0, len(s.postings)+len(added.postings)),
	}
	for i, j := 0, 0; i < len(s.terms) || j < len(added.terms); {
		var term hash
		var old, fresh []posting
		if j == len(added.terms) || i < len(s.terms) && s.terms[i] <= added.terms[j] {
			term, old = s.terms[i], s.list(i)
			i++
		} else {
			term = added.terms[j]
		}
		if j < len(added.terms) && added.terms[j] == term {
			fresh = added.list(j)
			j++
		}
		out := next.postings
		for _, p := range old {
			for len(fresh) > 0 && fresh[0] < p {
				out, fresh = append(out, fresh[0]), fresh[1:]
			}
			if !changed.has(postingOffset(p)) {
				out = append(out, p)
			}
		}
		if out = append(out, fresh...); len(out) > len(next.postings) {
			next.terms, next.ends, next.postings = append(next.terms, term), append(next.ends, uint32(len(out))), out
		}
	}
	return next
}
