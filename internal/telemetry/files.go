package telemetry

import "github.com/prometheus/client_golang/prometheus"

// WatchRefusedFiles takes a function that counts the policy files that were refused at start, and are still not in force.
func (m *metrics) WatchRefusedFiles(count func() int) {
	options := prometheus.GaugeOpts{Name: "interlock_refused_policy_files", Help: "Policies that this replica was started with, and that are not in force."}
	m.registry.MustRegister(prometheus.NewGaugeFunc(options, func() float64 { return float64(count()) }))
}
