package rules

import (
	"slices"

	"cel.dev/cel-go/common/types"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Past is a history as rules see it. It reads each message when a rule first needs it and only
// once, even if the history grows between decisions. It is not safe for concurrent use.
type Past struct {
	*provenance.Index

	// WithDefaults, if set, fills in a past call's arguments as they were filled in when it was decided.
	WithDefaults func(tool string, args map[string]any) map[string]any
	// Declares, if set, tells whether a name is that of a declared tool, or an alias.
	Declares func(tool string) bool

	declaration func(tool string) *v1.Tool
	lists
}

// lists has what rules have read of the history.
type lists struct {
	// history is the one that they are of, and isChild how its user's messages were taken.
	history *transcript.History
	isChild bool

	messages []any
	calls    []any
	// callsSeen and messagesSeen are how much of the history calls covers.
	callsSeen, messagesSeen int
	argumentBytes           int

	// unknown has the unknownNames among the first namesSeen calls, and isUnknown has them as a set.
	unknown   []string
	isUnknown map[string]bool
	namesSeen int
}

// NewPast takes a function that gives the declaration of any tool that a history may name,
// and the key that tells Interlock's own feedback.
func NewPast(history *transcript.History, declaration func(tool string) *v1.Tool, key feedback.Key) *Past {
	return &Past{Index: provenance.NewIndex(history, declaration, key), declaration: declaration, lists: lists{history: history}}
}

// Turn has rules read another history of the same session, which is in a task.
func (p *Past) Turn(history *transcript.History, t *session.Task, memory provenance.Memory) {
	p.Situate(t, memory)
	isListed := p.history == p.History()
	if adds := p.Show(history); !adds || !isListed || p.isChild != p.IsChild() {
		p.lists = lists{isChild: p.IsChild()}
	}
	p.history = history
}

// Reread has all be read again, by another policy.
func (p *Past) Reread(declaration func(tool string) *v1.Tool) {
	p.Index.Reread(declaration)
	p.declaration, p.lists = declaration, lists{history: p.History(), isChild: p.isChild}
}

// Bytes estimates its memory.
func (p *Past) Bytes() int {
	const perItem = 1024
	return p.Index.Bytes() + perItem*(len(p.messages)+len(p.calls)) + 8*p.argumentBytes
}

func (p *Past) messageList() []any {
	more := make([]pastMessage, len(p.history.Messages)-len(p.messages))
	p.messages = slices.Grow(p.messages, len(more))
	for i := range more {
		more[i] = pastMessage{past: p, place: len(p.messages)}
		p.messages = append(p.messages, &more[i])
	}
	return p.messages
}

// A pastMessage is worked out when a rule first reads it, as most of a history never is.
type pastMessage struct {
	past   *Past
	place  int
	fields map[string]any
}

func (pm *pastMessage) get() map[string]any {
	if pm.fields != nil {
		return pm.fields
	}
	history := pm.past.history
	m := history.Messages[pm.place]
	role := m.Role
	if pm.past.isChild && role != v1.Role_ROLE_TOOL && !m.Untrusted { // An agent may have written it.
		role = v1.Role_ROLE_ASSISTANT
	}
	pm.fields = map[string]any{"role": roleNames[role], "text": types.String(m.Text), "untrusted": types.Bool(history.Untrusted(pm.place))}
	return pm.fields
}

func (p *Past) callList() []any {
	for i := p.messagesSeen; i < len(p.history.Messages) && p.callsSeen > 0; i++ {
		if call, ok := p.history.CallOf(i); ok && call.Message < p.messagesSeen {
			// A late result belongs in the middle of the list.
			p.calls = nil
			p.callsSeen, p.argumentBytes = 0, 0
		}
	}
	for _, call := range p.history.Calls[p.callsSeen:] {
		if call.Result >= 0 {
			p.calls = append(p.calls, p.pastCall(call, call.Proposal.Tool))
		}
	}
	p.callsSeen = len(p.history.Calls)
	p.messagesSeen = len(p.history.Messages)
	return p.calls
}

// pastCall parses nothing until a rule reads it.
func (p *Past) pastCall(call transcript.Call, tool string) map[string]any {
	return map[string]any{
		"tool":   types.String(p.declaration(tool).Name),
		"result": &lazy{compute: func() any { return p.Result(call.Result) }},
		"args": &lazy{compute: func() any {
			p.argumentBytes += len(call.Proposal.Arguments)
			args, fault := schema.ParseArguments(call.Proposal.Arguments, len(call.Proposal.Arguments), maxPastDepth)
			switch {
			case fault != nil:
				return map[string]any{}
			case p.WithDefaults != nil:
				return p.WithDefaults(tool, args)
			}
			return args
		}},
		"ok": &lazy{compute: func() any { return p.OK(call.Result) }},
	}
}

const maxPastDepth = 1000
