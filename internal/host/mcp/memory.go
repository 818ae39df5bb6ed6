package mcp

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	// mostTurns keeps a history well within the server's limit on messages.
	mostTurns = 2000
	// mostKept bounds each kind of call that a session keeps, and the digests of what it has read.
	mostKept = 1024
)

// A memory is what the gateway alone knows of a session. Taint, labels and counts are Interlock's.
type memory struct {
	room int

	mu    sync.Mutex
	turns []turn
	// size is that of all the turns.
	size int
	// listings has the tools by name, and read has digests of the text that has been noted.
	listings map[string]listing
	read     map[string]bool
	// paused and tasks have calls by the host's handle, asked those that were put to a person by their
	// identity, and refused those whose token the server turned away by their attempt.
	paused, tasks, asked, refused map[string]*call
}

// A listing is what the server last said of a tool.
type listing struct {
	// hidden means that it drifted, under Hide.
	hidden  bool
	headers map[string][]string
}

// A turn is a call with its result, or something that was read.
type turn struct {
	messages []*v1.Message
	size     int
}

func newMemory(room int) *memory {
	return &memory{
		room: room, listings: map[string]listing{}, read: map[string]bool{},
		paused: map[string]*call{}, tasks: map[string]*call{}, asked: map[string]*call{}, refused: map[string]*call{},
	}
}

func (m *memory) history() interlock.History {
	m.mu.Lock()
	defer m.mu.Unlock()
	messages := make([]*v1.Message, 0, 2*len(m.turns))
	for _, t := range m.turns {
		messages = append(messages, t.messages...)
	}
	return interlock.Messages(messages...)
}

func (m *memory) isEmpty() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.turns) == 0
}

// answered remembers a call with its result. A read that the policy does not declare is only outsiders' text.
func (m *memory) answered(k *call, result string, failed bool) {
	if k.isUndeclaredRead() {
		if text := m.fit(result); text != "" {
			m.remember(len(text), &v1.Message{Role: v1.Role_ROLE_USER, Text: text, Untrusted: true})
		}
		return
	}
	proposal := &v1.ToolCallProposal{Tool: k.tool, Arguments: m.fit(k.arguments), CallId: k.id}
	answer := &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: k.id, Text: m.fit(result), IsError: failed}
	m.remember(len(k.tool)+len(proposal.Arguments)+len(answer.Text), &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{proposal}}, answer)
}

// fit cuts text to a part of the history. JSON that is cut is no longer JSON, so its fields vouch for nothing.
func (m *memory) fit(text string) string {
	if len(text) > m.room/2 {
		text = strings.Clone(text[:m.room/2])
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// remember forgets a quarter of a full history at a time, since one with a new start must be sent whole.
func (m *memory) remember(size int, messages ...*v1.Message) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns, m.size = append(m.turns, turn{messages, size}), m.size+size
	if m.size <= m.room && len(m.turns) <= mostTurns {
		return
	}
	first := 0
	for ; first < len(m.turns)-1 && (m.size > m.room-m.room/4 || len(m.turns)-first > mostTurns-mostTurns/4); first++ {
		m.size -= m.turns[first].size
	}
	m.turns = slices.Delete(m.turns, 0, first)
}

func (m *memory) setListing(tool string, l listing) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l.hidden || len(l.headers) > 0 {
		m.listings[tool] = l
	} else {
		delete(m.listings, tool)
	}
}

func (m *memory) listing(tool string) listing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listings[tool]
}

func (m *memory) setRead(name, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.read) == mostKept {
		clear(m.read)
	}
	m.read[fingerprint(name, text)] = true
}

func (m *memory) hasRead(name, text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.read[fingerprint(name, text)]
}

// pause returns the `requestState` with which the host can take the call up again. It is random
// and holds no data, so it can be neither forged nor altered.
func (m *memory) pause(k *call) string {
	state := rand.Text()
	m.keep(m.paused, state, k)
	return state
}

// resume returns the paused call, once, if k is the same call.
func (m *memory) resume(state string, k *call) *call {
	m.mu.Lock()
	defer m.mu.Unlock()
	earlier := m.paused[state]
	if earlier == nil || earlier.identity() != k.identity() {
		return nil
	}
	delete(m.paused, state)
	return earlier
}

func (m *memory) task(id string) *call {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tasks[id]
}

// take removes and returns a call, or nil. The handle is a digest, which is worked out only if there are calls.
func (m *memory) take(calls map[string]*call, handle func() string) *call {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(calls) == 0 {
		return nil
	}
	key := handle()
	taken := calls[key]
	delete(calls, key)
	return taken
}

// drop removes a call, and reports whether it was still there.
func (m *memory) drop(calls map[string]*call, handle string, k *call) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if calls[handle] != k {
		return false
	}
	delete(calls, handle)
	return true
}

// keep makes room by forgetting the oldest call.
func (m *memory) keep(calls map[string]*call, handle string, k *call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls[handle] = k
	if len(calls) > mostKept {
		oldest := handle
		for other, o := range calls {
			if o.made.Before(calls[oldest].made) {
				oldest = other
			}
		}
		delete(calls, oldest)
	}
}
