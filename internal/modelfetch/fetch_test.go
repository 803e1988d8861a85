package modelfetch

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex/internal/embed"
)

var (
	weights = strings.Repeat("0123456789", 1000)
	spec    = embed.Spec{Name: "tiny", Repo: "maker/tiny", Files: []embed.File{
		{Name: "model.safetensors", Size: int64(len(weights)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))},
	}}
)

// hub sets up a mirror, and returns the Range header of each request to it.
func hub(t *testing.T, answer func(request int, w http.ResponseWriter, r *http.Request)) (ranges *[]string) {
	ranges = new([]string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if *ranges = append(*ranges, r.Header.Get("Range")); r.URL.Path != "/maker/tiny/resolve/main/model.safetensors" {
			t.Errorf("asked for %s", r.URL)
		}
		answer(len(*ranges), w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	return ranges
}

func TestACutDownloadResumesAndIsNotRepeated(t *testing.T) {
	ranges := hub(t, func(request int, w http.ResponseWriter, r *http.Request) {
		if request == 1 {
			w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
			fmt.Fprint(w, weights[:4000])
			return
		}
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
	})
	folder := t.TempDir()
	var said strings.Builder
	_ = Fetch(t.Context(), spec, folder, &said) // it may or may not try again by itself
	for range 2 {
		if err := Fetch(t.Context(), spec, folder, &said); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(filepath.Join(folder, "model.safetensors"))
	if string(got) != weights || !slices.Equal(*ranges, []string{"", "bytes=4000-"}) || !strings.Contains(said.String(), "Downloading the embedding model tiny") {
		t.Errorf("%d bytes after the requests %q, saying %s", len(got), *ranges, &said)
	}
}

func TestAWrongFileIsNeverInstalled(t *testing.T) {
	for cause, answer := range map[string]func(int, http.ResponseWriter, *http.Request){
		"checksum": func(_ int, w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "x"+weights[1:]) },
		"404":      func(_ int, w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) },
	} {
		hub(t, answer)
		folder := t.TempDir()
		err := Fetch(t.Context(), spec, folder, nil)
		if _, absent := os.Stat(filepath.Join(folder, "model.safetensors")); absent == nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
