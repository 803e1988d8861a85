package cortex_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"cortex"
	"cortex/internal/cortextest"
)

func TestForget(t *testing.T) {
	l := newLibrary(t)
	other := openLibrary(t, l.Path(), keywordsOnly)
	id := l.note("locker phrase is amber-stork")
	noError(t, second(l.Update(t.Context(), id, cortex.Edit{Text: new("locker phrase is violet-heron")})))
	other.finds(cortex.Query{Text: "locker"}, "locker phrase is violet-heron")
	folder := filepath.Dir(l.Path())
	if cortextest.FilesHolding(t, folder, "amber-stork") == nil {
		t.Fatal("the scan does not find what is there")
	}

	erasure, err := l.Forget(t.Context(), id)
	if err != nil || erasure.Memories != 1 || erasure.Warnings != nil {
		t.Fatalf("got %+v, %v", erasure, err)
	}
	other.note("something else")
	other.finds(cortex.Query{Text: "locker"})
	for _, words := range []string{"amber-stork", "violet-heron"} {
		if files := cortextest.FilesHolding(t, folder, words); files != nil {
			t.Errorf("%q is still in %v", words, files)
		}
	}
	errorHas(t, second(l.Forget(t.Context(), id)), cortex.ErrNotFound, "not found")
}

func TestBlockedErasureIsReportedAndCompletes(t *testing.T) {
	t.Parallel()
	l := newLibrary(t)
	id := l.note("violet-heron")
	reader, err := sqlite3.Open(l.Path())
	noError(t, err)
	defer reader.Close()
	noError(t, reader.Exec("BEGIN; SELECT count(*) FROM memories"))

	erasure, err := l.Forget(t.Context(), id)
	held := func() bool { return cortextest.FilesHolding(t, filepath.Dir(l.Path()), "violet-heron") != nil }
	if err != nil || len(erasure.Warnings) != 1 || !held() {
		t.Fatalf("got %+v, %v", erasure, err)
	}
	noError(t, reader.Exec("COMMIT"))
	for deadline := time.Now().Add(time.Minute); held(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the erasure did not complete")
		}
	}
}

func TestImportDoesNotRestoreTheForgotten(t *testing.T) {
	l := newLibrary(t)
	imported, captured := cortex.Draft{Text: "first", Origin: "chat/1"}, cortex.Draft{Text: "second", Origin: "chat/2"}
	ids := []string{l.add(imported).ID, l.note("second")}
	if r := l.add(captured); r.Status != cortex.Duplicate {
		t.Fatalf("got %+v", r)
	}
	for _, id := range ids {
		noError(t, second(l.Forget(t.Context(), id)))
	}
	if l.add(imported).Status != cortex.Forgotten || l.add(captured).Status != cortex.Forgotten || l.size() != 0 {
		t.Error("a forgotten memory came back")
	}
	if l.add(cortex.Draft{Text: "first"}).Status != cortex.Stored {
		t.Error("the owner cannot say it again")
	}
}

func TestForgetAllNeedsThePreviewedCount(t *testing.T) {
	l := newLibrary(t)
	for day := 1; day <= 4; day++ {
		l.add(cortex.Draft{Text: "walk", Time: january(day), Tier: []cortex.Tier{cortex.Episodic, cortex.Archived}[day%2]})
	}
	middle := cortex.Filter{Since: january(2), Until: january(3)}
	errorHas(t, second(l.ForgetAll(t.Context(), cortex.Filter{}, 4)), cortex.ErrInvalid, "say what to forget")
	errorHas(t, second(l.ForgetAll(t.Context(), middle, 1)), cortex.ErrInvalid, "2 memories match now")
	if erasure, err := l.ForgetAll(t.Context(), middle, 2); err != nil || erasure.Memories != 2 || l.size() != 2 {
		t.Errorf("got %+v, %v", erasure, err)
	}
}
