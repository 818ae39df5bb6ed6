package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A place is the session of one of Claude Code's agents, within its task.
type place struct {
	Name, Parent interlock.SessionName
	// Type is Claude Code's name for the kind of agent.
	Type string
}

// mostAncestors is the server's limit.
const mostAncestors = 16

// sessionID is that of the conversation's start, so that a fork sheds no label and refills no limit.
func (h *Hook) sessionID() string {
	if h.Session.ID == "" {
		h.Session.ID = cmp.Or(h.event.forkedFrom(), h.event.SessionID)
	}
	return h.Session.ID
}

func (h *Hook) mainName() interlock.SessionName {
	return interlock.SessionName{Agent: h.Agent, ID: h.sessionID()}
}

// ownSession is that of the agent that made the event's call.
func (h *Hook) ownSession(ctx context.Context) (*interlock.Session, error) {
	p, err := h.placeOf(ctx, h.event.SubagentID, h.event.Subagent, mostAncestors)
	if err != nil {
		return nil, err
	}
	return h.session(p), nil
}

func (h *Hook) session(p place) *interlock.Session {
	o := h.Session
	o.ID, o.Parent, o.Sent, o.Attributes = p.Name.ID, p.Parent, h.notes().sent(p.Name), h.attributes(p.Type)
	return h.client.Session(p.Name.Agent, o)
}

// placeOf takes "" for the main agent's ID, and for a type that is not known. A sub-agent keeps its first place,
// so that a policy that is added later does not split its session.
func (h *Hook) placeOf(ctx context.Context, subagentID, agentType string, ancestorsLeft int) (place, error) {
	if subagentID == "" {
		return place{Name: h.mainName(), Type: agentType}, nil
	}
	if p, found := h.notes().place(subagentID); found {
		return p, nil
	}
	if ancestorsLeft == 0 {
		return place{}, errors.New("the sub-agents are nested too deeply")
	}
	about := h.event.about(subagentID)
	parentID := about.Text("parentAgentId")
	parent, err := h.placeOf(ctx, parentID, "", ancestorsLeft-1)
	if err != nil {
		return place{}, err
	}
	governed, err := h.client.Agents(ctx)
	if err != nil {
		return place{}, err
	}
	p := place{Parent: parent.Name, Type: cmp.Or(agentType, about.Text("agentType"))}
	p.Name = interlock.SessionName{Agent: parent.Name.Agent, ID: h.sessionID() + "." + subagentID}
	if slices.Contains(governed, p.Type) {
		p.Name.Agent = p.Type
	}
	if about.Text("toolUseId") == "" {
		if err := h.introduce(ctx, parentID, parent); err != nil {
			return place{}, fmt.Errorf("record the start of a sub-agent: %w", err)
		}
	}
	h.notes().setPlace(subagentID, p)
	return p, nil
}

// about returns what Claude Code keeps beside a sub-agent's transcript, or nil.
func (e Event) about(subagentID string) rawjson.Object {
	text, _ := os.ReadFile(strings.TrimSuffix(e.transcriptOf(subagentID), ".jsonl") + ".meta.json")
	return rawjson.Parse(text)
}

// subagentStart is the name in the audit log of a start with no call, as by a slash command.
const subagentStart = "subagent/start"

// introduce shows the server a parent's conversation, as the call that starts a sub-agent otherwise does.
func (h *Hook) introduce(ctx context.Context, parentID string, parent place) error {
	c := newConversation()
	if err := h.follow(h.event.transcriptOf(parentID), c).catchUp(); err != nil {
		return err
	}
	_, err := h.evaluate(ctx, h.session(parent), c, interlock.Call{Tool: subagentStart}, interlock.Options{HostRead: true})
	return err
}
