package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"cortex/internal/plain"
)

func init() { register(groupCare, infoCommand) }

// An outlet is one way in which data can leave the device.
type outlet struct {
	Name   string `json:"name"`
	Active bool   `json:"active"`
	Sends  string `json:"sends"` // what leaves, or what would once it is set up
	To     string `json:"to,omitempty"`
}

type installation struct {
	Version   string   `json:"version"`
	Offline   bool     `json:"offline_build"`
	Archive   string   `json:"archive"`
	Encrypted bool     `json:"encrypted"`
	Model     string   `json:"model,omitempty"`
	ModelDir  string   `json:"model_dir,omitempty"`
	Outlets   []outlet `json:"can_send"`
}

func infoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "info",
		Short: "Show where things are kept, and all that can leave this device",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			archive, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			info := installation{Version: buildVersion(), Offline: offline, Archive: archive.Path(), Encrypted: archive.Encrypted()}
			info.Outlets = []outlet{{
				Name: "AI clients", Active: true, To: "the programs that you connect, and through them their model providers",
				Sends: "the memories that they recall, Private ones too; capabilities.json and `mcp --namespace` limit that",
			}}
			if spec, folder, err := a.model(); err == nil && !a.options().NoEmbeddings {
				info.Model, info.ModelDir = spec.Name, folder
				if !offline {
					info.Outlets = append(info.Outlets, outlet{
						Name: "model download", Active: a.modelMissing(), Sends: "one request for each of the model's files, and no memory",
						To: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
					})
				}
			}
			for _, list := range outlets {
				more, err := list(cmd.Context(), a, archive)
				if err != nil {
					return err
				}
				info.Outlets = append(info.Outlets, more...)
			}
			return a.print(info, func() { showInstallation(a, info) })
		},
	}
}

func showInstallation(a *app, info installation) {
	state := "not encrypted; `cortex encrypt` does that"
	if info.Encrypted {
		state = "encrypted"
	}
	a.printf("version  %s\narchive  %s (%s)\n", info.Version, info.Archive, state)
	if info.Model == "" {
		a.printf("model    off\n")
	} else {
		a.printf("model    %s in %s\n", info.Model, info.ModelDir)
	}
	a.printf("\nWhat can leave this device (there is no telemetry):\n")
	for _, o := range info.Outlets {
		status := "off"
		if o.Active {
			status = "on"
		}
		a.printf("\n  %s: %s\n    sends  %s\n", o.Name, status, plain.Line(o.Sends))
		if o.To != "" {
			a.printf("    to     %s\n", plain.Line(o.To))
		}
	}
}
