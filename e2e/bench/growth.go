package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A size is one setting of what may grow.
type size struct {
	name                             string
	history, tools, sessions, stored int
}

var sizes = []size{
	{name: "8 KB of history", history: 1}, {name: "80 KB of history", history: 10}, {name: "800 KB of history", history: 100},
	{name: "100 tools and rules"}, {name: "1,000 tools and rules", tools: 1000},
	{name: "10,000 sessions, called in turn", sessions: 1e4}, {name: "100,000 sessions, called in turn", sessions: 1e5},
	{name: "100,000 decisions stored", stored: 1e5}, {name: "1,000,000 decisions stored", stored: 1e6},
}

// growth measures a fresh Interlock at each size, with every call in a session.
func (s settings) growth(ctx context.Context, out io.Writer, program string) error {
	fmt.Fprintln(out, "| | A second | CPU µs, server + database | Peak memory, MB |\n|---|---|---|---|")
	for _, z := range sizes {
		if !s.only.MatchString(z.name) {
			continue
		}
		c, w := interlock(max(z.tools, tools), program), newWorkload(z.name, true, z.history)
		w.pool = z.sessions
		err := c.run(ctx, w, func(p *process, calls *script, dial dialer) error {
			if err := calls.fill(dial, z.sessions+z.stored); err != nil {
				return err
			}
			var r result
			for range s.repeats {
				f, err := p.underLoad(calls, dial, s.length)
				r = append(r, f)
				if err != nil {
					return err
				}
			}
			fmt.Fprintf(out, "| %s | %s | %.0f + %.0f | %d |\n", z.name, r.spread(perSecond, 0), r.median(serverMicros), r.median(databaseMicros), p.peakMegabytes())
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", z.name, err)
		}
	}
	return nil
}

// fill makes n calls.
func (s *script) fill(dial dialer, n int) error {
	var made atomic.Int64
	var group errgroup.Group
	for range callers {
		c := &caller{script: s, ask: dial()}
		group.Go(func() (err error) {
			for err == nil && made.Add(1) <= int64(n) {
				err = c.next()
			}
			return err
		})
	}
	return group.Wait()
}

// underLoad gives the figures that come from keeping all callers busy.
func (p *process) underLoad(calls *script, dial dialer, length time.Duration) (f [figures]float64, _ error) {
	serverBefore, databaseBefore := cpu(p.pid())
	diskBefore := diskBytes(p.cmd.Dir)
	walBefore, walErr := p.walWritten()
	busy, err := calls.run(dial, callers, 0, length)
	server, database := cpu(p.pid())
	wal, laterWALErr := p.walWritten()
	n := float64(len(busy.times))
	f[perSecond], f[storedBytes] = busy.rate(), float64(diskBytes(p.cmd.Dir)-diskBefore)/n
	f[serverMicros], f[databaseMicros] = float64((server-serverBefore).Microseconds())/n, float64((database-databaseBefore).Microseconds())/n
	f[walBytes] = float64(wal-walBefore) / n
	return f, errors.Join(err, walErr, laterWALErr)
}
