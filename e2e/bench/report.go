package main

import (
	"fmt"
	"io"
	"slices"
)

// The figures of one trial.
const (
	perSecond = iota
	aloneP50
	aloneP99
	pacedP50
	pacedP99
	serverMicros
	databaseMicros
	storedBytes
	figures
)

// A result has each repeat's figures, for one contender and one workload.
type result [][figures]float64

func (r result) sorted(figure int) (values []float64) {
	for _, trial := range r {
		values = append(values, trial[figure])
	}
	slices.Sort(values)
	return values
}

func (r result) median(figure int) float64 {
	values := r.sorted(figure)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// spread is the median, and then the least and the most.
func (r result) spread(figure, digits int) string {
	values := r.sorted(figure)
	return fmt.Sprintf("%.*f (%.*f–%.*f)", digits, r.median(figure), digits, values[0], digits, values[len(values)-1])
}

// results are by workload and contender.
type results map[[2]string]result

func (all results) table(out io.Writer, w workload, contenders []contender, rate int) {
	fmt.Fprintf(out, "\n%s, with a mean of %d bytes of history\n\n", w.name, w.historyBytes())
	fmt.Fprintf(out, "| | A second | One caller, p50 | p99 | At %d a second, p50 | p99 | CPU µs, server + database | Bytes stored |\n|---|---|---|---|---|---|---|---|\n", rate)
	for _, c := range contenders {
		if r := all[[2]string{w.name, c.name}]; r != nil {
			fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %s | %.0f + %.0f | %.0f |\n", c.name, r.spread(perSecond, 0), r.spread(aloneP50, 2), r.spread(aloneP99, 1),
				r.spread(pacedP50, 2), r.spread(pacedP99, 1), r.median(serverMicros), r.median(databaseMicros), r.median(storedBytes))
		}
	}
}

// ratio is Interlock's median rate on one workload, over that of the fastest peer on another with its log on, or off.
func (all results) ratio(own, theirs string, contenders []contender, logs bool) float64 {
	var ours, best float64
	for _, c := range contenders {
		if r := all[[2]string{theirs, c.name}]; r != nil && c.isPeer && c.logs == logs {
			best = max(best, r.median(perSecond))
		} else if r := all[[2]string{own, c.name}]; r != nil && !c.isPeer && !c.echoes {
			ours = r.median(perSecond)
		}
	}
	return ours / best
}
