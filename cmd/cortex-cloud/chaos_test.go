package main

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cortex/internal/cloud/cloudtest"
	"cortex/internal/pgtest"
)

var crashes = flag.Int("crashes", 1, "how often TestChaos crashes PostgreSQL; it kills three replicas each time")

const requestBudget, disclosureBudget, rememberBudget = 40, 4, 3

// A chaos is load on replicas that keep dying. A request may fail at any time,
// and whatever it depended on is then given up; what must hold is that no reply
// that did arrive breaks a promise.
type chaos struct {
	*testing.T
	ctx     context.Context
	service *cloudtest.Service
	db      cloudtest.Database

	mu     sync.Mutex
	counts map[string]int
}

func (c *chaos) count(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

// persist repeats try until it succeeds, and reports false if the test ends first.
func (c *chaos) persist(try func() bool) bool {
	for !try() {
		if c.ctx.Err() != nil {
			return false
		}
		time.Sleep(20 * time.Millisecond)
	}
	return true
}

func (c *chaos) newTenant(texts ...string) (d *cloudtest.Device, a *cloudtest.Assistant, ok bool) {
	ok = c.persist(func() bool {
		var err error
		d = cloudtest.NewDevice(c.service.URL)
		a, err = d.Connect(c.service.Callback, texts...)
		return err == nil
	})
	return d, a, ok
}

// revocations are the ways to take a tenant's export from its assistant. Each
// reports whether the service said that it is done.
var revocations = map[string]func(d *cloudtest.Device, spent *cloudtest.Assistant) bool{
	"unshare":   func(d *cloudtest.Device, _ *cloudtest.Assistant) bool { return d.Push() == nil },
	"reconnect": func(d *cloudtest.Device, _ *cloudtest.Assistant) bool { _, err := d.Enroll(); return err == nil },
	"delete": func(d *cloudtest.Device, _ *cloudtest.Assistant) bool {
		reply := d.Request("DELETE", "", nil).Send()
		return reply.Status == 200 || reply.Status == 404
	},
	"token reuse": func(_ *cloudtest.Device, spent *cloudtest.Assistant) bool {
		return strings.Contains(string(spent.Renew().Body), "invalid_grant")
	},
}

// fence revokes while recalls race. None that began afterwards may disclose, and
// none that was in flight may still be built, which its audit record would show.
func (c *chaos) fence(kind string) {
	d, a, ok := c.newTenant("the secret")
	if !ok {
		return
	}
	spent := *a
	if a.Renew().Decode(a) != nil {
		return
	}
	var revoked, over atomic.Bool
	var disclosed atomic.Int32
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			for late := 0; late < 2 && !over.Load(); {
				after := revoked.Load()
				texts, err := a.Recall("secret")
				if c.count("recalls"); len(texts) > 0 {
					disclosed.Add(1)
				}
				if after {
					if late++; len(texts) > 0 {
						c.Errorf("a disclosure after a completed %s", kind)
					}
				} else if err != nil {
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	recorded := func() (n int, ok bool) {
		ok = c.persist(func() bool {
			return c.db.QueryRow(`SELECT COUNT(*) FROM audit WHERE tenant = $1 AND items <> ''`, d.RID).Scan(&n) == nil
		})
		return n, ok
	}
	for deadline := time.Now().Add(time.Second); disclosed.Load() < 2 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	done := c.persist(func() bool { return revocations[kind](d, &spent) })
	revoked.Store(done)
	over.Store(!done)
	atTheFence, read := recorded()
	racers.Wait()
	if atTheEnd, readAgain := recorded(); done && read && readAgain && disclosed.Load() > 0 {
		c.count("fences by " + kind)
		if atTheEnd != atTheFence || kind != "delete" && atTheEnd < int(disclosed.Load()) {
			c.Errorf("%s: %d disclosures on record at the fence, %d at the end, %d received", kind, atTheFence, atTheEnd, disclosed.Load())
		}
	}
}

// budget calls from four sides until the day's requests are spent.
func (c *chaos) budget() {
	day := time.Now().UTC().YearDay()
	items := strings.Fields("apple birch cedar daisy elder fern gorse hazel iris juniper")
	_, a, ok := c.newTenant(items...)
	if !ok {
		return
	}
	var served, remembered atomic.Int32
	var seen sync.Map
	var racers sync.WaitGroup
	for range 4 {
		racers.Go(func() {
			for spent := false; !spent && c.ctx.Err() == nil && served.Load() <= requestBudget; {
				var texts []string
				var err error
				if rand.N(4) > 0 {
					texts, err = a.Recall(items[rand.N(len(items))])
					c.count("recalls")
				} else if err = a.Remember("something"); err == nil {
					remembered.Add(1)
				}
				for _, text := range texts {
					seen.Store(text, true)
				}
				if err == nil {
					served.Add(1)
				} else if spent = strings.Contains(err.Error(), "request budget"); !spent {
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	racers.Wait()
	distinct := 0
	for range seen.Range {
		distinct++
	}
	if time.Now().UTC().YearDay() == day && (served.Load() > requestBudget || distinct > disclosureBudget || remembered.Load() > rememberBudget) {
		c.Errorf("over budget: %d requests, %d items, %d proposals", served.Load(), distinct, remembered.Load())
	}
	if c.ctx.Err() == nil {
		c.count("budgets spent")
	}
}

// nonces sends each signed request three times at once, and replays earlier ones.
func (c *chaos) nonces() {
	d, _, ok := c.newTenant()
	var requests []cloudtest.Request
	var accepted []*atomic.Int32
	for ok && c.ctx.Err() == nil {
		requests, accepted = append(requests, d.Request("POST", "/inbox/ack", `{"ids":[]}`)), append(accepted, new(atomic.Int32))
		newest := len(requests) - 1
		var senders sync.WaitGroup
		for _, i := range []int{newest, newest, newest, rand.N(len(requests))} {
			senders.Go(func() {
				switch reply := requests[i].Send(); {
				case reply.Status == 200 && accepted[i].Add(1) > 1:
					c.Error("a nonce was accepted twice")
				case reply.Status == 200:
					c.count("nonces accepted")
				case strings.Contains(string(reply.Body), "nonce"):
					c.count("replays refused")
				}
			})
		}
		senders.Wait()
		time.Sleep(10 * time.Millisecond)
	}
}

func TestChaos(t *testing.T) {
	cluster := pgtest.Start(t)
	databaseURL := cluster.Database(t)
	service := cloudtest.NewService(t, "--database-url", databaseURL, "--registrations-per-hour=1000000", "--registrations-per-minute=1000000",
		"--daily-requests", strconv.Itoa(requestBudget), "--daily-disclosures", strconv.Itoa(disclosureBudget), "--daily-remembers", strconv.Itoa(rememberBudget))
	for range 3 {
		service.Start()
	}
	ctx, stop := context.WithCancel(t.Context())
	c := &chaos{T: t, ctx: ctx, service: service, db: cloudtest.OpenDatabase(t, databaseURL, ""), counts: map[string]int{}}
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	kinds := slices.Sorted(maps.Keys(revocations))
	for worker := range 2 {
		load.Go(func() {
			for round := worker; ctx.Err() == nil; round++ {
				c.fence(kinds[round%len(kinds)])
			}
		})
	}
	load.Go(func() {
		for ctx.Err() == nil {
			c.budget()
		}
	})
	load.Go(c.nonces)

	random := rand.New(rand.NewPCG(6, 6))
	pause := func() { time.Sleep(time.Duration(100+random.IntN(600)) * time.Millisecond) }
	for range *crashes {
		for range 3 {
			pause()
			service.Replicas()[random.IntN(3)].Stop(os.Kill)
			c.count("replicas killed")
			service.Start()
		}
		pause()
		must(t, cluster.Crash())
		c.count("PostgreSQL crashes")
		c.awaitProgress(kinds)
	}
	stop()
	load.Wait()
	t.Log(c.counts)
}

// awaitProgress waits until every check has been completed once more, which shows
// that the replicas recover and keeps the test from passing by idling.
func (c *chaos) awaitProgress(kinds []string) {
	snapshot := func() map[string]int {
		c.mu.Lock()
		defer c.mu.Unlock()
		return maps.Clone(c.counts)
	}
	before, deadline := snapshot(), time.Now().Add(3*time.Minute)
	checks := []string{"budgets spent", "nonces accepted", "replays refused"}
	for _, kind := range kinds {
		checks = append(checks, "fences by "+kind)
	}
	for _, check := range checks {
		for snapshot()[check] == before[check] {
			if time.Now().After(deadline) {
				c.Fatalf("no more %s since PostgreSQL restarted", check)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}
