package gateway_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cortex/internal/cortextest"
	"cortex/internal/disclosure"
)

var racingRecalls = flag.Int("recalls", 2000, "how many recalls TestFence races")

// A fence is a promise that a command has made by returning.
type fence struct {
	revoked  map[string]bool
	switches int // odd while the gateway is off
}

// Recalls race the owner's commands, while the server is killed and restarted.
// A recall that starts after a command has returned must obey it.
func TestFence(t *testing.T) {
	if testing.Short() {
		t.Skip("the gateway runs in another process")
	}
	const items, disclosures = 400, 150
	requests := *racingRecalls / 2
	d, address := cortextest.NewDevice(t), freeAddress(t)
	c := client{t, "http://" + address}
	local, err := disclosure.OpenLocal(t.Context(), d.Archive, disclosure.Options{})
	c.check(err)
	defer local.Close()
	texts := make([]string, items)
	copies := make([]disclosure.Copy, items)
	for i := range texts {
		texts[i] = fmt.Sprint("item", i)
		copies[i].Text = texts[i]
	}
	var ids []string
	c.check(local.Update(t.Context(), func(tx *disclosure.Tx) (err error) {
		ids, _, err = tx.Add(copies...)
		return err
	}))
	d.Env = append(d.Env, "CORTEX_GATEWAY_TOKEN="+staticToken)
	serve := []string{"gateway", "serve", "--port", strings.Split(address, ":")[1], "--daily-requests", strconv.Itoa(requests), "--daily-disclosures", strconv.Itoa(disclosures)}
	_, server := d.Start(serve...)
	began := time.Now().UTC().Day()

	var mu sync.Mutex
	now, disclosed, succeeded, obeyed := fence{revoked: map[string]bool{}}, map[string]bool{}, 0, 0
	var answered, target atomic.Int64
	ctx, stop := context.WithCancel(t.Context())
	var assistants sync.WaitGroup
	defer assistants.Wait()
	defer stop()
	for seed := range uint64(8) {
		assistants.Go(func() {
			for rng := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; {
				// Half of the calls ask for the item that is being revoked.
				text := texts[[]int{rng.IntN(items), int(target.Load())}[rng.IntN(2)]]
				mu.Lock()
				revoked, switches := now.revoked[text], now.switches
				mu.Unlock()
				r, err := c.try("POST", "/mcp", toolCall("recall_memory", object{"query": text}), "Authorization", "Bearer "+staticToken, "Content-Type", "application/json")
				if err != nil {
					time.Sleep(time.Millisecond) // the server is down
					continue
				}
				answered.Add(1)
				got := r.recalled()
				mu.Lock()
				off := switches%2 == 1 && switches == now.switches
				if revoked && len(got) > 0 || off && got != nil {
					t.Errorf("%q came after the fence (revoked %v, off %v)", got, revoked, off)
				}
				for _, text := range got {
					disclosed[text] = true
				}
				succeeded, obeyed = succeeded+count(got != nil), obeyed+count(revoked || off)
				mu.Unlock()
			}
		})
	}
	locked := func(change func()) {
		mu.Lock()
		defer mu.Unlock()
		change()
	}
	await := func(calls int64) {
		for goal := answered.Load() + calls; answered.Load() < goal; {
			time.Sleep(time.Millisecond)
		}
	}
	round := 0
	for ; answered.Load() < int64(*racingRecalls); round++ {
		target.Store(int64(round % items))
		d.Try("", "gateway", "revoke", ids[round%items])
		locked(func() { now.revoked[texts[round%items]] = true })
		await(20)
		switch round % 3 {
		case 1:
			d.Run("gateway", "off")
			locked(func() { now.switches++ })
			await(20)
			locked(func() { now.switches++ })
			d.Run("gateway", "on")
		case 2:
			_, _ = server.Process.Kill(), server.Wait()
			_, server = d.Start(serve...)
		}
	}
	stop()
	assistants.Wait()

	records, err := disclosure.Read(t.Context(), local.Tenant, func(tx *disclosure.Tx) ([]disclosure.Record, error) { return tx.Audit(time.Time{}) })
	c.check(err)
	for text := range disclosed {
		id := ids[slices.Index(texts, text)]
		if !slices.ContainsFunc(records, func(r disclosure.Record) bool { return slices.Contains(r.Items, id) }) {
			t.Errorf("%s was disclosed with no record", text)
		}
	}
	t.Logf("%d answers in %d rounds: %d behind a fence, %d of %d requests served, %d of %d items disclosed", answered.Load(), round, obeyed, succeeded, requests, len(disclosed), disclosures)
	if time.Now().UTC().Day() == began && (succeeded > requests || len(disclosed) > disclosures) {
		t.Error("a budget was overrun")
	}
	if obeyed == 0 || len(disclosed) < disclosures*8/10 {
		t.Error("the fences and budgets were hardly reached")
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
