// Package modelfetch downloads an embedding model from Hugging Face. It sends
// nothing but the names of the model's files.
package modelfetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"cortex/internal/embed"
)

// lockFile keeps two processes from downloading at once. It also marks the
// folder as one that Fetch filled, whose files it may therefore replace.
const lockFile = ".cortex-download.lock"

// Fetch puts the model's files in folder, each checked against its pinned
// SHA-256, and tells progress what it does. With all of them there it is silent
// and uses no network. An interrupted download resumes.
//
// HF_ENDPOINT names a mirror, and the usual proxy variables apply.
func Fetch(ctx context.Context, spec embed.Spec, folder string, progress io.Writer) error {
	if err := fetch(ctx, spec, folder, cmp.Or(progress, io.Discard), stallTimeout); err != nil {
		return fmt.Errorf("download the model %s: %w", spec.Name, err)
	}
	return nil
}

func fetch(ctx context.Context, spec embed.Spec, folder string, progress io.Writer, stall time.Duration) error {
	if files, err := wanted(spec, folder); err != nil || len(files) == 0 {
		return err
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" {
		return errors.New("HF_ENDPOINT is not an address such as https://huggingface.co")
	}
	lock, err := lockFolder(ctx, folder, progress)
	if err != nil {
		return err
	}
	defer lock.Close()

	// Another process may have done the work in the meantime.
	files, err := wanted(spec, folder)
	if err != nil || len(files) == 0 {
		return err
	}
	m := newMeter(progress, files)
	defer m.endLine()
	fmt.Fprintf(progress, "Downloading the embedding model %s (%s, once) from %s to %s\n", spec.Name, megabytes(m.total), endpoint.Host, folder)
	for _, file := range files {
		d := download{file, endpoint.JoinPath(spec.Repo, "resolve", "main", file.Name), filepath.Join(folder, file.Name), m, stall}
		if err := d.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	m.endLine()
	fmt.Fprintln(progress, "The model is downloaded, and its checksums match.")
	return nil
}

// wanted lists the files that are absent or damaged.
func wanted(spec embed.Spec, folder string) (files []embed.File, err error) {
	for _, file := range spec.Files {
		path := filepath.Join(folder, file.Name)
		sum, err := checksum(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case sum == file.SHA256:
			continue
		case !filledByFetch(spec, folder):
			return nil, fmt.Errorf("%s does not have the published SHA-256 checksum: delete it to download it again, or set CORTEX_MODEL_DIR to another folder", path)
		}
		files = append(files, file)
	}
	return files, nil
}

func filledByFetch(spec embed.Spec, folder string) bool {
	_, err := os.Stat(filepath.Join(folder, lockFile))
	return err == nil || folder == embed.Locate(spec, "")
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

func lockFolder(ctx context.Context, folder string, progress io.Writer) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(folder, lockFile))
	locked, err := false, os.MkdirAll(folder, 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: set CORTEX_MODEL_DIR to a folder that you can write to", err)
	}
	if !locked {
		fmt.Fprintln(progress, "Waiting for another process that is downloading the embedding model.")
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return lock, err
}
