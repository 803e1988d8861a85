package importer

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on zip files. Chat exports shrink about ten times.
const (
	maxZipDepth   = 3
	maxZipEntries = 500_000
	maxUnpacked   = 64 << 30
	maxZipRatio   = 500
	smallEnough   = 64 << 20 // whatever its ratio
)

// folder reads a folder, on disk or in a zip file. A file of an unknown format
// is skipped; one that is damaged fails the import, but only after the others.
func (im *Importer) folder(fsys fs.FS, dir, root string, depth int) error {
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return err
	}
	chatsOnly := isChatGPTExport(entries)
	for _, e := range entries {
		if err := im.ctx.Err(); err != nil {
			return halt{err}
		}
		at := path.Join(dir, e.Name())
		name := filepath.Join(root, filepath.FromSlash(at))
		var err error
		switch {
		case strings.HasPrefix(e.Name(), ".") || e.Name() == "__MACOSX" || e.Name() == "node_modules":
		case chatsOnly && !isConversations(e), !e.IsDir() && !wanted(at):
			im.leaveOut(otherFiles, 1)
		case e.IsDir():
			err = im.folder(fsys, at, root, depth)
		case !e.Type().IsRegular():
			im.skip(name, errors.New("links are not followed; import its target"))
		default:
			err = im.entry(func() (fs.File, error) { return fsys.Open(at) }, name, depth)
		}
		switch {
		case halted(err):
			return err
		case errors.Is(err, errUnknown):
			im.skip(name, err)
		case err != nil:
			im.failures = append(im.failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return nil
}

func isConversations(e fs.DirEntry) bool {
	return strings.HasPrefix(e.Name(), "conversations") && extension(e.Name()) == ".json"
}

// isChatGPTExport tells the folder in which all other files are uploads. They
// are not the user's notes, and may belong to chats that must not be remembered.
func isChatGPTExport(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, isConversations) && slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "chat.html" || e.Name() == "export_manifest.json"
	})
}

// wanted reports whether a file found in a folder is worth opening.
func wanted(name string) bool {
	ext := extension(name)
	if ext == ".json" {
		accountData := []string{"user.json", "users.json", "user_settings.json", "export_manifest.json",
			"message_feedback.json", "shared_conversations.json", "projects.json"}
		return !slices.Contains(accountData, path.Base(name)) && path.Base(path.Dir(name)) != "projects"
	}
	return isNote(ext) || isJSON(ext) || ext == ".zip" || ext == ".db"
}

func (im *Importer) zip(r io.ReaderAt, size int64, name string, depth int) error {
	// Entries are never written out, so an odd path in one does no harm.
	z, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the zip file is damaged or incomplete (%w); download it again", err)
	}
	if len(z.File) > maxZipEntries {
		return fmt.Errorf("the zip file has %d entries, over the limit of %d; unpack it and import the folder", len(z.File), maxZipEntries)
	}
	// The declared sizes can be trusted: reading past one is an error.
	var total uint64
	for _, f := range z.File {
		if !wanted(f.Name) {
			continue
		}
		if f.Flags&1 != 0 {
			return errors.New("the zip file has a password; unpack it and import the folder")
		}
		total += min(f.UncompressedSize64, maxUnpacked+1)
	}
	switch {
	case total > smallEnough && total/maxZipRatio > uint64(size):
		return fmt.Errorf("the zip file expands %d times, over the limit of %d; if it is genuine, unpack it and import the folder", total/uint64(size), maxZipRatio)
	case im.unpacked+total > maxUnpacked:
		return fmt.Errorf("the zip file expands to over the limit of %d GiB; unpack it and import the folder", maxUnpacked>>30)
	}
	im.unpacked += total
	return im.folder(z, ".", name, depth)
}

// innerZip reads a zip file from a stream. Its index is at its end, so it goes
// through a temporary file.
func (im *Importer) innerZip(r io.Reader, name string, depth int) error {
	if depth > maxZipDepth {
		return fmt.Errorf("zip files are nested over the limit of %d deep; unpack them and import the folder", maxZipDepth)
	}
	f, err := os.CreateTemp("", "cortex-import-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	if os.Remove(f.Name()) != nil {
		defer os.Remove(f.Name())
	}
	defer f.Close()
	size, err := io.Copy(f, r)
	if err != nil {
		return err
	}
	return im.zip(f, size, name, depth)
}
