package cli

import (
	"crypto/subtle"
	"errors"

	"github.com/spf13/cobra"

	"cortex"
	"cortex/internal/keychain"
	"cortex/internal/secret"
)

// shortPassphrase is the length below which guessing is practical.
const shortPassphrase = 12

func init() { register(groupCare, encryptCommand, decryptCommand) }

type conversion struct {
	Archive   string `json:"archive"`
	Encrypted bool   `json:"encrypted"`
}

func encryptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "encrypt",
		Short: "Encrypt the archive at rest",
		Long: `Encrypt the archive at rest. Quit your AI clients first.

The passphrase comes from CORTEX_DB_PASSPHRASE, or from the file that
CORTEX_DB_PASSPHRASE_FILE names. Otherwise you are asked for one, and it is kept
in the OS keychain. Without it nobody can open the archive, not even you.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := a.path()
			if err != nil {
				return err
			}
			source := archivePassphrase(path)
			passphrase, err := source.FromEnvironment()
			typed := errors.Is(err, keychain.ErrNone)
			if typed {
				passphrase, err = choosePassphrase(source)
			}
			if err != nil {
				return err
			}
			defer passphrase.Destroy()
			if err := cortex.Encrypt(cmd.Context(), path, passphrase.Bytes()); err != nil {
				return err
			}
			if len(passphrase.Bytes()) < shortPassphrase {
				a.note("A passphrase this short can be guessed. To change it, decrypt and encrypt again.")
			}
			if !typed {
				a.note("Your AI clients now need %s or %[1]s_FILE in their environment.", source.Variable)
			} else if err := source.Store(passphrase); err != nil {
				a.note("The passphrase was not stored (%v), so your AI clients need %s_FILE in their environment.", err, source.Variable)
			}
			a.note("The disk may keep traces of the unencrypted file, and so do earlier backups.")
			return a.print(conversion{path, true}, func() { a.printf("Encrypted %s\n", path) })
		},
	}
}

// choosePassphrase asks twice, since a typing error would lock the archive for good.
func choosePassphrase(source keychain.Passphrase) (*secret.Buffer, error) {
	first, err := source.Prompt("Choose a passphrase")
	if err != nil {
		return nil, err
	}
	second, err := source.Prompt("Type it again")
	defer second.Destroy()
	if err != nil || subtle.ConstantTimeCompare(first.Bytes(), second.Bytes()) != 1 {
		first.Destroy()
		return nil, errors.New("the two passphrases differ, so nothing was changed")
	}
	return first, nil
}

func decryptCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "decrypt",
		Short: "Turn an encrypted archive back into a plain SQLite file",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withOptions(func(path string, options cortex.Options) error {
				if err := cortex.Decrypt(cmd.Context(), path, options.Passphrase); err != nil {
					return err
				}
				archivePassphrase(path).Delete()
				return a.print(conversion{path, false}, func() { a.printf("Decrypted %s\n", path) })
			})
		},
	}
}
