// Pack writes the files of a folder to a .zip or .tar.gz whose bytes depend on
// their names and contents alone, and prints its line for SHA256SUMS. The tar
// and zip programs differ too much between systems for that.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// stamp is the earliest time that a zip file can hold.
var stamp = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: pack FOLDER ARCHIVE")
	}
	folder, path := os.Args[1], os.Args[2]
	var archive bytes.Buffer
	pack := packTar
	if strings.HasSuffix(path, ".zip") {
		pack = packZip
	}
	if err := pack(&archive, folder); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(path, archive.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x  %s\n", sha256.Sum256(archive.Bytes()), filepath.Base(path))
}

func packTar(w io.Writer, folder string) error {
	compressed := gzip.NewWriter(w)
	t := tar.NewWriter(compressed)
	err := copyFiles(folder, func(name string, mode fs.FileMode, size int) (io.Writer, error) {
		return t, t.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: stamp})
	})
	return errors.Join(err, t.Close(), compressed.Close())
}

func packZip(w io.Writer, folder string) error {
	z := zip.NewWriter(w)
	err := copyFiles(folder, func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: stamp}
		header.SetMode(mode)
		return z.CreateHeader(header)
	})
	return errors.Join(err, z.Close())
}

func copyFiles(folder string, create func(name string, mode fs.FileMode, size int) (io.Writer, error)) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(entry.Name(), "cortex") {
			mode = 0o755
		}
		w, err := create(entry.Name(), mode, len(data))
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
