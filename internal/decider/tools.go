package decider

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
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
	reply := &v1.ResolveToolsResponse{PolicyRevision: agent.OwnRevision, MayStream: agent.MayStream()}
	reply.Tools, reply.TestHidden = agent.Own.Resolve(who)
	if reply.Declarations, err = agent.Own.Declarations(r.Format, reply.Tools); err != nil {
		return nil, err
	}
	names := make([]string, len(reply.Tools))
	for i, t := range reply.Tools {
		names[i] = t.Name
	}
	var changed []string
	for _, host := range r.HostTools {
		m := agent.Match(who, host)
		reply.Matches = append(reply.Matches, m)
		if m.DescriptionChanged || m.ParametersChanged {
			changed = append(changed, m.DeclaredName)
		}
	}

	record := &v1.Decision{
		KeyId: c.KeyID, History: who, OfferedTools: names, ChangedTools: changed,
		Response: &v1.EvaluateResponse{PolicyRevision: agent.OwnRevision},
	}
	err = d.change(ctx, c, who.Agent, who.SessionId, func(state *session.State, now time.Time) (*store.Write, error) {
		record.CreateTime, record.Now = timestamppb.New(now), timestamppb.New(now)
		w := &store.Write{Decision: record}
		if state != nil {
			w.Change = state.Change(who, now)
			w.Change.Offer(names)
		}
		return w, nil
	})
	reply.AuditId = record.AuditId
	return reply, err
}
