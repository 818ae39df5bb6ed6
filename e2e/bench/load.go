package main

import (
	"bytes"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A script is a workload, encoded for one contender.
type script struct {
	workload
	encoded [][][]byte
	// checked is set if each verdict must be the one that the workload expects.
	checked bool
}

func newScript(c contender, w workload) *script {
	s := &script{workload: w, checked: !c.echoes}
	for _, session := range w.sessions {
		s.encoded = append(s.encoded, c.encode(session))
	}
	return s
}

var sessionsBegun atomic.Int64

// A caller makes the calls of one session after another.
type caller struct {
	*script
	ask           ask
	session, call int
	id, buffer    []byte
	latest        answer
}

func (c *caller) next() (err error) {
	if c.call == 0 || c.pool > 0 {
		n := int(sessionsBegun.Add(1))
		if c.pool > 0 {
			n %= c.pool
		}
		c.session, c.id = n%len(c.sessions), fmt.Appendf(c.id[:0], "%0*d", len(sessionMark), n)
	}
	encoded, want := c.encoded[c.session][c.call], c.sessions[c.session][c.call]
	if want.Session != "" {
		c.buffer = append(c.buffer[:0], encoded...)
		copy(c.buffer[bytes.Index(encoded, []byte(sessionMark)):], c.id)
		if at := bytes.Index(encoded, []byte(historyMark)); at >= 0 {
			copy(c.buffer[at:], c.latest.historyID)
		}
		encoded = c.buffer
	}
	c.call = (c.call + 1) % sessionCalls
	c.latest, err = c.ask(encoded)
	if err == nil && c.checked && c.latest.allowed != want.allowed {
		return fmt.Errorf("allowed is %t for %s %s by %v", c.latest.allowed, want.Tool, asJSON(want.Args), want.Principal)
	}
	return err
}

// agree asks every request once.
func (s *script) agree(dial dialer) error {
	c := &caller{script: s, ask: dial()}
	for range sessionCount * sessionCalls {
		if err := c.next(); err != nil {
			return err
		}
	}
	return nil
}

// A sample is the sorted times of the calls that were answered in a run.
type sample struct {
	times   []time.Duration
	elapsed time.Duration
}

func (s sample) rate() float64 { return float64(len(s.times)) / s.elapsed.Seconds() }

func (s sample) millis(quantile float64) float64 {
	return s.times[int(quantile*float64(len(s.times)-1))].Seconds() * 1000
}

// run keeps callers busy. With a rate, each call is instead due at its own time, and is timed from
// then if its caller was late for it, so a server that stalls is charged for the calls that it held up.
func (s *script) run(dial dialer, callers, rate int, length time.Duration) (sample, error) {
	var group errgroup.Group
	times, start := make([][]time.Duration, callers), time.Now()
	for i := range callers {
		c := &caller{script: s, ask: dial()}
		group.Go(func() error {
			for n := i; ; n += callers {
				began := time.Now()
				if rate > 0 {
					due := start.Add(time.Duration(n) * time.Second / time.Duration(rate))
					began = due
					if time.Until(due) > 0 {
						time.Sleep(time.Until(due))
						began = time.Now() // The timer's own lateness is not the server's.
					}
				}
				if began.Sub(start) > length && n > i {
					return nil
				}
				if err := c.next(); err != nil {
					return err
				}
				times[i] = append(times[i], time.Since(began))
			}
		})
	}
	err := group.Wait()
	all := slices.Concat(times...)
	slices.Sort(all)
	return sample{all, time.Since(start)}, err
}
