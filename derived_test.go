package cortex_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
)

var derivedRuns = flag.Int("derived.runs", 8, "how many random histories TestDerivedDataFollowsItsSources plays")

// A game plays random operations on an archive. Every text carries a marker, a
// made-up name, and the game knows which memories hold each one.
type game struct {
	library
	random *rand.Rand
	held   []*held
}

type held struct {
	id, namespace string
	markers       []string // of its text and address now
	versions      []string // of its earlier texts
	archived      bool
}

var (
	gameNamespaces = []string{"", "a", "b"}
	markerPattern  = regexp.MustCompile(`(?i)qz[a-z]x`)
)

func pick[T any](g *game, from []T) T { return from[g.random.IntN(len(from))] }

// marker draws from few enough names that facts come to have several sources.
func (g *game) marker() string { return "Qz" + string(rune('a'+g.random.IntN(20))) + "x" }

func (g *game) text() string {
	return fmt.Sprintf(pick(g, []string{
		"I work at %s", "I also work at %s", "I no longer work at %s", "I moved to %s", "I used to live in %s", "I love %s", "I hate %s",
		"My sister %s lives in Paris", "I bought a %s kayak", "我住在%s", "Always ask %s before leaving", "Notes on %s and the ferry",
	}), g.marker())
}

func markersIn(text string) []string { return markerPattern.FindAllString(strings.ToLower(text), -1) }

func (g *game) save() {
	d, namespace := cortex.Draft{Text: g.text()}, pick(g, gameNamespaces)
	switch g.random.IntN(8) {
	case 0:
		d = cortex.FactDraft(cortex.Claim{Subject: "User", Predicate: "works_at", Object: g.marker(), Confidence: 0.8})
	case 1:
		d = cortex.PreferenceDraft("theme", g.marker(), 0.9)
	case 2:
		d.Channel, d.UserID = "chat", g.marker()
	}
	if g.random.IntN(4) > 0 {
		d.Time, d.Conversation = january(1+g.random.IntN(20)), "c"
	}
	if r := g.in(namespace).add(d); r.Status == cortex.Stored {
		g.held = append(g.held, &held{id: r.ID, namespace: namespace, markers: markersIn(d.Text + " " + d.UserID)})
	}
}

func (g *game) step() {
	ctx := g.t.Context()
	if len(g.held) == 0 || g.random.IntN(2) == 0 {
		g.save()
		return
	}
	h := pick(g, g.held)
	switch g.random.IntN(9) {
	case 0, 1, 2:
		noError(g.t, second(g.Forget(ctx, h.id)))
	case 3:
		text := g.text()
		noError(g.t, second(g.Update(ctx, h.id, cortex.Edit{Text: &text})))
		h.versions = append(h.versions, h.markers[0])
		h.markers[0] = markersIn(text)[0]
	case 4:
		h.archived = !h.archived
		noError(g.t, g.SetTier(ctx, h.id, map[bool]cortex.Tier{true: cortex.Archived, false: cortex.Episodic}[h.archived]))
	case 5:
		noError(g.t, second(g.in(h.namespace).Consolidate(ctx)))
	case 6:
		_, _, err := g.in(pick(g, gameNamespaces)).Compress(ctx, time.Now(), 2)
		noError(g.t, err)
	case 7:
		if facts := g.in(h.namespace).facts(cortex.FactQuery{History: true}); len(facts) > 0 {
			noError(g.t, second(g.in(h.namespace).Retract(ctx, pick(g, facts).ID)))
		}
	case 8:
		backup := g.backup()
		g.library = newLibrary(g.t)
		g.restore(backup)
	}
	g.held = slices.DeleteFunc(g.held, func(h *held) bool { return second(g.Get(ctx, h.id)) != nil })
}

// checkView checks that all that a view shows comes from a memory that it may see.
func (g *game) checkView(namespace string) {
	l, ctx := g.in(namespace), g.t.Context()
	sources, visible := map[string]*held{}, []string(nil)
	for _, h := range g.held {
		if namespace == "" || h.namespace == "" || h.namespace == namespace {
			if visible = append(visible, h.markers[1:]...); !h.archived {
				sources[h.id], visible = h, append(visible, h.markers[0])
			}
		}
	}
	facts := l.facts(cortex.FactQuery{History: true})
	for _, f := range facts {
		for _, id := range f.Sources {
			if h := sources[id]; h == nil || namespace == "" && h.namespace != f.Namespace {
				g.t.Fatalf("in %q, %+v has the source %+v", namespace, f, h)
			}
		}
	}
	people, err := l.People(ctx)
	noError(g.t, err)
	digest, err := l.Digest(ctx, time.Time{})
	noError(g.t, err)
	shown, err := json.Marshal([]any{facts, people, digest, l.context(cortex.ContextQuery{}), l.context(cortex.ContextQuery{Text: "where do I work?"})})
	noError(g.t, err)
	for _, marker := range markersIn(string(shown)) {
		if !slices.Contains(visible, marker) {
			g.t.Fatalf("%q shows %s, which none of its memories holds: %s", namespace, marker, shown)
		}
	}
}

// checkBytes checks that no file holds a marker that no memory does.
func (g *game) checkBytes() {
	for letter := 'a'; letter <= 'z'; letter++ {
		marker := "qz" + string(letter) + "x"
		if slices.ContainsFunc(g.held, func(h *held) bool { return slices.Contains(slices.Concat(h.markers, h.versions), marker) }) {
			continue
		}
		for _, spelling := range []string{marker, "Q" + marker[1:]} {
			if files := cortextest.FilesHolding(g.t, filepath.Dir(g.Path()), spelling); files != nil {
				g.t.Fatalf("%s outlives its sources in %q", spelling, files)
			}
		}
	}
}

func TestDerivedDataFollowsItsSources(t *testing.T) {
	for seed := range *derivedRuns {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &game{library: newLibrary(t), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			for range 80 {
				g.step()
				for _, namespace := range gameNamespaces {
					g.checkView(namespace)
				}
			}
			g.checkBytes()
			for len(g.held) > 0 {
				noError(t, second(g.Forget(t.Context(), g.held[0].id)))
				g.held = g.held[1:]
			}
			g.checkView("")
			g.checkBytes()
		})
	}
}
