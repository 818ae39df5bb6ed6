package decider

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// ResolveTools says which tools a session may call, and records that it was offered them.
func (d *Decider) ResolveTools(ctx context.Context, c Caller, r *v1.ResolveToolsRequest) (*v1.ResolveToolsResponse, error) {
	who := r.History
	if limit := d.Limits.HostTools; len(r.HostTools) > limit {
		return nil, refusal.OverLimit("host tools", len(r.HostTools), limit)
	}
	if !r.ForModel {
		who.Messages, who.Transcript = nil, nil
		if err := d.checkContext(who, ""); err != nil {
			return nil, err
		}
	}
	agent, err := c.Policies.Agent(who.Agent)
	if err != nil {
		return nil, err
	}
	if agent.Own == nil {
		return nil, refusal.UnknownAgent(who.Agent)
	}
	if r.ForModel {
		return d.beforeModel(ctx, c, agent, r)
	}
	var reply *v1.ResolveToolsResponse
	var record *v1.Decision
	err = d.change(ctx, c, session.NameOf(who), c.arrives(who, false), func(t *engine.Task, now time.Time) (_ *store.Write, err error) {
		reply, record = offer(c, agent, r, t, now)
		reply.Tools, reply.TestHidden = agent.Own.Resolve(record.History)
		if reply.Declarations, err = agent.Own.Declarations(r.Format, reply.Tools); err != nil {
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

// beforeModel also has the session remember the request's history.
func (d *Decider) beforeModel(ctx context.Context, c Caller, agent engine.Agent, r *v1.ResolveToolsRequest) (*v1.ResolveToolsResponse, error) {
	who := r.History
	sessions := d.open(session.NameOf(who))
	defer sessions.release()
	h, err := d.readHistory(ctx, c, sessions, who, "")
	if err != nil {
		return nil, err
	}
	past := transcript.NewHistory(h.Messages)
	conversation := agent.Converse(who, past)

	var reply *v1.ResolveToolsResponse
	decide := func(t *engine.Task) (plan, error) {
		now := clock(t)
		w := &store.Write{ID: audit.NewID(now), Agent: who.Agent, SessionID: who.SessionId, History: h.History, Change: conversation.Show(t, now)}
		reply, w.Decision = offer(c, agent, r, t, now)
		reply.AuditId, w.Decision.AuditId, w.Decision.Response.AuditId = w.ID.String(), w.ID.String(), w.ID.String()
		reply.TokensUsed = w.Change.TokensUsed()
		w.Change.Offer(w.Decision.OfferedTools)
		if reply.Stop = agent.StopModel(t, w.Change, d.Catalog.Latest().Stops(), now); reply.Stop != nil {
			w.Decision.Response.Reason, w.Decision.Response.Findings = "The model was not asked. "+reply.Stop.Message, []*v1.Finding{reply.Stop}
		}
		if len(h.Messages) == 0 {
			return plan{write: w}, nil
		}
		return plan{write: w, shown: past}, nil
	}
	if err := d.run(ctx, &request{Caller: c, sessions: sessions, entry: c.arrives(who, true), history: h.History, decide: decide}); err != nil {
		return nil, err
	}
	reply.HistoryId = h.id()
	return reply, nil
}

// offer matches the host's tools, and makes the record. t is nil without a session.
func offer(c Caller, agent engine.Agent, r *v1.ResolveToolsRequest, t *engine.Task, now time.Time) (*v1.ResolveToolsResponse, *v1.Decision) {
	record := &v1.Decision{
		KeyId: c.KeyID, History: r.History, CreateTime: timestamppb.New(now), Now: timestamppb.New(now),
		Response: &v1.EvaluateResponse{PolicyRevision: agent.OwnRevision},
	}
	describeSession(record, t)
	record.OfferedTools = agent.Own.Offered(record.History)
	reply := &v1.ResolveToolsResponse{
		PolicyRevision: agent.OwnRevision, MayStream: agent.MayStream(), Guarding: agent.Guarding(), TestMode: agent.Own.Source.Mode == v1.Mode_MODE_TEST,
	}
	for _, host := range r.HostTools {
		m := agent.Match(record.History, host)
		reply.Matches = append(reply.Matches, m)
		if m.DescriptionChanged || m.ParametersChanged {
			record.ChangedTools = append(record.ChangedTools, m.DeclaredName)
		}
	}
	return reply, record
}
