// Embedding is Cortex's side of compare.py and agreement.py. It answers each
// JSON request on stdin with a line of JSON, using the model that CORTEX_MODEL
// and CORTEX_MODEL_DIR choose.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"cortex/internal/embed"
	"cortex/internal/embed/tokenizer"
	"cortex/internal/modelfetch"
)

type request struct {
	Do    string
	Texts []string
}

func main() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	spec, err := embed.Lookup(os.Getenv("CORTEX_MODEL"))
	if err != nil {
		return err
	}
	folder := embed.Locate(spec, os.Getenv("CORTEX_MODEL_DIR"))
	if err := modelfetch.Fetch(ctx, spec, folder, os.Stderr); err != nil {
		return err
	}
	model, err := embed.Load(spec, folder)
	if err != nil {
		return err
	}
	defer model.Close()
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var r request
		if err := in.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := answer(ctx, model, folder, r)
		if err != nil {
			return err
		}
		if err := out.Encode(reply); err != nil {
			return err
		}
	}
}

func answer(ctx context.Context, model *embed.Model, folder string, r request) (any, error) {
	switch r.Do {
	case "describe":
		return map[string]any{"spec": model.Spec(), "folder": folder, "kernels": model.Kernels()}, nil
	case "peak":
		return peakRate(), nil
	case "tokens":
		data, err := os.ReadFile(filepath.Join(folder, "tokenizer.json"))
		if err != nil {
			return nil, err
		}
		t, err := tokenizer.Compile(data)
		if err != nil {
			return nil, err
		}
		return each(r.Texts, func(text string) []int32 { return append(t.Append([]int32{t.First}, text), t.Last) }), nil
	case "vectors":
		return each(r.Texts, model.Query), nil
	case "chunks":
		passages, err := model.Passages(ctx, r.Texts)
		return each(passages, func(chunks [][]float32) int { return len(chunks) }), err
	case "time each":
		return each(r.Texts, func(text string) float64 {
			start := time.Now()
			model.Query(text)
			return time.Since(start).Seconds()
		}), nil
	case "time all":
		start := time.Now()
		_, err := model.Passages(ctx, r.Texts)
		return time.Since(start).Seconds(), err
	}
	return nil, fmt.Errorf("unknown request %q", r.Do)
}

func each[In, Out any](list []In, f func(In) Out) (results []Out) {
	for _, item := range list {
		results = append(results, f(item))
	}
	return results
}
