//go:build unix

package embed

import (
	"os"
	"syscall"
)

// mapFile maps a file for reading. The mapping outlives the file's closing.
func mapFile(file *os.File, size int) (data []byte, unmap func() error, err error) {
	data, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	return data, func() error { return syscall.Munmap(data) }, err
}
