package foldersync_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
	"cortex/internal/foldersync"
	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
)

func (g *group) holds(want ...string) {
	g.t.Helper()
	if got := g.plaintext(); !slices.Equal(got, want) {
		g.t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestOnlyWhatIsSharedLeaves(t *testing.T) {
	g := newGroup(t)
	laptop, desktop := g.add("laptop"), g.add("desktop")
	private, draft := laptop.save("I work at Birch Labs", ""), laptop.save("a private draft", cortex.Private)
	laptop.edit(draft, "I live in Oslo")
	laptop.setPrivacy(draft, cortex.Shared, "")
	regretted := laptop.save("demoted before it was sent", cortex.Public)
	laptop.setPrivacy(regretted, cortex.Private, "")
	g.settle()

	g.holds("I live in Oslo")
	desktop.has(private, "")
	desktop.has(draft, cortex.Shared, "I live in Oslo")
	if facts := must(desktop.Facts(t.Context(), nil, cortex.FactQuery{})); len(facts) != 1 || facts[0].Object != "Oslo" {
		t.Errorf("the desktop derived %+v", facts)
	}
	for _, needle := range []string{"Oslo", draft, passphrase} {
		if files := cortextest.FilesHolding(t, g.dir, needle); files != nil {
			t.Errorf("%q is readable in %v", needle, files)
		}
	}
}

func TestScopes(t *testing.T) {
	g := newGroup(t)
	laptop, office, home := g.add("laptop"), g.add("office", "work"), g.add("home")
	id := laptop.save("the plan", cortex.Public)
	g.settle()
	home.has(id, cortex.Public, "the plan")
	laptop.setPrivacy(id, cortex.Shared, "work")
	g.settle()
	home.has(id, "")
	// A snapshot by a device outside the scope must not lose it.
	must(home.CompactSync(t.Context()))
	for _, d := range []*device{laptop, office, g.add("new office", "work")} {
		d.has(id, cortex.Shared, "the plan")
	}
}

func TestDemotionBeatsAConcurrentEdit(t *testing.T) {
	g := newGroup(t)
	author, demoter, editor := g.add("author"), g.add("demoter"), g.add("editor")
	id := author.save("first", cortex.Shared)
	g.settle()
	backup := editor.backup()
	if change := demoter.setPrivacy(id, cortex.Private, ""); !slices.Equal(change.KeptBy, []string{"author"}) {
		t.Errorf("the reply names %q", change.KeptBy)
	}
	demoter.sync()
	editor.edit(id, "edited meanwhile")
	g.settle()
	author.has(id, cortex.Private, "first")
	demoter.has(id, cortex.Private, "first")
	editor.has(id, "")
	g.holds()

	restored := newDevice(t)
	must(restored.Import(t.Context(), bytes.NewReader(backup)))
	g.devices = append(g.devices, restored.join(g.dir, "restored"))
	g.settle()
	editor.has(id, "")
	g.holds()

	author.setPrivacy(id, cortex.Shared, "")
	g.settle()
	editor.has(id, cortex.Shared, "first")
}

func TestForgettingReachesBytesAndLentCopies(t *testing.T) {
	g := newGroup(t)
	laptop, desktop := g.add("laptop"), g.add("desktop")
	id := laptop.save("locker phrase is violet-heron", cortex.Shared)
	g.settle()
	must(desktop.Lend(t.Context(), must(desktop.Copies(t.Context(), []string{id}, nil))...))
	must(laptop.Forget(t.Context(), id))
	g.settle()
	g.holds()
	if files := cortextest.FilesHolding(t, desktop.home, "violet-heron"); files != nil {
		t.Errorf("it is still in %v", files)
	}
}

func TestTheLoserOfTwoEditsStaysAsAVersion(t *testing.T) {
	g := newGroup(t)
	laptop, desktop := g.add("laptop"), g.add("desktop")
	id := laptop.save("first", cortex.Shared)
	g.settle()
	laptop.edit(id, "earlier edit")
	time.Sleep(2 * time.Millisecond) // SQLite tells the time of a change in milliseconds
	desktop.edit(id, "later edit")
	g.settle()
	laptop.has(id, cortex.Shared, "first", "earlier edit", "later edit")
	desktop.has(id, cortex.Shared, "first", "earlier edit", "later edit")
}

// A peer has the keys, and may still not do everything.
func TestWhatAPeerCannotDo(t *testing.T) {
	g := newGroup(t)
	victim := g.add("victim")
	own, group := victim.save("mine", cortex.Private), must(g.root().Manifest())
	entry := func(change func(*memory.Memory)) *format.Entry {
		now, stamp := memory.Now(), format.Stamp("").Next(1<<52)
		m := &memory.Memory{ID: memory.NewID(), Text: "planted", Privacy: memory.Public, Tier: memory.Episodic, Time: now, Created: now, Updated: now}
		change(m)
		return &format.Entry{ID: m.ID, Epoch: 1, Audience: format.Audience{Stamp: stamp, Privacy: m.Privacy}, Content: format.NewContent(m, stamp, stamp, nil)}
	}
	name := format.Name{Kind: format.Segment, Tag: group.Tag(), Device: memory.NewID(), FileID: format.FileID{Writer: format.NewWriter(), Number: 1}}
	var file bytes.Buffer
	w := must(g.keys().NewWriter(&file, name, &format.Header{}))
	for _, e := range []*format.Entry{
		entry(func(m *memory.Memory) { m.Text = "allowed" }),
		entry(func(m *memory.Memory) { m.Privacy = memory.Private }),
		entry(func(m *memory.Memory) { m.Namespace = memory.ExportNamespace }),
		entry(func(m *memory.Memory) { m.ID = own }),
		{ID: own, Epoch: 1, Ended: true, Forgotten: []int{1}},
	} {
		check(w.Add(e))
	}
	must(w.Close())
	dir := filepath.Join(string(g.root()), "devices", name.Device)
	check(errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, name.Base()), file.Bytes(), 0o600)))

	if report := victim.sync(); !reports(report, foldersync.Tampering) || len(victim.all()) != 2 {
		t.Errorf("got %+v and %d memories", report, len(victim.all()))
	}
	victim.has(own, cortex.Private, "mine")
}

func TestADroppedFileIsNoticedAndRepublished(t *testing.T) {
	g := newGroup(t)
	laptop, desktop := g.add("laptop"), g.add("desktop")
	id := laptop.save("dropped", cortex.Shared)
	dropped := g.written(func() { laptop.sync() })
	laptop.save("later", cortex.Shared)
	laptop.sync()
	check(os.Remove(dropped))
	if report := desktop.sync(); !reports(report, foldersync.Gap) {
		t.Errorf("got %+v", report)
	}
	g.settle()
	desktop.has(id, cortex.Shared, "dropped")
	if report := desktop.sync(); len(report.Problems) > 0 {
		t.Errorf("after the repair: %+v", report)
	}
}

func TestRotationNeverGoesBack(t *testing.T) {
	g := newGroup(t)
	laptop, desktop := g.add("laptop"), g.add("desktop")
	laptop.save("before", cortex.Shared)
	must(laptop.RotateSyncKey(t.Context()))
	g.settle()
	for _, f := range g.files() {
		check(os.Remove(g.path(f)))
	}
	desktop.restart()
	desktop.save("after", cortex.Shared)
	desktop.sync()
	if texts := g.plaintext(); !slices.Contains(texts, "after") {
		t.Errorf("the folder holds %q", texts)
	}
	if files := cortextest.FilesHolding(t, g.dir, "ENC1:"); files != nil {
		t.Errorf("the old key is used in %v", files)
	}
}

func TestRekeyShutsALostDeviceOut(t *testing.T) {
	const next = "otter canyon whistle pepper lagoon"
	g := newGroup(t)
	laptop, desktop, lost := g.add("laptop"), g.add("desktop"), g.add("lost")
	kept, forgotten := laptop.save("kept", cortex.Shared), laptop.save("forgotten", cortex.Shared)
	g.settle()
	must(laptop.Forget(t.Context(), forgotten))
	laptop.sync()
	old := g.root()
	must(laptop.RekeySync(t.Context(), []byte(next)))
	news := laptop.save("news", cortex.Shared)
	laptop.sync()

	if _, err := os.Stat(string(old)); err == nil {
		t.Error("the old folder is still there")
	}
	if _, err := lost.Sync(t.Context()); err == nil {
		t.Error("the lost device synced")
	}
	if err := lost.EnableSync(t.Context(), cortex.SyncOptions{Folder: g.dir}, []byte(passphrase)); !errors.Is(err, cortex.ErrSyncPassphrase) {
		t.Errorf("joining with the old passphrase: %v", err)
	}
	check(desktop.EnableSync(t.Context(), cortex.SyncOptions{Folder: g.dir}, []byte(next)))
	desktop.sync()
	desktop.has(kept, cortex.Shared, "kept")
	desktop.has(news, cortex.Shared, "news")
	desktop.has(forgotten, "")
}

func TestEnablingIsRefusedBeforeAnythingIsSaved(t *testing.T) {
	g, d := newGroup(t), newDevice(t)
	refused := func(phrase, cause string) {
		t.Helper()
		err := d.EnableSync(t.Context(), cortex.SyncOptions{Folder: g.dir}, []byte(phrase))
		if err == nil || !strings.Contains(err.Error(), cause) || must(d.SyncStatus(t.Context())).Enabled {
			t.Errorf("with %q: %v", phrase, err)
		}
	}
	for _, weak := range []string{"hunter2", "passwordpassword123456", "aaaaaaaaaaaaaaaaaaaaaaaa", "qwertyuiop1234567890"} {
		refused(weak, "too weak")
	}
	check(foldersync.CheckStrength(foldersync.NewPassphrase().Bytes()))
	g.add("first")
	refused("otter canyon whistle pepper lagoon", "wrong sync passphrase")
	check(os.WriteFile(filepath.Join(string(g.root()), "manifest.json"), []byte(`{"version": "cortex-sync-v1"}`), 0o600))
	refused(passphrase, "Rust Cortex")
}

func TestTwoDevicesThatEnableAtOnceAreTold(t *testing.T) {
	g, other := newGroup(t), newGroup(t)
	laptop, desktop := g.add("laptop"), other.add("desktop")
	// The drive keeps one manifest, and the other as a conflicting copy.
	winner, loser := filepath.Join(string(g.root()), "manifest.json"), filepath.Join(string(other.root()), "manifest.json")
	check(os.Rename(loser, strings.Replace(winner, ".json", " (conflicted copy).json", 1)))
	check(os.Link(winner, loser))
	if report := laptop.sync(); !reports(report, foldersync.Conflict) {
		t.Errorf("the winner: %+v", report)
	}
	if _, err := desktop.Sync(t.Context()); err == nil || !strings.Contains(err.Error(), "at once") {
		t.Errorf("the loser: %v", err)
	}
}

func TestTheFolderStaysSmall(t *testing.T) {
	g := newGroup(t)
	laptop := g.add("laptop")
	for i := range 300 {
		laptop.save(strings.Repeat("a", i+1), cortex.Shared)
		check(laptop.SendChanges(t.Context()))
	}
	laptop.sync()
	if files, joined := len(g.files()), len(g.add("new").all()); files > 256 || joined != 300 {
		t.Errorf("%d files, from which a new device got %d memories", files, joined)
	}
}
