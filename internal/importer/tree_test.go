package importer

import (
	"archive/zip"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// zipped returns a zip file of names and contents in turn.
func zipped(t *testing.T, files ...string) string {
	t.Helper()
	var b strings.Builder
	z := zip.NewWriter(&b)
	for pair := range slices.Chunk(files, 2) {
		w, err := z.Create(pair[0])
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(w, pair[1])
	}
	if err := z.Close(); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestExportsAsDownloaded(t *testing.T) {
	chatGPT := zipped(t, "conversations-000.json", sample(t, "chatgpt.json"), "chat.html", "<html>", "user.json", "{}",
		"file-1-upload.md", "An upload", "user-1/upload.txt", "Another")
	claude := zipped(t, "conversations.json", sample(t, "claude.json"), "users.json", "[]", "projects/p.json", "{}", "__MACOSX/._a.json", "\x00")
	for _, c := range []struct{ content, want string }{
		{chatGPT, "chatgpt.json"},
		{zipped(t, "parts/part-1.zip", chatGPT), "chatgpt.json"},
		{claude, "claude.json"},
		{zipped(t, "../conversations.json", sample(t, "claude.json")), "claude.json"},
	} {
		path := save(t, "export.zip", c.content)
		z, err := zip.NewReader(strings.NewReader(c.content), int64(len(c.content)))
		if err != nil {
			t.Fatal(err)
		}
		unpacked := t.TempDir()
		if err := os.CopyFS(unpacked, fs.FS(z)); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{path, unpacked} {
			if got, report, err := load(t, path); err != nil || !slices.Equal(got.lines, samples[c.want]) || report.Skipped != 0 {
				t.Errorf("%s: %v, %q, %v", c.want, err, got.lines, report.Skips)
			}
		}
	}
}

func TestMixedFolder(t *testing.T) {
	files := []string{"a.json", `{"theme":"dark"}`, "b.md", "# B\nkept", ".git/c.md", "hidden", "d.png", "\x89"}
	got, report, err := load(t, save(t, "a.zip", zipped(t, files...)))
	if err != nil || len(got.lines) != 1 || len(report.Skips) != 1 || filepath.Base(report.Skips[0].Place) != "a.json" {
		t.Errorf("%v, %q, %v", err, got.lines, report.Skips)
	}
	got, _, err = load(t, save(t, "a.zip", zipped(t, append(files, "a2.json", sample(t, "claude.json")[:50])...)))
	if err == nil || !strings.Contains(err.Error(), "a2.json: item 1: the file is cut off") || len(got.lines) != 1 {
		t.Errorf("with a damaged file: %v, %q", err, got.lines)
	}
	if _, _, err = load(t, save(t, "a.zip", zipped(t, files[:2]...))); err == nil {
		t.Error("a zip file with nothing to import was a success")
	}
}

func TestZipLimits(t *testing.T) {
	deep := zipped(t, "a.md", "note")
	for range maxZipDepth {
		deep = zipped(t, "a.zip", deep)
	}
	declaring := func(size uint64) string {
		var b strings.Builder
		z := zip.NewWriter(&b)
		w, _ := z.CreateRaw(&zip.FileHeader{Name: "a.md", UncompressedSize64: size, CompressedSize64: 4, CRC32: crc32.ChecksumIEEE([]byte("note"))})
		fmt.Fprint(w, "note")
		z.Close()
		return b.String()
	}
	for content, cause := range map[string]string{deep: "3 deep", declaring(1 << 30): "over the limit of 500", declaring(2): "not a valid zip"} {
		if got, _, err := load(t, save(t, "a.zip", content)); err == nil || !strings.Contains(err.Error(), cause) || got.lines != nil {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
