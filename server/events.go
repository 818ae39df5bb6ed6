package server

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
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
	allowed, decisions := session.Revisions{Own: -1}, map[string]*v1.Decision{}
	for _, e := range events {
		reply.Events = append(reply.Events, e.SessionEvent)
		if report := e.GetReport().GetCall(); report.GetResult() != "" {
			if e.UntrustedResult, err = agents.reportTaints(ctx, report, decisions[report.AuditId]); err != nil {
				return nil, err
			}
		}
		d := e.GetDecision()
		if d == nil {
			continue
		}
		decisions[d.AuditId] = d
		agent, err := agents.of(ctx, d)
		if err != nil {
			return nil, err
		}
		if agent != nil && e.Recent != nil {
			markUntrusted(*agent, e)
		}
		if agent != nil && d.Output != nil && d.Tool != "" {
			e.UntrustedResult = agent.ResultTaints(d.Tool, d.Output.Text)
		}
		if d.Proposal != nil && e.Totals != nil && revisionsOf(d) != allowed {
			allowed, e.Allowance = revisionsOf(d), new(v1.Allowance)
			if agent != nil {
				e.Allowance = proto.CloneOf(agent.Allowance(e.Route)) // Redaction writes to it.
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

// markUntrusted names the messages of an event that outsiders may have written.
func markUntrusted(agent engine.Agent, e store.Event) {
	d := e.GetDecision()
	if d.InTask && !e.Totals.GetTainted() { // What would seem to taint is then another member's answer.
		return
	}
	conversation := agent.Converse(d.History, e.Recent)
	for i, number := range e.MessageNumbers {
		if !conversation.Taints(e.Index(number)) {
			continue
		}
		if e.Taints && len(e.UntrustedNumbers) == 0 {
			e.TaintingMessage = int32(i + 1)
		}
		e.UntrustedNumbers = append(e.UntrustedNumbers, number)
	}
}

// reportTaints reports whether outsiders may have written a reported result. It reads the call's decision if d is nil.
func (p pastAgents) reportTaints(ctx context.Context, report *v1.CallReport, d *v1.Decision) (_ bool, err error) {
	if d == nil {
		if d, err = p.store.Brief(ctx, report.AuditId); errors.Is(err, store.ErrNotFound) { // It has been pruned.
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	agent, err := p.of(ctx, d)
	return agent == nil || agent.ResultTaints(d.Tool, report.Result), err
}

func revisionsOf(d *v1.Decision) session.Revisions {
	return session.Revisions{Own: d.Response.GetPolicyRevision(), Shared: d.SharedPolicyRevision}
}

// pastAgents loads what governed the decisions of one agent, once for each pair of revisions.
type pastAgents struct {
	*Server
	loaded map[session.Revisions]*engine.Agent
}

// of returns nil if a revision no longer loads.
func (p pastAgents) of(ctx context.Context, d *v1.Decision) (*engine.Agent, error) {
	revisions := revisionsOf(d)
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
