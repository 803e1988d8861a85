// Package project names the namespace that belongs to a Git repository. It
// reads the .git entries itself, since a prompt hook cannot afford to run git.
package project

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Namespace returns the namespace of the repository that holds dir, such as
// "repo:site-3fa9c1d27b04", or "" if dir is in none. Worktrees have the
// namespace of their repository; two folders of the same name do not share one.
func Namespace(dir string) string {
	if dir == "" {
		return ""
	}
	// A home folder under Git holds dotfiles. It is not the project of
	// everything below it.
	home, _ := os.UserHomeDir()
	if home != "" {
		home = realPath(home)
	}
	for dir = realPath(dir); dir != home; dir = filepath.Dir(dir) {
		if gitDir, ok := commonDir(dir); ok {
			return name(gitDir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// commonDir returns the Git folder that the work tree at dir shares with its
// other worktrees. See gitrepository-layout(5).
func commonDir(dir string) (string, bool) {
	gitDir := filepath.Join(dir, ".git")
	if _, err := os.Stat(gitDir); err != nil {
		return "", false
	}
	gitDir = follow(gitDir, "gitdir: ", gitDir)
	return follow(filepath.Join(gitDir, "commondir"), "", gitDir), true
}

// follow returns the path that file holds after prefix, or else fallback.
func follow(file, prefix, fallback string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return realPath(fallback)
	}
	f, err := os.Open(file)
	if err != nil {
		return realPath(fallback)
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, 32<<10))
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok || target == "" {
		return realPath(fallback)
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return realPath(target)
}

func name(gitDir string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" { // where paths ignore case
		gitDir = strings.ToLower(gitDir)
	}
	folder := filepath.Base(gitDir)
	if strings.HasPrefix(folder, ".") {
		folder = filepath.Base(filepath.Dir(gitDir))
	}
	sum := sha256.Sum256([]byte(gitDir))
	return fmt.Sprintf("repo:%s-%x", strings.ToValidUTF8(strings.TrimSuffix(folder, ".git"), "_"), sum[:6])
}

// realPath resolves links where the path exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
