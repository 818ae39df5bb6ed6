package gateway

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

const (
	// mostTurns keeps a history well within the server's limit on messages.
	mostTurns = 2000
	// mostKept bounds the paused calls of a session, and its tasks.
	mostKept = 1024
)

// A conversation is an Interlock session, with what the gateway has seen of it.
type conversation struct {
	*interlock.Session
	principal string
	room      int

	mu    sync.Mutex
	turns []turn
	// hidden has the tools that drifted, under Hide, and paused and tasks have calls by their handle.
	hidden        map[string]bool
	paused, tasks map[string]*call
}

// A turn is a call with its result, or something that was read.
type turn struct {
	messages []*v1.Message
	size     int
}

func (g *Gateway) newConversation(o interlock.SessionOptions) *conversation {
	return &conversation{
		Session: g.Client.Session(g.Agent, o), principal: o.Principal.ID, room: g.HistoryBytes,
		hidden: map[string]bool{}, paused: map[string]*call{}, tasks: map[string]*call{},
	}
}

func (c *conversation) history() interlock.History {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages := make([]*v1.Message, 0, 2*len(c.turns))
	for _, t := range c.turns {
		messages = append(messages, t.messages...)
	}
	return interlock.Messages(messages...)
}

func (c *conversation) isEmpty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.turns) == 0
}

// answered remembers a call, with its result as the model gets it.
func (c *conversation) answered(k *call, result string, failed bool) {
	proposal := &v1.ToolCallProposal{Tool: k.tool, Arguments: c.fit(k.arguments), CallId: k.id}
	answer := &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: k.id, Text: c.fit(result), IsError: failed}
	c.remember(len(k.tool)+len(proposal.Arguments)+len(answer.Text), &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{proposal}}, answer)
}

// read remembers a resource or a prompt, which outsiders may have written.
func (c *conversation) read(text string) {
	text = c.fit(text)
	c.remember(len(text), &v1.Message{Role: v1.Role_ROLE_USER, Text: text, Untrusted: true})
}

// fit cuts text to a part of the history. JSON that is cut is no longer JSON, so its fields vouch for nothing.
func (c *conversation) fit(text string) string {
	if len(text) > c.room/2 {
		text = strings.Clone(text[:c.room/2])
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func (c *conversation) remember(size int, messages ...*v1.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := len(c.turns)
	for total := size; first > 0 && len(c.turns)-first+1 < mostTurns; first-- {
		if total += c.turns[first-1].size; total > c.room {
			break
		}
	}
	c.turns = append(slices.Delete(c.turns, 0, first), turn{messages, size})
}

func (c *conversation) setHidden(tool string, hidden bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.hidden, tool); hidden {
		c.hidden[tool] = true
	}
}

func (c *conversation) isHidden(tool string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hidden[tool]
}

// pause returns the `requestState` with which the host can take the call up again. It is random
// and holds no data, so it can be neither forged nor altered.
func (c *conversation) pause(k *call) string {
	state := rand.Text()
	c.keep(c.paused, state, k)
	return state
}

// resume returns the paused call, once, if k is the same call.
func (c *conversation) resume(state string, k *call) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier := c.paused[state]
	if earlier == nil || earlier.tool != k.tool || rawjson.Canonical(value(earlier.arguments)) != rawjson.Canonical(value(k.arguments)) {
		return nil
	}
	delete(c.paused, state)
	return earlier
}

func (c *conversation) task(id string) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tasks[id]
}

// keep makes room by forgetting the oldest call.
func (c *conversation) keep(calls map[string]*call, handle string, k *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if calls[handle] = k; len(calls) > mostKept {
		oldest := handle
		for other, o := range calls {
			if o.started.Before(calls[oldest].started) {
				oldest = other
			}
		}
		delete(calls, oldest)
	}
}
