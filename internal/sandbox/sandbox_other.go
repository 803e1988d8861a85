//go:build !linux || !(amd64 || arm64)

package sandbox

// Supported reports whether [DenyNetwork] has an effect on this system.
const Supported = false

// DenyNetwork does nothing on this system.
func DenyNetwork() error { return nil }
