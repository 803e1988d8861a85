package foldersync_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cortex"
)

var stride = flag.Int("stride", 37, "TestTampering alters one byte in this many")

// A picture is the files of a folder, by path.
type picture map[string][]byte

func pictureOf(dir string) picture {
	p := picture{}
	check(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return p
}

func (p picture) restore(dir string) {
	check(os.RemoveAll(dir))
	for path, data := range p {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o700))
		check(os.WriteFile(filepath.Join(dir, path), data, 0o600))
	}
}

// alterations calls try with each way to meddle with one file of the folder.
func alterations(whole, past picture, try func(what string, changes picture)) {
	for path, data := range whole {
		for i := 0; i < len(data); i += *stride {
			flipped := bytes.Clone(data)
			flipped[i] ^= 1 << (i % 8)
			try("flip", picture{path: flipped})
			try("truncation", picture{path: data[:i]})
		}
		lines := slices.Collect(bytes.Lines(data))
		for i := range lines {
			without, twice, swapped := slices.Delete(slices.Clone(lines), i, i+1), slices.Insert(slices.Clone(lines), i, lines[i]), slices.Clone(lines)
			swapped[0], swapped[i] = swapped[i], swapped[0]
			plain := slices.Insert(slices.Clone(lines), i+1, []byte(`E{"id":"00000000-0000-4000-8000-000000000001","epoch":1,"ended":true}`+"\n"))
			for what, edited := range map[string][][]byte{"dropped line": without, "replay": twice, "swap": swapped, "plaintext": plain} {
				try(what, picture{path: bytes.Join(edited, nil)})
			}
		}
		for otherPath, other := range whole {
			if otherPath < path {
				try("swap", picture{path: other, otherPath: data})
			}
		}
		if strings.HasSuffix(path, ".enc") {
			try("replay", picture{strings.TrimSuffix(path, ".enc")[:len(path)-len("00.enc")] + "99.enc": data})
			try("plaintext", picture{filepath.Dir(path) + "/oplog.jsonl": []byte(`{"op":"insert","text":"planted"}` + "\n")})
		}
	}
	try("replay", past)
}

// Whatever is done to the folder, a device either ends where it would have, or
// reports a problem and holds nothing that was not sent.
func TestTampering(t *testing.T) {
	g := newGroup(t)
	writer, reader := g.add("writer"), g.add("reader")
	forgotten := writer.save("forgotten", cortex.Shared)
	writer.sync()
	past := pictureOf(g.dir)
	must(writer.Forget(t.Context(), forgotten))
	writer.save("in the snapshot", cortex.Shared)
	must(writer.CompactSync(t.Context()))
	g.settle()
	reader.save("the reader's own", cortex.Private)
	for _, text := range []string{"second to last", "last"} {
		writer.save(text, cortex.Shared)
		writer.sync()
	}
	check(reader.Close())
	folder, archive := pictureOf(g.dir), pictureOf(reader.home)

	read := func(ctx context.Context, changes picture) (state []string, reported bool) {
		altered := maps.Clone(folder)
		maps.Copy(altered, changes)
		altered.restore(g.dir)
		archive.restore(reader.home)
		reader.open()
		defer reader.Close()
		err := reader.UnlockSync(ctx, []byte(passphrase))
		var report cortex.SyncReport
		if err == nil {
			report, err = reader.Sync(ctx)
		}
		for _, m := range reader.all() {
			state = append(state, fmt.Sprintf("%s %s %s %s", m.ID, m.Text, m.Privacy, m.Time))
		}
		return state, err != nil || len(report.Problems) > 0
	}
	want, reported := read(t.Context(), nil)
	if len(want) != 4 || reported {
		t.Fatalf("untouched, the folder gives %q; reported %v", want, reported)
	}
	tally := map[string]int{}
	alterations(folder, past, func(what string, changes picture) {
		got, reported := read(t.Context(), changes)
		forged := slices.ContainsFunc(got, func(m string) bool { return !slices.Contains(want, m) })
		if forged || len(got) < 2 || !slices.Equal(got[len(got)-2:], want[2:]) || len(got) < len(want) && !reported {
			t.Errorf("%s of %v gave %q; reported %v", what, slices.Collect(maps.Keys(changes)), got, reported)
		}
		tally[what+map[bool]string{true: ", reported", false: ", harmless"}[reported]]++
	})
	t.Log(tally)
}
