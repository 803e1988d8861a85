package cortex_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A package may import only from its own layer and those before it. A name also
// stands for the packages under it, and "." is the library.
var layers = [][]string{
	{"memory", "plain", "safefile", "secret", "wipe", "sandbox", "project", "kernel", "vector", "text", "credential", "sqlfile"},
	{"store", "embed"},
	{"index", "knowledge", "foldersync", "disclosure", "importer"},
	{"rank"},
	{"."},
	{"keychain", "ops", "hook", "setup"},
	{"mcpserver"},
	{"modelfetch", "web", "oauth", "gateway", "cloud", "cloudclient", "muse"},
	{"cli"},
	{"cortextest", "pgtest", "cloud/cloudtest"},
}

// What faces the internet must have no way to open an archive.
var withoutArchive = []string{"oauth", "gateway", "cloud"}

func TestImportsPointOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, ".", "./internal/...").Output()
	noError(t, err)
	layerOf := func(path string) (name string, layer int) {
		name, _ = strings.CutPrefix(path, "cortex/internal/")
		if path == "cortex" {
			name = "."
		}
		for _, name := range []string{name, strings.Split(name, "/")[0]} {
			if layer = slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, name) }); layer >= 0 {
				return name, layer
			}
		}
		return name, -1
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name, own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, path := range paths[1:] {
			if path != "cortex" && !strings.HasPrefix(path, "cortex/") {
				continue
			}
			if imported, layer := layerOf(path); layer > own || imported == "store" && slices.Contains(withoutArchive, name) {
				t.Errorf("%s depends on %s", paths[0], path)
			}
		}
	}
}
