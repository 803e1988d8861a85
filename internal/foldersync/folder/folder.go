// Package folder is the directory that a cloud drive keeps in step between
// devices. It knows where files go and how drives rename them, and trusts
// nothing that it finds there.
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"cortex/internal/foldersync/format"
	"cortex/internal/safefile"
)

const (
	rootName     = "cortex-sync"
	devicesName  = "devices"
	manifestName = "manifest.json"
	maxManifest  = 64 << 10
)

// A Folder is the absolute path of one group's directory: cortex-sync, or
// cortex-sync-2 and so on after a rekey.
type Folder string

// Locate returns the latest group's folder in dir, whether or not it exists.
// dir may also be a group's folder itself.
func Locate(dir string) (Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if base := filepath.Base(dir); base == rootName {
		dir = filepath.Dir(dir)
	} else if strings.HasPrefix(base, rootName) && Folder(dir).InUse() {
		return Folder(dir), nil
	}
	return sibling(dir, latestGeneration(dir)), nil
}

// Successor returns the folder for the group that a rekey starts.
func (f Folder) Successor() Folder {
	dir := filepath.Dir(string(f))
	return sibling(dir, latestGeneration(dir)+1)
}

// Latest returns the folder of the last rekey beside f, which may be f.
func (f Folder) Latest() Folder {
	dir := filepath.Dir(string(f))
	return sibling(dir, latestGeneration(dir))
}

func sibling(dir string, generation int) Folder {
	if generation == 1 {
		return Folder(filepath.Join(dir, rootName))
	}
	return Folder(filepath.Join(dir, rootName+"-"+strconv.Itoa(generation)))
}

func latestGeneration(dir string) int {
	latest := 1
	entries, _ := os.ReadDir(dir) // whoever uses the result meets the same error
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), rootName+"-")
		if n, err := strconv.ParseUint(suffix, 10, 16); ok && err == nil && sibling(dir, int(n)).InUse() {
			latest = max(latest, int(n))
		}
	}
	return latest
}

// InUse reports whether any part of a group has arrived in the folder.
func (f Folder) InUse() bool {
	for _, name := range []string{manifestName, placeholderFor(manifestName), devicesName} {
		if _, err := os.Lstat(f.path(name)); err == nil {
			return true
		}
	}
	return false
}

// Create makes the folder, with a manifest that is never written again.
func (f Folder) Create(m format.Manifest) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	return safefile.WriteBytes(f.path(manifestName), m.Encode(), 0o600)
}

// Manifest reads manifest.json. Its absence is [fs.ErrNotExist].
func (f Folder) Manifest() (format.Manifest, error) { return f.readManifest(manifestName) }

// ManifestCopies returns the other manifests that the drive has kept under
// conflict names, by name.
func (f Folder) ManifestCopies() map[string]format.Manifest {
	copies := map[string]format.Manifest{}
	entries, _ := os.ReadDir(string(f)) // an unreadable folder has none to offer
	for _, entry := range entries {
		if name := entry.Name(); name != manifestName && strings.HasPrefix(name, "manifest") {
			if m, err := f.readManifest(name); err == nil {
				copies[name] = m
			}
		}
	}
	return copies
}

func (f Folder) readManifest(name string) (format.Manifest, error) {
	file, err := f.Open(name)
	if err != nil {
		return format.Manifest{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxManifest))
	if err != nil {
		return format.Manifest{}, err
	}
	m, err := format.ParseManifest(data)
	if err != nil {
		return m, fmt.Errorf("%s is refused: %w", f.path(name), err)
	}
	return m, nil
}

// Describe writes a device's device.json. It is there for a person who looks
// at the folder: nothing reads it, as anyone could have written it.
func (f Folder) Describe(device, name string) error {
	system := strings.Replace(runtime.GOOS, "darwin", "macos", 1)
	_, err := f.write(device, "device.json", func(w io.Writer) error {
		return json.NewEncoder(w).Encode(map[string]string{"device_name": name, "os": system})
	})
	return err
}

// Write adds a file, which is on disk when Write returns.
func (f Folder) Write(name format.Name, fill func(io.Writer) error) (File, error) {
	file, err := f.write(name.Device, name.Base(), fill)
	file.Name = name
	return file, err
}

func (f Folder) write(device, base string, fill func(io.Writer) error) (File, error) {
	// The folder itself is never made again: if it is gone, the drive is not
	// mounted or the group has been left behind.
	dir := path.Join(devicesName, device)
	for _, dir := range []string{devicesName, dir} {
		if err := os.Mkdir(f.path(dir), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return File{}, err
		}
		if info, err := os.Lstat(f.path(dir)); err != nil || !info.IsDir() {
			return File{}, fmt.Errorf("%s is not a plain folder; remove it", f.path(dir))
		}
	}
	rel := path.Join(dir, base)
	if err := safefile.Write(f.path(rel), 0o600, fill); err != nil {
		return File{}, err
	}
	info, err := os.Lstat(f.path(rel))
	if err != nil {
		return File{}, err
	}
	return File{Path: rel, Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

// Open opens a plain file. A link could lead anywhere, and a pipe would block.
func (f Folder) Open(rel string) (*os.File, error) {
	info, err := os.Lstat(f.path(rel))
	if err != nil {
		return nil, err
	}
	// Windows reports some cloud files as irregular.
	if info.Mode().Type()&^fs.ModeIrregular != 0 {
		return nil, fmt.Errorf("%s is not a plain file", f.path(rel))
	}
	return os.Open(f.path(rel))
}

// Remove deletes a file, unless another device has already.
func (f Folder) Remove(rel string) error {
	if err := os.Remove(f.path(rel)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Destroy removes the group. The manifest goes first, which stops the others
// from writing. Anything that a person has put beside it stays.
func (f Folder) Destroy() error {
	err := f.Remove(manifestName)
	for name := range f.ManifestCopies() {
		err = errors.Join(err, f.Remove(name))
	}
	err = errors.Join(err, os.RemoveAll(f.path(devicesName)))
	_ = os.Remove(string(f)) // fails unless it is empty
	return err
}

func (f Folder) path(rel string) string { return filepath.Join(string(f), filepath.FromSlash(rel)) }
