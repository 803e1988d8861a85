package wipe

import (
	"os"
	"os/exec"
	"os/signal"
)

// restart runs the program as a child, since Windows cannot replace a process.
func restart(self string) error {
	child := exec.Command(self, os.Args[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the child gets it too
	if err := child.Run(); child.ProcessState == nil {
		return err
	}
	os.Exit(child.ProcessState.ExitCode())
	return nil
}

// ForbidCoreDumps has nothing to do: the Go runtime already turns Windows
// Error Reporting's dumps off.
func ForbidCoreDumps() error { return nil }
