package wipe

import "golang.org/x/sys/unix"

// forbidInspection also stops the crash handlers that ignore the size limit on
// core files, and debuggers that do not run as root.
func forbidInspection() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
