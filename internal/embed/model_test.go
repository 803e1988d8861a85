package embed_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cortex/internal/cortextest"
	"cortex/internal/embed"
	"cortex/internal/embed/tokenizer"
	"cortex/internal/kernel"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(t testing.TB, folder string) *embed.Model {
	model := must(embed.Load(must(embed.Lookup("")), folder))
	t.Cleanup(func() { model.Close() })
	return model
}

// A reference is what Hugging Face's tokenizer and ONNX Runtime in fp32 give for
// a text. bench/embedding/agreement.py --save writes them.
type reference struct {
	Text   string
	IDs    []int32
	Vector []byte // int8
}

func references() (all []reference) {
	for line := range bytes.Lines(must(os.ReadFile("testdata/reference.jsonl"))) {
		all = append(all, reference{})
		must(0, json.Unmarshal(line, &all[len(all)-1]))
	}
	return all
}

func cosine[T int8 | float32](unit []float32, other []T) float64 {
	var dot, squares float64
	for i, v := range other {
		dot, squares = dot+float64(unit[i])*float64(v), squares+float64(v)*float64(v)
	}
	return dot / math.Sqrt(squares)
}

func TestAgreesWithTheReference(t *testing.T) {
	folder := cortextest.ModelDir(t)
	var models []*embed.Model
	for i, kernels := range kernel.Available() {
		if i == 0 || !testing.Short() && kernels.Name != "portable" {
			models = append(models, must(embed.LoadOn(must(embed.Lookup("")), folder, kernels)))
			defer models[i].Close()
		}
	}
	tokens := must(tokenizer.Compile(must(os.ReadFile(filepath.Join(folder, "tokenizer.json")))))
	all := references()
	if testing.Short() {
		all = all[:10]
	}
	for _, r := range all {
		if ids := append(tokens.Append([]int32{tokens.First}, r.Text), tokens.Last); !slices.Equal(ids, r.IDs) {
			t.Errorf("%.40q has the ids %v, want %v", r.Text, ids, r.IDs)
		}
		want := make([]int8, len(r.Vector))
		for i, b := range r.Vector {
			want[i] = int8(b)
		}
		for _, model := range models {
			if c := cosine(model.Query(r.Text), want); !(c >= 0.99) {
				t.Errorf("%.40q has the cosine %.4f on %s", r.Text, c, model.Kernels())
			}
		}
	}
}

func TestPassagesDoNotDependOnTheirBatch(t *testing.T) {
	model := load(t, cortextest.ModelDir(t))
	var texts []string
	for _, r := range references() {
		texts = append(texts, r.Text)
	}
	for i, together := range must(model.Passages(t.Context(), texts)) {
		if alone := must(model.Passages(t.Context(), texts[i:i+1]))[0]; len(alone) == 0 || !slices.EqualFunc(alone, together, slices.Equal) {
			t.Errorf("%.40q differs in a batch", texts[i])
		}
	}
}

func TestAFolderThatIsNotInOrder(t *testing.T) {
	source, folder, spec := cortextest.ModelDir(t), t.TempDir(), must(embed.Lookup(""))
	if _, err := embed.Load(spec, folder); !errors.Is(err, embed.ErrMissing) {
		t.Errorf("an empty folder: %v", err)
	}
	for _, file := range spec.Files {
		data := must(os.ReadFile(filepath.Join(source, file.Name)))
		must(0, os.WriteFile(filepath.Join(folder, file.Name), data[:min(len(data), 1<<20)], 0o600))
	}
	if _, err := embed.Load(spec, folder); err == nil || !strings.Contains(err.Error(), "model.safetensors") {
		t.Errorf("cut-off weights: %v", err)
	}
	if testing.Short() {
		return
	}
	must(0, os.WriteFile(filepath.Join(folder, "model.safetensors"), must(os.ReadFile(filepath.Join(source, "model.safetensors"))), 0o600))
	first := load(t, folder)
	want := first.Query("a damaged cache is made again")
	first.Close()
	cache := must(filepath.Glob(filepath.Join(folder, "*.bin")))[0]
	damaged := must(os.ReadFile(cache))
	clear(damaged[len(damaged)/8 : len(damaged)/2])
	must(0, os.WriteFile(cache, damaged, 0o600))
	if !slices.Equal(load(t, folder).Query("a damaged cache is made again"), want) {
		t.Error("a damaged cache was used")
	}
}

func FuzzPassages(f *testing.F) {
	model := load(f, cortextest.ModelDir(f))
	f.Add("One sentence. Another \xff one, [SEP] 牙医。" + strings.Repeat("x", 300))
	f.Fuzz(func(t *testing.T, text string) {
		for _, chunk := range must(model.Passages(t.Context(), []string{text}))[0] {
			if c := cosine(chunk, chunk); !(math.Abs(c-1) < 1e-3) {
				t.Errorf("a vector has the length %v", c)
			}
		}
	})
}
