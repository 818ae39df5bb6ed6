package mcp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Command prepares an MCP server's process. It gets none of Interlock's variables, which hold keys.
func Command(ctx context.Context, argv []string, stderr io.Writer) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...) //nolint:gosec // The user names the server.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "INTERLOCK_") })
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Stderr, cmd.WaitDelay = stderr, 5*time.Second
	return cmd
}

// ServeStdio runs a server, and relays between it and a host until the server exits. The process
// is one session, which then ends, unless it was given an ID and so may be shared with others.
func (g *Gateway) ServeStdio(ctx context.Context, argv []string, in io.Reader, out, stderr io.Writer) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd := Command(running, argv, stderr)
	serverOut, serverPipe := io.Pipe()
	cmd.Stdout = serverPipe
	serverIn, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start the MCP server: %w", err)
	}

	hungUp, session, used := make(chan struct{}), g.converse(g.Session, newMemory(g.HistoryBytes)), new(atomic.Bool)
	l, host, server := &link{Gateway: g, hungUp: hungUp}, &lineWriter{to: out}, &lineWriter{to: serverIn}
	join := func() (*conversation, error) {
		used.Store(true)
		return session, nil
	}
	route := func(to routing) {
		host.write(to.toHost)
		server.write(to.toServer)
	}
	go func() {
		var deciding sync.WaitGroup
		if err := eachLine(in, func(line *frame) {
			m, err := line.message()
			if err != nil {
				route(unreadable(m, err))
				return
			}
			r, to := l.fromHost(m, join)
			route(to)
			if r.needsVerdict() {
				deciding.Go(func() { route(l.decide(running, r, host.write)) })
			}
		}); err != nil {
			stop(err)
		}
		close(hungUp)
		deciding.Wait()
		_ = serverIn.Close()
	}()
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		_ = serverPipe.Close()
	}()
	replies := newOutbox(route)
	_ = eachLine(serverOut, func(line *frame) { // The pipe closes with no error.
		if m, instead, ok := l.readFromServer(line); ok {
			replies.add(m, func() routing { return l.fromServer(running, m, join) })
		} else {
			replies.add(message{isResponse: true}, func() routing { return instead })
		}
	})
	replies.checking.Wait()

	state := v1.EndState_END_STATE_COMPLETED
	if err = <-exited; ctx.Err() != nil {
		err = nil // A signal is how a host stops a server.
	} else if err != nil || running.Err() != nil {
		state, err = v1.EndState_END_STATE_ERROR, cmp.Or(context.Cause(running), fmt.Errorf("the MCP server failed: %w", err))
	}
	l.close()
	g.Drain()
	if used.Load() && g.Session.ID == "" {
		if err := session.End(context.WithoutCancel(ctx), state); err != nil {
			g.Log.Warn("the end of the session could not be reported", "cause", err)
		}
	}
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
