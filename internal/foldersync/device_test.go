package foldersync_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cortex"
	"cortex/internal/foldersync"
	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
)

const passphrase = "plum tugboat violin gravel mosaic"

// A device is a real archive in a folder of its own.
type device struct {
	*cortex.Archive
	t    testing.TB
	home string
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newDevice(t testing.TB) *device {
	d := &device{t: t, home: t.TempDir()}
	d.open()
	t.Cleanup(func() { d.Close() })
	return d
}

func (d *device) open() {
	d.Archive = must(cortex.Open(d.t.Context(), filepath.Join(d.home, "archive.db"), cortex.Options{NoEmbeddings: true}))
}

// restart is a new process, with a new chain.
func (d *device) restart() {
	check(d.Close())
	d.open()
	check(d.UnlockSync(d.t.Context(), []byte(passphrase)))
}

func (d *device) join(dir, name string, scopes ...string) *device {
	check(d.EnableSync(d.t.Context(), cortex.SyncOptions{Folder: dir, Name: name, Scopes: scopes}, []byte(passphrase)))
	d.sync()
	return d
}

func (d *device) sync() cortex.SyncReport { return must(d.Sync(d.t.Context())) }

func (d *device) save(text string, level cortex.Privacy) string {
	return must(d.Ingest(d.t.Context(), cortex.Draft{Text: text, Privacy: level})).ID
}

func (d *device) edit(id, text string) { must(d.Update(d.t.Context(), id, cortex.Edit{Text: &text})) }

func (d *device) setPrivacy(id string, level cortex.Privacy, scope string) cortex.PrivacyChange {
	_, change, err := d.SetPrivacy(d.t.Context(), id, level, scope)
	check(err)
	return change
}

func (d *device) backup() []byte {
	var b bytes.Buffer
	check(d.Export(d.t.Context(), &b))
	return b.Bytes()
}

// get returns a Detail with no Memory if the device lacks it.
func (d *device) get(id string) cortex.Detail {
	detail, err := d.Get(d.t.Context(), id)
	if !errors.Is(err, cortex.ErrNotFound) {
		check(err)
	}
	return detail
}

func (d *device) all() []*cortex.Memory {
	return must(d.List(d.t.Context(), cortex.Filter{}, cortex.Page{Limit: 1000}))
}

// texts returns a memory's earlier texts and then its current one.
func texts(d cortex.Detail) (all []string) {
	for _, v := range d.History {
		all = append(all, v.Text)
	}
	if d.Memory != nil {
		all = append(all, d.Text)
	}
	return all
}

// has checks a memory's level and texts. The empty level means that it is absent.
func (d *device) has(id string, level cortex.Privacy, want ...string) {
	d.t.Helper()
	got := d.get(id)
	var gotLevel cortex.Privacy
	if got.Memory != nil {
		gotLevel = got.Privacy
	}
	if gotLevel != level || !slices.Equal(texts(got), want) {
		d.t.Errorf("the device has %q at level %q, want %q at level %q", texts(got), gotLevel, want, level)
	}
}

// A group is some devices on one folder.
type group struct {
	t       testing.TB
	dir     string
	devices []*device
	stretch func(passphrase, salt []byte) []byte
}

func newGroup(t testing.TB) *group {
	return &group{t: t, dir: t.TempDir(), stretch: foldersync.CheapKeys(t)}
}

func (g *group) add(name string, scopes ...string) *device {
	d := newDevice(g.t).join(g.dir, name, scopes...)
	g.devices = append(g.devices, d)
	return d
}

// settle syncs every device twice.
func (g *group) settle() {
	for _, d := range slices.Concat(g.devices, g.devices) {
		d.sync()
	}
}

func (g *group) root() folder.Folder { return must(folder.Locate(g.dir)) }

func (g *group) files() []folder.File { return must(g.root().List()).Files }

func (g *group) path(f folder.File) string { return filepath.Join(string(g.root()), f.Path) }

// written returns the path of the one file that do adds.
func (g *group) written(do func()) string {
	before := g.files()
	do()
	added := slices.DeleteFunc(g.files(), func(f folder.File) bool { return slices.Contains(before, f) })
	if len(added) != 1 {
		g.t.Fatalf("%d files were added, want 1", len(added))
	}
	return g.path(added[0])
}

func (g *group) keys() *format.Keys {
	m := must(g.root().Manifest())
	keys := format.NewKeys(m, g.stretch([]byte(passphrase), m.Salt))
	g.t.Cleanup(keys.Destroy)
	return keys
}

// plaintext returns every text in the folder, sorted and each once.
func (g *group) plaintext() (all []string) {
	keys := g.keys()
	for _, f := range g.files() {
		for _, p := range textsIn(keys, f.Name, must(os.ReadFile(g.path(f)))) {
			all = append(all, p.text)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func textsIn(keys *format.Keys, name format.Name, data []byte) (all []published) {
	must(keys.Read(bytes.NewReader(data), name, func(e *format.Entry) error {
		if e.Content != nil {
			all = append(all, published{e.Content.Wording.Text, e.Epoch})
			for _, v := range e.Content.Earlier {
				all = append(all, published{v.Text, e.Epoch})
			}
		}
		return nil
	}))
	return all
}

func reports(r cortex.SyncReport, kind foldersync.ProblemKind) bool {
	return slices.ContainsFunc(r.Problems, func(p cortex.SyncProblem) bool { return p.Kind == kind })
}
