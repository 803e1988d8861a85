//go:build !unix

package pgtest

import "os/exec"

// Only on Unix does the server need another user than ourselves.
type owner struct{}

func giveAway(string) (owner, error) { return owner{}, nil }

func (owner) runs(*exec.Cmd) {}
