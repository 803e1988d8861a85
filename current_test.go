package cortex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
)

// A story is one line of testdata/updates.txt.
type story struct {
	question, listed, unlisted string
	said                       []string
}

func stories(t *testing.T) (all []story) {
	data, err := os.ReadFile("testdata/updates.txt")
	noError(t, err)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(line, "|"); len(fields) > 3 && line[0] != '#' {
			for i := range fields {
				fields[i] = strings.TrimSpace(fields[i])
			}
			all = append(all, story{fields[0], fields[1], fields[2], fields[3:]})
		}
	}
	return all
}

func storyDraft(line string) cortex.Draft {
	line = strings.TrimLeft(line, "*~")
	if words := strings.SplitN(line, " ", 4); words[0] == "fact:" {
		return cortex.FactDraft(cortex.Claim{Subject: words[1], Predicate: words[2], Object: words[3], Confidence: 0.8})
	} else if words[0] == "set:" {
		return cortex.PreferenceDraft(words[1], words[2], 0.9)
	}
	if speaker, text, ok := strings.Cut(line, "> "); ok {
		return cortex.Draft{Text: text, Speaker: speaker}
	}
	return cortex.Draft{Text: line}
}

func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, rest := range orders(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(rest), at, n-1))
		}
	}
	return all
}

// tell saves the story in an order of arrival, with dates, or as it is written
// and without for nil, and checks search and context.
func (s story) tell(t *testing.T, l library, order []int) {
	for _, text := range []string{"The work on the roof starts on Monday", "Live music at the harbour tonight", "今天的工作很多", "The blue one looks like new"} {
		l.note(text)
	}
	marks := map[string]byte{}
	for i := range s.said {
		d := storyDraft(s.said[i])
		if order != nil {
			i = order[i]
			d = storyDraft(s.said[i])
			d.Time = january(1).AddDate(0, i, 0)
		}
		marks[l.add(d).ID] = s.said[i][0]
	}
	fail := func(format string, args ...any) {
		t.Helper()
		t.Errorf("%q in the order %v: %s", s.said, order, fmt.Sprintf(format, args...))
	}
	results, err := l.Search(t.Context(), cortex.Query{Text: s.question})
	noError(t, err)
	first := 0
	for _, line := range s.said {
		if line[0] == '*' {
			if first++; len(results) < first || marks[results[first-1].ID] != '*' {
				fail("search gave %q", l.texts(cortex.Query{Text: s.question}))
			}
		}
	}
	for _, r := range results {
		if r.Superseded != (marks[r.ID] == '~') {
			fail("%q has Superseded %v", r.Text, r.Superseded)
		}
	}
	for _, query := range []string{"", s.question} {
		text, err := l.Context(t.Context(), cortex.ContextQuery{Text: query})
		noError(t, err)
		known, memories, _ := strings.Cut(text, "\n## Re")
		for want := range strings.SplitSeq(s.listed, ", ") {
			if !strings.Contains(known, want) || s.unlisted != "" && strings.Contains(known, s.unlisted) {
				fail("context is\n%s", text)
			}
		}
		_, memories, _ = strings.Cut(memories, "\n")
		if line, _, _ := strings.Cut(memories, "\n"); query != "" && (len(results) == 0 || !strings.HasSuffix(line, results[0].Text)) {
			fail("context does not lead with the first result:\n%s", text)
		}
	}
}

func tellStories(t *testing.T, l library, all func(story) [][]int) {
	told := stories(t)
	if len(told) < 60 {
		t.Fatalf("only %d stories were read", len(told))
	}
	for i, s := range told {
		for j, order := range all(s) {
			s.tell(t, library{l.Confine(fmt.Sprint(i, "-", j)), t}, order)
		}
	}
	t.Logf("%d stories", len(told))
}

func TestUpdateStories(t *testing.T) {
	tellStories(t, newLibrary(t), func(s story) [][]int { return append(orders(len(s.said)), nil) })
}

func TestUpdateStoriesByMeaning(t *testing.T) {
	l := openLibrary(t, filepath.Join(t.TempDir(), "archive.db"), cortex.Options{ModelDir: cortextest.ModelDir(t)})
	tellStories(t, l, func(s story) [][]int { return orders(len(s.said))[:1] })
}

func TestThePastIsStillFound(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.Draft{Text: "I moved to Oslo", Time: january(1), Tags: []string{"old"}})
	l.add(cortex.Draft{Text: "I live in Lisbon", Time: january(9)})
	l.finds(cortex.Query{Text: "where did I live before?"}, "I moved to Oslo", "I live in Lisbon")
	l.finds(cortex.Query{Text: "when did I get to Oslo", Limit: 1}, "I moved to Oslo")
	l.finds(cortex.Query{Text: "Oslo", Limit: 1}, "I live in Lisbon")
	// A successor is brought in only within the filters.
	l.finds(cortex.Query{Text: "Oslo", Filter: cortex.Filter{Until: january(5)}}, "I moved to Oslo")
	l.finds(cortex.Query{Text: "Oslo", Filter: cortex.Filter{Tags: []string{"old"}}}, "I moved to Oslo")
}

func TestAnOutdatedDetailDoesNotHijackAnotherQuestion(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.Draft{Text: "I work at Birch Labs and I love kayaking", Time: january(1)})
	l.add(cortex.Draft{Text: "I work at Cedar Bank", Time: january(2)})
	l.finds(cortex.Query{Text: "kayaking"}, "I work at Birch Labs and I love kayaking")
}

func TestRestatingASupersededValueIsNoRepeat(t *testing.T) {
	l := newLibrary(t)
	first := l.note("I live in Oslo")
	l.note("I live in Lisbon")
	again := l.add(cortex.Draft{Text: "I live in Oslo"})
	if repeat := l.add(cortex.Draft{Text: "I live in Oslo"}); again.ID == first || repeat.ID != again.ID {
		t.Errorf("the restatement was %s and its repeat %s", again.Status, repeat.Status)
	}
	// Sending an old dated turn twice is a retry, not a change of mind.
	old := cortex.Draft{Text: "I live in Quito", Time: time.Now().AddDate(-1, 0, 0)}
	if first, retry := l.add(old), l.add(old); first.ID != retry.ID {
		t.Error("a dated turn was stored twice")
	}
}
