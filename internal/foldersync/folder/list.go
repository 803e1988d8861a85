package folder

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"cortex/internal/foldersync/format"
	"cortex/internal/memory"
)

// A File is a segment or a snapshot as the folder lists it.
type File struct {
	Path     string // within the folder, with slashes
	Name     format.Name
	Size     int64
	Modified int64
}

// A Listing is what the devices' folders hold.
type Listing struct {
	Files []File
	// Unfinished are temporary files: a write under way, or one that a crash ended.
	Unfinished []File
	// Strays are the paths of files that pose as part of the log under a name
	// that no device gives.
	Strays []string
}

// List reads the names in the folder and opens no file.
func (f Folder) List() (Listing, error) {
	var l Listing
	dirs, err := f.deviceDirs()
	if err != nil {
		return l, err
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(f.path(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return l, err
		}
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil { // else it has just been deleted
				l.add(path.Join(dir, entry.Name()), info)
			}
		}
	}
	return l, nil
}

func (l *Listing) add(rel string, info fs.FileInfo) {
	base := info.Name()
	file := File{Path: rel, Size: info.Size(), Modified: info.ModTime().UnixNano()}
	var ok bool
	file.Name, ok = ParsePath(rel)
	switch {
	case ok && strings.HasSuffix(base, ".tmp"):
		l.Unfinished = append(l.Unfinished, file)
	case ok:
		l.Files = append(l.Files, file)
	case strings.HasPrefix(base, string(format.Segment)), strings.HasPrefix(base, string(format.Snapshot)), strings.HasSuffix(base, ".jsonl"):
		l.Strays = append(l.Strays, rel)
	}
}

// ParsePath returns the name in a file's path. It sees through the leading dot
// of a temporary file or a placeholder.
func ParsePath(rel string) (format.Name, bool) {
	return format.ParseName(deviceOf(path.Base(path.Dir(rel))), strings.TrimPrefix(path.Base(rel), "."))
}

// Placeholder reports whether the file only stands for one that iCloud Drive
// has yet to download.
func (f File) Placeholder() bool { return strings.HasSuffix(f.Path, ".icloud") }

func placeholderFor(name string) string { return "." + name + ".icloud" }

func (f Folder) deviceDirs() ([]string, error) {
	entries, err := os.ReadDir(f.path(devicesName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dirs []string
	for _, entry := range entries {
		if entry.IsDir() && deviceOf(entry.Name()) != "" {
			dirs = append(dirs, path.Join(devicesName, entry.Name()))
		}
	}
	return dirs, nil
}

// deviceOf returns the id that starts a folder's name, which may have a
// conflict mark after it.
func deviceOf(dir string) string {
	const idLength = 36
	if len(dir) < idLength || !memory.IsID(dir[:idLength]) {
		return ""
	}
	return dir[:idLength]
}
