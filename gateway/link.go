package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"go.opentelemetry.io/otel/propagation"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// mostPending bounds the unanswered requests of a link.
const mostPending = 1024

// followed has the methods whose results belong to a session.
var followed = []string{"tools/list", "tools/call", "resources/read", "prompts/get", "tasks/get", "tasks/result"}

// A link is a connection within which request IDs are unique. It lets through only responses to
// requests that it saw, so that none reaches the host unchecked.
type link struct {
	*Gateway
	// hungUp, if not nil, is closed once the host can no longer be waited for.
	hungUp <-chan struct{}
	// elicits is set if the host said in `initialize` that it can ask its user.
	elicits atomic.Bool

	mu      sync.Mutex
	pending map[string]*request
}

// A request is one that the host has made, and that has no answer yet.
type request struct {
	message
	params object
	// conversation is set if the method is followed, and call once a tool call has been allowed.
	conversation *conversation
	call         *call
	// cancelled ends when the host takes the request back.
	cancelled context.Context
	cancel    context.CancelFunc
}

// A routing says what becomes of a message from the host. Both are nil if nothing does.
type routing struct{ toServer, toHost value }

func (r *request) refuse(code int, text string) routing {
	return routing{toHost: failure(r.id, code, text)}
}

// meta reads one of the protocol's own keys, which only revisions without `initialize` send.
func (r *request) meta(key string) value {
	return r.params.Child("_meta").Get("io.modelcontextprotocol/" + key)
}

// traced joins the trace that the host named in the request.
func (r *request) traced(ctx context.Context) context.Context {
	meta := r.params.Child("_meta")
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": meta.Text("traceparent"), "tracestate": meta.Text("tracestate")})
}

// fromHost does not block. For a tool call it gives no routing: pass the request to decide.
func (l *link) fromHost(text []byte, join func() (*conversation, error)) (*request, routing) {
	m, err := readMessage(text)
	r := &request{message: m, params: m.Child("params")}
	switch isFollowed := slices.Contains(followed, m.method); {
	case err != nil:
		return nil, r.refuse(invalidRequest, err.Error())
	case m.method == "" && l.answerQuestion(m), m.id == nil && isFollowed:
		return nil, routing{}
	case m.method == "notifications/cancelled":
		l.abandon(l.take(r.params.Get("requestId")), false)
		fallthrough
	case m.method == "" || m.id == nil:
		return nil, routing{toServer: m.line}
	case m.method == "initialize":
		l.elicits.Store(canElicit(r.params.Get("capabilities")))
	case isFollowed:
		r.conversation, err = join()
	}
	if err == nil {
		err = l.add(r)
	}
	if err != nil {
		return nil, r.refuse(internalError, err.Error())
	} else if r.isCall() {
		return r, routing{}
	}
	return r, routing{toServer: m.line}
}

func (r *request) isCall() bool { return r != nil && r.method == "tools/call" }

func (l *link) add(r *request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := rawjson.Canonical(r.id)
	switch {
	case l.pending[key] != nil:
		return errors.New("a request with this ID has not been answered yet")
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

// fromServer returns the message for the host, or nil for none.
func (l *link) fromServer(ctx context.Context, text []byte) value {
	m, err := readMessage(text)
	switch {
	case err != nil:
		l.Log.Warn("dropped output of the MCP server", "cause", err, "start", fmt.Sprintf("%.200s", text))
		return nil
	case m.method == "notifications/tasks" && m.Child("params").Get("result") != nil:
		return nil // The host gets the result, checked, when it next polls.
	case m.method != "", m.id == nil && m.Get("result") == nil:
		return m.line
	}
	r := l.take(m.id)
	if r == nil || r.isCall() && r.call == nil {
		return nil
	}
	if unclear := m.Child("result").Ambiguous("tools", "content", "structuredContent", "isError", "result"); unclear != "" && r.conversation != nil {
		l.abandon(r, false)
		return failure(r.id, internalError, "the server's result was withheld: "+errAmbiguous(unclear).Error())
	}
	switch ctx = r.traced(ctx); r.method {
	case "tools/list":
		return l.listed(ctx, r, m)
	case "tools/call":
		return l.returned(ctx, r, m)
	case "tasks/get", "tasks/result":
		return l.polled(ctx, r, m)
	case "resources/read", "prompts/get":
		if result := m.Get("result"); result != nil {
			r.conversation.read(string(result))
		}
	}
	return m.line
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
