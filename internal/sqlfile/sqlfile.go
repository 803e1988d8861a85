// Package sqlfile is the layer between SQLite and the disk for every database
// that holds a person's text. It keeps the files private and, on request,
// encrypts them.
//
// Deleted text is gone from the files once a connection that has run [Pragmas]
// has committed the deletion and a `PRAGMA wal_checkpoint(TRUNCATE)` has
// completed. Older releases of SQLite also kept stale copies of the rows that
// they moved between pages; a test here shows that ours does not.
package sqlfile

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// Pragmas are the settings that every connection needs: commits reach the
// disk, deletions overwrite, and no temporary file is made.
const Pragmas = `PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
PRAGMA temp_store=MEMORY; PRAGMA journal_size_limit=16777216;`

const plainVFS = "cortex"

func init() { vfs.Register(plainVFS, privateVFS{vfs.Find("")}) }

// URI returns the SQLite URI of the unencrypted database at path. More
// parameters may be appended, each after an ampersand.
func URI(path string) string { return uri(path, plainVFS) }

func uri(path, vfsName string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	// SQLite wants file:/C:/dir on Windows.
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: "vfs=" + vfsName}).String()
}

type privateVFS struct{ vfs.VFS }

func (v privateVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name != nil && flags&vfs.OPEN_CREATE != 0 && flags&vfs.OPEN_EXCLUSIVE == 0 {
		createPrivate(name.String())
		if flags&vfs.OPEN_WAL != 0 {
			createPrivate(name.Database() + "-shm")
		}
	}
	return vfsutil.WrapOpenFilename(v.VFS, name, flags)
}

// createPrivate makes a file before the VFS below would make it readable by
// all. That VFS meets any failure again and reports it.
func createPrivate(path string) {
	if f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	}
}
