package cortex_test

import (
	"testing"

	"cortex"
)

func TestAnImportSharesNothingNew(t *testing.T) {
	source := newLibrary(t)
	noError(t, source.SetDefaultPrivacy(t.Context(), cortex.DefaultPrivacy{Privacy: cortex.Public}))
	demoted, forgotten := source.note("demoted"), source.note("forgotten")
	old := source.backup()
	_, _, err := source.SetPrivacy(t.Context(), demoted, cortex.Private, "")
	noError(t, err)
	noError(t, second(source.Forget(t.Context(), forgotten)))

	inUse := newLibrary(t)
	inUse.note("mine")
	inUse.restore(old)
	inUse.restore(source.backup())
	inUse.note("later")
	inUse.finds(cortex.Query{Filter: cortex.Filter{Privacy: cortex.Public}})

	empty := newLibrary(t)
	empty.restore(old)
	if r := empty.add(cortex.Draft{Text: "later"}); r.Privacy != cortex.Public {
		t.Errorf("a full restore lost the default: %s", r.Privacy)
	}
}

func TestAForgottenMemorysAddressStaysOut(t *testing.T) {
	l := newLibrary(t)
	id := l.add(cortex.Draft{Text: "hello", Channel: "email", UserID: "someone@example.com"}).ID
	backup := l.backup()
	noError(t, second(l.Forget(t.Context(), id)))
	l.restore(backup)
	if people, err := l.People(t.Context()); err != nil || len(people) > 0 {
		t.Errorf("got %+v, %v", people, err)
	}
}

func TestAConfinedViewCannotProbeWhatIsLent(t *testing.T) {
	l := newLibrary(t)
	noError(t, second(l.Lend(t.Context(), cortex.Copy{Text: "I have diabetes"})))
	work := library{l.Confine("work"), t}
	if erasure, err := work.Forget(t.Context(), work.note("I have diabetes")); err != nil || erasure.Copies > 0 {
		t.Errorf("got %+v, %v", erasure, err)
	}
}
