package embed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The files of a model's folder, named as Hugging Face names them.
const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"
)

// A Spec says where a model comes from and how it is meant to be used.
type Spec struct {
	Name  string
	Repo  string // on Hugging Face
	Dim   int
	Files []File

	Multilingual bool // trained on more than English
	MaxTokens    int  // a longer query is cut here
	ChunkTokens  int  // the most that one chunk of a passage holds
}

// A File is one of a model's files as published.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

func defaultSpec() Spec {
	return Spec{
		Name: "all-MiniLM-L6-v2",
		Repo: "sentence-transformers/all-MiniLM-L6-v2",
		Dim:  384,
		Files: []File{
			{configFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
			{tokenizerFile, 466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
			{weightsFile, 90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
		},
		MaxTokens:   256,
		ChunkTokens: 128,
	}
}

func multilingualSpec() Spec {
	return Spec{
		Name: "paraphrase-multilingual-MiniLM-L12-v2",
		Repo: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
		Dim:  384,
		Files: []File{
			{configFile, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"},
			{tokenizerFile, 9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
			{weightsFile, 470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
		},
		Multilingual: true,
		MaxTokens:    128,
		ChunkTokens:  128,
	}
}

// Lookup returns the model that a user's setting names: "" or "default",
// "multilingual", or the full name of either.
func Lookup(name string) (Spec, error) {
	english, multilingual := defaultSpec(), multilingualSpec()
	switch name {
	case "", "default", english.Name, english.Repo:
		return english, nil
	case "multilingual", multilingual.Name, multilingual.Repo:
		return multilingual, nil
	}
	return Spec{}, fmt.Errorf(`unknown model %q: choose "default" or "multilingual"`, name)
}

// Locate returns the folder to load spec from, or to download it to. That is
// dir, the user's choice, unless dir has a folder of the model's name or holds
// the other model. An empty dir means a place in the user's cache folder.
func Locate(spec Spec, dir string) string {
	if dir == "" {
		return filepath.Join(cacheRoot(), "models", spec.Name)
	}
	own := filepath.Join(dir, spec.Name)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	for _, other := range []Spec{defaultSpec(), multilingualSpec()} {
		if other.Name != spec.Name && other.heldBy(dir) {
			return own
		}
	}
	return dir
}

// heldBy reports whether dir holds the model or the start of its download.
func (s Spec) heldBy(dir string) bool {
	return !slices.ContainsFunc(s.Files, func(f File) bool {
		info, err := os.Stat(filepath.Join(dir, f.Name))
		if err != nil {
			return f.Name == configFile
		}
		return info.Size() != f.Size
	})
}

// cacheRoot returns Cortex's part of the user's cache folder. A process without
// a home uses its working folder: in the shared temporary one, another user
// could plant a model.
func cacheRoot() string {
	root, err := os.UserCacheDir()
	if err != nil {
		root = ".cache"
	}
	return filepath.Join(root, "cortex")
}
