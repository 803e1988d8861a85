package format

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex/internal/cortextest"
	"cortex/internal/memory"
)

const vectorsFile = "testdata/vectors.json"

var update = flag.Bool("update", false, "write "+vectorsFile+" anew")

// docs/sync-format.md describes these.
type vectors struct {
	Passphrase string   `json:"passphrase"`
	MasterKey  string   `json:"master_key"`
	Manifests  []vector `json:"manifests"`
	Files      []vector `json:"files"`
}

type vector struct {
	Name    string   `json:"name"`
	Path    string   `json:"path,omitempty"`
	Content string   `json:"content"`
	Expect  string   `json:"expect"`
	Texts   []string `json:"texts,omitempty"`
}

func loadVectors(t testing.TB) (v vectors, keys *Keys) {
	if err := json.Unmarshal(must(os.ReadFile(vectorsFile)), &v); err != nil {
		t.Fatal(err)
	}
	keys = NewKeys(must(ParseManifest([]byte(v.Manifests[0].Content))), must(hex.DecodeString(v.MasterKey)))
	t.Cleanup(keys.Destroy)
	return v, keys
}

func (v vector) read(keys *Keys) (outcome string, texts []string) {
	parts := strings.Split(v.Path, "/")
	name, _ := ParseName(parts[1], parts[2])
	_, err := keys.Read(strings.NewReader(v.Content), name, func(e *Entry) error {
		if e.Content != nil {
			texts = append(texts, e.Content.Wording.Text)
		}
		return e.Check()
	})
	switch {
	case errors.Is(err, ErrIncomplete):
		return "incomplete", nil
	case errors.Is(err, ErrTampered):
		return "tampered", nil
	case err != nil:
		return err.Error(), nil
	}
	return "ok", texts
}

func TestVectors(t *testing.T) {
	if *update {
		if err := os.WriteFile(vectorsFile, append(must(json.MarshalIndent(newVectors(), "", " ")), '\n'), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	all, keys := loadVectors(t)
	if got := Stretch([]byte(all.Passphrase), must(hex.DecodeString(keys.group))); hex.EncodeToString(got) != all.MasterKey {
		t.Errorf("the master key is %x", got)
	}
	for _, v := range all.Manifests {
		if m, err := ParseManifest([]byte(v.Content)); (err == nil && keys.Verify(m)) != (v.Expect == "ok") {
			t.Errorf("manifest %q: %v", v.Name, err)
		}
	}
	for _, v := range all.Files {
		if outcome, texts := v.read(keys); outcome != v.Expect || !slices.Equal(texts, v.Texts) {
			t.Errorf("file %q: %s with %q", v.Name, outcome, texts)
		}
	}
}

func TestAnotherImplementationAgrees(t *testing.T) {
	cortextest.Need(t, exec.Command("python3", "-c", "import cryptography").Run() == nil, "python3 with cryptography")
	if out, err := exec.Command("python3", "testdata/check_vectors.py", vectorsFile).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func newVectors() vectors {
	const passphrase = "cre\u0300me tugboat violin gravel mosaic" // not in NFC
	m := NewManifest()
	master := Stretch([]byte(passphrase), m.Salt)
	v := vectors{Passphrase: passphrase, MasterKey: hex.EncodeToString(master)}
	keys := NewKeys(m, master)
	manifest := func(name, expect string, change func(*Manifest)) {
		changed := m
		changed.HMAC = keys.Sign(m)
		change(&changed)
		v.Manifests = append(v.Manifests, vector{Name: name, Content: string(changed.Encode()), Expect: expect})
	}
	manifest("the group's", "ok", func(*Manifest) {})
	manifest("no HMAC", "rejected", func(m *Manifest) { m.HMAC = nil })
	manifest("a wrong HMAC", "rejected", func(m *Manifest) { m.HMAC[0] ^= 1 })
	manifest("a cheaper KDF, signed", "rejected", func(m *Manifest) { m.KDFParams.Time = 1; m.HMAC = keys.Sign(*m) })
	manifest("a later schema, signed", "rejected", func(m *Manifest) { m.SchemaVersion++; m.HMAC = keys.Sign(*m) })

	when, stamp := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC), Stamp("").Next(1)
	note := &memory.Memory{ID: memory.NewID(), Text: "Zoë: 下周三看牙医", Tier: memory.Episodic, Time: when, Created: when, Updated: when}
	name := Name{Segment, m.Tag(), memory.NewID(), FileID{NewWriter(), 1}}
	entries := []*Entry{
		{ID: note.ID, Epoch: 1, Authors: []string{name.Device}, Audience: Audience{stamp, memory.Shared, "all", name.Device}, Content: NewContent(note, stamp, stamp, nil)},
		{ID: memory.NewID(), Epoch: 2, Ended: true, Forgotten: []int{2}},
	}
	write := func(name Name, version int) []string {
		var file bytes.Buffer
		w := must(keys.NewWriter(&file, name, &Header{Clock: 1, KeyVersion: version, Devices: []Device{{name.Device, "laptop", when}}}))
		must(0, errors.Join(w.Add(entries[0]), w.Add(entries[1])))
		must(w.Close())
		return slices.Collect(strings.Lines(file.String()))
	}
	file := func(title, expect string, name Name, lines ...string) {
		f := vector{Name: title, Path: "devices/" + name.Device + "/" + name.Base(), Content: strings.Join(lines, ""), Expect: expect}
		if expect == "ok" {
			f.Texts = []string{note.Text}
		}
		v.Files = append(v.Files, f)
	}
	snapshot, renumbered, moved := name, name, name
	snapshot.Kind, renumbered.Number, moved.Device = Snapshot, 2, memory.NewID()
	l, twin := write(name, 0), write(name, 0)
	entries[0].Epoch++
	other := write(name, 0)
	entries[0].Epoch--
	file("a segment", "ok", name, l...)
	file("a segment after 258 rotations", "ok", name, write(name, 258)...)
	file("a snapshot", "ok", snapshot, write(snapshot, 1)...)
	file("CRLF line ends", "ok", name, strings.ReplaceAll(strings.Join(twin, ""), "\n", "\r\n"))
	file("no LF after the end", "ok", name, strings.TrimSuffix(strings.Join(l, ""), "\n"))
	file("empty", "incomplete", name)
	file("no end", "incomplete", name, l[:3]...)
	file("cut inside a line", "incomplete", name, l[0], l[1][:50])
	file("renumbered", "tampered", renumbered, l...)
	file("moved to another device", "tampered", moved, l...)
	file("a dropped line", "tampered", name, l[0], l[2], l[3])
	file("swapped lines", "tampered", name, l[0], l[2], l[1], l[3])
	file("a line after the end", "tampered", name, append(l, l[1])...)
	file("bytes after the end", "tampered", name, append(l, "ENC1")...)
	file("a line of another file by that name, whose mac does not chain", "tampered", name, l[0], l[1], other[2], l[3])
	file("a plaintext line", "tampered", name, l[0], `E{"id":"`+note.ID+`","epoch":1,"ended":true}`+"\n")
	file("two key versions", "tampered", name, l[0], write(name, 1)[1])
	c := newChain(keys, name)
	c.useKey(0)
	file("an operation without its HMAC", "tampered", name, string(c.envelope(c.nextPlace(), []byte(`H{"clock":1,"key_version":0,"devices":[]}`))))
	c = newChain(keys, name)
	c.useKey(1)
	file("a header with another key version", "tampered", name, string(c.seal([]byte(`H{"clock":1,"key_version":0,"devices":[]}`))), string(c.seal([]byte("."))))
	return v
}

// Without the keys, no edit of a file yields anything but what was written.
func FuzzRead(f *testing.F) {
	all, keys := loadVectors(f)
	for _, v := range all.Files {
		f.Add(v.Path, v.Content)
	}
	f.Fuzz(func(t *testing.T, path, content string) {
		if strings.Count(path, "/") < 2 {
			return
		}
		if outcome, texts := (vector{Path: path, Content: content}).read(keys); outcome == "ok" && !slices.Equal(texts, all.Files[0].Texts) {
			t.Errorf("accepted %q", texts)
		}
	})
}

// With them, an entry that passes its check can be merged and stored.
func FuzzEntry(f *testing.F) {
	all, keys := loadVectors(f)
	name, _ := ParseName(strings.Split(all.Files[0].Path, "/")[1], strings.Split(all.Files[0].Path, "/")[2])
	var seed *Entry
	must(keys.Read(strings.NewReader(all.Files[0].Content), name, func(e *Entry) error {
		f.Add(must(json.Marshal(e)))
		seed = cmp.Or(seed, e)
		return nil
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = decodeBlock(data, func(*Entry) error { return nil })
		_ = decodeEntry(data, func(e *Entry) error {
			if e.ID = seed.ID; e.Check() == nil {
				if merged := Merge(seed, e); merged.Check() != nil || merged.Epoch < e.Epoch {
					t.Errorf("merging gave %+v: %v", merged, merged.Check())
				}
			}
			return nil
		})
	})
}

func FuzzManifestAndName(f *testing.F) {
	all, _ := loadVectors(f)
	f.Add(all.Manifests[0].Content, strings.Split(all.Files[0].Path, "/")[2])
	f.Fuzz(func(t *testing.T, manifest, base string) {
		if m, err := ParseManifest([]byte(manifest)); err == nil && !must(ParseManifest(m.Encode())).Equal(m) {
			t.Error("a manifest does not encode to itself")
		}
		if name, ok := ParseName("", base); ok && !strings.HasPrefix(base, strings.TrimSuffix(name.Base(), ".enc")) {
			t.Errorf("read as %s", name.Base())
		}
	})
}
