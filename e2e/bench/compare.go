package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// compare interleaves the repeats, and turns the order of the contenders each time.
func (s settings) compare(ctx context.Context, out io.Writer, contenders []contender) error {
	// `session` is `plain` with a budget to count.
	workloads := []workload{newWorkload("plain", false, 0), newWorkload("session", true, 0), newWorkload("history", true, 1)}
	all := results{}
	for repeat := -1; repeat < s.repeats; repeat++ {
		turn := max(repeat, 0) % len(contenders)
		for _, w := range workloads {
			for _, c := range slices.Concat(contenders[turn:], contenders[:turn]) {
				if !s.only.MatchString(w.name+"/"+c.name) || !c.runs(w) {
					continue
				}
				figures, err := s.trial(ctx, c, w, repeat < 0)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", c.name, w.name, err)
				} else if pair := [2]string{w.name, c.name}; repeat >= 0 {
					all[pair] = append(all[pair], figures)
				}
			}
		}
		if repeat < 0 {
			fmt.Fprintf(out, "All give the expected verdicts on %d requests of each workload. Times are in milliseconds.\n", sessionCount*sessionCalls)
		}
	}
	for _, w := range workloads {
		all.table(out, w, contenders, s.rate)
	}
	all.ratios(out, contenders)
	return nil
}

// trial checks every verdict, in the timed runs too.
func (s settings) trial(ctx context.Context, c contender, w workload, onlyAgree bool) (f [figures]float64, _ error) {
	err := c.run(ctx, w, func(p *process, calls *script, dial dialer) error {
		if onlyAgree {
			return calls.agree(dial)
		}
		_, warmErr := calls.run(dial, callers, 0, s.length/4)
		var busyErr error
		f, busyErr = p.underLoad(calls, dial, s.length)
		alone, aloneErr := calls.run(dial, 1, 0, s.length/4)
		paced, pacedErr := calls.run(dial, callers, s.rate, s.length/4)
		if err := errors.Join(warmErr, busyErr, aloneErr, pacedErr); err != nil {
			return err
		} else if (f[storedBytes] > 0) != c.logs {
			return fmt.Errorf("it stored %.0f bytes a call, so its log is not as it was set", f[storedBytes])
		}
		f[aloneP50], f[aloneP99], f[pacedP50], f[pacedP99] = alone.millis(.5), alone.millis(.99), paced.millis(.5), paced.millis(.99)
		return nil
	})
	return f, err
}
