package decider

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// ResolveTools says which tools a session may call, and records that it was offered them.
func (d *Decider) ResolveTools(ctx context.Context, c Caller, r *v1.ResolveToolsRequest) (*v1.ResolveToolsResponse, error) {
	who := r.History
	who.Messages, who.Transcript = nil, nil
	if err := d.checkContext(who, ""); err != nil {
		return nil, err
	}
	if limit := d.Limits.HostTools; len(r.HostTools) > limit {
		return nil, refusal.OverLimit("host tools", len(r.HostTools), limit)
	}
	agent, err := c.Policies.Agent(who.Agent)
	if err != nil {
		return nil, err
	}
	if agent.Own == nil {
		return nil, refusal.UnknownAgent(who.Agent)
	}
	var reply *v1.ResolveToolsResponse
	var record *v1.Decision
	err = d.change(ctx, c, session.NameOf(who), c.arrives(who, false), func(t *engine.Task, now time.Time) (_ *store.Write, err error) {
		record = &v1.Decision{
			KeyId: c.KeyID, History: who, CreateTime: timestamppb.New(now), Now: timestamppb.New(now),
			Response: &v1.EvaluateResponse{PolicyRevision: agent.OwnRevision},
		}
		describeSession(record, t)
		if reply, err = offer(agent, r, record); err != nil {
			return nil, err
		}
		w := &store.Write{Decision: record}
		if t != nil {
			w.Change = t.State().Change(t.Who, now)
			w.Change.Offer(record.OfferedTools)
		}
		return w, nil
	})
	if err != nil {
		return nil, err
	}
	reply.AuditId = record.AuditId
	return reply, nil
}

// offer returns the tools of the record's session, and adds them to the record.
func offer(agent engine.Agent, r *v1.ResolveToolsRequest, record *v1.Decision) (reply *v1.ResolveToolsResponse, err error) {
	reply = &v1.ResolveToolsResponse{PolicyRevision: agent.OwnRevision, MayStream: agent.MayStream()}
	reply.Tools, reply.TestHidden = agent.Own.Resolve(record.History)
	if reply.Declarations, err = agent.Own.Declarations(r.Format, reply.Tools); err != nil {
		return nil, err
	}
	for _, t := range reply.Tools {
		record.OfferedTools = append(record.OfferedTools, t.Name)
	}
	for _, host := range r.HostTools {
		m := agent.Match(record.History, host)
		reply.Matches = append(reply.Matches, m)
		if m.DescriptionChanged || m.ParametersChanged {
			record.ChangedTools = append(record.ChangedTools, m.DeclaredName)
		}
	}
	return reply, nil
}
