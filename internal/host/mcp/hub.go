package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A hub is one MCP server to a host, made of several. It only routes: each message passes its server's relay.
type hub struct {
	*Gateway
	host    *lineWriter
	members []*member
	// serving counts the host's requests that the hub works on itself.
	serving sync.WaitGroup
	catalog catalog
	// opened is set at `initialize`, by the goroutine that reads the host.
	opened bool

	mu sync.Mutex
	// held has what the servers said before the host had its answer to `initialize`, which sets greeted.
	held    []value
	greeted bool
}

// ServeAll stands before several servers as one task, in which each has a new session, until all of them have gone.
func (g *Gateway) ServeAll(ctx context.Context, servers []Server, in io.Reader, out, stderr io.Writer) error {
	// Without the list, a server that has a policy would run under another.
	governed, err := g.Client.Agents(ctx)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	h, task := &hub{Gateway: g, host: &lineWriter{to: out}}, cmp.Or(g.Session.TaskID, "mcp-"+rand.Text())
	failures := make([]error, len(servers))
	var alive sync.WaitGroup
	for i, s := range servers {
		own := g.forServer(s, task, governed)
		fail := func(err error) {
			own.Log.Error("a server is left out", "cause", err)
			failures[i] = fmt.Errorf("%s: %w", s.Name, err)
		}
		server, err := s.start(running, stderr)
		if err != nil {
			fail(err)
			continue
		}
		m := h.add(own, s, server)
		alive.Go(func() {
			if err := m.serve(running); err != nil {
				fail(err)
			}
		})
	}
	go h.listen(running, in)
	alive.Wait()
	if slices.Contains(failures, nil) {
		return nil
	}
	return errors.Join(failures...)
}

// forServer returns the settings of one server's session.
func (g *Gateway) forServer(s Server, task string, governed []string) *Gateway {
	own := &Gateway{
		Client: g.Client, Agent: g.Agent, Session: g.Session, Drift: g.Drift, Wait: g.Wait, Approver: g.Approver, HistoryBytes: g.HistoryBytes,
		Log: g.Log.With("server", s.Name), prefix: s.prefix(),
	}
	if slices.Contains(governed, s.Name) {
		own.Agent = s.Name
	}
	attributes := map[string]any{}
	maps.Copy(attributes, own.Session.Attributes)
	attributes["server"] = s.Name
	own.Session.ID, own.Session.TaskID, own.Session.Attributes = s.prefix()+rand.Text(), task, attributes
	own.Log.Info("starting a server", "agent", own.Agent, "session", own.Session.ID)
	return own
}

func (h *hub) listen(ctx context.Context, in io.Reader) {
	if err := eachLine(in, func(line *frame) {
		if m, err := line.message(); err == nil {
			h.fromHost(ctx, m)
		} else if to := unreadable(m, err); to.toHost != nil {
			h.host.write(to.toHost)
		} else if instead, err := readMessage(to.toServer); err == nil {
			h.respond(instead)
		}
	}); err != nil {
		h.Log.Error("the host's input could not be read", "cause", err)
	}
	h.serving.Wait()
	for _, m := range h.members {
		close(m.hostLeft)
	}
}

func (h *hub) fromHost(ctx context.Context, m message) {
	params := m.Child("params")
	later := func(answer func() value) { h.serving.Go(func() { h.host.write(answer()) }) }
	switch {
	case m.isResponse:
		h.respond(m)
	case !m.isRequest:
		h.notify(m)
	case m.method == "ping":
		h.host.write(success(m.id, fields{}))
	case m.method == initialize && !h.opened:
		h.opened = true
		h.open(ctx, m)
	case !h.opened: // After this answer to `server/discover`, a host falls back on `initialize`.
		h.host.write(failure(m.id, methodNotFound, "begin with initialize: a gateway before several servers speaks the revisions that have it"))
	case lists[m.method].key != "":
		later(func() value { return h.list(ctx, m) })
	case m.method == callTool, m.method == getPrompt:
		h.byName(m, params, func(named object) object { return named })
	case m.method == complete && params.Child("ref").Text("type") == "ref/prompt":
		h.byName(m, params.Child("ref"), func(ref object) object { return params.With("ref", ref) })
	case m.method == complete:
		later(func() value { return h.byURI(ctx, m, params.Child("ref").Text("uri")) })
	case m.method == readResource, m.method == "resources/subscribe", m.method == "resources/unsubscribe":
		later(func() value { return h.byURI(ctx, m, params.Text("uri")) })
	case m.method == "logging/setLevel":
		for _, to := range h.offering("logging") {
			to.request(ownRequest(m.method, params), func(message) {})
		}
		h.host.write(success(m.id, fields{}))
	default:
		h.host.write(failure(m.id, methodNotFound, fmt.Sprintf("a gateway before several servers cannot tell which of them %.64q is for", m.method)))
	}
}

// byName sends a request to the server whose prefix the name has. asParams puts what holds the name back in its place.
func (h *hub) byName(m message, named object, asParams func(object) object) {
	for _, to := range h.members {
		if name, isOwn := strings.CutPrefix(named.Text("name"), to.prefix); isOwn {
			h.forward(to, m.with("params", asParams(named.With("name", name))))
			return
		}
	}
	h.host.write(failure(m.id, invalidParams, fmt.Sprintf("no server has %.128q; a name starts with its server's and %s", named.Text("name"), separator)))
}

// byURI returns nil once a server has the request.
func (h *hub) byURI(ctx context.Context, m message, uri string) value {
	to := h.ownerOf(ctx, uri)
	if to == nil {
		return failure(m.id, invalidParams, fmt.Sprintf("no server lists the resource %.256q", uri))
	}
	h.forward(to, m)
	return nil
}

func (h *hub) forward(to *member, m message) {
	if !to.isReady() {
		h.host.write(failure(m.id, internalError, to.notRunning()))
		return
	}
	to.request(m, func(reply message) {
		h.catalog.addLinks(to, reply)
		h.host.write(reply.line)
	})
}

// notify passes on the host's notifications that a server can use.
func (h *hub) notify(m message) {
	for _, to := range h.members {
		isCancelled := m.method == cancelled && to.takeWaiting(m.Child("params").Get("requestId")) != nil
		if isCancelled || m.method == "notifications/roots/list_changed" && to.isReady() {
			to.enqueue(m)
		}
	}
}

// hostsID is the ID by which the host knows a request of a server's own. It has the server's prefix, so that no two are the same.
func (m *member) hostsID(id value) string { return m.prefix + rawjson.Canonical(id) }

// respond takes the host's response to such a request.
func (h *hub) respond(m message) {
	for _, to := range h.members {
		if id, isOwn := strings.CutPrefix(m.Text("id"), to.prefix); isOwn && value(id).IsValid() {
			to.enqueue(m.with("id", value(id)))
		}
	}
}

// unasked takes a request or a notification of a server's own, once its relay has checked it.
func (h *hub) unasked(from *member, m message) {
	switch params := m.Child("params"); {
	case m.isRequest:
		m = m.with("id", from.hostsID(m.id))
	case m.method == cancelled:
		m = m.with("params", params.With("requestId", from.hostsID(params.Get("requestId"))))
	case m.method == resourcesChanged:
		h.catalog.outdate()
	}
	h.tell(m.line)
}

// tell holds a message back until the host has been greeted.
func (h *hub) tell(line value) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.greeted {
		h.host.write(line)
	} else if len(h.held) < mostPending {
		h.held = append(h.held, line)
	}
}

// offering returns the servers that are ready and have a capability, in the file's order.
func (h *hub) offering(capability string) []*member {
	return slices.DeleteFunc(slices.Clone(h.members), func(m *member) bool { return !m.offers(capability) })
}
