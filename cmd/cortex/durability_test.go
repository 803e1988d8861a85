package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"cortex"
	"cortex/internal/cortextest"
)

var full = flag.Bool("full", false, "run the randomized tests at their full size")

// rounds returns how often a randomized test repeats.
func rounds(usual, whenFull int) int {
	switch {
	case *full:
		return whenFull
	case testing.Short():
		return usual/4 + 1
	}
	return usual
}

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}` + "\n"

func toolCall(id int, tool string, arguments cortextest.Args) string {
	line, _ := json.Marshal(cortextest.Args{"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": cortextest.Args{"name": tool, "arguments": arguments}})
	return string(line) + "\n"
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stored opens the archive, checks it for damage and returns its ids.
func stored(t *testing.T, path, passphrase string) map[string]bool {
	t.Helper()
	archive, err := cortex.Open(t.Context(), path, cortex.Options{NoEmbeddings: true, Passphrase: func() ([]byte, error) { return []byte(passphrase), nil }})
	check(t, err)
	defer archive.Close()
	if c := archive.Check(t.Context()); c.File != nil || c.Index != nil {
		t.Fatalf("the archive is damaged: %+v", c)
	}
	memories, err := archive.List(t.Context(), cortex.Filter{}, cortex.Page{Limit: 1 << 30})
	check(t, err)
	ids := map[string]bool{}
	for _, m := range memories {
		ids[m.ID] = true
	}
	return ids
}

func TestEightProcessesOnAnEmptyFolder(t *testing.T) {
	const processes, each = 8, 200
	for _, passphrase := range []string{"", "plum orbit saddle fjord"} {
		d := cortextest.NewDevice(t)
		if passphrase != "" {
			d.Env = append(d.Env, "CORTEX_DB_PASSPHRASE="+passphrase)
			d.Run("encrypt")
		}
		var running sync.WaitGroup
		for p := range processes {
			input := handshake
			for i := range each {
				word := fmt.Sprintf("p%dn%d", p, i)
				input += toolCall(2*i+1, "memory_ingest", cortextest.Args{"text": word}) + toolCall(2*i+2, "memory_search", cortextest.Args{"query": word})
			}
			running.Go(func() {
				outcome := d.Try(input, "mcp")
				if outcome.Status != 0 || strings.Count(outcome.Stdout, `"status":"stored"`) != each ||
					strings.Contains(outcome.Stdout, `"total":0`) || strings.Contains(outcome.Stdout, "isError") {
					t.Errorf("process %d: %.2000v", p, outcome)
				}
			})
		}
		running.Wait()
		if n := len(stored(t, d.Archive, passphrase)); n != processes*each {
			t.Errorf("%d memories, want %d", n, processes*each)
		}
	}
}

func TestSearchSeesOtherProcessesWrites(t *testing.T) {
	d := cortextest.NewDevice(t)
	clients := []*cortextest.Client{d.MCP(), d.MCP()}
	for i := range 600 { // past the point where the index packs
		word := fmt.Sprintf("word%d", i)
		clients[i%2].Save(word)
		if found := clients[1-i%2].Search(word); len(found) == 0 || found[0] != word {
			t.Fatalf("%s found %q", word, found)
		}
	}
}

func TestKillsLoseNoAcknowledgedWrite(t *testing.T) {
	d := cortextest.NewDevice(t)
	random := rand.New(rand.NewPCG(3, 4))
	var acknowledged []string
	for round := range rounds(30, 200) {
		server := d.Command("mcp")
		in, _ := server.StdinPipe()
		out, _ := server.StdoutPipe()
		check(t, server.Start())
		go func() {
			_, err := io.WriteString(in, handshake)
			for i := 1; err == nil; i++ {
				items := make([]cortextest.Args, 1+i%3)
				for j := range items {
					items[j] = cortextest.Args{"text": fmt.Sprintf("round %d, call %d, item %d", round, i, j)}
				}
				_, err = io.WriteString(in, toolCall(i, "memory_ingest_batch", cortextest.Args{"items": items}))
			}
		}()
		// The first kills come during start-up, while the archive is being made.
		killAfter, delay := random.IntN(40), time.Duration(random.IntN(2000))*time.Microsecond
		if round < 5 {
			killAfter = -1
			time.AfterFunc(10*delay, func() { _ = server.Process.Kill() })
		}
		for replies := bufio.NewScanner(out); replies.Scan(); killAfter-- {
			var reply struct {
				Result struct{ StructuredContent struct{ IDs []string } }
			}
			if json.Unmarshal(replies.Bytes(), &reply) == nil {
				acknowledged = append(acknowledged, reply.Result.StructuredContent.IDs...)
			}
			if killAfter == 0 {
				time.AfterFunc(delay, func() { _ = server.Process.Kill() })
			}
		}
		_ = server.Wait()
		ids := stored(t, d.Archive, "")
		for _, id := range acknowledged {
			if !ids[id] {
				t.Fatalf("round %d lost %s", round, id)
			}
		}
	}
	if len(acknowledged) == 0 {
		t.Error("no write was acknowledged")
	}
	t.Logf("%d acknowledged writes", len(acknowledged))
}

func TestKilledConversionLeavesOneWholeArchive(t *testing.T) {
	const passphrase = "plum orbit saddle fjord"
	d := cortextest.NewDevice(t)
	d.Env = append(d.Env, "CORTEX_DB_PASSPHRASE="+passphrase)
	items := make([]cortextest.Args, 500)
	for i := range items {
		items[i] = cortextest.Args{"text": fmt.Sprint("violet-heron ", i, strings.Repeat(" filler", 1000))}
	}
	d.Try(handshake+toolCall(1, "memory_ingest_batch", cortextest.Args{"items": items}), "mcp")
	encrypted := func() bool {
		var info struct{ Encrypted bool }
		d.JSON(&info, "info")
		return info.Encrypted
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range rounds(6, 60) {
		conversion := d.Command(map[bool]string{false: "encrypt", true: "decrypt"}[encrypted()])
		check(t, conversion.Start())
		// Most of the time goes to the key, so wait for the copying to begin.
		for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
			if _, err := os.Stat(d.Archive + ".next"); err == nil {
				break
			}
		}
		time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
		_ = conversion.Process.Kill()
		_ = conversion.Wait()
		if n := len(stored(t, d.Archive, passphrase)); n != len(items) {
			t.Fatalf("%d memories, want %d", n, len(items))
		}
		if files := cortextest.FilesHolding(t, filepath.Dir(d.Archive), "violet-heron"); encrypted() == (files != nil) {
			t.Fatalf("encrypted is %v, and the text is in %v", encrypted(), files)
		}
	}
}
