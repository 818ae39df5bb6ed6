package mcp

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"
)

// patience is how long the host waits for one server to start or to list, which is within most hosts' time-outs.
var patience = 20 * time.Second

// hubCapabilities are the same whatever the servers have, since one may join later.
var hubCapabilities = fields{
	"tools": fields{"listChanged": true}, "prompts": fields{"listChanged": true}, "resources": fields{"listChanged": true, "subscribe": true},
	"logging": fields{}, "completions": fields{},
}

// open passes `initialize` to every server, and answers it once all have, or have had their time. A slower one joins when it is ready.
func (h *hub) open(ctx context.Context, r message) {
	settled := make(chan struct{}, len(h.members))
	isLate := make(chan struct{})
	for _, m := range h.members {
		go func() {
			if m.open(ctx, r.Child("params")) && isClosed(isLate) {
				h.listsChanged()
			}
			settled <- struct{}{}
		}()
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for range h.members {
		select {
		case <-settled:
		case <-waiting.Done():
		}
	}
	close(isLate)

	h.mu.Lock()
	defer h.mu.Unlock()
	h.host.write(success(r.id, h.greeting(r.Child("params").Text("protocolVersion"))))
	for _, line := range h.held {
		h.host.write(line)
	}
	h.held, h.greeted = nil, true
}

// open reports whether the server is ready.
func (m *member) open(ctx context.Context, params object) bool {
	greeting, err := m.ask(ctx, ownRequest(initialize, params))
	if err != nil {
		m.Log.Error("a server is left out, since it could not be initialized", "cause", err)
		return false
	}
	m.enqueue(ownMessage(fields{"method": initialized}))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waiting != nil {
		m.greeting.Store(&greeting)
	}
	return m.isReady()
}

// greeting has the latest revision that any server has agreed to, and the instructions of each.
func (h *hub) greeting(proposed string) fields {
	var version string
	var instructions []string
	for _, m := range h.members {
		greeting := m.greeting.Load()
		if greeting == nil {
			m.Log.Warn("the host connects without a server that is not ready")
			continue
		}
		if agreed := greeting.Text("protocolVersion"); revision.MatchString(agreed) {
			version = max(version, agreed)
		}
		if text := greeting.Text("instructions"); text != "" {
			instructions = append(instructions, "For the tools whose names start with "+m.prefix+":\n"+text)
		}
	}
	result := fields{"protocolVersion": cmp.Or(version, min(proposed, lastWithInitialize)), "capabilities": hubCapabilities, "serverInfo": ownName}
	if instructions != nil {
		result["instructions"] = strings.Join(instructions, "\n\n")
	}
	return result
}

const lastWithInitialize = "2025-11-25"

var revision = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// listsChanged is for when a server has joined or gone.
func (h *hub) listsChanged() {
	h.catalog.outdate()
	for _, method := range []string{"notifications/tools/list_changed", "notifications/prompts/list_changed", resourcesChanged} {
		h.tell(notice(method))
	}
}
