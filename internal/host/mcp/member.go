package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A member is one server of a hub, behind its relay.
type member struct {
	*relay
	hub  *hub
	name string
	// queue keeps a server that is not reading from holding up the others.
	queue    chan message
	hostLeft chan struct{}
	// greeting is its result for `initialize`. It is nil before that, and once the server has gone.
	greeting atomic.Pointer[object]

	mu sync.Mutex
	// waiting has who gets the response to each request, by its ID. It is nil once the server has gone.
	waiting map[string]waiter
}

type waiter struct {
	id     value
	answer func(message)
}

func (h *hub) add(g *Gateway, s Server, server upstream) *member {
	m := &member{hub: h, name: s.Name, queue: make(chan message, mostPending), hostLeft: make(chan struct{}), waiting: map[string]waiter{}}
	m.relay = g.newRelay(server, m.checked)
	h.members = append(h.members, m)
	return m
}

func (m *member) isReady() bool { return m.greeting.Load() != nil }

func (m *member) offers(capability string) bool {
	greeting := m.greeting.Load()
	return greeting != nil && greeting.Child("capabilities").Get(capability) != nil
}

func (m *member) notRunning() string { return fmt.Sprintf("the MCP server %q is not running", m.name) }

// serve returns once the server has gone.
func (m *member) serve(ctx context.Context) error {
	go m.feed(ctx)
	err := m.run(ctx)
	m.mu.Lock()
	left := m.waiting
	m.waiting = nil
	wasReady := m.greeting.Swap(nil) != nil
	m.mu.Unlock()
	for _, w := range left {
		w.fail(m.notRunning())
	}
	if ctx.Err() == nil && !isClosed(m.hostLeft) {
		err = cmp.Or(err, errors.New("the MCP server has exited"))
		if wasReady {
			m.hub.listsChanged()
		}
	}
	m.end(ctx, err, true)
	return err
}

func (m *member) feed(ctx context.Context) {
	for !isClosed(m.hostLeft) || len(m.queue) > 0 {
		select {
		case next := <-m.queue:
			m.accept(ctx, next)
		case <-m.hostLeft:
		case <-ctx.Done():
			return
		}
	}
	m.hangUp()
}

// enqueue reports whether there was room.
func (m *member) enqueue(next message) bool {
	select {
	case m.queue <- next:
		return true
	default:
		return false
	}
}

// request does not block. answer gets the checked response, or else a failure, unless the request is taken back.
func (m *member) request(r message, answer func(message)) {
	w, key, refused := waiter{r.id, answer}, rawjson.Canonical(r.id), ""
	m.mu.Lock()
	switch _, isTaken := m.waiting[key]; {
	case m.waiting == nil:
		refused = m.notRunning()
	case isTaken:
		refused = errIDInUse.Error()
	case !m.enqueue(r):
		refused = fmt.Sprintf("the MCP server %q takes no more requests", m.name)
	default:
		m.waiting[key] = w
	}
	m.mu.Unlock()
	if refused != "" {
		w.fail(refused)
	}
}

func (w waiter) fail(text string) {
	failed, _ := readMessage(failure(w.id, internalError, text)) // It is the gateway's own.
	w.answer(failed)
}

// ask returns the result of a request of the hub's own.
func (m *member) ask(ctx context.Context, r message) (object, error) {
	answer := make(chan message, 1)
	m.request(r, func(reply message) { answer <- reply })
	select {
	case reply := <-answer:
		if failed := reply.Child("error"); isCode(failed, methodNotFound) {
			return nil, errors.ErrUnsupported
		} else if reply.Child("result") == nil {
			return nil, errors.New(errorText(reply.Get("error")))
		}
		return reply.Child("result"), nil
	case <-ctx.Done():
		m.takeWaiting(r.id)
		m.enqueue(ownMessage(fields{"method": cancelled, "params": fields{"requestId": r.id}}))
		return nil, errors.New("the MCP server did not answer in time")
	}
}

// takeWaiting returns nil if nobody waits for a response with this ID.
func (m *member) takeWaiting(id value) func(message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := rawjson.Canonical(id)
	w := m.waiting[key]
	delete(m.waiting, key)
	return w.answer
}

// checked takes what the relay has for the host.
func (m *member) checked(line value) {
	switch from, err := readMessage(line); {
	case err != nil:
		m.Log.Error("a message for the host was dropped", "cause", err)
	case !from.isResponse:
		m.hub.unasked(m, from)
	default:
		if answer := m.takeWaiting(from.id); answer != nil {
			answer(from)
		}
	}
}
