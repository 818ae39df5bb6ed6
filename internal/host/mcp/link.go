package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/otel/propagation"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// mostPending bounds the unanswered requests of a link.
const mostPending = 1024

var errIDInUse = errors.New("a request with this ID has not been answered yet")

// A link is a connection within which request IDs are unique. It lets through only responses to
// requests that it saw, so that none reaches the host unchecked.
type link struct {
	*Gateway
	// hungUp, if not nil, is closed once the host can no longer be waited for.
	hungUp <-chan struct{}
	// elicits is set if the host said in `initialize` that it can ask its user.
	elicits atomic.Bool
	// questions has a channel for each question that the host has yet to answer, by its ID.
	questions sync.Map

	mu      sync.Mutex
	pending map[string]*request
}

// A joiner finds the conversation that a message belongs to. It is asked only if one is needed.
type joiner func() (*conversation, error)

// A request is one that the host has made, and that has no answer yet.
type request struct {
	message
	params object
	join   joiner
	// opens means that a conversation starts here, and that Interlock must learn of it at once: a
	// gateway that met it later would take it for one whose past is lost.
	opens bool
	// conversation is set from the start if the request needs a verdict, and call once that is an allow.
	conversation *conversation
	call         *call
	// cancelled ends when the host takes the request back.
	cancelled context.Context
	cancel    context.CancelFunc
}

// A routing says what becomes of a message. Both are nil if nothing does.
type routing struct{ toServer, toHost value }

func (r *request) refuse(code int, text string) routing {
	return routing{toHost: failure(r.id, code, text)}
}

// meta reads one of the protocol's own keys, which only revisions without `initialize` send.
func (r *request) meta(key string) value {
	return r.params.Child("_meta").Get(metaPrefix + key)
}

const metaPrefix = "io.modelcontextprotocol/"

// traced joins the trace that the host named in the request.
func (r *request) traced(ctx context.Context) context.Context {
	meta := r.params.Child("_meta")
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": meta.Text("traceparent"), "tracestate": meta.Text("tracestate")})
}

func needsVerdict(method string) bool { return method == callTool || isRead(method) }

// unreadable answers a message from the host that could not be read, so that nobody waits for ever.
func unreadable(m message, cause error) routing {
	if m.isResponse && m.id != nil {
		return routing{toServer: failure(m.id, internalError, "the host's response could not be read: "+cause.Error())}
	}
	return routing{toHost: failure(m.id, invalidRequest, cause.Error())}
}

// fromHost does not block. For a request that needs a verdict it gives no routing: pass that to decide.
func (l *link) fromHost(m message, join joiner) (*request, routing) {
	r := &request{message: m, params: m.Child("params"), join: join}
	var err error
	switch {
	case m.isResponse && isQuestion(m.id):
		l.answerQuestion(m)
		return nil, routing{}
	case m.id == nil && needsVerdict(m.method):
		return nil, routing{}
	case m.method == cancelled:
		l.abandon(l.take(r.params.Get("requestId")), false)
		return nil, routing{toServer: m.line}
	case !m.isRequest:
		return nil, routing{toServer: m.line}
	case m.method == initialize:
		l.elicits.Store(canElicit(r.params.Get("capabilities")))
	case needsVerdict(m.method):
		r.conversation, err = join()
	}
	if err == nil {
		err = l.add(r)
	}
	if err != nil {
		return nil, r.refuse(internalError, err.Error())
	} else if r.needsVerdict() {
		return r, routing{}
	}
	return r, routing{toServer: m.line}
}

func (r *request) needsVerdict() bool { return r != nil && needsVerdict(r.method) }

func (l *link) add(r *request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := rawjson.Canonical(r.id)
	switch {
	case l.pending[key] != nil:
		return errIDInUse
	case len(l.pending) == mostPending:
		return fmt.Errorf("more than %d requests are waiting for an answer", mostPending)
	case l.pending == nil:
		l.pending = map[string]*request{}
	}
	r.cancelled, r.cancel = context.WithCancel(context.Background())
	l.pending[key] = r
	return nil
}

// take returns a pending request, which is then no longer pending, or nil.
func (l *link) take(id value) *request {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := rawjson.Canonical(id)
	r := l.pending[key]
	if r != nil {
		delete(l.pending, key)
		r.cancel()
	}
	return r
}

// release hands a call to the server, unless the host has taken the request back.
func (l *link) release(r *request, c *call) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.cancelled.Err() == nil {
		r.call = c
	}
	return r.call != nil
}

// close gives up on every request, once the server has gone.
func (l *link) close() {
	l.mu.Lock()
	left := l.pending
	l.pending = nil
	for _, r := range left {
		r.cancel()
	}
	l.mu.Unlock()
	for _, r := range left {
		l.abandon(r, false)
	}
}
