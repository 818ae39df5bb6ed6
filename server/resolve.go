package server

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

func (s decisionService) ResolveTools(ctx context.Context, r *v1.ResolveToolsRequest) (*v1.ResolveToolsResponse, error) {
	c, who := callerOf(ctx), r.History
	if err := c.reach("history.agent", who.GetAgent()); err != nil {
		return nil, err
	}
	who.Messages, who.Transcript = nil, nil
	if err := s.checkContext(who, ""); err != nil {
		return nil, err
	}
	if limit := s.config.Limits.Tools; len(r.HostTools) > limit {
		return nil, overLimit("host tools", len(r.HostTools), limit)
	}
	agent, err := s.catalog.agent(c.snapshot, who.Agent)
	if err != nil {
		return nil, err
	}
	if agent.Own == nil {
		return nil, errUnknownAgent(who.Agent)
	}
	reply := &v1.ResolveToolsResponse{PolicyRevision: agent.OwnRevision, MayStream: agent.MayStream()}
	reply.Tools, reply.TestHidden = agent.Own.Resolve(who)
	if reply.Declarations, err = declare(agent.Own, r.Format, reply.Tools); err != nil {
		return nil, err
	}
	names := make([]string, len(reply.Tools))
	for i, t := range reply.Tools {
		names[i] = t.Name
	}
	var changed []string
	for _, host := range r.HostTools {
		m := agent.Match(who, host)
		if reply.Matches = append(reply.Matches, m); m.DescriptionChanged || m.ParametersChanged {
			changed = append(changed, m.DeclaredName)
		}
	}

	offer := func(w *store.Write, state *session.State, now time.Time) error {
		reply.AuditId = w.ID.String()
		w.Decision = &v1.Decision{
			AuditId: reply.AuditId, CreateTime: timestamppb.New(now), Now: timestamppb.New(now), KeyId: c.Id, History: who,
			OfferedTools: names, ChangedTools: changed,
			Response: &v1.EvaluateResponse{AuditId: reply.AuditId, PolicyRevision: agent.OwnRevision},
		}
		if state != nil {
			w.Change = state.Change(who, now)
			w.Change.Offer(names)
		}
		return nil
	}
	if who.SessionId != "" {
		_, err = s.changeSession(ctx, who.Agent, who.SessionId, offer)
		return reply, err
	}
	now := clock(nil)
	w := store.Write{ID: audit.NewID(now), Agent: who.Agent}
	_ = offer(&w, nil, now)
	return reply, s.commit(ctx, w)
}
