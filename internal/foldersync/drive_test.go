package foldersync_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cortex/internal/foldersync/folder"
)

// A drive is a cloud service that does all that real ones are known to do.
type drive struct {
	random   *rand.Rand
	faulty   bool
	files    map[string][]byte
	uploaded func(f folder.File, data []byte)
}

// A replica is one device's copy of the drive.
type replica struct {
	root folder.Folder
	seen map[string]local // by the path on the drive
}

// local is the form that one of the drive's files has on a device.
type local struct {
	path  string
	whole bool
}

func (d *drive) chance(percent int) bool { return d.faulty && d.random.IntN(100) < percent }

func (r *replica) abs(rel string) string { return filepath.Join(string(r.root), rel) }

// exchange carries some of the changes each way, or all once the faults stop.
// It reports whether it found any.
func (d *drive) exchange(r *replica) bool {
	up := d.upload(r)
	return d.download(r) || up
}

func (d *drive) upload(r *replica) (found bool) {
	present := map[string]folder.File{}
	for _, f := range must(r.root.List()).Files {
		present[f.Path] = f
	}
	for _, name := range slices.Sorted(maps.Keys(r.seen)) {
		if _, ok := present[r.seen[name].path]; ok {
			delete(present, r.seen[name].path)
		} else if found = true; !d.chance(30) {
			delete(d.files, name)
			delete(r.seen, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if found = true; !d.chance(30) {
			d.files[name], r.seen[name] = must(os.ReadFile(r.abs(name))), local{name, true}
			d.uploaded(present[name], d.files[name])
		}
	}
	return found
}

func (d *drive) download(r *replica) (found bool) {
	for _, name := range slices.Sorted(maps.Keys(r.seen)) {
		have := r.seen[name]
		stale := d.files[name] == nil || !have.whole
		found = found || stale
		// A whole file may also vanish for a while.
		if (stale && !d.chance(30) || d.chance(3)) && os.Remove(r.abs(have.path)) == nil {
			delete(r.seen, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		if _, ok := r.seen[name]; ok {
			continue
		}
		found = true
		data, form := d.files[name], local{name, true}
		switch {
		case d.chance(20): // late
			continue
		case d.chance(10):
			data, form.whole = data[:d.random.IntN(len(data)-1)], false
		case d.chance(10):
			data, form = []byte("bplist00"), local{path.Join(path.Dir(name), "."+path.Base(name)+".icloud"), false}
		}
		check(os.MkdirAll(r.abs(path.Dir(name)), 0o700))
		check(os.WriteFile(r.abs(form.path), data, 0o600))
		r.seen[name] = form
	}
	return found
}

// misbehave loses one file for good, or copies or renames it as in a conflict.
func (d *drive) misbehave() {
	names := slices.Sorted(maps.Keys(d.files))
	if len(names) == 0 {
		return
	}
	name := pick(d.random, names...)
	mark := pick(d.random, " (Ann's conflicted copy 2026-01-02)", " 2", " (1)", "-DESKTOP", ".sync-conflict-20260102-030405-ABCDEFG")
	fate := d.random.IntN(3)
	if fate > 0 {
		d.files[strings.TrimSuffix(name, ".enc")+mark+".enc"] = d.files[name]
	}
	if fate < 2 {
		delete(d.files, name)
	}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
