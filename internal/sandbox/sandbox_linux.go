//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Supported reports whether [DenyNetwork] has an effect on this system.
const Supported = true

// DenyNetwork has the kernel refuse this process, for good, every socket but a
// Unix one, which the keychain needs. The refusal is EACCES.
func DenyNetwork() error {
	const (
		numberAt, architectureAt, familyAt = 0, 4, 16 // in struct seccomp_data
		x32Bit                             = 0x40000000

		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAbove = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K
	)
	architecture := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		architecture = unix.AUDIT_ARCH_AARCH64
	}
	// Jt and Jf count the instructions to skip. Calls in another architecture's
	// numbering and io_uring are other ways to a socket.
	filter := []unix.SockFilter{
		{Code: load, K: architectureAt},
		{Code: ifEqual, K: architecture, Jf: 7},
		{Code: load, K: numberAt},
		{Code: ifAbove, K: x32Bit, Jt: 5},
		{Code: ifEqual, K: unix.SYS_IO_URING_SETUP, Jt: 4},
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 2},
		{Code: load, K: familyAt},
		{Code: ifEqual, K: unix.AF_UNIX, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	runtime.LockOSThread() // both calls must come from one thread
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("have the kernel deny network access: %w", err)
	}
	// Without SPEC_ALLOW, some kernels slow the whole process against an attack
	// that needs it to run untrusted code.
	const flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("have the kernel deny network access: %w", errno)
	} else if thread != 0 {
		return fmt.Errorf("have the kernel deny network access: thread %d did not take the filter", thread)
	}
	return nil
}
