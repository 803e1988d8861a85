package foldersync_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/cryptotest"
	"time"

	"cortex"
	"cortex/internal/foldersync"
	"cortex/internal/foldersync/folder"
	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
	"cortex/internal/store"
)

var (
	runs      = flag.Int("runs", 12, "how many simulations to run")
	traced    = flag.Bool("story", false, "log each change on each device")
	firstSeed = flag.Int("seed", 1, "the seed of the first simulation")
)

const simulatedSteps = 150

// TestSimulation runs five real archives through random operations, crashes,
// wrong clocks and a faulty drive. oracle_test.go says what must hold.
func TestSimulation(t *testing.T) {
	tally := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*runs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { newWorld(t, uint64(seed), tally).run() })
	}
	t.Log(*runs, "runs:", tally)
}

type world struct {
	*oracle
	t        *testing.T
	random   *rand.Rand
	drive    *drive
	manifest format.Manifest
	nodes    []*node
	now      time.Time
	backups  [][]byte
	tally    map[string]int
}

// A node is a device with its own copy of the folder and its own clock.
type node struct {
	*device
	replica
	name   string
	scopes []string
	skew   time.Duration
	seen   map[string]string
	db     *store.DB // a second handle, for what no API shows
}

func newWorld(t *testing.T, seed uint64, tally map[string]int) *world {
	cryptotest.SetGlobalRandom(t, seed)
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), tally: tally}
	foldersync.SetClocks(t, func(path string) time.Time {
		return w.now.Add(w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.Path() == path })].skew)
	})
	w.manifest = format.NewManifest()
	keys := format.NewKeys(w.manifest, foldersync.CheapKeys(t)([]byte(passphrase), w.manifest.Salt))
	t.Cleanup(keys.Destroy)
	w.manifest.HMAC = keys.Sign(w.manifest)
	w.oracle = newOracle(t, keys)
	w.drive = &drive{random: w.random, faulty: true, files: map[string][]byte{}, uploaded: w.published}
	for _, scopes := range [][]string{nil, nil, {"work"}, {"home"}, {"work", "home"}} {
		w.addNode(scopes)
	}
	return w
}

func (w *world) addNode(scopes []string) *node {
	n := &node{device: newDevice(w.t), name: fmt.Sprint("device", len(w.nodes)), scopes: scopes}
	n.replica = replica{folder.Folder(filepath.Join(n.home, "drive", "cortex-sync")), map[string]local{}}
	n.db = must(store.Open(w.t.Context(), n.Path(), nil))
	w.t.Cleanup(func() { n.db.Close() })
	check(n.root.Create(w.manifest))
	w.nodes = append(w.nodes, n)
	check(n.EnableSync(w.t.Context(), cortex.SyncOptions{Folder: string(n.root), Name: n.name, Scopes: scopes}, []byte(passphrase)))
	return n
}

func (w *world) run() {
	asleep := pick(w.random, w.nodes...) // it misses the middle of the run
	for step := range simulatedSteps {
		n := pick(w.random, w.nodes...)
		w.now = w.now.Add(pick(w.random, 0, time.Second, time.Second, time.Minute, time.Minute, 40*time.Minute))
		switch roll := w.random.IntN(100); {
		case roll < 45:
			w.change(n)
		case roll < 90 && (n != asleep || step < simulatedSteps/4 || step > simulatedSteps*7/8):
			w.drive.exchange(&n.replica)
			w.sync(n)
			w.drive.exchange(&n.replica)
		case roll < 95:
			w.drive.misbehave()
		case roll < 98:
			const year = 365 * 24 * time.Hour
			n.skew = pick(w.random, 0, time.Minute, -time.Hour, 3*24*time.Hour, -30*year, 80*year)
		default:
			w.backups = append(w.backups, n.backup())
		}
	}
	w.drive.faulty = false
	w.settle()
	w.verify(w.nodes, w.drive)

	if len(w.backups) > 0 {
		n := w.addNode(nil)
		must(n.Import(w.t.Context(), bytes.NewReader(pick(w.random, w.backups...))))
		w.restored = n
		w.settle()
		w.verify(w.nodes, w.drive)
		w.tally["restores"]++
	}
}

// change makes one random change on a device.
func (w *world) change(n *node) {
	ctx := w.t.Context()
	audience := func() (cortex.Privacy, string) {
		if w.random.IntN(5) == 0 {
			return cortex.Public, ""
		}
		return cortex.Shared, pick(w.random, "all", "all", "all", "work", "home")
	}
	var before cortex.Detail
	id, action := memory.IDFor(fmt.Sprint(w.random.Uint64())), "save"
	if have := n.all(); len(have) > 0 && (len(w.memories) >= 8 || w.random.IntN(4) > 0) {
		id, action = pick(w.random, have...).ID, pick(w.random, "edit", "edit", "edit", "edit", "tag", "share", "share", "share", "demote", "demote", "forget")
		before = n.get(id)
	}
	epoch := n.epoch(id)
	switch action {
	case "save":
		d := cortex.Draft{ID: id, Text: w.newText()}
		if w.random.IntN(4) > 0 {
			d.Privacy, d.Scope = audience()
		}
		must(n.Ingest(ctx, d))
	case "edit":
		n.edit(id, w.newText())
	case "tag":
		must(n.Update(ctx, id, cortex.Edit{Tags: []string{fmt.Sprint("tag", w.random.Int())}}))
	case "share":
		level, scope := audience()
		n.setPrivacy(id, level, scope)
	case "demote":
		n.setPrivacy(id, cortex.Private, "")
	case "forget":
		must(n.Forget(ctx, id))
	}
	w.tally[action]++
	if *traced {
		w.t.Logf("%s %s: %s", id[len(id)-4:], n.name, action)
	}
	w.trace(n)
	w.changed(n, id, epoch, before)
	// The triggers read the machine's clock, and the device has its own.
	check(n.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Exec("UPDATE sync_shares SET changed_at = ? WHERE changed != 0 AND abs(changed_at - ?) < 60e6", w.now.Add(n.skew), time.Now())
	}))
}

// epoch returns the act of sharing that the device's copy belongs to.
func (n *node) epoch(id string) (epoch int) {
	check(n.db.Read(n.t.Context(), func(tx *store.Tx) error {
		_, err := tx.Query("SELECT held FROM sync_shares WHERE id = ?", id).Scan(&epoch)
		return err
	}))
	return epoch
}

// forgot reports whether the device knows of a forget in this epoch.
func (n *node) forgot(id string, epoch int) (found bool) {
	check(n.db.Read(n.t.Context(), func(tx *store.Tx) (err error) {
		found, err = tx.Query("SELECT 1 FROM sync_shares WHERE id = ? AND forgotten || ' ' LIKE ?", id, fmt.Sprintf("%% %d %%", epoch)).Scan()
		return err
	}))
	return found
}

// A fuse is a context that fails from its nth use on. SQLite asks before each
// step, so the work stops anywhere, in a transaction or between two.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func (w *world) sync(n *node) {
	ctx := &fuse{Context: context.Background()}
	ctx.left.Store(1 << 60)
	if w.random.IntN(5) == 0 {
		ctx.left.Store(w.random.Int64N(150))
	}
	before := n.holdings()
	var err error
	switch roll := w.random.IntN(20); {
	case roll == 0:
		_, err = n.RotateSyncKey(ctx)
	case roll < 3:
		_, err = n.CompactSync(ctx)
	case roll < 6:
		err = n.SendChanges(ctx)
	default:
		_, err = n.Sync(ctx)
	}
	if w.tally["syncs"]++; errors.Is(err, context.Canceled) {
		w.tally["crashes"]++
		n.restart()
	} else if err != nil {
		w.t.Fatalf("%s: %v", n.name, err)
	}
	w.synced(n, before)
	w.trace(n)
}

// trace logs what has changed on a device, to explain a failure.
func (w *world) trace(n *node) {
	if !*traced {
		return
	}
	now := map[string]string{}
	for id := range w.memories {
		if d := n.get(id); d.Memory != nil {
			now[id] = fmt.Sprint("epoch ", n.epoch(id), " ", d.Privacy, " ", d.Scope, " ", texts(d))
		}
		if now[id] != n.seen[id] {
			w.t.Logf("%s %s %s", id[len(id)-4:], n.name, now[id])
		}
	}
	n.seen = now
}

// settle lets every device sync, hours apart, until nothing moves.
func (w *world) settle() {
	for round, quiet := 0, 0; quiet < 2; round++ {
		if round == 20 {
			w.t.Fatal("the devices never come to rest")
		}
		quiet++
		w.now = w.now.Add(3 * time.Hour)
		for _, n := range w.nodes {
			arrived := w.drive.exchange(&n.replica)
			before := n.holdings()
			n.sync()
			w.synced(n, before)
			w.trace(n)
			if w.drive.exchange(&n.replica) || arrived {
				quiet = 0
			}
		}
	}
}
