//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A server that ran this long was healthy, so its successor starts after the shortest pause.
const healthyRun = time.Minute

// serve starts Postgres and keeps it running until stop is called.
func serve(ctx context.Context, dir string, log *slog.Logger, durable bool) (url string, stop func() error, err error) {
	h, err := openHome(ctx, dir)
	if err != nil {
		return "", nil, err
	}
	c := &cluster{home: h, log: log, durable: durable}
	var server *process
	err = c.prepare(ctx)
	if err == nil {
		server, err = c.launch(ctx)
	}
	if err != nil {
		return "", nil, errors.Join(err, c.close())
	}
	log.Info("embedded Postgres is ready", "version", c.binaries.major, "dir", h.path(), "url", c.socket.url())

	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- c.supervise(running, server) }()
	return c.socket.url(), func() error {
		cancel()
		return errors.Join(<-stopped, c.close())
	}, nil
}

// supervise replaces the server whenever it exits, and shuts it down when the context ends.
func (c *cluster) supervise(ctx context.Context, server *process) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, Multiplier: 2, MaxInterval: 5 * time.Second}
	for {
		began := time.Now()
		select {
		case <-ctx.Done():
			return server.stop()
		case <-server.done:
		}
		if time.Since(began) > healthyRun {
			pauses.Reset()
		}
		for err := c.failure("postgres", server); err != nil; server, err = c.launch(ctx) {
			pause := pauses.NextBackOff()
			if ctx.Err() == nil {
				c.log.Error("embedded Postgres is down; starting it again", "in", pause, "error", err)
			}
			if !sleep(ctx, pause) {
				return nil
			}
		}
		c.log.Info("embedded Postgres is ready again")
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}
