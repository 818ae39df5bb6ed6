package server

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func (s auditService) ListSessionEvents(ctx context.Context, r *v1.ListSessionEventsRequest) (*v1.ListSessionEventsResponse, error) {
	if r.Agent == "" || r.SessionId == "" {
		return nil, refusal.Invalid("agent and session_id are required")
	}
	_, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	agents := pastAgents{Server: s.Server, loaded: map[session.Revisions]*engine.Agent{}}
	events, next, err := s.store.Events(ctx, r.Agent, r.SessionId, p.Page, agents.earlierCounters)
	if err != nil {
		return nil, err
	}
	if len(events) == 0 && r.PageToken == "" {
		return nil, refusal.NotFound("the agent %.128q has no session %.128q", r.Agent, r.SessionId)
	}
	reply := &v1.ListSessionEventsResponse{NextPageToken: p.token(next)}
	var agent *engine.Agent
	revisions := [2]int32{-1}
	for _, e := range events {
		reply.Events = append(reply.Events, e.SessionEvent)
		d := e.GetDecision()
		if d.GetProposal() == nil || e.Totals == nil {
			continue
		}
		if now := [2]int32{d.Response.PolicyRevision, d.SharedPolicyRevision}; now != revisions {
			if agent, err = agents.of(ctx, d); err != nil {
				return nil, err
			}
			revisions, e.Allowance = now, new(v1.Allowance)
			if agent != nil {
				e.Allowance = proto.CloneOf(agent.Allowance(e.Route)) // Redaction writes to it.
			}
		}
		if agent != nil && e.History != nil {
			if tainting := agent.Converse(d.History, transcript.NewHistory(e.History)).Tainting(); len(tainting) > 0 {
				e.TaintingMessage = int32(slices.Index(e.Fresh, int(tainting[0])-1) + 1) //nolint:gosec // A history is far shorter.
			}
		}
	}
	for _, e := range reply.Events {
		if err := s.redact(ctx, r.Agent, e.CreateTime, e); err != nil {
			return nil, err
		}
	}
	return reply, nil
}

// pastAgents loads what governed the decisions of one agent, once for each pair of revisions.
type pastAgents struct {
	*Server
	loaded map[session.Revisions]*engine.Agent
}

// of returns nil if a revision no longer loads.
func (p pastAgents) of(ctx context.Context, d *v1.Decision) (*engine.Agent, error) {
	revisions := session.Revisions{Own: d.Response.PolicyRevision, Shared: d.SharedPolicyRevision}
	if agent, ok := p.loaded[revisions]; ok {
		return agent, nil
	}
	agent, err := p.catalog.AgentOf(ctx, d)
	if err != nil {
		return nil, err
	}
	p.loaded[revisions] = agent
	return agent, nil
}

func (p pastAgents) earlierCounters(ctx context.Context, d *v1.Decision, charge *storagev1.Charge) ([][]byte, error) {
	agent, err := p.of(ctx, d)
	if agent == nil {
		return nil, err
	}
	return agent.EarlierCounters(d, charge), nil
}
