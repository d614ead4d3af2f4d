// Package metrics reports a daemon's work to Prometheus. No label holds an order,
// a SKU or a customer, so the number of series is fixed by the settings.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Registry holds all of one daemon's metrics.
type Registry struct{ *prometheus.Registry }

// NewRegistry returns a registry with the metrics of the process itself.
func NewRegistry() Registry {
	r := Registry{prometheus.NewRegistry()}
	r.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return r
}

// Handler serves the metrics. One that cannot be read is left out, so that a dead
// Redis does not hide the rest.
func (r Registry) Handler() http.Handler {
	return promhttp.HandlerFor(r, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func (r Registry) ofShop(shop string) prometheus.Registerer {
	return prometheus.WrapRegistererWith(prometheus.Labels{"shop": shop}, r)
}
