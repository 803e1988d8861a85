package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"cortex/internal/cloud"
	"cortex/internal/cloud/cloudtest"
	"cortex/internal/cortextest"
	"cortex/internal/embed"
	"cortex/internal/pgtest"
)

var tenants = flag.Int("tenants", 200, "the larger of the two sizes that BenchmarkScale compares")

const (
	itemsEach = 25
	rounds    = 2000
)

var (
	topics = strings.Fields("tea chess jazz gardening cycling sushi poetry sailing pottery astronomy yoga baking hiking opera knitting")
	places = strings.Fields("Lisbon Osaka Nairobi Quito Tallinn Perth Hanoi Tunis Bergen Austin Pune Lyon")
)

func pick(words []string) string { return words[rand.N(len(words))] }

func question() string {
	return fmt.Sprintf("does the user like %s in %s?", pick(topics), pick(places))
}

// BenchmarkScale compares recalls on the real binary and model, each by a random
// tenant, with 10 tenants and with -tenants. It reads /proc, so it needs Linux.
func BenchmarkScale(b *testing.B) {
	for _, database := range []string{"sqlite", "postgres"} {
		b.Run(database, func(b *testing.B) {
			newDatabase := func(testing.TB) string { return "" }
			if database == "postgres" {
				newDatabase = pgtest.Connect(b).Database
			}
			small, large := populate(b, newDatabase(b), 10), populate(b, newDatabase(b), *tenants)
			var smallTimes, largeTimes []time.Duration
			for range rounds { // in turns, so that the machine's noise falls on both
				smallTimes, largeTimes = append(smallTimes, small.recall(b)), append(largeTimes, large.recall(b))
			}

			const clients = 8
			cpuBefore, start := large.cpuSeconds(b), time.Now()
			var load sync.WaitGroup
			for range clients {
				load.Go(func() {
					for range rounds / 2 {
						large.recall(b)
					}
				})
			}
			load.Wait()
			recalls := float64(clients * rounds / 2)
			b.ReportMetric(recalls/time.Since(start).Seconds(), "recalls/s")
			b.ReportMetric(recalls/(large.cpuSeconds(b)-cpuBefore), "recalls/core-s")
			b.ReportMetric(median(smallTimes), "p50-ms-small")
			b.ReportMetric(median(largeTimes), "p50-ms-large")
			b.ReportMetric(median(largeTimes)/median(smallTimes), "p50-ratio")
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", large.replica.Cmd.Process.Pid))
			must(b, err)
			b.ReportMetric(numberAfter(b, "VmHWM:", status)*1024/1e6, "peak-MB")
			b.ReportMetric(large.bytes/float64(*tenants)/1000, "stored-kB/tenant")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func numberAfter(b *testing.B, label string, text []byte) float64 {
	n, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + label + `\s+(\S+)`).FindSubmatch(text)[1]), 64)
	must(b, err)
	return n
}

// A population is a replica whose tenants all have an assistant signed in.
type population struct {
	replica    *cloudtest.Replica
	assistants []*cloudtest.Assistant
	bytes      float64
}

func (p population) recall(b *testing.B) time.Duration {
	a, query, start := p.assistants[rand.N(len(p.assistants))], question(), time.Now()
	if texts, err := a.Recall(query); len(texts) == 0 {
		b.Errorf("nothing recalled; error %v", err)
	}
	return time.Since(start)
}

func (p population) cpuSeconds(b *testing.B) float64 {
	return numberAfter(b, "process_cpu_seconds_total", cloudtest.Get("http://"+p.replica.Metrics+"/metrics").Body)
}

// populate connects each tenant through the whole protocol, on a server in this
// process that embeds each distinct text once. The binary then takes its place.
func populate(b *testing.B, databaseURL string, n int) population {
	spec, err := embed.Lookup("")
	must(b, err)
	model, err := embed.Load(spec, cortextest.ModelDir(b))
	must(b, err)
	defer model.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	address := listener.Addr().String()
	service := cloudtest.NewService(b, "--database-url", databaseURL, "--base-url=http://"+address, "--listen", address, "--daily-requests=1000000")
	service.Env = []string{"CORTEX_MODEL_DIR=" + cortextest.ModelDir(b)}
	limits := cloud.DefaultLimits()
	limits.Tenants, limits.RegistrationsPerHour, limits.RegistrationsPerMinute = n, n, n
	server, err := cloud.Open(b.Context(), cloud.Config{
		BaseURL: "http://" + address, DatabaseURL: databaseURL, DataDir: service.DataDir, MasterKey: service.MasterKey,
		Redirects: []string{service.Callback}, Limits: limits, Embedder: &rememberingModel{Model: model},
	})
	must(b, err)
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var serving, connecting errgroup.Group
	serving.Go(func() error { return server.Run(ctx, listener, nil) })

	p := population{assistants: make([]*cloudtest.Assistant, n)}
	connecting.SetLimit(8)
	for i := range n {
		connecting.Go(func() (err error) {
			var texts []string
			for _, k := range rand.Perm(len(topics) * len(places))[:itemsEach] {
				texts = append(texts, fmt.Sprintf("The user took up %s while living in %s, and still enjoys it on weekends.", topics[k%len(topics)], places[k/len(topics)]))
			}
			if p.assistants[i], err = cloudtest.NewDevice("http://"+address).Connect(service.Callback, texts...); err == nil {
				_, err = p.assistants[i].Recall(question()) // which waits for the vectors
			}
			return err
		})
	}
	must(b, connecting.Wait())
	stop()
	must(b, serving.Wait())
	must(b, server.Close())

	size := `SELECT pg_database_size(current_database())`
	if databaseURL == "" {
		size = `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	}
	must(b, cloudtest.OpenDatabase(b, databaseURL, service.DataDir).QueryRow(size).Scan(&p.bytes))
	p.replica = service.Start()
	return p
}

type rememberingModel struct {
	*embed.Model
	queries, passages sync.Map
}

func (m *rememberingModel) Query(text string) []float32 {
	vector, ok := m.queries.Load(text)
	if !ok {
		vector, _ = m.queries.LoadOrStore(text, m.Model.Query(text))
	}
	return vector.([]float32)
}

func (m *rememberingModel) Passages(ctx context.Context, texts []string) (all [][][]float32, err error) {
	for _, text := range texts {
		chunks, ok := m.passages.Load(text)
		if !ok {
			made, err := m.Model.Passages(ctx, []string{text})
			if err != nil {
				return nil, err
			}
			chunks, _ = m.passages.LoadOrStore(text, made[0])
		}
		all = append(all, chunks.([][]float32))
	}
	return all, nil
}
