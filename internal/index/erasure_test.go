package index_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"cortex/internal/cortextest"
	"cortex/internal/index"
	"cortex/internal/store"
	"cortex/internal/vector"
)

var secretCount = flag.Int("secrets", 150, "how many secrets to save and forget")

// A secret is a memory that can be recognised in each form that it is stored in.
type secret struct {
	id     string
	words  [2]string // of its first text and of its second
	vector []float32
	steps  []string
}

func newSecret(rng *rand.Rand) *secret {
	s := &secret{words: [2]string{fmt.Sprintf("zq%012d", rng.Int64N(1e12)), fmt.Sprintf("zq%012d", rng.Int64N(1e12))}}
	for range 64 {
		s.vector = append(s.vector, float32(rng.NormFloat64()))
	}
	middle := []string{"update", "share", "lend"}
	rng.Shuffle(len(middle), func(i, j int) { middle[i], middle[j] = middle[j], middle[i] })
	s.steps = slices.Concat([]string{"save"}, middle[:1+rng.IntN(3)], []string{"forget"})
	return s
}

// traces counts, by form, the secrets that some file under the folders holds.
func traces(t *testing.T, key []byte, secrets []*secret, folders ...string) map[string]int {
	var all []byte
	for _, folder := range folders {
		if err := filepath.WalkDir(folder, func(path string, _ os.DirEntry, _ error) error {
			data, _ := os.ReadFile(path) // a folder, or a file that has just gone, holds nothing
			all = append(all, data...)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	found := map[string]int{}
	for _, s := range secrets {
		stored := vector.Encode([][]float32{s.vector})
		needles := map[string][]byte{"vector": stored[len(stored)-24:]}
		for i, word := range s.words {
			needles[fmt.Sprint("text ", i)] = []byte(word)
			needles[fmt.Sprint("term hash ", i)] = binary.LittleEndian.AppendUint64(nil, index.TermHash(key, word))
		}
		for form, needle := range needles {
			if bytes.Contains(all, needle) {
				found[form]++
			}
		}
	}
	return found
}

func TestForgottenSecretsAreInNoFile(t *testing.T) {
	if testing.Short() {
		t.Skip("the archive is changed by other processes")
	}
	d, drive := cortextest.NewDevice(t), t.TempDir()
	d.Env = append(d.Env, "CORTEX_SYNC_PASSPHRASE=gravel tulip anchor mosaic lantern 48", "TMPDIR="+d.Home)
	d.Run("sync", "enable", "--folder", drive)
	clients, rng := []*cortextest.Client{d.MCP(), d.MCP(), d.MCP()}, rand.New(rand.NewPCG(1, 1))
	// A large batch makes the index pack its tail, which puts term hashes on disk.
	filler := make([]cortextest.Args, 1000)
	for i := range filler {
		filler[i] = cortextest.Args{"text": fmt.Sprint("filler ", i)}
	}
	secrets := make([]*secret, *secretCount)
	for i := range secrets {
		secrets[i] = newSecret(rng)
	}
	advance := func(c *cortextest.Client, s *secret) {
		switch step := s.steps[0]; step {
		case "save":
			var saved struct{ ID string }
			c.Call(&saved, "memory_ingest", cortextest.Args{"text": "I work at " + s.words[0], "embedding": s.vector, "tags": s.words[:1], "conversation": s.words[0]})
			s.id = saved.ID
		case "update":
			c.Call(nil, "memory_update", cortextest.Args{"id": s.id, "text": "I live in " + s.words[1]})
		case "share":
			c.Call(nil, "memory_set_privacy", cortextest.Args{"id": s.id, "privacy": "shared"})
		case "lend":
			d.Run("gateway", "allow", "--from", s.id)
		case "forget":
			c.Search(s.words[0])
			var erased struct{ Warning string }
			if c.Call(&erased, "memory_delete", cortextest.Args{"id": s.id}); erased.Warning != "" {
				t.Log(erased.Warning)
			}
			c.Save("an innocent note " + s.id)
		}
		s.steps = s.steps[1:]
	}
	// Each process takes the next secret that no other holds, until it has taken so many steps.
	queue := make(chan *secret, len(secrets))
	for _, s := range secrets {
		queue <- s
	}
	work := func(steps int) {
		var processes sync.WaitGroup
		for _, c := range clients {
			processes.Go(func() {
				for range steps {
					select {
					case s := <-queue:
						if advance(c, s); len(s.steps) > 0 {
							queue <- s
						}
					default:
						return
					}
				}
			})
		}
		processes.Wait()
	}
	work(len(secrets) * 7 / 10)
	clients[0].Call(nil, "memory_ingest_batch", cortextest.Args{"items": filler})

	db, err := store.Open(t.Context(), d.Archive, nil)
	if err != nil {
		t.Fatal(err)
	}
	var key []byte
	if err := db.Read(t.Context(), func(tx *store.Tx) error {
		key = slices.Clone(tx.Key())
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	// The control: a plain DELETE on a copy leaves every form for the scan to find.
	copied := filepath.Join(t.TempDir(), "copy.db")
	plain, err := sqlite3.Open(d.Archive)
	if err == nil {
		err = errors.Join(db.Close(), plain.Exec("VACUUM INTO "+sqlite3.Quote(copied)), plain.Close())
	}
	if err == nil {
		if plain, err = sqlite3.Open(copied); err == nil {
			err = errors.Join(plain.Exec("PRAGMA secure_delete=OFF; DELETE FROM memories"), plain.Close())
		}
	}
	if left := traces(t, key, secrets, filepath.Dir(copied)); err != nil || len(left) != 5 {
		t.Fatalf("without erasure the scan finds only %v; %v", left, err)
	} else {
		t.Log("without erasure:", left)
	}

	work(5 * len(secrets))
	if left := traces(t, key, secrets, d.Home, drive); len(left) > 0 || len(queue) > 0 {
		t.Errorf("with the processes still attached, files hold %v", left)
	}
}
