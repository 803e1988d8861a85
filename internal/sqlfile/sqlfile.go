// Package sqlfile is the layer between SQLite and the disk for every database
// that holds a person's text. It keeps the files private, keeps deleted text
// out of them and, on request, encrypts them.
//
// Deleted text is gone from the disk once a connection opened through [URI]
// has run [Pragmas], committed the deletion, completed a
// `PRAGMA wal_checkpoint(TRUNCATE)` and been closed. The last step matters
// because its page cache could write a stale copy back.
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
// disk, deletions overwrite, and no temporary file is made. The page limit
// (128 GiB) is what lets [scrub] tell one kind of page from another.
const Pragmas = `PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;
PRAGMA temp_store=MEMORY; PRAGMA max_page_count=33554431; PRAGMA journal_size_limit=16777216;`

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
	file, flags, err := vfsutil.WrapOpenFilename(v.VFS, name, flags)
	if err == nil && flags&vfs.OPEN_MAIN_DB != 0 {
		file = &scrubbedFile{wrappedFile: wrappedFile{file}}
	}
	return file, flags, err
}

// createPrivate makes a file before the VFS below would make it readable by
// all. That VFS meets any failure again and reports it.
func createPrivate(path string) {
	if f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	}
}

// wrappedFile passes on the optional methods that WAL mode depends on.
type wrappedFile struct{ vfs.File }

func (f wrappedFile) Unwrap() vfs.File               { return f.File }
func (f wrappedFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }
func (f wrappedFile) LockState() vfs.LockLevel       { return vfsutil.WrapLockState(f.File) }
func (f wrappedFile) HasMoved() (bool, error)        { return vfsutil.WrapHasMoved(f.File) }

// DeviceCharacteristics hides batch writes, which are not passed on.
func (f wrappedFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return f.File.DeviceCharacteristics() &^ vfs.IOCAP_BATCH_ATOMIC
}
