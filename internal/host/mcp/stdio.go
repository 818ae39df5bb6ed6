package mcp

import (
	"context"
	"io"
	"sync"
)

// ServeStdio runs a server, and relays between it and a host until the server exits. The process
// is one session, which then ends, unless it was given an ID and so may be shared with others.
func (g *Gateway) ServeStdio(ctx context.Context, argv []string, in io.Reader, out, stderr io.Writer) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	server, err := startProcess(Command(running, argv, stderr))
	if err != nil {
		return err
	}
	r := g.newRelay(server, (&lineWriter{to: out}).write)
	go func() {
		if err := eachLine(in, func(line *frame) {
			if m, err := line.message(); err != nil {
				r.route(unreadable(m, err))
			} else {
				r.accept(running, m)
			}
		}); err != nil {
			stop(err)
		}
		r.hangUp()
	}()
	err = r.run(running)
	if ctx.Err() == nil && running.Err() != nil {
		err = context.Cause(running)
	}
	r.end(ctx, err, g.Session.ID == "")
	return err
}

type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

// write ignores nil, and a peer that has gone, which shows where its output is read.
func (w *lineWriter) write(line value) {
	if line != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		_, _ = w.to.Write(append(line[:len(line):len(line)], '\n'))
	}
}
