package cortex_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cortex"
)

func (l library) backup() string {
	var b strings.Builder
	noError(l.t, l.Export(l.t.Context(), &b))
	return b.String()
}

func (l library) restore(backup string) cortex.Restored {
	l.t.Helper()
	report, err := l.Import(l.t.Context(), strings.NewReader(backup))
	noError(l.t, err)
	return report
}

// records drops the header, which holds the time of the export.
func records(backup string) string { return backup[strings.IndexByte(backup, '\n'):] }

func variedLibrary(t testing.TB) library {
	l := newLibrary(t)
	l.add(cortex.Draft{
		Text: "I work at Birch Labs <b>牙医</b>", Time: january(3), Speaker: "user", Conversation: "c", Channel: "chat", UserID: "u@example.com",
		Namespace: "n", Tags: []string{"t"}, Salience: new(0.9), Vector: []float32{1, -2, 3},
	})
	l.add(cortex.Draft{Text: "postgres://app:hunter22@db", KeepSecrets: true, Tier: cortex.Archived})
	l.add(cortex.Draft{Text: "for the desktop", Privacy: cortex.Shared, Scope: "home"})
	noError(t, second(l.Update(t.Context(), l.note("first wording"), cortex.Edit{Text: new("second wording")})))
	noError(t, second(l.Forget(t.Context(), l.note("regretted"))))
	return l
}

func TestBackupRoundTrip(t *testing.T) {
	backup := variedLibrary(t).backup()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(backup)
	noError(t, err)
	for _, saved := range []string{backup, utf16, "\uFEFF" + strings.ReplaceAll(backup, "\n", "\r\n\r\n"), strings.TrimSpace(backup)} {
		l := newLibrary(t)
		if first, again := l.restore(saved), l.restore(saved); first != (cortex.Restored{Added: 4}) || again != (cortex.Restored{Present: 4}) {
			t.Errorf("restored %+v, then %+v", first, again)
		}
		if got := l.backup(); records(got) != records(backup) {
			t.Errorf("restored:\n%s\nfrom:\n%s", got, backup)
		}
	}
	for _, want := range []string{"hunter22", "first wording", `"embedding":[`} {
		if !strings.Contains(backup, want) {
			t.Errorf("the backup lacks %q", want)
		}
	}
}

func TestBadBackupsImportNothing(t *testing.T) {
	backup := variedLibrary(t).backup()
	lines := strings.SplitAfter(backup, "\n")
	l := newLibrary(t)
	for want, bad := range map[string]string{
		"not a Cortex backup":    "{}",
		"format version 2":       strings.Replace(backup, `"version":1`, `"version":2`, 1),
		"cut off after":          strings.Join(lines[:len(lines)-2], ""),
		"damaged or cut off":     backup[:len(backup)-5],
		"lines were lost":        strings.Join(lines[:len(lines)-3], "") + lines[len(lines)-2],
		"not valid UTF-8":        strings.Replace(backup, "second wording", "caf\xe9", 1),
		"muse-export is reserve": strings.ReplaceAll(backup, `"namespace":"n"`, `"namespace":"muse-export"`),
	} {
		errorHas(t, second(l.Import(t.Context(), strings.NewReader(bad))), cortex.ErrInvalid, want)
	}
	if l.size() != 0 {
		t.Errorf("%d memories were imported", l.size())
	}
}

func TestImportRespectsLaterChanges(t *testing.T) {
	source := newLibrary(t)
	edited, forgotten := source.note("before"), source.note("regretted")
	old := source.backup()
	replica := newLibrary(t)
	replica.restore(old)
	noError(t, second(source.Update(t.Context(), edited, cortex.Edit{Text: new("revised")})))
	noError(t, second(source.Forget(t.Context(), forgotten)))

	if got := source.restore(old); got != (cortex.Restored{Present: 1, Forgotten: 1}) {
		t.Errorf("an old backup gave %+v", got)
	}
	if got := replica.restore(source.backup()); got != (cortex.Restored{Updated: 1}) {
		t.Errorf("a later backup gave %+v", got)
	}
	source.finds(cortex.Query{Text: "revised regretted"}, "revised")
}

func FuzzImport(f *testing.F) {
	f.Add(variedLibrary(f).backup())
	l := newLibrary(f)
	f.Fuzz(func(t *testing.T, backup string) {
		l := library{l.Archive, t}
		before := l.size()
		report, err := l.Import(t.Context(), strings.NewReader(backup))
		if l.size() != before+report.Added {
			t.Errorf("reported %+v, %v, but the archive grew by %d", report, err, l.size()-before)
		}
	})
}
