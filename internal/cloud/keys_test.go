package cloud

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"cortex/internal/cortextest"
	"cortex/internal/secret"
)

func TestSealIsBoundToKeyTenantAndRow(t *testing.T) {
	k, other := &keys{master: secret.Copy([]byte("one"))}, &keys{master: secret.Copy([]byte("two"))}
	sealed := k.Seal("a", "row", []byte("text"))
	if plain, err := k.Open("a", "row", sealed); err != nil || string(plain) != "text" || bytes.Equal(sealed, k.Seal("a", "row", plain)) {
		t.Fatalf("opened %q, %v; or sealing repeats itself", plain, err)
	}
	for name, open := range map[string]func() ([]byte, error){
		"key":    func() ([]byte, error) { return other.Open("a", "row", sealed) },
		"tenant": func() ([]byte, error) { return k.Open("b", "row", sealed) },
		"row":    func() ([]byte, error) { return k.Open("a", "other", sealed) },
		"length": func() ([]byte, error) { return k.Open("a", "row", sealed[:5]) },
	} {
		if _, err := open(); err == nil {
			t.Errorf("opened with another %s", name)
		}
	}
}

func TestKeyInsideTheDataIsRefused(t *testing.T) {
	data := t.TempDir()
	_, err := Open(t.Context(), Config{BaseURL: "http://localhost", DataDir: data, MasterKey: filepath.Join(data, "keys", "master.key")})
	if files, _ := os.ReadDir(data); err == nil || !strings.Contains(err.Error(), "inside the data") || len(files) > 0 {
		t.Errorf("error %v, and %d files", err, len(files))
	}
}

func sealedAtRest(w *world) {
	d, a := w.connected("exported marmalade")
	w.must(a.Remember("proposed porcupine"))
	w.wantRecall(a, "marmalade xylophone", "exported marmalade")
	key, err := os.ReadFile(w.config.MasterKey)
	w.must(err)
	dump := fmt.Sprint(w.db.Dump())
	if !strings.Contains(dump, d.RID) {
		w.Fatal("the dump misses what is stored in the clear")
	}
	for _, secret := range []string{"marmalad", "porcupin", "xylophon", a.Access, a.Refresh, string(key[:64])} {
		if files := cortextest.FilesHolding(w, w.config.DataDir, secret); strings.Contains(dump, secret) || len(files) > 0 {
			w.Errorf("%q is stored in the clear (files: %q)", secret, files)
		}
	}
}

func movedCiphertext(w *world) {
	deviceA, a := w.connected("A likes tea")
	deviceB, _ := w.connected("B likes tea")
	w.db.Rows(`UPDATE items SET text = (SELECT text FROM items WHERE tenant = $1) WHERE tenant = $2`, deviceB.RID, deviceA.RID)
	if texts, err := a.Recall("tea"); err == nil {
		w.Errorf("recalled %q", texts)
	}
	if s := w.status(deviceA); s.Shared != 1 || s.ReadTodayError == nil {
		w.Errorf("a tenant that cannot be read must stay, and say so: %+v", s)
	}
	deviceA.Request("DELETE", "", nil).Send().Want(w, 200)
}

func masterKey(w *world) {
	_, a := w.connected("likes tea")
	path := w.config.MasterKey
	key, err := os.ReadFile(path)
	w.must(err)
	before := w.db.Dump()
	refused := func(part string) {
		w.Helper()
		_, err := Open(w.Context(), w.config)
		w.wantError(err, part)
	}

	w.must(os.Remove(path))
	refused("is missing")
	if _, err := os.Stat(path); err == nil {
		w.Error("a new key was made for a sealed database")
	}
	for content, part := range map[string]string{strings.Repeat("ab", 32): "not the one", "": "64 hexadecimal", string(key[:62]): "64 hexadecimal"} {
		w.must(os.WriteFile(path, []byte(content), 0o600))
		refused(part)
	}
	if !reflect.DeepEqual(before, w.db.Dump()) {
		w.Error("a refused start changed the database")
	}

	// As an editor on Windows would save it.
	w.must(os.WriteFile(path, []byte("\uFEFF"+strings.ToUpper(string(key[:64]))+"\r\n"), 0o600))
	w.restart()
	w.wantRecall(a, "tea", "likes tea")

	w.db.Rows(`DELETE FROM cloud_master`)
	w.must(os.WriteFile(path, []byte(strings.Repeat("ab", 32)), 0o600))
	refused("not the one")
}

func replicasStartTogether(w *world) {
	w.db.Rows(`DELETE FROM cloud_master`)
	w.must(os.Remove(w.config.MasterKey))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if server, err := Open(w.Context(), w.config); err != nil {
				w.Error(err)
			} else {
				server.Close()
			}
		})
	}
	all.Wait()
	w.restart() // the file on disk is the key that won
}
