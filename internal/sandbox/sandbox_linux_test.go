package sandbox

import (
	"errors"
	"sync"
	"syscall"
	"testing"
)

// The filter cannot be taken off again, so this is the package's only test.
func TestDenyNetwork(t *testing.T) {
	if !Supported {
		t.Skip("not on this architecture")
	}
	socket := func(family int) error {
		fd, err := syscall.Socket(family, syscall.SOCK_DGRAM, 0)
		if err == nil {
			syscall.Close(fd)
		}
		return err
	}
	if err := errors.Join(socket(syscall.AF_INET), DenyNetwork(), socket(syscall.AF_UNIX)); err != nil {
		t.Fatal(err)
	}
	var threads sync.WaitGroup
	for range 16 {
		threads.Go(func() {
			for _, family := range []int{syscall.AF_INET, syscall.AF_INET6, syscall.AF_PACKET} {
				if err := socket(family); !errors.Is(err, syscall.EACCES) {
					t.Errorf("family %d: %v", family, err)
				}
			}
		})
	}
	threads.Wait()
}
