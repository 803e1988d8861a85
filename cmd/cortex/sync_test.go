package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cortex/internal/cortextest"
)

// Two servers, each with a folder of its own, sync in the background while
// rclone plays the cloud drive.
func TestServersConvergeThroughRclone(t *testing.T) {
	rclone := cortextest.Program(t, "rclone")
	t.Parallel()
	laptop, desktop := cortextest.NewDevice(t), cortextest.NewDevice(t)
	folders, state := [2]string{t.TempDir(), t.TempDir()}, t.TempDir()
	carry := func(flags ...string) {
		args := []string{"bisync", folders[0], folders[1], "--workdir", state, "--config", filepath.Join(state, "none"), "--force"}
		// A run that meets a file being replaced fails, and asks for a fresh start.
		if exec.Command(rclone, append(args, flags...)...).Run() != nil {
			_ = exec.Command(rclone, append(args, "--resync")...).Run()
		}
	}
	for i, d := range []*cortextest.Device{laptop, desktop} {
		d.Env = append(d.Env, "CORTEX_SYNC_PASSPHRASE=gravel tulip anchor mosaic lantern 48")
		if out := d.Run("sync", "enable", "--folder", folders[i]); i == 0 && !strings.Contains(out, "Nothing is shared yet") {
			t.Errorf("sync enable said: %s", out)
		}
		carry("--resync")
	}
	left, right := laptop.MCP(), desktop.MCP()
	converge := func(want ...string) {
		t.Helper()
		var got [2][]string
		for deadline := time.Now().Add(90 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
			carry()
			got = [2][]string{slices.Sorted(slices.Values(left.Search("shared"))), slices.Sorted(slices.Values(right.Search("shared")))}
			if slices.Equal(got[0], want) && slices.Equal(got[1], want) {
				return
			}
		}
		t.Fatalf("got %q, want %q on both", got, want)
	}
	var first, second struct{ ID string }
	left.Save("a private note")
	left.Call(&first, "memory_ingest", cortextest.Args{"text": "shared by the laptop", "privacy": "shared"})
	right.Call(&second, "memory_ingest", cortextest.Args{"text": "shared by the desktop", "privacy": "public"})
	converge("shared by the desktop", "shared by the laptop")

	right.Call(nil, "memory_update", cortextest.Args{"id": first.ID, "text": "shared, and edited"})
	laptop.Run("forget", second.ID)
	laptop.Run("sync", "rotate")
	converge("shared, and edited")
	if found := right.Search("private note"); found != nil {
		t.Errorf("the desktop has %q", found)
	}
}

// Dropping a scope erases its memories from the device.
func TestAModelCannotChangeScopes(t *testing.T) {
	d := cortextest.NewDevice(t)
	d.Env = append(d.Env, "CORTEX_SYNC_PASSPHRASE=gravel tulip anchor mosaic lantern 48")
	d.Run("sync", "enable", "--folder", t.TempDir(), "--scope", "health")
	if _, err := d.MCP().Try("sync_enable", cortextest.Args{"scopes": []string{}}); err == nil || !strings.Contains(d.Run("sync"), "health") {
		t.Errorf("got %v", err)
	}
	if status := d.MCP("--namespace", "work").Call(nil, "sync_status", nil); strings.Contains(status, "health") {
		t.Errorf("a confined session is told %s", status)
	}
}
