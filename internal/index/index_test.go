package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"cortex/internal/memory"
	"cortex/internal/store"
	"cortex/internal/text"
)

func (a *archive) fill(n int) {
	a.write(func(tx *store.Tx) {
		for range n {
			a.change(tx)
		}
		a.packAll(tx)
	})
}

// frozen returns a copy of the model that later changes leave alone.
func (a *archive) frozen() *archive {
	old := *a
	old.memories, old.vectors = maps.Clone(a.memories), maps.Clone(a.vectors)
	for row, m := range old.memories {
		old.memories[row] = new(*m)
	}
	for space, vectors := range old.vectors {
		old.vectors[space] = maps.Clone(vectors)
	}
	return &old
}

func TestAnOldTransactionKeepsItsView(t *testing.T) {
	for _, changes := range []int{40, 400} { // without and with a packing
		a, ix := newArchive(t, 1, 20), New()
		a.fill(300)
		before := a.frozen()
		a.must(a.db.Read(t.Context(), func(old *store.Tx) error {
			a.must(old.Exec("SELECT 1 FROM memories LIMIT 1"))
			a.write(func(tx *store.Tx) {
				for range changes {
					a.change(tx)
				}
			})
			for range 3 {
				a.must(a.view(ix, Filter{}, func(v *View) { a.compare(v, Filter{}) }))
				v, err := ix.View(old, Filter{})
				a.must(err)
				before.compare(v, Filter{})
			}
			return nil
		}))
	}
}

func TestARollbackLeavesNoTrace(t *testing.T) {
	a, ix := newArchive(t, 2, 20), New()
	a.fill(100)
	undo := errors.New("undo")
	err := a.db.Write(t.Context(), func(tx *store.Tx) error {
		doomed := a.frozen()
		doomed.insert(tx, "violet", searchable)
		v, err := ix.View(tx, Filter{})
		a.must(err)
		doomed.compare(v, Filter{})
		return undo
	})
	if !errors.Is(err, undo) {
		t.Fatal(err)
	}
	a.write(func(tx *store.Tx) { a.insert(tx, "heron", searchable) })
	a.must(a.view(ix, Filter{}, func(v *View) { a.compare(v, Filter{}) }))
}

func TestSearchesDuringWrites(t *testing.T) {
	a, ix, query := newArchive(t, 3, 20), New(), slices.Repeat([]float32{1}, 20)
	done := make(chan struct{})
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
				}
				err := a.view(ix, Filter{}, func(v *View) {
					var want int
					_, err := v.tx.Query("SELECT count(*) FROM memories").Scan(&want)
					byWord, byVector := len(v.Postings(nil, "kettl")), len(v.Similar(a.spaces[0], query).Nearest(1000))
					if err != nil || byWord != want || byVector != want {
						t.Errorf("found %d and %d of %d (%v)", byWord, byVector, want, err)
					}
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 60 {
		a.write(func(tx *store.Tx) {
			for range 10 {
				a.embed(tx, a.spaces[0], a.insert(tx, "kettle", searchable), a.vector())
			}
		})
	}
	close(done)
	readers.Wait()
}

func TestNearestInALargeView(t *testing.T) {
	for name, lean := range map[string]float32{"spread": 0, "leaning one way": 1.5} {
		t.Run(name, func(t *testing.T) {
			a, ix := newArchive(t, 4, 384), New()
			topics := make([][]float32, 200)
			for i := range topics {
				topics[i] = a.vector()
			}
			onTopic := func() []float32 {
				v := a.vector()
				for i, x := range pick(a, topics) {
					v[i] += x + lean
				}
				return v
			}
			for _, n := range []int{5000, 300, 300, 50} { // the last stay in the tail
				a.write(func(tx *store.Tx) {
					for range n {
						a.embed(tx, a.spaces[0], a.insert(tx, "kettle", searchable), onTopic(), onTopic())
					}
				})
			}
			for _, f := range []Filter{{}, {Channel: "a"}} {
				rows := slices.DeleteFunc(slices.Clone(a.rows), func(row Row) bool { return !passes(a.memories[row], f) })
				const queries, k = 30, 10
				found := 0
				for range queries {
					query := onTopic()
					want := a.exactly(a.spaces[0], query, rows)
					a.must(a.view(ix, f, func(v *View) {
						for _, m := range v.Similar(a.spaces[0], query).Nearest(k) {
							switch place := slices.Index(want, m); {
							case place < 0:
								t.Fatalf("%+v is not in the view", m)
							case place < k:
								found++
							}
						}
					}))
				}
				if found < queries*k*98/100 {
					t.Errorf("found %d of %d through %+v", found, queries*k, f)
				}
			}
		})
	}
}

func (a *archive) parts() (keys []int64, blobs [][]byte) {
	a.must(a.db.Read(a.Context(), func(tx *store.Tx) error {
		return tx.Query("SELECT key, data FROM index_parts ORDER BY key").Each(func(r store.Row) error {
			keys, blobs = append(keys, r.Int64(0)), append(blobs, r.Bytes(1))
			return nil
		})
	}))
	return keys, blobs
}

func TestPurgeLeavesTheBytesOfAnIndexThatNeverKnew(t *testing.T) {
	a := newArchive(t, 5, 20)
	var secret, reworded Row
	var traces []hash
	a.write(func(tx *store.Tx) {
		for i := range 300 {
			a.embed(tx, a.spaces[0], a.insert(tx, a.sentence()), a.vector())
			if i == 100 {
				secret = a.insert(tx, "locker", searchable, func(m *memory.Memory) { m.Speaker, m.Tags = "Quill", []string{"hush"} })
				reworded = a.insert(tx, "pin", searchable)
				a.embed(tx, a.spaces[0], secret, a.vector())
				a.embed(tx, a.spaces[0], reworded, a.vector())
			}
		}
		h := newHasher(tx.Key())
		for _, term := range text.Terms("locker pin Quill") {
			traces = append(traces, h.sum(wordField, []byte(term.Text)))
		}
		traces = append(traces, h.sum(speakerField, []byte("Quill")), h.sum(tagField, []byte("hush")))
	})
	left := func() (n int) {
		_, blobs := a.parts()
		for _, trace := range traces {
			n += min(bytes.Count(slices.Concat(blobs...), binary.LittleEndian.AppendUint64(nil, trace)), 1)
		}
		return n
	}
	a.write(func(tx *store.Tx) {
		a.remove(tx, secret)
		a.reword(tx, reworded, "kettle")
	})
	if left() != len(traces) {
		t.Fatalf("the test sees %d of %d traces before the purge", left(), len(traces))
	}
	a.write(func(tx *store.Tx) { a.must(Purge(tx)) })
	if left() != 0 {
		t.Errorf("%d traces are left", left())
	}
	_, purged := a.parts()
	a.write(func(tx *store.Tx) { a.must(Rebuild(tx)) })
	if _, rebuilt := a.parts(); !slices.EqualFunc(purged, rebuilt, bytes.Equal) {
		t.Error("the purged index differs from a new one")
	}
}

func (a *archive) exec(sql string, args ...any) {
	a.must(a.db.Write(a.Context(), func(tx *store.Tx) error { return tx.Exec(sql, args...) }))
}

func wantDamage(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, store.ErrDamaged) || !strings.Contains(err.Error(), "cortex doctor") {
		t.Fatalf("got %v, want damage that points to the doctor", err)
	}
}

// readEverything loads every part of every block.
func readEverything(v *View) {
	for _, b := range v.blocks {
		if b != nil {
			_, err := readContents(v.tx, b.number, b.stamp)
			v.failed(err)
		}
	}
}

func TestDamageIsReportedAndMended(t *testing.T) {
	a := newArchive(t, 6, 20)
	a.fill(150)
	keys, blobs := a.parts()
	for i, key := range keys[:firstCodesPart+1] {
		flipped := slices.Clone(blobs[i])
		flipped[a.IntN(len(flipped))] ^= 1 << a.IntN(8)
		for _, bad := range [][]byte{flipped, blobs[i][:len(blobs[i])/2], blobs[i+1], {}} {
			a.exec("REPLACE INTO index_parts VALUES (?, ?)", key, bad)
			wantDamage(t, a.view(New(), Filter{}, readEverything))
		}
		a.exec("DELETE FROM index_parts WHERE key = ?", key)
		wantDamage(t, a.db.Read(t.Context(), Check))
		a.exec("INSERT INTO index_parts VALUES (?, ?)", key, blobs[i])
	}

	for _, damage := range []string{
		"UPDATE index_parts SET data = x'00'",
		"UPDATE index_directory SET data = x'0000000000'",
		"UPDATE index_directory SET stamp = 7",
	} {
		a.exec(damage)
		wantDamage(t, a.view(New(), Filter{}, func(*View) {}))
		a.fill(20) // a write mends the index instead of failing
		a.must(a.view(New(), Filter{}, func(v *View) { a.compare(v, Filter{}) }))
	}
}

func TestADamagedVectorIsDroppedByRebuild(t *testing.T) {
	a := newArchive(t, 7, 20)
	var row Row
	a.write(func(tx *store.Tx) {
		row = a.insert(tx, "kettle", searchable)
		a.embed(tx, a.spaces[0], row, a.vector())
		a.must(tx.Exec("UPDATE spaces SET through = ?", row))
		a.must(tx.Exec("UPDATE vectors SET data = x'01'"))
	})
	wantDamage(t, a.view(New(), Filter{}, func(*View) {}))
	a.dropVectors(row)
	a.write(func(tx *store.Tx) {
		a.must(Rebuild(tx))
		if space, _ := tx.Space("one"); space.Vectors != 0 || space.Through >= int64(row) {
			t.Errorf("the memory would not be embedded again: %+v", space)
		}
	})
	a.must(a.view(New(), Filter{}, func(v *View) { a.compare(v, Filter{}) }))
}

func TestCheckNoticesAChangeThatMissedTheFeed(t *testing.T) {
	for _, change := range []string{
		"UPDATE memories SET text = 'other' WHERE row = 1",
		"UPDATE memories SET salience = 0.1 WHERE row = 1",
		"DELETE FROM vectors",
	} {
		a := newArchive(t, 8, 20)
		a.write(func(tx *store.Tx) {
			a.embed(tx, a.spaces[0], a.insert(tx, "kettle", searchable), a.vector())
			a.packAll(tx)
		})
		a.exec(change)
		a.exec("DELETE FROM changes")
		wantDamage(t, a.db.Read(t.Context(), Check))
	}
}

func TestAnIndexOfAnotherVersionIsNotBelieved(t *testing.T) {
	for _, directory := range [][]byte{seal(1, appendCount(nil, version+1)), nil} {
		a := newArchive(t, 9, 20)
		a.fill(100)
		a.exec("DELETE FROM index_directory")
		if directory != nil {
			a.exec("INSERT INTO index_directory VALUES (1, 1, ?)", directory)
		}
		a.exec("UPDATE index_parts SET data = x'00'")
		a.must(a.view(New(), Filter{}, func(v *View) { a.compare(v, Filter{}) }))
		a.write(func(tx *store.Tx) { a.insert(tx, "kettle") })
		a.must(a.db.Read(t.Context(), Check))
	}
}

func TestTheTailStaysShort(t *testing.T) {
	for _, size := range []int{1, 5000} {
		a := newArchive(t, 10, 20)
		said := strings.Repeat("kettle ", size)
		for range min(300, 50_000/size) {
			a.write(func(tx *store.Tx) { a.insert(tx, said, searchable) })
			a.must(a.view(New(), Filter{}, func(v *View) {
				if len(v.tail) >= maxTailChanges || len(v.tail)*len(said) >= maxTailBytes {
					t.Fatalf("%d memories of %d bytes are unpacked", len(v.tail), len(said))
				}
				if p := v.Postings(nil, "kettl")[0]; int(p.Count) != min(size, maxCount) || int(p.Length) != min(size, maxLength) {
					t.Fatalf("posting %+v for %d words", p, size)
				}
			}))
		}
	}
}

func TestAWriteRewritesFewBlocks(t *testing.T) {
	const blocks = 12
	a := newArchive(t, 12, 20)
	a.write(func(tx *store.Tx) {
		for range blocks {
			for range maxTailChanges / blocks * 2 {
				a.insert(tx, "kettle", searchable)
			}
			a.must(tx.Exec("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'memories'", blockRows))
		}
		a.packAll(tx)
	})
	rewritten := func(change func(*store.Tx)) (numbers []int) {
		var before directory
		a.write(func(tx *store.Tx) {
			var err error
			before, err = readDirectory(tx)
			a.must(err)
			change(tx)
		})
		a.must(a.db.Read(t.Context(), func(tx *store.Tx) error {
			after, err := readDirectory(tx)
			for number, stamp := range before.stamps {
				if stamp != after.stamps[number] {
					numbers = append(numbers, number)
				}
			}
			if err == nil && numbers != nil {
				return Check(tx)
			}
			return err
		}))
		return numbers
	}
	order, most := a.Perm(len(a.rows)), 0
	for _, i := range order[:maxTailChanges+50] {
		most = max(most, len(rewritten(func(tx *store.Tx) { a.reword(tx, a.rows[i], "heron") })))
	}
	if most == 0 || most > blocks/2 {
		t.Errorf("an edit rewrote up to %d of %d blocks", most, blocks)
	}
	gone := a.rows[order[maxTailChanges]]
	if got := rewritten(func(tx *store.Tx) {
		a.remove(tx, gone)
		a.must(Purge(tx))
	}); !slices.Equal(got, []int{blockOf(gone)}) {
		t.Errorf("a deletion in block %d rewrote %v", blockOf(gone), got)
	}
	a.must(a.view(New(), Filter{}, func(v *View) { a.compare(v, Filter{}) }))
}

// FuzzParts goes past the checksum: whatever parses must be safe to use.
func FuzzParts(f *testing.F) {
	a := newArchive(f, 11, 8)
	a.fill(8)
	_, blobs := a.parts()
	for _, blob := range blobs {
		f.Add(blob[:len(blob)-4])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		blob := seal(0, slices.Clone(data))
		var attrs attributes
		if unseal(0, blob, attrs.parse) == nil {
			attrs.with(new(bitmap), nil)
		}
		var s shard
		if unseal(0, blob, s.parse) == nil {
			s.lookUp(uint64(len(data)) << 52)
			s.with(new(bitmap), new(shard))
			if !bytes.Equal(s.appendTo(nil), data) {
				t.Error("a shard changed on a round trip")
			}
		}
		var codes sketch
		if unseal(0, blob, func(d *decoder) { codes.parse(d, 8) }) == nil && !bytes.Equal(codes.appendTo(nil), data) {
			t.Error("a sketch changed on a round trip")
		}
	})
}
