package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cortex/internal/cortextest"
)

func TestFullAndReadOnlyDisks(t *testing.T) {
	d := cortextest.NewDevice(t)
	disk := filepath.Dir(d.Archive)
	check(t, os.Mkdir(disk, 0o700))
	mount := func(flags uintptr, options string) error {
		return syscall.Mount("tmpfs", disk, "tmpfs", flags, options)
	}
	cortextest.Need(t, mount(0, "size=1m") == nil, "the right to mount a small disk")
	defer func() { check(t, syscall.Unmount(disk, 0)) }()

	server := d.MCP()
	var err error
	saved := -1
	for ; err == nil; saved++ {
		_, err = server.Try("memory_ingest", cortextest.Args{"text": fmt.Sprint("ledger ", saved, strings.Repeat(" entry", 2000))})
	}
	if !strings.Contains(err.Error(), "is full; free some space") || saved == 0 || len(server.Search("ledger")) == 0 {
		t.Errorf("after %d saves: %v", saved, err)
	}
	check(t, mount(syscall.MS_REMOUNT, "size=8m"))
	server.Save("there is room again")
	check(t, server.Close())
	if n := len(stored(t, d.Archive, "")); n != saved+1 {
		t.Errorf("%d memories, want %d", n, saved+1)
	}

	check(t, mount(syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	if outcome := d.Try("", "ingest", "x"); outcome.Status != 1 || !strings.Contains(outcome.Stderr, "read-only; make both writable") {
		t.Error(outcome)
	}
}
