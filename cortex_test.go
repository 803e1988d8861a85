package cortex_test

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
)

var keywordsOnly = cortex.Options{NoEmbeddings: true}

// library is an archive whose helpers fail the test on an error.
type library struct {
	*cortex.Archive
	t testing.TB
}

func newLibrary(t testing.TB) library {
	return openLibrary(t, filepath.Join(t.TempDir(), "archive.db"), keywordsOnly)
}

func openLibrary(t testing.TB, path string, options cortex.Options) library {
	t.Helper()
	archive, err := cortex.Open(t.Context(), path, options)
	noError(t, err)
	t.Cleanup(func() { archive.Close() })
	return library{archive, t}
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorHas(t testing.TB, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want %q with %q", err, kind, words)
	}
}

func (l library) add(d cortex.Draft) cortex.Receipt {
	l.t.Helper()
	receipt, err := l.Ingest(l.t.Context(), d)
	noError(l.t, err)
	return receipt
}

func (l library) note(text string) string { return l.add(cortex.Draft{Text: text}).ID }

func (l library) texts(q cortex.Query) (texts []string) {
	l.t.Helper()
	results, err := l.Search(l.t.Context(), q)
	noError(l.t, err)
	for _, r := range results {
		texts = append(texts, r.Text)
	}
	return texts
}

// finds checks that the query finds just these texts, in any order.
func (l library) finds(q cortex.Query, want ...string) {
	l.t.Helper()
	got := l.texts(q)
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		l.t.Errorf("%+v found %q, want %q", q, got, want)
	}
}

func (l library) size() int {
	l.t.Helper()
	n, err := l.Count(l.t.Context(), cortex.Filter{})
	noError(l.t, err)
	return n
}

func january(day int) time.Time { return time.Date(2026, 1, day, 12, 0, 0, 0, time.UTC) }

func TestDefaults(t *testing.T) {
	r := newLibrary(t).add(cortex.Draft{Text: "The boiler was serviced", Scope: "work", Tags: []string{" home ", "home", ""}})
	if r.Status != cortex.Stored || r.Privacy != cortex.Private || r.Scope != "" || r.Tier != cortex.Episodic ||
		r.Salience != 0.5 || !r.Time.Equal(r.Created) || !slices.Equal(r.Tags, []string{"home"}) {
		t.Errorf("got %+v", r.Memory)
	}
}

func TestBadDraftsAreRefusedWhole(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.Draft{Text: strings.Repeat("a", 100_000), Vector: []float32{1, 2, 3}})
	for want, d := range map[string]cortex.Draft{
		"empty":               {Text: " \n"},
		"not valid UTF-8":     {Text: "caf\xe9"},
		"100001 bytes":        {Text: strings.Repeat("a", 100_001)},
		"has 2 dimensions":    {Text: "x", Vector: []float32{1, 2}},
		"not finite":          {Text: "x", Vector: []float32{1, 2, float32(math.NaN())}},
		"salience is 2":       {Text: "x", Salience: new(2.0)},
		`"secret" is unknown`: {Text: "x", Privacy: "secret"},
		"reserved":            {Text: "x", Namespace: " Muse-Export"},
		"year 10000":          {Text: "x", Time: time.Date(10000, 1, 2, 0, 0, 0, 0, time.UTC)},
	} {
		_, err := l.IngestBatch(t.Context(), []cortex.Draft{{Text: "a good one"}, d})
		errorHas(t, err, cortex.ErrInvalid, want)
		errorHas(t, err, cortex.ErrInvalid, "item 2 of 2")
	}
	if l.size() != 1 {
		t.Errorf("%d memories, want 1", l.size())
	}
}

func TestRepeats(t *testing.T) {
	l := newLibrary(t)
	first := l.add(cortex.Draft{Text: "build is green", Channel: "a"})
	if again := l.add(cortex.Draft{Text: "build is green", Channel: "b"}); again.Status != cortex.Duplicate || again.ID != first.ID {
		t.Errorf("a repeat gave %+v", again)
	}
	for _, d := range []cortex.Draft{{Namespace: "n"}, {Speaker: "s"}, {Conversation: "c"}, {Time: january(1)}, {Time: january(2)}} {
		d.Text = "build is green"
		if got := []cortex.Status{l.add(d).Status, l.add(d).Status}; got[0] != cortex.Stored || got[1] != cortex.Duplicate {
			t.Errorf("%+v saved twice: %v", d, got)
		}
	}
}

func TestFiltersApplyBeforeTheCut(t *testing.T) {
	l := newLibrary(t)
	crowd := make([]cortex.Draft, 3000)
	for i := range crowd {
		crowd[i] = cortex.Draft{Text: "kayak kayak", Time: january(10).Add(time.Duration(i) * time.Second)}
	}
	_, err := l.IngestBatch(t.Context(), crowd)
	noError(t, err)
	const weak = "a long and rambling remark that mentions a kayak just once"
	person := l.add(cortex.Draft{Text: weak, Namespace: "n", Tags: []string{"t", "u"}, Channel: "c", UserID: "u@example.com", Speaker: "s", Conversation: "v", Time: january(1)}).Person
	for _, f := range []cortex.Filter{
		{Namespaces: []string{"n"}}, {Tags: []string{"t", "u"}}, {Channel: "c"}, {Person: person}, {Speaker: "s"}, {Conversation: "v"},
		{Since: january(1), Until: january(1)},
	} {
		l.finds(cortex.Query{Text: "kayak", Filter: f, Limit: 3}, weak)
		l.finds(cortex.Query{Filter: f}, weak)
	}
	l.finds(cortex.Query{Text: "kayak", Filter: cortex.Filter{Tags: []string{"t", "other"}}})
	l.finds(cortex.Query{Text: "kayak", Filter: cortex.Filter{Until: january(1).Add(-time.Microsecond)}})
}

func TestAnyStringIsAQuery(t *testing.T) {
	l := newLibrary(t)
	for query, text := range map[string]string{
		"Noor's car": "Noor's car is the blue one", "docs/setup.md": "Steps are in docs/setup.md", "v2.4-rc1": "We shipped v2.4-rc1",
		"C++": "The engine is written in C++", `"half open`: "The door was half open", "NOT": "Do NOT unplug the freezer",
		"牙医": "下周三去杭州看牙医", "京都": "来月は京都で会議があります",
	} {
		l.note(text)
		if got := l.texts(cortex.Query{Text: query}); len(got) == 0 || got[0] != text {
			t.Errorf("%q found %q", query, got)
		}
	}
	for _, query := range []string{"", "?", "\x00\xff", "'; DROP TABLE memories; --", strings.Repeat("zebra ", 100_000)} {
		l.finds(cortex.Query{Text: query})
	}
}

func TestUpdateKeepsVersionsAndGetShowsNeighbours(t *testing.T) {
	l := newLibrary(t)
	var ids []string
	for _, text := range []string{"one", "two", "three", "lunch on Monday", "five"} {
		ids = append(ids, l.add(cortex.Draft{Text: text, Conversation: "c"}).ID)
		l.add(cortex.Draft{Text: text + "?", Conversation: "c", Namespace: "elsewhere"})
	}
	for range 2 {
		_, err := l.Update(t.Context(), ids[3], cortex.Edit{Text: new("dinner on Friday"), Tags: []string{"plans"}})
		noError(t, err)
	}
	d, err := l.Get(t.Context(), strings.ToUpper(ids[3]))
	noError(t, err)
	if d.Text != "dinner on Friday" || len(d.History) != 1 || d.History[0].Text != "lunch on Monday" ||
		len(d.Before) != 2 || d.Before[0].Text != "two" || len(d.After) != 1 || d.After[0].Text != "five" {
		t.Errorf("got %+v", d)
	}
	own := cortex.Filter{Namespaces: []string{""}}
	l.finds(cortex.Query{Text: "lunch", Filter: own})
	if got := l.texts(cortex.Query{Text: "dinner", Filter: own}); len(got) == 0 || got[0] != "dinner on Friday" {
		t.Errorf("found %q", got)
	}
}

func TestCredentialsAreMasked(t *testing.T) {
	l := newLibrary(t)
	const text = "deploy needs postgres://app:hunter22@db"
	masked := l.add(cortex.Draft{Text: text})
	edited, err := l.Update(t.Context(), l.note("draft"), cortex.Edit{Text: new(text + " too")})
	noError(t, err)
	if masked.Masked != 1 || edited.Masked != 1 {
		t.Errorf("masked %d and %d", masked.Masked, edited.Masked)
	}
	l.finds(cortex.Query{Text: "hunter22"})
	l.add(cortex.Draft{Text: text, KeepSecrets: true})
	l.finds(cortex.Query{Text: "hunter22"}, text)
}

func TestSuppliedVectors(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.Draft{Text: "north", Vector: []float32{0, 9, 0, 0}})
	l.add(cortex.Draft{Text: "east", Vector: []float32{1, 0, 0, 0}})
	if got := l.texts(cortex.Query{Vector: []float32{0.1, 1, 0, 0}}); len(got) == 0 || got[0] != "north" {
		t.Errorf("found %q", got)
	}
	_, err := l.Search(t.Context(), cortex.Query{Text: "north", Vector: []float32{1}})
	errorHas(t, err, cortex.ErrInvalid, "those in this archive have 4")
}

func TestViews(t *testing.T) {
	l := newLibrary(t)
	ids := map[string]string{}
	for _, namespace := range []string{"", "work", "health", "repo:a", "repo:b"} {
		ids[namespace] = l.add(cortex.Draft{Text: "plan " + namespace, Namespace: namespace}).ID
	}
	plan := cortex.Query{Text: "plan"}
	library{l.InProject("repo:a"), t}.finds(plan, "plan ", "plan work", "plan health", "plan repo:a")
	library{l.InProject(""), t}.finds(cortex.Query{Text: "plan", Filter: cortex.Filter{Namespaces: []string{"repo:b"}}}, "plan repo:b")

	work := library{l.Confine("work").InProject("repo:a"), t}
	work.finds(plan, "plan ", "plan work")
	if stats, err := work.Stats(t.Context()); err != nil || stats.Total != 2 || work.size() != 2 {
		t.Errorf("stats %+v, %v", stats, err)
	}
	if saved := work.add(cortex.Draft{Text: "new"}); saved.Namespace != "work" {
		t.Errorf("saved into %q", saved.Namespace)
	}
	health := cortex.Filter{Namespaces: []string{"health"}}
	for _, err := range []error{
		second(work.Get(t.Context(), ids["health"])), second(work.Forget(t.Context(), ids["health"])),
		second(work.Update(t.Context(), ids["health"], cortex.Edit{Text: new("x")})),
	} {
		errorHas(t, err, cortex.ErrNotFound, "not found")
	}
	for _, err := range []error{
		second(work.Search(t.Context(), cortex.Query{Filter: health})), second(work.List(t.Context(), health, cortex.Page{})),
		second(work.ForgetAll(t.Context(), health, 1)), second(work.Ingest(t.Context(), cortex.Draft{Text: "x", Namespace: "health"})),
		second(work.Ingest(t.Context(), cortex.Draft{Text: "x", ID: ids["health"]})), work.Export(t.Context(), new(strings.Builder)),
	} {
		errorHas(t, err, cortex.ErrInvalid, "confined")
	}
}

func second[T any](_ T, err error) error { return err }
