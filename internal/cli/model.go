package cli

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"cortex/internal/embed"
)

func init() { register(groupCare, modelCommand) }

// model returns the embedding model that the environment names, and its folder.
func (a *app) model() (spec embed.Spec, folder string, err error) {
	options := a.options()
	if spec, err = embed.Lookup(options.Model); err != nil {
		return spec, "", err
	}
	return spec, embed.Locate(spec, options.ModelDir), nil
}

// modelMissing reports whether a model is wanted and has yet to be fetched.
func (a *app) modelMissing() bool {
	spec, folder, err := a.model()
	return err == nil && !a.options().NoEmbeddings && slices.ContainsFunc(spec.Files, func(f embed.File) bool {
		_, err := os.Stat(filepath.Join(folder, f.Name))
		return err != nil
	})
}

func modelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "model", Short: "Fetch the model that searches by meaning"}
	cmd.AddCommand(&cobra.Command{
		Use:   "pull",
		Short: "Download the embedding model from Hugging Face, once",
		Example: `  cortex model pull
  CORTEX_MODEL=multilingual cortex model pull`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			spec, folder, err := a.model()
			if err != nil {
				return err
			}
			if err := fetchModel(cmd.Context(), a, spec, folder); err != nil {
				return err
			}
			model, err := embed.Load(spec, folder) // quantises it now, not at the first search
			if err != nil {
				return err
			}
			defer model.Close()
			result := map[string]string{"model": spec.Name, "folder": folder, "status": "ready"}
			return a.print(result, func() { a.printf("%s is ready in %s\n", spec.Name, folder) })
		},
	})
	return cmd
}
