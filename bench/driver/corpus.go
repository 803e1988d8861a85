package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"cortex"
	"cortex/internal/embed"
	"cortex/internal/store"
)

// readTexts reads NAME.jsonl, whose fields are a draft's.
func readTexts(name string) ([]cortex.Draft, error) {
	f, err := os.Open(name + ".jsonl")
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var drafts []cortex.Draft
	for lines := json.NewDecoder(f); lines.More(); {
		d := cortex.Draft{Channel: "chat"}
		if err := lines.Decode(&d); err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	return drafts, nil
}

// readEmbedded also gives each draft its vector from NAME.f32.
func readEmbedded(name string) ([]cortex.Draft, error) {
	drafts, err := readTexts(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(name + ".f32")
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(data)/4)
	_, err = binary.Decode(data, binary.LittleEndian, values)
	for i := range drafts {
		dim := len(values) / len(drafts)
		drafts[i].Vector = values[i*dim:][:dim]
	}
	return drafts, err
}

func loadModel() (*embed.Model, error) {
	spec, err := embed.Lookup("")
	if err != nil {
		return nil, err
	}
	return embed.Load(spec, embed.Locate(spec, os.Getenv("CORTEX_MODEL_DIR")))
}

// embedFile writes NAME.f32, with one vector for each line of NAME.jsonl.
func embedFile(name string) error {
	drafts, err := readTexts(name)
	if err != nil {
		return err
	}
	model, err := loadModel()
	if err != nil {
		return err
	}
	defer model.Close()
	var values []float32
	for _, d := range drafts {
		values = append(values, model.Query(d.Text)...)
	}
	data, err := binary.Append(nil, binary.LittleEndian, values)
	return errors.Join(err, os.WriteFile(name+".f32", data, 0o600))
}

// build fills an archive with supplied vectors, and times the batches.
func build(ctx context.Context) (timings, error) {
	corpus, err := readEmbedded("corpus")
	if err != nil {
		return nil, err
	}
	a, err := cortex.Open(ctx, *archive, cortex.Options{NoEmbeddings: true})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	const batchSize = 1000
	t, rng := timings{}, rand.New(rand.NewPCG(1, 1))
	for first := 0; first < *size; first += batchSize {
		var batch []cortex.Draft
		for i := first; i < min(first+batchSize, *size); i++ {
			d := corpus[i%len(corpus)]
			if round := i / len(corpus); round > 0 {
				d = recombine(d, corpus[rng.IntN(len(corpus))])
				d.Conversation += "/" + strconv.Itoa(round)
				d.Time = d.Time.Add(time.Duration(round) * time.Hour)
			}
			batch = append(batch, d)
		}
		err := t.measure("batch", 1, func(int) error {
			_, err := a.IngestBatch(ctx, batch)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// timeBatches saves NAME.jsonl with embeddings off.
func timeBatches(ctx context.Context, name string) (timings, error) {
	drafts, err := readTexts(name)
	if err != nil {
		return nil, err
	}
	a, err := cortex.Open(ctx, *archive, cortex.Options{NoEmbeddings: true})
	if err != nil {
		return nil, err
	}
	defer a.Close()
	t, batches := timings{}, slices.Collect(slices.Chunk(drafts, 1000))
	return t, t.measure("batch", len(batches), func(i int) error { return failure(a.IngestBatch(ctx, batches[i])) })
}

// recombine ends one sentence with the second half of another. The sum of their
// vectors stands for the result's, which spares embedding a million texts.
func recombine(d, other cortex.Draft) cortex.Draft {
	start, end := strings.Fields(d.Text), strings.Fields(other.Text)
	d.Text = strings.Join(append(start[:(len(start)+1)/2], end[len(end)/2:]...), " ")
	sum := make([]float32, len(d.Vector))
	for i := range sum {
		sum[i] = d.Vector[i] + other.Vector[i]
	}
	d.Vector = sum
	return d
}

// adopt declares an archive's supplied vectors to be the model's, as they are,
// so that it can be searched by text without being embedded again.
func adopt(ctx context.Context) error {
	model, err := loadModel()
	if err != nil {
		return err
	}
	defer model.Close()
	db, err := store.Open(ctx, *archive, nil)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec("UPDATE spaces SET model = ?, through = (SELECT max(row) FROM memories) WHERE model = ?", model.ID(), store.CallerModel)
	})
}
