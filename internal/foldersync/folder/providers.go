package folder

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A Provider is a cloud drive that is set up on this computer.
type Provider struct {
	Key   string // icloud, gdrive, onedrive or dropbox
	Label string
	Root  string
}

// Providers returns the cloud drives that it finds, the preferred one first.
func Providers() []Provider {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	return detect(runtime.GOOS, home, os.Getenv)
}

// ProviderOf returns the label of the drive that holds the folder.
func (f Folder) ProviderOf() string {
	for _, p := range Providers() {
		if strings.HasPrefix(string(f), p.Root+string(filepath.Separator)) {
			return p.Label
		}
	}
	return "Custom"
}

func detect(system, home string, getenv func(string) string) []Provider {
	in := func(parts ...string) string { return filepath.Join(append([]string{home}, parts...)...) }
	accounts := func(prefix string) []string { return withPrefix(in("Library", "CloudStorage"), prefix) }

	var google []string
	for _, account := range accounts("GoogleDrive-") {
		google = append(google, filepath.Join(account, "My Drive"))
	}
	google = append(google, in("My Drive"), in("Google Drive", "My Drive"), in("Google Drive"), in("GoogleDrive"))
	if system == "windows" {
		google = append(google, `G:\My Drive`)
	}
	var found []Provider
	for _, drive := range []struct {
		key, label string
		roots      []string
	}{
		{"gdrive", "Google Drive", google},
		{"onedrive", "OneDrive", append(accounts("OneDrive-"), getenv("OneDriveConsumer"), getenv("OneDrive"), getenv("OneDriveCommercial"), in("OneDrive"))},
		{"dropbox", "Dropbox", slices.Concat(dropboxRoots(in(".dropbox"), filepath.Join(getenv("LOCALAPPDATA"), "Dropbox"), filepath.Join(getenv("APPDATA"), "Dropbox")),
			accounts("Dropbox"), []string{in("Dropbox")})},
		{"icloud", "iCloud Drive", []string{in("Library", "Mobile Documents", "com~apple~CloudDocs"), in("iCloudDrive")}},
	} {
		// A drive often has a link in the home folder too, so only its first root counts.
		if i := slices.IndexFunc(drive.roots, isDir); i >= 0 {
			found = append(found, Provider{drive.key, drive.label, drive.roots[i]})
		}
	}
	return found
}

// dropboxRoots reads info.json, where Dropbox records a folder that was moved.
func dropboxRoots(settingsDirs ...string) []string {
	var roots []string
	for _, dir := range settingsDirs {
		var info struct{ Personal, Business struct{ Path string } }
		if !filepath.IsAbs(dir) {
			continue
		}
		if data, err := os.ReadFile(filepath.Join(dir, "info.json")); err == nil && json.Unmarshal(data, &info) == nil {
			roots = append(roots, info.Personal.Path, info.Business.Path)
		}
	}
	return roots
}

func withPrefix(dir, prefix string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir) // absent on most computers
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
