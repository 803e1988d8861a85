//go:build unix

package wipe

import (
	"os"
	"syscall"
)

func restart(self string) error { return syscall.Exec(self, os.Args, os.Environ()) }

// ForbidCoreDumps keeps a crash from writing this process's RAM to disk.
func ForbidCoreDumps() error {
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		return err
	}
	return forbidInspection()
}
