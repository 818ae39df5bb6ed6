package engine

import (
	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Memory is the text that one session has shown, and what rules have parsed of it. It is a cache, which a
// MemoryNeed fills. The zero value is empty. It is not safe for concurrent use.
type Memory struct {
	past      *rules.Past
	policy    *Policy
	sensitive sensitiveSearch
	// showings is how many of the session's it has.
	showings int
}

// readBy returns the text as an agent's policy reads it.
func (m *Memory) readBy(a Agent) *rules.Past {
	switch {
	case m.past == nil:
		m.past = a.newPast(transcript.NewHistory(nil))
	case m.policy != a.Own:
		m.past.Reread(a.Own.Tool)
		m.past.WithDefaults, m.past.Declares = a.Own.withDefaults, a.Own.declares
	}
	m.policy = a.Own
	return m.past
}

// Follow takes a live request whose entry has just been applied to state. history is nil if the request had none.
// A memory that is behind stays so.
func (m *Memory) Follow(state *session.State, e *storagev1.SessionEntry, history *transcript.History) {
	before := state.Showings
	if e.Showing != nil {
		before--
	}
	if m.past != nil && m.showings == before && state.ShownBytes <= session.MaxShownBytes {
		m.past.Remember(state.Updated, history, e.Showing.GetAside())
		m.showings = state.Showings
	}
}

// Keep has an empty memory follow its session from now on.
func (m *Memory) Keep(a Agent) { m.readBy(a) }

// Bytes estimates its size.
func (m *Memory) Bytes() int {
	if m.past == nil {
		return 0
	}
	const perValue = 192
	return m.past.Bytes() + perValue*len(m.sensitive.values)
}

// A MemoryNeed asks for some of what a session has shown.
type MemoryNeed struct {
	Session session.Name
	// Its showings are counted from 0. To is the first that is not needed.
	From, To int

	memory *Memory
}

// Slow is false: they are two queries, and the session must not change meanwhile.
func (*MemoryNeed) Slow() bool { return false }

// Give takes them in order.
func (n *MemoryNeed) Give(showings []session.Showing) {
	n.memory.past.Recall(showings)
	n.memory.showings = n.To
}
