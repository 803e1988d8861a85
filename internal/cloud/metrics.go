package cloud

import (
	"context"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics take their labels from fixed sets, so none can name a tenant.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	calls    *prometheus.CounterVec
	expired  prometheus.Counter
}

func newMetrics(countTenants func(context.Context) (int, error)) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("cortex_cloud_", registry))
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "tenants", Help: "Tenants in the database; NaN if it cannot be read."}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		n, err := countTenants(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	})
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "requests_total", Help: "HTTP requests answered."}, []string{"route", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "request_duration_seconds", Help: "Time to answer an HTTP request.", Buckets: prometheus.ExponentialBuckets(0.001, 2, 15),
		}, []string{"route"}),
		calls:   add.NewCounterVec(prometheus.CounterOpts{Name: "tool_calls_total", Help: "Assistants' tool calls."}, []string{"tool", "outcome"}),
		expired: add.NewCounter(prometheus.CounterOpts{Name: "expired_tenants_total", Help: "Tenants that this replica deleted for disuse."}),
	}
}

func (m *metrics) instrument(route string, next http.Handler) http.Handler {
	labels := prometheus.Labels{"route": route}
	return promhttp.InstrumentHandlerDuration(m.seconds.MustCurryWith(labels),
		promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(labels), next))
}

func (m *metrics) observeCall(tool, outcome string) { m.calls.WithLabelValues(tool, outcome).Inc() }

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
