package hosting

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// seconds reach from a read of the database to a form that nobody answers.
var seconds = []float64{.005, .025, .1, .25, 1, 2.5, 10, 30, 60}

// metrics name no caller, and every label has a fixed set of values.
type metrics struct {
	registry       *prometheus.Registry
	requests       *prometheus.CounterVec
	requestSeconds *prometheus.HistogramVec
	calls          *prometheus.CounterVec
	callSeconds    *prometheus.HistogramVec
}

func newMetrics(gate *gateway.Gateway) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "bookgate_unsettled_operations", Help: "Operations that are committing or unknown, on all replicas. NaN if the database does not answer.",
	}, func() float64 { return countUnsettled(gate) })
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "bookgate_http_requests_total", Help: "HTTP requests, by group of paths and status.",
		}, []string{"route", "code"}),
		requestSeconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bookgate_http_request_duration_seconds", Help: "How long HTTP requests took.", Buckets: seconds,
		}, []string{"route"}),
		calls: add.NewCounterVec(prometheus.CounterOpts{
			Name: "bookgate_tool_calls_total", Help: "Tool calls, by tool and by the code of the refusal, or ok.",
		}, []string{"tool", "code"}),
		callSeconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bookgate_tool_call_duration_seconds", Help: "How long tool calls took, with any wait for a form.", Buckets: seconds,
		}, []string{"tool"}),
	}
}

func countUnsettled(gate *gateway.Gateway) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), databaseTimeout)
	defer cancel()
	var ops []preview.Operation
	err := gate.DB.View(ctx, func(l preview.Ledger) (err error) {
		ops, err = l.Unsettled()
		return err
	})
	if err != nil {
		return math.NaN()
	}
	return float64(len(ops))
}

// count measures every request that next serves.
func (m *metrics) count(next http.HandlerFunc) http.Handler {
	type routeKey struct{}
	byRoute := promhttp.WithLabelFromCtx("route", func(ctx context.Context) string {
		r, _ := ctx.Value(routeKey{}).(route)
		return string(r)
	})
	counted := promhttp.InstrumentHandlerCounter(m.requests, promhttp.InstrumentHandlerDuration(m.requestSeconds, next, byRoute), byRoute)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		counted.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), routeKey{}, routeOf(r.URL.Path))))
	})
}

func (m *metrics) observeCall(tool string, code providers.Code, took time.Duration) {
	m.calls.WithLabelValues(tool, cmp.Or(string(code), "ok")).Inc()
	m.callSeconds.WithLabelValues(tool).Observe(took.Seconds())
}

func (m *metrics) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	return mux
}
