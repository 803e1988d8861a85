package embed

import (
	"os"
	"syscall"
	"unsafe"
)

// mapFile maps a file for reading. The mapping outlives the file's closing.
func mapFile(file *os.File, size int) (data []byte, unmap func() error, err error) {
	mapping, err := syscall.CreateFileMapping(syscall.Handle(file.Fd()), nil, syscall.PAGE_READONLY, 0, 0, nil)
	if err != nil {
		return nil, nil, err
	}
	defer syscall.CloseHandle(mapping)
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_READ, 0, 0, uintptr(size))
	if err != nil {
		return nil, nil, err
	}
	start := *(**byte)(unsafe.Pointer(&address))
	return unsafe.Slice(start, size), func() error { return syscall.UnmapViewOfFile(address) }, nil
}
