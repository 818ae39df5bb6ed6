package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// resultKeys are those by which the gateway reads a result.
var resultKeys = []string{
	"tools", "content", "structuredContent", "isError", "contents", "messages", "instructions", "resources", "resourceTemplates",
	"resultType", "inputRequests", "requestState", "task", "tasks", "taskId", "statusMessage", "result", "error", "_meta",
}

// readFromServer also returns what to do about a message that cannot be read, in place of fromServer.
func (l *link) readFromServer(f *frame) (_ message, instead routing, ok bool) {
	m, err := f.message()
	if err == nil {
		return m, routing{}, true
	}
	l.Log.Warn("dropped output of the MCP server", "cause", err, "start", fmt.Sprintf("%.200s", f.text))
	if m.isRequest {
		return m, routing{toServer: failure(m.id, invalidRequest, err.Error())}, false
	}
	if !m.isResponse {
		return m, routing{}, false
	}
	r := l.answered(m.id)
	if r == nil {
		return m, routing{}, false
	}
	l.abandon(r, false)
	return m, r.refuse(internalError, "the server's response could not be read: "+err.Error()), false
}

// answered takes the request that a response is for. It returns nil if the server was sent none.
func (l *link) answered(id value) *request {
	l.mu.Lock()
	r := l.pending[rawjson.Canonical(id)]
	isHeld := r.needsVerdict() && r.call == nil
	l.mu.Unlock()
	if isHeld {
		return nil
	}
	return l.take(id)
}

// fromServer blocks until Interlock has committed what the model may read of a message.
func (l *link) fromServer(ctx context.Context, m message, join joiner) routing {
	switch {
	case !m.isResponse:
		return l.unasked(ctx, m, join)
	case m.id == nil && m.Get("error") != nil:
		return routing{toHost: l.passOther(ctx, m, join, "error", errorText(m.Get("error")))}
	}
	r := l.answered(m.id)
	if r == nil {
		return routing{}
	}
	if unclear := m.Child("result").Ambiguous(resultKeys...); unclear != "" {
		l.abandon(r, false)
		return r.refuse(internalError, "the server's result was withheld: "+errAmbiguous(unclear).Error())
	}
	return routing{toHost: l.responded(r.traced(ctx), r, m)}
}

func (g *Gateway) responded(ctx context.Context, r *request, m message) value {
	switch {
	case r.call != nil:
		return g.returned(ctx, r, m)
	case r.forGateway, slices.Contains(notForTheModel, r.method):
		return m.line
	case strings.HasPrefix(r.method, "tasks/"):
		return g.polled(ctx, r, m)
	case m.Get("error") != nil && (isSetUp(r.method) || isCode(m.Child("error"), methodNotFound)):
		return m.line
	case m.Get("error") != nil:
		return g.passOther(ctx, m, r.join, r.method, errorText(m.Get("error")))
	}
	switch r.method {
	case initialize, discover:
		return g.introduced(ctx, r, m)
	case listTools:
		return g.listed(ctx, r, m)
	case listResource, listTemplates:
		return g.listedResources(ctx, r, m)
	}
	return g.passOther(ctx, m, r.join, r.method, textOf(m.Get("result")))
}

// isSetUp reports whether a host asks for itself as it connects, so that a failure goes to its log.
func isSetUp(method string) bool {
	return method == initialize || method == discover || method == listTools
}

func isCode(failed object, code int) bool { return string(failed.Get("code")) == fmt.Sprint(code) }

// unasked takes a request or a notification of the server's own.
func (g *Gateway) unasked(ctx context.Context, m message, join joiner) routing {
	params := m.Child("params")
	text := textOf(m.Get("params"))
	switch {
	case slices.Contains(notForTheModel, m.method):
		text = ""
	case !strings.HasPrefix(m.method, "notifications/tasks"):
	case params.Get("result") != nil || params.Get("error") != nil || params.Ambiguous(resultKeys...) != "":
		return routing{} // The host gets the result, checked, when it next polls.
	default:
		text = interimText(params)
	}
	err := g.noteOther(ctx, join, m.method, text)
	switch {
	case err == nil:
		return routing{toHost: m.line}
	case m.isRequest:
		return routing{toServer: failure(m.id, internalError, err.Error())}
	}
	return routing{}
}

// textOf returns "" for params or a result that have only the protocol's own members.
func textOf(v value) string {
	if o := rawjson.Parse(v); o != nil && len(o.Without("_meta").Without("resultType")) == 0 {
		return ""
	}
	return string(v)
}
