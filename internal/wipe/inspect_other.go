//go:build unix && !linux

package wipe

func forbidInspection() error { return nil }
