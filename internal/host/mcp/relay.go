package mcp

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// An upstream is a server with which the gateway has a connection of its own.
type upstream interface {
	// send ignores nil.
	send(line value)
	// listen returns once the server has gone. It makes one call of the receiver at a time.
	listen(receiver) error
	// hangUp says that no more requests will come.
	hangUp()
}

// A receiver takes what comes of an upstream.
type receiver interface {
	received(*frame)
	// lost takes a request that will get no response. unsent means that the server cannot have run it.
	lost(id value, unsent bool, cause error)
}

// A relay checks the messages between a host and one server, as one session.
type relay struct {
	*link
	server  upstream
	toHost  func(value)
	session *conversation
	// used is set once Interlock may know of the session.
	used     atomic.Bool
	deciding sync.WaitGroup
	hostGone chan struct{}
	replies  *outbox
	// running is that of run.
	running context.Context
}

func (g *Gateway) newRelay(server upstream, toHost func(value)) *relay {
	r := &relay{server: server, toHost: toHost, session: g.converse(g.Session, newMemory(g.HistoryBytes)), hostGone: make(chan struct{})}
	r.link, r.replies = &link{Gateway: g, hungUp: r.hostGone}, newOutbox(r.route)
	return r
}

func (r *relay) join() (*conversation, error) {
	r.used.Store(true)
	return r.session, nil
}

func (r *relay) route(to routing) {
	if to.toHost != nil {
		r.toHost(to.toHost)
	}
	r.server.send(to.toServer)
}

// accept takes a message from the host. One goroutine calls it, and at last hangUp.
func (r *relay) accept(ctx context.Context, m message) {
	asked, to := r.fromHost(m, r.join)
	r.route(to)
	if asked.needsVerdict() {
		r.deciding.Go(func() { r.route(r.decide(ctx, asked, r.toHost)) })
	}
}

func (r *relay) hangUp() {
	close(r.hostGone)
	r.deciding.Wait()
	r.server.hangUp()
}

// run returns once the server has gone, and all that it said has been passed on.
func (r *relay) run(ctx context.Context) error {
	r.running = ctx
	err := r.server.listen(r)
	r.replies.checking.Wait()
	r.close()
	if err == nil || ctx.Err() != nil { // A signal is how a host stops a server.
		return nil
	}
	return fmt.Errorf("the MCP server failed: %w", err)
}

func (r *relay) received(line *frame) {
	if m, instead, ok := r.readFromServer(line); ok {
		r.replies.add(m, func() routing { return r.fromServer(r.running, m, r.join) })
	} else {
		r.replies.add(message{isResponse: true}, func() routing { return instead })
	}
}

func (r *relay) lost(id value, unsent bool, cause error) {
	if asked := r.answered(id); asked != nil {
		r.Log.Error("the MCP server gave no usable answer", "method", asked.method, "cause", cause)
		r.abandon(asked, unsent)
		r.route(asked.refuse(internalError, noUsableAnswer))
	}
}

// end sends the reports that are left, and ends the session if it is the relay's alone. failure is what stopped it, or nil.
func (r *relay) end(ctx context.Context, failure error, isOwn bool) {
	r.Drain()
	if !isOwn || !r.used.Load() {
		return
	}
	state := v1.EndState_END_STATE_COMPLETED
	if failure != nil {
		state = v1.EndState_END_STATE_ERROR
	}
	if err := r.session.End(context.WithoutCancel(ctx), state); err != nil {
		r.Log.Warn("the end of the session could not be reported", "cause", err)
	}
}
