package cortex_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
)

func lines(t *testing.T, path string) []string {
	data, err := os.ReadFile(path)
	noError(t, err)
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func TestFindsWhatIsThereAndNothingElse(t *testing.T) {
	for name, options := range map[string]func(*testing.T) cortex.Options{
		"keywords": func(*testing.T) cortex.Options { return keywordsOnly },
		"meaning":  func(t *testing.T) cortex.Options { return cortex.Options{ModelDir: cortextest.ModelDir(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			l := openLibrary(t, filepath.Join(t.TempDir(), "archive.db"), options(t))
			var notes [][]string
			for _, line := range lines(t, "testdata/notes.txt") {
				notes = append(notes, strings.Split(line, " | "))
				l.note(notes[len(notes)-1][0])
			}
			noError(t, l.Embed(t.Context(), nil))
			paraphrases, answered := 0, 0
			for _, n := range notes {
				if found := l.texts(cortex.Query{Text: n[1], Limit: 3}); !slices.Contains(found, n[0]) {
					t.Errorf("%q found %q", n[1], found)
				}
				if slices.Contains(l.texts(cortex.Query{Text: n[2], Limit: 3}), n[0]) {
					paraphrases++
				}
			}
			unrelated := lines(t, "bench/recall/unrelated.txt")
			for _, question := range unrelated {
				answered += min(1, len(l.texts(cortex.Query{Text: question})))
			}
			t.Logf("%d of %d paraphrases found, %d of %d unrelated questions answered", paraphrases, len(notes), answered, len(unrelated))
			if answered > len(unrelated)/10 || name == "meaning" && paraphrases < len(notes)*3/4 {
				t.Fail()
			}
		})
	}
}

func TestContextSignals(t *testing.T) {
	l := newLibrary(t)
	say := func(conversation, speaker, text string, month time.Month) {
		l.add(cortex.Draft{Text: text, Speaker: speaker, Conversation: conversation, Time: time.Date(2026, month, 9, 12, 0, 0, 0, time.UTC)})
	}
	say("a", "Ana", "What did you name the kitten?", 3)
	say("a", "Ben", "Biscuit, after much arguing", 3)
	say("b", "Ana", "The hike went up the ridge", 5)
	say("c", "Ben", "The hike went round the lake", 5)
	say("d", "Ben", "The hike went through the marsh", 8)
	for question, want := range map[string][2]string{
		"What is Ben's kitten named?":     {"Biscuit", "nearby_keywords"},
		"Where did Ana hike?":             {"ridge", "speaker"},
		"Where did Ben hike in May 2026?": {"lake", "date_said"},
		"Where did Ben hike last month?":  {"marsh", "date_said"},
	} {
		results, err := l.Search(t.Context(), cortex.Query{Text: question, Explain: true, Now: time.Date(2026, 9, 20, 0, 0, 0, 0, time.UTC)})
		noError(t, err)
		sum, named := 0.0, false
		for _, signal := range results[0].Signals {
			sum, named = sum+signal.Share, named || signal.Name == want[1]
		}
		if !strings.Contains(results[0].Text, want[0]) || !named || math.Abs(sum-1) > 0.01 {
			t.Errorf("%q found %q by %v", question, results[0].Text, results[0].Signals)
		}
	}
}

// The second model has the first one's size, so only its identity keeps their vectors apart.
func TestAnotherModelMakesItsOwnVectors(t *testing.T) {
	if testing.Short() {
		t.Skip("it quantises a model")
	}
	source, other, path := cortextest.ModelDir(t), t.TempDir(), filepath.Join(t.TempDir(), "archive.db")
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		data, err := os.ReadFile(filepath.Join(source, name))
		noError(t, err)
		if name == "model.safetensors" {
			data[len(data)-4]++ // the lowest bits of one weight
		}
		noError(t, os.WriteFile(filepath.Join(other, name), data, 0o600))
	}
	const note = "Took the puppy in for her vaccinations"
	for i, folder := range []string{source, other} {
		l := openLibrary(t, path, cortex.Options{ModelDir: folder})
		if i == 0 {
			l.note(note)
		} else if stats, err := l.Stats(t.Context()); err != nil || stats.Embeddings.Pending != 1 {
			t.Errorf("with the second model: %+v, %v", stats.Embeddings, err)
		}
		noError(t, l.Embed(t.Context(), nil))
		l.finds(cortex.Query{Text: "dog got shots at the vet"}, note)
		l.Close()
	}
}
