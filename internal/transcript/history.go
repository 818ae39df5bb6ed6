package transcript

import (
	"cmp"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Call is a tool call in a history.
type Call struct {
	Proposal *v1.ToolCallProposal
	// Message is the index of the assistant message that made the call.
	Message int
	// Result is the index of the last message that answers it, or -1.
	Result int
	// ended is set by a result that is not marked running.
	ended bool
}

// A History is a conversation whose results are paired with their calls. It is safe for
// concurrent reading between calls of Append.
type History struct {
	Messages []*v1.Message
	// Calls holds every call, oldest first, answered or not.
	Calls []Call

	// answers holds, for each message, the index in Calls of the call that it answers, or none.
	answers []int
	pairing pairing
}

const none = -1

// NewHistory pairs results with calls, in linear time. It keeps messages and does not change them.
//
// IDs may be missing or reused, so a result takes the earliest unanswered call that the first of
// these yields: its ID and name in the latest assistant turn, its ID in that turn, its ID in an
// earlier turn, its name in the latest turn, its name on a running call of an earlier turn, the
// next call of the latest turn unless that is of another tool than it names. A result that is
// marked running leaves its call open for the next.
func NewHistory(messages []*v1.Message) *History {
	h := &History{Messages: slices.Clip(messages), answers: make([]int, 0, len(messages))}
	h.pairing.calls = make([]Call, 0, len(messages)/2) // Most histories are calls and results in turn.
	h.pair()
	return h
}

// Append continues the conversation, in time that depends only on the new messages.
func (h *History) Append(messages ...*v1.Message) {
	h.Messages = append(h.Messages, messages...)
	h.pair()
}

func (h *History) pair() {
	p := &h.pairing
	for i := len(h.answers); i < len(h.Messages); i++ {
		call := none
		switch m := h.Messages[i]; m.GetRole() {
		case assistant:
			p.beginTurn(i, m.GetToolCalls())
		case tool:
			call = p.find(m.GetCallId(), m.GetTool())
			if call != none {
				p.answer(call, i, m.GetRunning())
			}
		default:
		}
		h.answers = append(h.answers, call)
	}
	h.Calls = p.calls
}

// CallOf returns the call that the message with this index answers, if it answers one.
func (h *History) CallOf(message int) (Call, bool) {
	if call := h.answers[message]; call != none {
		return h.Calls[call], true
	}
	return Call{}, false
}

// Untrusted reports whether the message with this index is marked untrusted, or is a result that
// may be of any tool: it answers no call, or has only another call's ID to say which.
func (h *History) Untrusted(message int) bool {
	m := h.Messages[message]
	if m.GetUntrusted() || m.GetRole() != tool {
		return m.GetUntrusted()
	}
	call, answers := h.CallOf(message)
	return !answers || m.GetTool() == "" && differ(m.GetCallId(), call.Proposal.GetCallId())
}

// differ reports whether two IDs are both given, and are not the same.
func differ(a, b string) bool {
	return a != "" && b != "" && a != b
}

// A pairing finds the call that each result answers.
type pairing struct {
	calls []Call
	// turn is the message of the latest turn.
	turn int
	// next is where the unanswered calls of the latest turn start.
	next int
	// latest indexes the latest turn's calls. It is built only once a result comes out of order.
	latest stacks
	// earlier indexes by ID the calls that earlier turns left open, and by name those that were running.
	earlier stacks
}

// A clue is what a result says about its call. An empty field fits anything.
type clue struct{ id, tool string }

// stacks holds the calls that fit each clue, with the one to take first on top.
type stacks map[clue][]int

func (s *stacks) push(c clue, call int) {
	if *s == nil {
		*s = stacks{}
	}
	(*s)[c] = append((*s)[c], call)
}

// top returns the first call that fits and has not ended, and forgets those above it.
func (s stacks) top(c clue, calls []Call) int {
	for stack := s[c]; len(stack) > 0; stack = s[c] {
		if call := stack[len(stack)-1]; !calls[call].ended {
			return call
		}
		s[c] = stack[:len(stack)-1]
	}
	return none
}

func (p *pairing) beginTurn(message int, proposals []*v1.ToolCallProposal) {
	for i := len(p.calls) - 1; i >= p.next; i-- {
		call := p.calls[i]
		if id := call.Proposal.GetCallId(); id != "" && !call.ended {
			p.earlier.push(clue{id: id}, i)
		}
		if name := call.Proposal.GetTool(); name != "" && !call.ended && call.Result != none {
			p.earlier.push(clue{tool: name}, i)
		}
	}
	p.turn, p.next, p.latest = message, len(p.calls), nil
	for _, proposal := range proposals {
		p.calls = append(p.calls, Call{Proposal: proposal, Message: message, Result: none})
	}
}

func (p *pairing) answer(call, message int, isRunning bool) {
	c := &p.calls[call]
	if name := c.Proposal.GetTool(); isRunning && c.Result == none && c.Message < p.turn && name != "" {
		// It was not known to be running when its turn ended.
		stack := p.earlier[clue{tool: name}]
		at, _ := slices.BinarySearchFunc(stack, call, func(a, b int) int { return cmp.Or(p.calls[a].Message-p.calls[b].Message, b-a) })
		p.earlier[clue{tool: name}] = slices.Insert(stack, at, call)
	}
	c.Result, c.ended = message, !isRunning
}

func (p *pairing) find(id, name string) int {
	for p.next < len(p.calls) && p.calls[p.next].ended {
		p.next++
	}
	inOrder := none
	if p.next < len(p.calls) {
		inOrder = p.next
		if fits(p.calls[inOrder].Proposal, id, name) {
			return inOrder
		}
	}
	if p.latest == nil {
		p.indexLatest()
	}
	call := p.latest.top(clue{id, name}, p.calls)
	if call == none {
		call = p.latest.top(clue{id: id}, p.calls)
	}
	if call == none {
		call = p.earlier.top(clue{id: id}, p.calls)
	}
	if call == none {
		call = p.latest.top(clue{tool: name}, p.calls)
	}
	if call == none {
		call = p.earlier.top(clue{tool: name}, p.calls)
	}
	if call == none && inOrder != none && (name == "" || goesBy(p.calls[inOrder].Proposal.GetTool(), name)) {
		return inOrder
	}
	return call
}

func (p *pairing) indexLatest() {
	for i := len(p.calls) - 1; i >= p.next; i-- {
		id, name := p.calls[i].Proposal.GetCallId(), p.calls[i].Proposal.GetTool()
		if id != "" {
			p.latest.push(clue{id: id}, i)
		}
		if name != "" {
			p.latest.push(clue{tool: name}, i)
		}
		if id != "" && name != "" {
			p.latest.push(clue{id, name}, i)
		}
	}
	if p.latest == nil {
		p.latest = stacks{}
	}
}

// fits reports whether a call agrees with all that a result says about it.
func fits(call *v1.ToolCallProposal, id, name string) bool {
	return (id == "" || id == call.GetCallId()) && (name == "" || name == call.GetTool())
}
