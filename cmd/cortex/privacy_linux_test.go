package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"cortex/internal/cortextest"
)

// dump returns all of a process's writable memory.
func dump(t *testing.T, pid int) []byte {
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	cortextest.Need(t, err == nil, "root, to read a process that forbids inspection")
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	check(t, err)
	defer memory.Close()
	var all bytes.Buffer
	for line := range strings.Lines(string(maps)) {
		var start, end int64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err == nil && strings.HasPrefix(access, "rw") {
			_, _ = all.ReadFrom(io.NewSectionReader(memory, start, end-start)) // a region may be gone by now
		}
	}
	return all.Bytes()
}

func TestIdleServerHoldsNoText(t *testing.T) {
	t.Parallel()
	cortextest.Need(t, os.Geteuid() == 0, "root, to read a process that forbids inspection")
	const word, archivePhrase, syncPhrase = "quillfeather", "plum orbit saddle fjord 71", "gravel tulip anchor mosaic lantern 48"
	for _, wiping := range []bool{true, false} {
		t.Run(fmt.Sprint("wiping=", wiping), func(t *testing.T) {
			t.Parallel()
			d := cortextest.NewDevice(t).WithModel()
			for variable, phrase := range map[string]string{"CORTEX_DB_PASSPHRASE_FILE": archivePhrase, "CORTEX_SYNC_PASSPHRASE_FILE": syncPhrase} {
				check(t, os.WriteFile(filepath.Join(d.Home, variable), []byte(phrase+"\n"), 0o600))
				d.Env = append(d.Env, variable+"="+filepath.Join(d.Home, variable))
			}
			if !wiping {
				d.Env = append(d.Env, "GODEBUG=clobberfree=0")
			}
			d.Run("encrypt")
			d.Run("sync", "enable", "--folder", t.TempDir())
			client := d.MCP()
			for i := range 40 {
				text := fmt.Sprintf("I work at %s Labs, in room %d. %s", word, i, strings.Repeat("My "+word+" is blue. ", i*i/4))
				var saved struct{ ID string }
				client.Call(&saved, "memory_ingest", cortextest.Args{"text": text, "privacy": "shared", "conversation": "c", "speaker": "user"})
				client.Call(nil, "memory_update", cortextest.Args{"id": saved.ID, "text": text + " Really."})
				client.Call(nil, "memory_get", cortextest.Args{"id": saved.ID})
				client.Search("where is the " + word + "?")
			}
			client.Call(nil, "fact_add", cortextest.Args{"subject": "user", "predicate": "owns", "object": word})
			client.Call(nil, "preference_set", cortextest.Args{"key": "pen", "value": word})
			client.Call(nil, "sync_pull", nil)
			awaitStats(t, client, allEmbedded)
			client.Call(nil, "memory_context", cortextest.Args{"query": word})
			client.Save("one last " + word)
			time.Sleep(10 * time.Second)

			ram := dump(t, client.Server.Process.Pid)
			copies := bytes.Count(ram, []byte(word))
			if wiping && copies > 0 {
				for _, at := range regexp.MustCompile(word).FindAllIndex(ram, 10) {
					t.Errorf("one of %d copies of the text is in RAM at %d: %q", copies, at[0], ram[at[0]-40:at[1]+40])
				}
			} else if !wiping && copies == 0 {
				t.Error("no copy is left without wiping, so this test cannot tell whether it works")
			}
			if wiping && (bytes.Contains(ram, []byte(archivePhrase)) || bytes.Contains(ram, []byte(syncPhrase))) {
				t.Error("a passphrase is in RAM")
			}
			t.Logf("%d copies in %d MB", copies, len(ram)>>20)
		})
	}
}

func TestServerConfinesItself(t *testing.T) {
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	proc := func(d *cortextest.Device, file string) string {
		data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", d.MCP().Server.Process.Pid, file))
		check(t, err)
		return string(data)
	}
	filters := regexp.MustCompile(`Seccomp_filters:.*`)
	own, err := os.ReadFile("/proc/self/status")
	check(t, err)
	confined := func(d *cortextest.Device) bool {
		return filters.FindString(proc(d, "status")) != filters.FindString(string(own))
	}

	d := cortextest.NewDevice(t)
	if !confined(d) || !regexp.MustCompile(`core file size +0 +0 `).MatchString(proc(d, "limits")) {
		t.Error("a server with nothing to send kept the network or core dumps")
	}
	d.Env = append(d.Env, "CORTEX_NO_EMBEDDINGS=", "HF_ENDPOINT="+hub.URL)
	if confined(d) {
		t.Error("a server that must fetch the model gave up the network")
	}
	d.Binary = cortextest.Binary(t, "cortex", "offline")
	if !confined(d) {
		t.Error("the offline build kept the network")
	}
}

func TestAnOrdinaryDayOpensNoIPSocket(t *testing.T) {
	strace := cortextest.Program(t, "strace")
	for _, tags := range [][]string{nil, {"offline"}} {
		d := cortextest.NewDevice(t).WithModel()
		d.Binary = cortextest.Binary(t, "cortex", tags...)
		d.Env = append(d.Env, "CORTEX_SYNC_PASSPHRASE=gravel tulip anchor mosaic lantern 48")
		traced := func(stdin string, args ...string) (out string, ip bool, err error) {
			trace := filepath.Join(t.TempDir(), "trace")
			cmd := exec.Command(strace, append([]string{"-f", "-qq", "--seccomp-bpf", "-e", "trace=socket", "-o", trace, d.Binary}, args...)...)
			cmd.Env, cmd.Dir, cmd.Stdin = d.Command().Env, d.Home, strings.NewReader(stdin)
			output, err := cmd.CombinedOutput()
			calls, _ := os.ReadFile(trace)
			return string(output), bytes.Contains(calls, []byte("AF_INET")), err
		}
		var day string
		for _, c := range []struct {
			stdin string
			args  []string
		}{
			{"", []string{"sync", "enable", "--folder", t.TempDir()}},
			{vetNote, []string{"ingest", "-", "-p", "shared"}},
			{"", []string{"search", vetQuestion}},
			{handshake + toolCall(1, "memory_context", nil), []string{"mcp"}},
			{`{"hook_event_name":"UserPromptSubmit","prompt":"how is the puppy?"}`, []string{"hook"}},
			{"", []string{"export", "-o", "backup.jsonl"}},
			{"", []string{"import", "backup.jsonl"}},
			{"", []string{"sync", "now"}},
			{"", []string{"forget", "--channel", "cli", "--yes"}},
			{"", []string{"doctor"}},
			{"", []string{"info"}},
		} {
			out, ip, err := traced(c.stdin, c.args...)
			if day += out; ip || err != nil {
				t.Errorf("cortex %v %v: IP socket %v, %v\n%s", tags, c.args, ip, err, out)
			}
		}
		if strings.Count(day, vetNote) < 3 {
			t.Errorf("cortex %v did not recall by meaning:\n%s", tags, day)
		}

		// The one command that may connect shows that the trace would tell.
		hub := httptest.NewServer(http.NotFoundHandler())
		d.Env = append(d.Env, "CORTEX_MODEL_DIR="+t.TempDir(), "HF_ENDPOINT="+hub.URL)
		if out, ip, _ := traced("", "model", "pull"); ip != (tags == nil) {
			t.Errorf("cortex %v model pull: IP socket %v\n%s", tags, ip, out)
		}
		hub.Close()
	}
}
