package cortex_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
)

func (l library) facts(q cortex.FactQuery) []cortex.Fact {
	l.t.Helper()
	facts, err := l.Facts(l.t.Context(), nil, q)
	noError(l.t, err)
	return facts
}

// knows checks that the current facts are just these, in any order.
func (l library) knows(want ...string) {
	l.t.Helper()
	var got []string
	for _, f := range l.facts(cortex.FactQuery{}) {
		got = append(got, f.Subject+" "+f.Predicate+" "+f.Object)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		l.t.Errorf("the facts are %q, want %q", got, want)
	}
}

func (l library) in(namespace string) library { return library{l.Confine(namespace), l.t} }

func TestFactHistory(t *testing.T) {
	l := newLibrary(t)
	cedar := l.add(cortex.Draft{Text: "I work at Cedar Bank", Time: january(20), Privacy: cortex.Public}).ID
	first := l.add(cortex.Draft{Text: "I work at Birch Labs", Time: january(1), Privacy: cortex.Public}).ID
	again := l.add(cortex.Draft{Text: "Yes, I still work at birch labs", Time: january(10)}).ID

	history := l.facts(cortex.FactQuery{Entity: "user", History: true})
	if len(history) != 2 {
		t.Fatalf("the history is %+v", history)
	}
	if now := history[0]; !now.Current || now.From != january(20) || !now.Until.IsZero() || now.Privacy != cortex.Public || !slices.Equal(now.Sources, []string{cedar}) {
		t.Errorf("the current fact is %+v", now)
	}
	if old := history[1]; old.Current || old.From != january(1) || old.Until != january(20) || old.Privacy != cortex.Private || !slices.Equal(old.Sources, []string{first, again}) {
		t.Errorf("the ended fact is %+v", old)
	}
	if got := l.facts(cortex.FactQuery{Entity: "birch"}); len(got) != 0 {
		t.Errorf("an ended fact is listed as current: %+v", got)
	}
}

func TestFactsFollowTheirSources(t *testing.T) {
	l := newLibrary(t)
	l.note("I live in Oslo")
	move := l.note("I moved to Lisbon")
	noError(t, second(l.Update(t.Context(), move, cortex.Edit{Text: new("I moved to Zanzibar")})))
	l.knows("User lives_in Zanzibar")
	noError(t, l.SetTier(t.Context(), move, cortex.Archived))
	l.knows("User lives_in Oslo")
	noError(t, l.SetTier(t.Context(), move, cortex.Episodic))
	l.knows("User lives_in Zanzibar")
	noError(t, second(l.Forget(t.Context(), move)))
	l.knows("User lives_in Oslo")
	for _, word := range []string{"Zanzibar", "zanzibar", "Lisbon", "lisbon"} {
		if files := cortextest.FilesHolding(t, filepath.Dir(l.Path()), word); files != nil {
			t.Errorf("%s is still in %q", word, files)
		}
	}
}

func TestEachNamespaceHasItsOwnHistory(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.PreferenceDraft("indent", "spaces", 0.9))
	l.in("a").add(cortex.PreferenceDraft("indent", "tabs", 0.9))
	l.in("a").knows("User indent tabs")
	l.in("b").knows("User indent spaces")
	l.knows("User indent spaces", "User indent tabs")
	errorHas(t, second(l.in("b").Facts(t.Context(), []string{"a"}, cortex.FactQuery{})), cortex.ErrInvalid, "confined")
}

func TestRetractionIsForGood(t *testing.T) {
	l := newLibrary(t)
	l.note("I live in Oslo")
	wrong := l.note("I live in Narnia and I like tea")
	before := l.backup()
	id := l.facts(cortex.FactQuery{Entity: "narnia"})[0].ID
	noError(t, second(l.Retract(t.Context(), id)))
	errorHas(t, second(l.Retract(t.Context(), id)), cortex.ErrNotFound, "fact")

	noError(t, second(l.Update(t.Context(), wrong, cortex.Edit{Tags: []string{"fiction"}})))
	l.note("As I said, I live in Narnia")
	noError(t, l.Rebuild(t.Context()))
	l.knows("User lives_in Oslo", "User likes tea")

	restored := newLibrary(t)
	restored.restore(before)
	restored.restore(l.backup())
	restored.knows("User lives_in Oslo", "User likes tea")

	explicit := l.add(cortex.FactDraft(cortex.Claim{Subject: "User", Predicate: "lives_in", Object: "Narnia", Confidence: 1})).ID
	l.knows("User lives_in Narnia", "User likes tea")
	noError(t, second(l.Retract(t.Context(), explicit)))
	errorHas(t, second(l.Get(t.Context(), explicit)), cortex.ErrNotFound, explicit)
}

func TestConflicts(t *testing.T) {
	l := newLibrary(t)
	l.note("I work at Birch Labs, I speak Dutch and I like tea")
	for claim, want := range map[[2]string]int{
		{"employer", "Cedar Bank"}: 1, {"works_at", "birch labs"}: 0, {"speaks", "French"}: 0, {"dislikes", "tea"}: 1, {"likes", "jazz"}: 0,
	} {
		got, err := l.Conflicts(t.Context(), nil, cortex.Claim{Subject: "User", Predicate: claim[0], Object: claim[1]})
		if err != nil || len(got) != want {
			t.Errorf("%q conflicts with %+v, %v", claim, got, err)
		}
	}
}

func TestBeliefs(t *testing.T) {
	l := newLibrary(t)
	for _, step := range []struct {
		supports       bool
		strength, want float64
	}{{true, 0.5, 0.75}, {true, 0.5, 0.9}, {false, 0.8, 0.5}, {true, 0, 0.5}, {true, 1, 0.999}, {false, 1, 0.001}} {
		b, err := l.Observe(t.Context(), "early_riser", step.supports, step.strength)
		if diff := b.Probability - step.want; err != nil || diff*diff > 1e-18 {
			t.Errorf("%+v gave %v, %v", step, b.Probability, err)
		}
	}
	errorHas(t, second(l.Observe(t.Context(), "early_riser", true, 2)), cortex.ErrInvalid, "strength")

	noError(t, second(l.in("a").Observe(t.Context(), "wants_a_raise", true, 0.9)))
	for view, want := range map[string]int{"": 2, "a": 2, "b": 1} {
		if got, err := l.in(view).Beliefs(t.Context(), 0.6); err != nil || len(got) != want {
			t.Errorf("namespace %q has the beliefs %+v, %v", view, got, err)
		}
	}
	errorHas(t, second(l.in("b").ForgetBelief(t.Context(), "wants_a_raise")), cortex.ErrNotFound, "belief")
	noError(t, second(l.ForgetBelief(t.Context(), "wants_a_raise")))
	if files := cortextest.FilesHolding(t, filepath.Dir(l.Path()), "wants_a_raise"); files != nil {
		t.Errorf("the belief is still in %q", files)
	}
}

func (l library) person(name, channel, user string) cortex.Person {
	l.t.Helper()
	p, err := l.ResolvePerson(l.t.Context(), name, cortex.Identity{Channel: channel, UserID: user})
	noError(l.t, err)
	return p
}

func TestPeopleAreJoinedByAddressOrOnRequest(t *testing.T) {
	l := newLibrary(t)
	l.add(cortex.Draft{Text: "I live in Paris", Channel: "slack", UserID: "U1"})
	l.knows("U1 lives_in Paris")
	slack, mail := l.person("Ana R", "slack", "U1"), l.person("Ana", "email", "ana@example.com")
	l.knows("Ana R lives_in Paris")
	if l.person("A.", "calendar", "Ana@Example.com").ID != mail.ID {
		t.Error("one email address is two people")
	}
	if l.person("Ana", "discord", "U1").ID == slack.ID || l.person("Ana", "email", "other@example.com").ID == mail.ID {
		t.Error("people were joined by a name or by another channel's handle")
	}
	merged, err := l.MergePeople(t.Context(), mail.ID, slack.ID)
	if err != nil || merged.Name != "Ana" || len(merged.Identities) != 3 || merged.Interactions != 1 {
		t.Errorf("the merged person is %+v, %v", merged, err)
	}
	l.knows("Ana lives_in Paris")
	l.finds(cortex.Query{Text: "Paris", Filter: cortex.Filter{Person: mail.ID}}, "I live in Paris")
	errorHas(t, second(l.MergePeople(t.Context(), mail.ID, slack.ID)), cortex.ErrNotFound, "person")

	noError(t, second(l.ForgetPerson(t.Context(), mail.ID)))
	if files := cortextest.FilesHolding(t, filepath.Dir(l.Path()), "ana@example.com"); files != nil {
		t.Errorf("the address is still in %q", files)
	}
}

func TestPeopleStayInTheirNamespace(t *testing.T) {
	l := newLibrary(t)
	hidden := l.in("a").person("Dr Secret", "email", "x@example.com")
	if people, err := l.in("b").People(t.Context()); err != nil || people != nil {
		t.Errorf("another namespace lists %+v, %v", people, err)
	}
	errorHas(t, second(l.in("b").ForgetPerson(t.Context(), hidden.ID)), cortex.ErrNotFound, "person")
	if p := l.in("b").person("X", "email", "x@example.com"); p.Name != "X" {
		t.Errorf("another namespace learned the name %q", p.Name)
	}
}

func TestRepetitionPromotesAndDisuseHidesNothing(t *testing.T) {
	l := newLibrary(t)
	old := time.Now().AddDate(-2, 0, 0)
	l.add(cortex.Draft{Text: "The spare key is under the heron", Time: old, Salience: new(0.0)})
	var note, rule, fact string
	for _, wording := range []string{"I live in Oslo", "Yes, I live in Oslo", "I still live in Oslo"} {
		note, rule, fact = l.note("The bins go out on Tuesday"), l.note("Always run the linter before a commit"), l.note(wording)
		l.note("thanks")
	}
	got, err := l.Consolidate(t.Context())
	if want := (cortex.Consolidation{Scanned: 7, Decayed: 1, Promoted: 2, Patterns: 1}); err != nil || got != want {
		t.Errorf("consolidation did %+v, %v; want %+v", got, err, want)
	}
	for id, want := range map[string]cortex.Tier{note: cortex.Semantic, rule: cortex.Procedural, fact: cortex.Semantic} {
		if d, err := l.Get(t.Context(), id); err != nil || d.Tier != want {
			t.Errorf("%q is %s, want %s", d.Text, d.Tier, want)
		}
	}
	if again, err := l.Consolidate(t.Context()); err != nil || again != (cortex.Consolidation{Scanned: 4}) {
		t.Errorf("a second consolidation did %+v, %v", again, err)
	}
	l.finds(cortex.Query{Text: "spare key"}, "The spare key is under the heron")

	// That search was a use, so the memory is fresh: forgetting the use would let it decay again.
	l.add(cortex.Draft{Text: "The ladder is in the loft", Time: old})
	l.add(cortex.Draft{Text: "The tent is in the cellar", Time: old})
	l.finds(cortex.Query{Text: "ladder"}, "The ladder is in the loft")
	if decayed, err := l.Decay(t.Context()); err != nil || decayed != 1 {
		t.Errorf("%d memories decayed, want only the tent; %v", decayed, err)
	}
}

func TestCompressionKeepsTheOriginals(t *testing.T) {
	l := newLibrary(t)
	var ids []string
	for _, text := range []string{"hi", "The Lofoten ferry leaves at dawn", "ok", "Book the Lofoten cabin near the ferry", "bye", "Pack for the ferry and the cabin"} {
		ids = append(ids, l.add(cortex.Draft{Text: text, Conversation: "trip", Time: january(1)}).ID)
	}
	l.add(cortex.Draft{Text: "too short a conversation", Conversation: "other", Time: january(1)})
	for _, want := range []int{1, 0} {
		if made, covered, err := l.Compress(t.Context(), january(2), 5); err != nil || made != want || covered != 6*want || l.size() != 7 {
			t.Fatalf("%d summaries cover %d of %d memories, %v", made, covered, l.size(), err)
		}
	}
	noError(t, second(l.Forget(t.Context(), ids[1])))
	noError(t, second(l.Update(t.Context(), ids[3], cortex.Edit{Text: new("Book the Senja cabin")})))
	restored := newLibrary(t)
	restored.restore(l.backup())
	for _, l := range []library{l, restored} {
		summaries, err := l.Summaries(t.Context(), 10)
		if err != nil || len(summaries) != 1 || !strings.Contains(summaries[0].Text, "Senja") || strings.Contains(summaries[0].Text, "Lofoten") {
			t.Errorf("the summaries are %+v, %v", summaries, err)
		}
	}
}

func TestKnowledgeSurvivesABackup(t *testing.T) {
	l := newLibrary(t)
	noError(t, second(l.in("a").Observe(t.Context(), "early_riser", true, 0.9)))
	l.person("Ana", "slack", "U1")
	l.add(cortex.Draft{Text: "I live in Paris", Channel: "slack", UserID: "U1"})
	l.add(cortex.Draft{Text: "I live in Paris", Channel: "slack", UserID: "U1"})
	bo := cortex.Person{ID: "0190b1d2-0000-7000-8000-000000000001", Name: "Bo", Relationship: "brother", Notes: []string{"keeps bees"}}
	for _, want := range []bool{true, false} {
		if added, err := l.ImportPerson(t.Context(), bo); err != nil || added != want {
			t.Errorf("importing a person added %v, %v", added, err)
		}
	}
	backup, restored := l.backup(), newLibrary(t)
	restored.restore(backup)
	restored.restore(backup)
	restored.knows("Ana lives_in Paris")
	if got := restored.backup(); records(got) != records(backup) || !strings.Contains(got, "keeps bees") || !strings.Contains(got, `"posterior":0.95`) {
		t.Errorf("the backup\n%s\nbecame\n%s", backup, got)
	}
}
