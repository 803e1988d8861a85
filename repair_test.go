package cortex_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"cortex"
	"cortex/internal/cortextest"
)

func withPassphrase(passphrase string) cortex.Options {
	return cortex.Options{NoEmbeddings: true, Passphrase: func() ([]byte, error) { return []byte(passphrase), nil }}
}

func (l library) fill(n int) {
	drafts := make([]cortex.Draft, n)
	for i := range drafts {
		drafts[i].Text = fmt.Sprintf("entry%d %s", i, strings.Repeat("of the ledger ", 20))
	}
	noError(l.t, second(l.IngestBatch(l.t.Context(), drafts)))
}

func TestEncryption(t *testing.T) {
	t.Parallel()
	l := variedLibrary(t)
	path, backup := l.Path(), l.backup()
	leaks := func(text string) []string { return cortextest.FilesHolding(t, filepath.Dir(path), text) }
	if err := cortex.Encrypt(t.Context(), path, []byte("right")); err == nil || !strings.Contains(err.Error(), "another program has") {
		t.Errorf("encrypting an open archive gave %v", err)
	}
	l.Close()
	if leaks("Birch Labs") == nil {
		t.Fatal("the scan does not find what is there")
	}
	noError(t, cortex.Encrypt(t.Context(), path, []byte("right")))
	errorHas(t, cortex.Encrypt(t.Context(), path, []byte("again")), cortex.ErrInvalid, "encrypted already")
	errorHas(t, second(cortex.Open(t.Context(), path, keywordsOnly)), cortex.ErrEncrypted, "passphrase")
	errorHas(t, second(cortex.Open(t.Context(), path, withPassphrase("wrong"))), cortex.ErrPassphrase, "wrong passphrase")

	one, other := openLibrary(t, path, withPassphrase("right")), openLibrary(t, path, withPassphrase("right"))
	if records(one.backup()) != records(backup) {
		t.Error("encrypting changed the content")
	}
	id := one.note("violet-heron")
	other.finds(cortex.Query{Text: "heron"}, "violet-heron")
	for _, text := range []string{"Birch Labs", "violet-heron", "CREATE TABLE"} {
		if files := leaks(text); files != nil {
			t.Errorf("%q is readable in %v", text, files)
		}
	}
	if erasure, err := other.Forget(t.Context(), id); err != nil || erasure.Warnings != nil {
		t.Errorf("forget gave %+v, %v", erasure, err)
	}
	backup = one.backup()
	one.Close()
	other.Close()

	noError(t, cortex.Decrypt(t.Context(), path, withPassphrase("right").Passphrase))
	if records(openLibrary(t, path, keywordsOnly).backup()) != records(backup) || leaks("violet-heron") != nil {
		t.Error("decrypting changed the content")
	}
}

func TestRebuildMendsTheIndex(t *testing.T) {
	l := newLibrary(t)
	l.fill(2000)
	l.Close()
	conn, err := sqlite3.Open(l.Path())
	noError(t, err)
	noError(t, conn.Exec("UPDATE index_parts SET data = zeroblob(50)"))
	conn.Close()

	l = openLibrary(t, l.Path(), keywordsOnly)
	if c := l.Check(t.Context()); c.File != nil || c.Index == nil {
		t.Fatalf("got %+v", c)
	}
	noError(t, l.Rebuild(t.Context()))
	if c := l.Check(t.Context()); c != (cortex.Checkup{}) || len(l.texts(cortex.Query{Text: "entry1234"})) == 0 {
		t.Errorf("after a rebuild: %+v", c)
	}
}

func TestSalvage(t *testing.T) {
	t.Parallel()
	const total = 2000
	overwrite := func(data []byte) []byte {
		copy(data[len(data)/3/4096*4096:], bytes.Repeat([]byte{0xa5}, 8*4096))
		return data
	}
	for name, c := range map[string]struct {
		damage     func([]byte) []byte
		passphrase string
		atLeast    int
	}{
		"overwritten": {overwrite, "", total * 9 / 10},
		"cut off":     {func(data []byte) []byte { return data[:len(data)*2/3] }, "", total / 2},
		"encrypted":   {overwrite, "right", total * 9 / 10},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLibrary(t)
			l.fill(total)
			l.Close()
			if c.passphrase != "" {
				noError(t, cortex.Encrypt(t.Context(), l.Path(), []byte(c.passphrase)))
			}
			data, err := os.ReadFile(l.Path())
			noError(t, err)
			data = c.damage(data)
			noError(t, os.WriteFile(l.Path(), data, 0o600))
			options := withPassphrase(c.passphrase)

			damaged, err := cortex.Open(t.Context(), l.Path(), options)
			if err == nil {
				err = damaged.Check(t.Context()).File
				damaged.Close()
			}
			errorHas(t, err, cortex.ErrDamaged, "cortex doctor")

			report, err := cortex.Salvage(t.Context(), l.Path(), l.Path()+".new", options)
			noError(t, err)
			saved := openLibrary(t, l.Path()+".new", options)
			if report.Memories < c.atLeast || report.Memories+report.Lost != total || saved.size() != report.Memories ||
				saved.Encrypted() != (c.passphrase != "") || saved.Check(t.Context()) != (cortex.Checkup{}) {
				t.Errorf("got %+v, and %d memories", report, saved.size())
			}
			if after, _ := os.ReadFile(l.Path()); !bytes.Equal(after, data) {
				t.Error("the damaged file was changed")
			}
		})
	}
}

func TestASalvagedArchiveKnowsWhatItLent(t *testing.T) {
	l := newLibrary(t)
	id := l.note("violet-heron")
	copies, err := l.Copies(t.Context(), []string{id}, nil)
	noError(t, err)
	noError(t, second(l.Lend(t.Context(), copies...)))
	l.Close()
	noError(t, second(cortex.Salvage(t.Context(), l.Path(), l.Path()+".new", keywordsOnly)))
	erasure, err := openLibrary(t, l.Path()+".new", keywordsOnly).Forget(t.Context(), id)
	if err != nil || len(erasure.Warnings) != 1 {
		t.Errorf("away from its disclosure store, forgetting gave %+v, %v", erasure, err)
	}
}
