package main

import (
	"fmt"
	"io"
	"math"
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
	walBytes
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
	fmt.Fprintf(out, "| | A second | One caller, p50 | p99 | At %d a second, p50 | p99 | CPU µs, server + database | Bytes stored | Bytes of WAL |\n|---|---|---|---|---|---|---|---|---|\n", rate)
	for _, c := range contenders {
		if r := all[[2]string{w.name, c.name}]; r != nil {
			fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %s | %.0f + %.0f | %.0f | %.0f |\n", c.name, r.spread(perSecond, 0), r.spread(aloneP50, 2), r.spread(aloneP99, 1),
				r.spread(pacedP50, 2), r.spread(pacedP99, 1), r.median(serverMicros), r.median(databaseMicros), r.median(storedBytes), r.median(walBytes))
		}
	}
}

// rate is NaN for a row that was not run.
func (all results) rate(workload, contender string) float64 {
	if r := all[[2]string{workload, contender}]; r != nil {
		return r.median(perSecond)
	}
	return math.NaN()
}

// fastestPeer returns the rate of the fastest with its log on, or off. A session is compared with the peers' plain calls.
func (all results) fastestPeer(workload string, contenders []contender, logs bool) (best float64) {
	if workload == "session" {
		workload = "plain"
	}
	for _, c := range contenders {
		if rate := all.rate(workload, c.name); c.isPeer && c.logs == logs && rate > best {
			best = rate
		}
	}
	return best
}

func (all results) ratios(out io.Writer, contenders []contender) {
	fmt.Fprint(out, "\n| Median rate over that of | The fastest peer, log on | Log off | The release |\n|---|---|---|---|\n")
	for _, row := range [][2]string{{"plain", current}, {"session", current}, {"history", current}, {"history", resending}} {
		workload, ours := row[0], all.rate(row[0], row[1])
		fmt.Fprintf(out, "| %s: %s | %.2f | %.2f | %.2f |\n", workload, row[1],
			ours/all.fastestPeer(workload, contenders, true), ours/all.fastestPeer(workload, contenders, false), ours/all.rate(workload, released))
	}
	ratio := func(workload string) float64 {
		return all.rate(workload, current) / all.fastestPeer(workload, contenders, true)
	}
	fmt.Fprintf(out, "\nbench: plain=%.2f history=%.2f session=%.2f\n", ratio("plain"), ratio("history"), ratio("session"))
}
