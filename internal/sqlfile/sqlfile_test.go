package sqlfile

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

func open(t *testing.T, uri string) (*sqlite3.Conn, func(string, ...any)) {
	t.Helper()
	conn, err := sqlite3.Open(uri)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	exec := func(format string, args ...any) {
		t.Helper()
		if err := conn.Exec(fmt.Sprintf(format, args...)); err != nil {
			t.Fatal(err)
		}
	}
	exec(Pragmas + "PRAGMA journal_mode=WAL")
	return conn, exec
}

// survivors churns a table, deletes half of its rows and counts those that can
// still be read from the file.
func survivors(t *testing.T, pragma string) int {
	path := filepath.Join(t.TempDir(), "churn.db")
	conn, exec := open(t, URI(path))
	exec("%s", pragma)
	const rows = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	exec("BEGIN; CREATE TABLE t (id INTEGER PRIMARY KEY, text TEXT)")
	for range 2 {
		for _, id := range random.Perm(rows) {
			exec("INSERT OR REPLACE INTO t VALUES (%d, '%s secret-%d-')", id, strings.Repeat("x", random.IntN(300)), id)
		}
	}
	deleted := random.Perm(rows)[:rows/2]
	for _, id := range deleted {
		exec("DELETE FROM t WHERE id = %d", id)
	}
	exec("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)")
	check, _, err := conn.Prepare("PRAGMA integrity_check")
	if err != nil || !check.Step() || check.ColumnText(0) != "ok" {
		t.Fatalf("the database is damaged: %v", err)
	}
	check.Close()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]bool{}
	for _, secret := range regexp.MustCompile(`secret-\d+-`).FindAll(data, -1) {
		found[string(secret)] = true
	}
	left := 0
	for _, id := range deleted {
		if found[fmt.Sprintf("secret-%d-", id)] {
			left++
		}
	}
	return left
}

func TestDeletedRowsLeaveNoCopy(t *testing.T) {
	if n := survivors(t, ""); n != 0 {
		t.Errorf("%d deleted rows are still in the file", n)
	}
	if n := survivors(t, "PRAGMA secure_delete=OFF"); n == 0 {
		t.Error("no copy is left without secure_delete, so this test cannot tell whether it works")
	}
}

func TestFilesArePrivateWhateverTheirName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := filepath.Join(t.TempDir(), "Zoë's 100% #1?.db")
	_, exec := open(t, URI(path))
	exec("CREATE TABLE t (x)")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(path + suffix); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", path+suffix, info, err)
		}
	}
}

func TestUnlock(t *testing.T) {
	key, err := NewKey([]byte("right"))
	if err != nil {
		t.Fatal(err)
	}
	defer key.Destroy()
	if _, err := Unlock(key.Header(), []byte("wrong")); !errors.Is(err, ErrPassphrase) {
		t.Errorf("a wrong passphrase gave %v", err)
	}
	newer := bytes.Replace(key.Header(), []byte("v1"), []byte("v2"), 1)
	for _, header := range [][]byte{newer, key.Header()[:40]} {
		if _, err := Unlock(header, []byte("right")); !IsEncrypted(header) || err == nil || !strings.Contains(err.Error(), "newer Cortex") {
			t.Errorf("an unknown header gave %v", err)
		}
	}
}
