package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/embed"
	"cortex/internal/ops"
	"cortex/internal/plain"
)

func init() { register(groupCare, doctorCommand) }

// A finding is one thing that `cortex doctor` looked at.
type finding struct {
	Check  string `json:"check"` // "sync", "model"
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"` // what to do about it
}

func doctorCommand(a *app) *cobra.Command {
	var rebuild bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the archive, mend what is derived, and salvage a damaged one",
		Long: `Check the archive's integrity, permissions, model, index, sync and sharing.

A damaged index is rebuilt. What can be read of a damaged archive is copied into
a new file beside it; the damaged one is left as it is.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings, err := examine(cmd.Context(), a, rebuild)
			if err != nil {
				return err
			}
			healthy := !slices.ContainsFunc(findings, func(f finding) bool { return !f.OK })
			if err := a.print(map[string]any{"ok": healthy, "findings": findings}, func() { showFindings(a, findings) }); err != nil || healthy {
				return err
			}
			return errors.New("something needs your attention")
		},
	}
	cmd.Flags().BoolVar(&rebuild, "rebuild", false, "make the index, the vectors and the facts again, even if they look sound")
	return cmd
}

func showFindings(a *app, findings []finding) {
	for _, f := range findings {
		verdict := "ok"
		if !f.OK {
			verdict = "PROBLEM"
		}
		a.printf("%-8s%-13s%s\n", verdict, f.Check, plain.Line(f.Detail))
		if f.Remedy != "" {
			a.printf("%21s%s\n", "", plain.Line(f.Remedy))
		}
	}
}

func examine(ctx context.Context, a *app, rebuild bool) ([]finding, error) {
	var checkup cortex.Checkup
	archive, err := a.open(ctx)
	if err == nil {
		checkup = archive.Check(ctx)
		err = checkup.File
	}
	if errors.Is(err, cortex.ErrDamaged) {
		return []finding{salvage(ctx, a)}, nil
	} else if err != nil {
		return nil, err
	}
	findings := []finding{{Check: "integrity", OK: true, Detail: "every page of " + archive.Path() + " is sound"}}
	if checkup.ErasureOwed {
		findings = append(findings, finding{Check: "erasure", Detail: "forgotten text is still on disk, because another program is reading the archive",
			Remedy: "Close that program and run `cortex doctor` again."})
	}
	findings = append(findings, checkIndex(ctx, archive, checkup.Index, rebuild), checkModel(ctx, a, archive))
	findings = slices.Concat(findings, checkPermissions(archive.Path()), checkCapabilities(archive.Path()))
	for _, check := range checkups {
		findings = append(findings, check(ctx, a, archive)...)
	}
	return findings, nil
}

func salvage(ctx context.Context, a *app) finding {
	f := finding{Check: "integrity", Detail: "the archive is damaged"}
	err := a.withOptions(func(path string, options cortex.Options) error {
		destination := path + ".salvaged"
		report, err := cortex.Salvage(ctx, path, destination, options)
		if err != nil {
			return err
		}
		f.Detail += fmt.Sprintf("; salvaged %s into %s, and up to %d could not be read", count(report.Memories, "memory", "memories"), destination, report.Lost)
		if len(report.Partial) > 0 {
			f.Detail += "; these records may be incomplete: " + strings.Join(report.Partial, ", ")
		}
		f.Remedy = fmt.Sprintf("Quit your AI clients, move the damaged file and its -wal and -shm files away, and rename the new one to %s. "+
			"Then import your latest backup, and run `cortex sync enable` again if you used sync.", filepath.Base(path))
		return nil
	})
	if err != nil {
		f.Remedy = "It was not salvaged: " + err.Error()
	}
	return f
}

func checkIndex(ctx context.Context, archive *cortex.Archive, damage error, rebuild bool) finding {
	if damage == nil && !rebuild {
		return finding{Check: "index", OK: true, Detail: "it agrees with the memories"}
	}
	if err := archive.Rebuild(ctx); err != nil {
		return finding{Check: "index", Detail: "it could not be rebuilt", Remedy: err.Error()}
	}
	if damage != nil {
		return finding{Check: "index", OK: true, Detail: "it was damaged, and has been rebuilt from the memories"}
	}
	return finding{Check: "index", OK: true, Detail: "it has been rebuilt from the memories"}
}

func checkModel(ctx context.Context, a *app, archive *cortex.Archive) finding {
	if a.options().NoEmbeddings {
		return finding{Check: "model", OK: true, Detail: "embeddings are off, so keywords serve"}
	}
	spec, folder, _ := a.model() // the archive opened, so the name is known
	model, err := embed.Load(spec, folder)
	if err != nil {
		// A model that has yet to be fetched is no fault.
		return finding{Check: "model", OK: errors.Is(err, embed.ErrMissing), Detail: "keywords serve, because " + err.Error(), Remedy: "Run `cortex model pull`."}
	}
	defer model.Close()
	told := false
	if err := archive.Embed(ctx, func(pending int) {
		if !told && pending > 0 {
			a.note("Making the vectors of %s…", count(pending, "memory", "memories"))
			told = true
		}
	}); err != nil {
		return finding{Check: "model", Detail: "some memories lack a vector", Remedy: err.Error()}
	}
	return finding{Check: "model", OK: true, Detail: fmt.Sprintf("%s runs on %s, and every memory has its vector", spec.Name, model.Kernels())}
}

func checkPermissions(archive string) (findings []finding) {
	if runtime.GOOS == "windows" { // where the profile folder's access list does this work
		return nil
	}
	folder := filepath.Dir(archive)
	entries, _ := os.ReadDir(folder) // without the list, the archive alone is checked
	paths := []string{archive}
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); path != archive && strings.HasPrefix(path, archive) {
			paths = append(paths, path)
		}
	}
	if filepath.Base(folder) == ".cortex" { // any other folder is not ours to judge
		paths = append(paths, folder)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			findings = append(findings, finding{Check: "permissions", Detail: fmt.Sprintf("other users have access to %s (mode %04o)", path, info.Mode().Perm()),
				Remedy: fmt.Sprintf("Run `chmod %o` on it.", info.Mode().Perm()&0o700)})
		}
	}
	if findings == nil {
		return []finding{{Check: "permissions", OK: true, Detail: "only you can read the archive's files"}}
	}
	return findings
}

func checkCapabilities(archive string) []finding {
	path, _, err := ops.Grants(archive)
	if err == nil {
		return nil
	}
	return []finding{{Check: "capabilities", Detail: "every tool is refused: " + err.Error(), Remedy: "Mend or remove " + path + "."}}
}
