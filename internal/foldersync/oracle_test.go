package foldersync_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"cortex"
	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
)

// An oracle watches what people do and judges what the devices make of it. It
// does not predict who wins a race, only what no outcome may break.
type oracle struct {
	t        *testing.T
	keys     *format.Keys
	memories map[string]map[int]*act // by id and epoch
	texts    int
	shared   map[string]bool // texts that have been Shared or Public
	inFolder map[published]bool
	restored *node // it began with an old backup
}

// A published text is one that reached the folder in an act of sharing.
type published struct {
	text  string
	epoch int
}

// An act is what happened in one act of sharing.
type act struct {
	ended, forgotten bool
	scoped           bool // it has had a scope that left a device out
	texts            map[string]*node
	overwritten      map[string]bool // texts that a later edit knew of
	authors, setters []*node
	declined         []*node
}

func newOracle(t *testing.T, keys *format.Keys) *oracle {
	return &oracle{t: t, keys: keys, memories: map[string]map[int]*act{}, shared: map[string]bool{}, inFolder: map[published]bool{}}
}

var textPattern = regexp.MustCompile(`text[0-9]{4}x`)

func (o *oracle) newText() string {
	o.texts++
	return fmt.Sprintf("text%04dx", o.texts)
}

func syncs(d cortex.Detail) bool { return d.Memory != nil && d.Privacy.Syncs() }

// changed notes a person's change to a memory whose copy was of this epoch.
func (o *oracle) changed(n *node, id string, epoch int, before cortex.Detail) {
	if o.memories[id] == nil {
		o.memories[id] = map[int]*act{}
	}
	acts, after := o.memories[id], n.get(id)
	switch {
	case syncs(after):
		epoch = n.epoch(id)
		if acts[epoch] == nil {
			acts[epoch] = &act{texts: map[string]*node{}, overwritten: map[string]bool{}}
		}
		a := acts[epoch]
		if o.shared[after.Text] = true; !syncs(before) {
			a.authors, a.texts[after.Text] = append(a.authors, n), n
			delete(a.overwritten, after.Text)
		} else if before.Text != after.Text {
			a.texts[after.Text], a.overwritten[before.Text] = n, len(a.authors) == 1
		}
		if !syncs(before) || before.Scope != after.Scope {
			a.setters = append(a.setters, n)
		}
		a.scoped = a.scoped || after.Scope != "" && after.Scope != "all"
	case syncs(before):
		acts[epoch].ended, acts[epoch].forgotten = true, acts[epoch].forgotten || after.Memory == nil
	case after.Memory == nil:
		for _, a := range acts {
			a.declined = append(a.declined, n)
		}
		if epoch > 0 && n.forgot(id, epoch) { // it overtook the demotion
			acts[epoch].forgotten = true
		}
	}
}

// published checks that a file holds nothing that was only ever Private.
func (o *oracle) published(f folder.File, data []byte) {
	for _, p := range textsIn(o.keys, f.Name, data) {
		if o.inFolder[p] = true; !o.shared[p.text] {
			o.t.Errorf("the Private %s reached the folder", p.text)
		}
	}
}

// A holding is a device's copy of a memory, and the act that it belongs to.
type holding struct {
	*cortex.Memory
	epoch int
}

func (n *node) holdings() (all []holding) {
	for _, m := range n.all() {
		all = append(all, holding{m, n.epoch(m.ID)})
	}
	return all
}

// synced checks that one sync took nothing that was the device's to keep.
func (o *oracle) synced(n *node, before []holding) {
	now := n.all()
	for _, old := range before {
		i := slices.IndexFunc(now, func(m *cortex.Memory) bool { return m.ID == old.ID })
		forgotten, author := false, false
		for epoch, a := range o.memories[old.ID] {
			forgotten, author = forgotten || a.forgotten, author || epoch == old.epoch && slices.Contains(a.authors, n)
		}
		switch {
		case forgotten || n == o.restored && old.Privacy.Syncs():
		case old.Privacy == cortex.Private && (i < 0 || now[i].Privacy != cortex.Private || now[i].Text != old.Text):
			o.t.Errorf("%s: a peer changed the Private %s", n.name, old.Text)
		case author && i < 0:
			o.t.Errorf("%s lost %s, which it wrote", n.name, old.Text)
		case !author && i >= 0 && old.Privacy.Syncs() && !now[i].Privacy.Syncs():
			o.t.Errorf("%s kept the retracted %s", n.name, old.Text)
		}
	}
}

// verify checks the devices and the drive once all have synced.
func (o *oracle) verify(nodes []*node, d *drive) {
	live := map[string]bool{}
	for id, acts := range o.memories {
		a := acts[len(acts)]
		for _, n := range nodes {
			if held := acts[n.epoch(id)]; n.get(id).Memory != nil && held != nil && held.forgotten {
				o.t.Errorf("%s still has the forgotten %s", n.name, id)
			}
			if syncs(n.get(id)) && (a == nil || a.ended) {
				o.t.Errorf("%s still shares the retracted %s", n.name, id)
			}
		}
		if a != nil && !a.ended {
			o.verifyLive(nodes, id, a)
			for text := range a.texts {
				live[text] = true
			}
		}
	}
	for path, data := range d.files {
		name, _ := folder.ParsePath(path)
		for _, p := range textsIn(o.keys, name, data) {
			if !live[p.text] {
				o.t.Errorf("the retracted %s is still in %s", p.text, path)
			}
		}
	}
	for _, n := range nodes {
		if status := must(n.SyncStatus(o.t.Context())); status.Backlog > 0 || len(status.Problems) > 0 {
			o.t.Errorf("%s has a backlog of %d and the problems %v", n.name, status.Backlog, status.Problems)
		}
		o.verifyBytes(n)
	}
}

func (o *oracle) verifyLive(nodes []*node, id string, a *act) {
	want := a.authors[0].get(id)
	if !syncs(want) {
		o.t.Fatalf("%s no longer shares %s, which nobody retracted", a.authors[0].name, id)
	}
	if a.overwritten[want.Text] && !a.scoped && o.restored == nil {
		o.t.Errorf("%s won over an edit that was made after it", want.Text)
	}
	for _, n := range nodes {
		got := n.get(id)
		subscribes := want.Scope == "" || want.Scope == "all" || slices.Contains(n.scopes, want.Scope)
		switch {
		case got.Memory == nil && subscribes && !slices.Contains(a.declined, n) && n != o.restored:
			o.t.Errorf("%s lacks %s", n.name, want.Text)
		case !syncs(got):
		case !subscribes && !slices.Contains(a.setters, n) && n != o.restored:
			o.t.Errorf("%s has %s of the scope %s", n.name, got.Text, want.Scope)
		case got.Text != want.Text || got.Privacy != want.Privacy || got.Scope != want.Scope || !slices.Equal(got.Tags, want.Tags):
			o.t.Errorf("%s has %+v, and %s has %+v", n.name, got.Memory, a.authors[0].name, want.Memory)
		default:
			o.verifyHistory(n, id, a)
		}
	}
}

func (o *oracle) verifyHistory(n *node, id string, a *act) {
	have, epoch := texts(n.get(id)), n.epoch(id)
	for _, text := range have {
		if a.texts[text] == nil && !slices.Contains(a.authors, n) && n != o.restored {
			o.t.Errorf("%s has %s from before this act of sharing", n.name, text)
		}
	}
	for text, writer := range a.texts {
		// A narrowed scope is a retraction, and beats an edit on a device that it leaves out.
		safe := !a.scoped || slices.Contains(a.authors, writer)
		if safe && (o.inFolder[published{text, epoch}] || writer == n) && !slices.Contains(have, text) {
			o.t.Errorf("%s lost %s", n.name, text)
		}
	}
}

// verifyBytes checks that the archive's files hold no text that it does not show.
func (o *oracle) verifyBytes(n *node) {
	var shown []string
	for _, m := range n.all() {
		shown = append(shown, texts(n.get(m.ID))...)
	}
	log, _ := os.ReadFile(n.Path() + "-wal") // which may not exist
	for _, text := range textPattern.FindAll(append(must(os.ReadFile(n.Path())), log...), -1) {
		if !slices.Contains(shown, string(text)) {
			o.t.Fatalf("the bytes of %s still hold %s", n.name, text)
		}
	}
}
