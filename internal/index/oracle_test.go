package index

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"testing"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/text"
	"cortex/internal/vector"
)

var seeds = flag.Int("seeds", 4, "how many random histories to compare with the model")

// TestViewsMatchTheModel compares a long-lived Index and a new one with brute
// force, after every transaction of a random history.
func TestViewsMatchTheModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a, lasting := newArchive(t, uint64(seed), 20), New()
			for range 40 {
				a.write(func(tx *store.Tx) {
					for range 1 + a.IntN(60) {
						a.change(tx)
					}
					switch a.IntN(15) {
					case 0:
						a.must(Rebuild(tx))
					case 1:
						a.packAll(tx)
					case 2, 3:
						a.must(Purge(tx))
					}
				})
				for ix, f := range map[*Index]Filter{lasting: a.filter(), New(): a.filter()} {
					a.must(a.view(ix, f, func(v *View) { a.compare(v, f) }))
				}
				a.must(a.view(lasting, Filter{}, func(v *View) { a.compare(v, Filter{}) }))
				a.must(a.db.Read(t.Context(), Check))
			}
		})
	}
}

func passes(m *memory.Memory, f Filter) bool {
	is := func(want, have string) bool { return want == "" || want == have }
	return m.Tier != memory.Archived && f.Sees(m.Namespace) &&
		!slices.ContainsFunc(f.Tags, func(tag string) bool { return !slices.Contains(m.Tags, tag) }) &&
		is(f.Channel, m.Channel) && is(f.Person, m.Person) && is(f.Speaker, m.Speaker) &&
		is(f.Conversation, m.Conversation) && is(string(f.Privacy), string(m.Privacy)) &&
		!m.Time.Before(f.Since) && (f.Until.IsZero() || !m.Time.After(f.Until))
}

func equal[T comparable](a *archive, what string, got, want []T) {
	a.Helper()
	if !slices.Equal(got, want) {
		a.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (a *archive) compare(v *View, f Filter) {
	a.Helper()
	var rows []Row
	for _, row := range a.rows {
		_, seen := v.Doc(row)
		if m := a.memories[row]; m != nil && passes(m, f) {
			rows = append(rows, row)
		} else if seen {
			a.Fatalf("row %d is seen through %+v", row, f)
		}
	}
	equal(a, "rows", slices.Sorted(v.Rows()), rows)
	sample := make([]Row, min(7, len(rows)))
	for i := range sample {
		sample[i] = rows[(2*i+1)*len(rows)/(2*len(sample))]
	}
	equal(a, "sample", v.Sample(7), sample)
	a.compareText(v, rows)
	a.compareConversations(v, rows)
	a.compareVectors(v, rows)
}

func (a *archive) compareText(v *View, rows []Row) {
	var analyzer text.Analyzer
	postings, named, total := map[string][]Posting{}, map[string][]uint64{}, 0
	for _, row := range rows {
		m, counts, length := a.memories[row], map[string]uint16{}, int32(0)
		analyzer.Each(m.Text, func(term []byte, kind text.Kind) {
			if counts[string(term)]++; kind == text.Word {
				length++
			}
		})
		doc, _ := v.Doc(row)
		want := Doc{m.Time.UnixMicro(), text.Traits(m.Text, m.Time), doc.Speaker, v.Conversation(row), length, float32(m.Salience), 1}
		if doc != want || (doc.Speaker == 0) != (m.Speaker == "") || int(row) >= v.RowLimit() {
			a.Fatalf("row %d is %+v, want %+v", row, doc, want)
		}
		for term, count := range counts {
			postings[term] = append(postings[term], Posting{row, doc.Conversation, count, uint16(length)})
		}
		analyzer.Each(m.Speaker, func(term []byte, _ text.Kind) { named[string(term)] = append(named[string(term)], doc.Speaker) })
		total += int(length)
	}
	equal(a, "size", []int{v.Len(), v.Length()}, []int{len(rows), total})
	for _, word := range slices.Concat(words, speakers, namespaces) {
		for _, term := range text.Terms(word) {
			equal(a, "postings of "+term.Text, v.Postings(nil, term.Text), postings[term.Text])
			equal(a, "speakers called "+term.Text, v.Speakers(term.Text), sortedSet(slices.Clone(named[term.Text])))
		}
	}
}

func (a *archive) compareConversations(v *View, rows []Row) {
	turns := map[[2]string][]Row{}
	for _, row := range rows {
		if m := a.memories[row]; m.Conversation != "" {
			key := [2]string{m.Namespace, m.Conversation}
			turns[key] = append(turns[key], row)
		}
	}
	count, totals := v.Conversations()
	equal(a, "conversations", []int{count}, []int{len(turns)})
	for _, rows := range turns {
		var want Totals
		for i, row := range rows {
			doc, _ := v.Doc(row)
			want.Memories, want.Length = want.Memories+1, want.Length+doc.Length
			for _, step := range []Row{-1, 1} {
				var neighbour Row
				if j := i + int(step); 0 <= j && j < len(rows) && (rows[j]-row)*step <= reach {
					neighbour = rows[j]
				}
				if got, ok := v.Neighbour(row, step); got != neighbour || ok != (neighbour != 0) {
					a.Fatalf("row %d has neighbour %d at step %d, want %d", row, got, step, neighbour)
				}
			}
		}
		equal(a, "totals", []Totals{totals[v.Conversation(rows[0])]}, []Totals{want})
	}
}

// exactly returns the rows that have a vector in the space, closest first.
func (a *archive) exactly(space int64, query []float32, rows []Row) []Match {
	var all []Match
	q := vector.NewQuery(query)
	for _, row := range rows {
		if cosine, ok := q.Similarity(a.vectors[space][row]); ok {
			all = append(all, Match{row, cosine})
		}
	}
	slices.SortFunc(all, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Cosine, a.Cosine), cmp.Compare(b.Row, a.Row)) })
	return all
}

func (a *archive) compareVectors(v *View, rows []Row) {
	for _, space := range a.spaces {
		query := a.vector()
		want, similar := a.exactly(space, query, rows), v.Similar(space, query)
		equal(a, "nearest", similar.Nearest(5), want[:min(5, len(want))])
		equal(a, "all by distance", similar.Nearest(len(a.rows)), want)
		equal(a, "of another dimension", v.Similar(space, query[1:]).Nearest(5), nil)
	}
}
