// Package keychain finds the passphrases of the cortex command. It is apart
// from the library because the Linux keychain is reached through a socket.
package keychain

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/zalando/go-keyring"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cortex/internal/secret"
)

// service differs from that of the Rust Cortex, whose entries are not ours.
const service = "cortex-memory"

// ErrNone means that no source has the passphrase.
var ErrNone = errors.New("no passphrase")

// A Passphrase names the places where one passphrase may be.
type Passphrase struct {
	Name     string // for people: "sync passphrase"
	Variable string // "CORTEX_SYNC_PASSPHRASE"; with _FILE added, it names a file
	Account  string // its entry in the OS keychain
}

// Find returns the passphrase from the environment, else from the OS keychain,
// else, if prompt is set, from the terminal. The caller destroys it.
func (p Passphrase) Find(prompt bool) (*secret.Buffer, error) {
	if found, err := p.FromEnvironment(); !errors.Is(err, ErrNone) {
		return found, err
	}
	if enabled() {
		// A locked or absent keychain is the same to us as a missing entry.
		if stored, err := keyring.Get(service, p.Account); err == nil {
			return secret.Take([]byte(stored)), nil
		}
	}
	if prompt {
		return p.Prompt("Enter the " + p.Name)
	}
	return nil, p.none()
}

// FromEnvironment returns the passphrase in the variable or in the file that
// its _FILE form names.
func (p Passphrase) FromEnvironment() (*secret.Buffer, error) {
	if value := os.Getenv(p.Variable); value != "" {
		return secret.Take([]byte(value)), nil
	}
	path := os.Getenv(p.Variable + "_FILE")
	if path == "" {
		return nil, p.none()
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the file that %s_FILE names: %w", p.Variable, err)
	}
	defer clear(raw)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	defer clear(text)
	line := bytes.Trim(text, "\r\n")
	if len(line) == 0 {
		return nil, fmt.Errorf("%s is empty; put the %s in it", path, p.Name)
	}
	return secret.Copy(line), nil
}

// Prompt asks for the passphrase on the terminal, without echo.
func (p Passphrase) Prompt(question string) (*secret.Buffer, error) {
	fd := int(os.Stdin.Fd())
	if !term.IsTerminal(fd) {
		return nil, p.none()
	}
	fmt.Fprintf(os.Stderr, "%s: ", question)
	typed, err := term.ReadPassword(fd)
	fmt.Fprintln(os.Stderr)
	if err != nil {
		return nil, fmt.Errorf("read the %s: %w", p.Name, err)
	}
	if len(typed) == 0 {
		return nil, p.none()
	}
	return secret.Take(typed), nil
}

// Store puts the passphrase in the OS keychain.
func (p Passphrase) Store(value *secret.Buffer) error {
	if !enabled() {
		return errors.New("CORTEX_NO_KEYCHAIN is set")
	}
	if err := keyring.Set(service, p.Account, string(value.Bytes())); err != nil {
		return fmt.Errorf("the OS keychain is not available: %w", err)
	}
	return nil
}

// Delete removes the passphrase from the OS keychain, if it is there.
func (p Passphrase) Delete() {
	if enabled() {
		_ = keyring.Delete(service, p.Account) // no keychain, or no entry
	}
}

func (p Passphrase) none() error {
	return fmt.Errorf("%w: put the %s in %s, or in a file named by %[3]s_FILE", ErrNone, p.Name, p.Variable)
}

func enabled() bool {
	off := os.Getenv("CORTEX_NO_KEYCHAIN")
	return off == "" || off == "0"
}
