package server

import (
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/replay"
	"github.com/interlock-pdp/interlock/internal/session"
)

type auditService struct {
	v1.UnimplementedAuditServiceServer
	*Server
}

// decision returns a stored decision whole, if the caller covers its agent.
func (s *Server) decision(ctx context.Context, auditID string) (*v1.Decision, error) {
	if auditID == "" {
		return nil, refusal.Invalid("audit_id is required")
	}
	d, err := s.store.Decision(ctx, auditID)
	if err != nil {
		return nil, named(err, "there is no decision with the audit ID %.64q", auditID)
	}
	return d, callerOf(ctx).owns("decision", d.History.Agent)
}

func (s auditService) GetDecision(ctx context.Context, r *v1.GetDecisionRequest) (*v1.GetDecisionResponse, error) {
	d, err := s.decision(ctx, r.AuditId)
	if err != nil {
		return nil, err
	}
	reply := &v1.GetDecisionResponse{Decision: d}
	if r.Explain {
		if reply.Explanation, err = s.explain(ctx, d); err != nil {
			return nil, err
		}
	}
	return reply, s.redact(ctx, d.History.Agent, d.CreateTime, reply)
}

// explain returns nil if the decision was erased, or a revision that decided no longer loads.
func (s *Server) explain(ctx context.Context, d *v1.Decision) (*v1.Explanation, error) {
	if d.Erased {
		return nil, nil
	}
	agent, err := s.catalog.AgentOf(ctx, d)
	if agent == nil {
		return nil, err
	}
	return replay.Explain(ctx, s.store, callerOf(ctx).snapshot, *agent, d)
}

func (s auditService) ListDecisions(ctx context.Context, r *v1.ListDecisionsRequest) (*v1.ListDecisionsResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return nil, err
	}
	if !isKnown(r.Kind) || !isKnown(r.Code) || !isKnown(r.FindingMode) {
		return nil, refusal.Invalid("kind, code or finding_mode has a value that this server does not know")
	}
	if r.FindingMode != 0 && r.ConstraintId == "" && r.Code == 0 {
		return nil, refusal.Invalid("finding_mode needs constraint_id or code")
	}
	if r.Text != "" || r.FindingMode != 0 {
		return s.search(ctx, agents, r, p)
	}
	decisions, next, err := s.store.Decisions(ctx, agents, r, true, p.Page)
	if err != nil {
		return nil, err
	}
	return &v1.ListDecisionsResponse{Decisions: decisions, NextPageToken: p.token(next)}, s.redactDecisions(ctx, decisions...)
}

func (s auditService) GetSession(ctx context.Context, r *v1.GetSessionRequest) (*v1.GetSessionResponse, error) {
	if r.Agent == "" || r.SessionId == "" {
		return nil, refusal.Invalid("agent and session_id are required")
	}
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	var summary *v1.Session
	if r.PageToken == "" {
		if summary, err = s.store.Summary(ctx, r.Agent, r.SessionId); err != nil {
			return nil, named(err, "the agent %.128q has no session %.128q", r.Agent, r.SessionId)
		}
		if err := s.redact(ctx, r.Agent, summary.StartTime, summary); err != nil {
			return nil, err
		}
	}
	decisions, next, err := s.store.Decisions(ctx, agents, &v1.ListDecisionsRequest{SessionId: r.SessionId}, false, p.Page)
	if err != nil {
		return nil, err
	}
	return &v1.GetSessionResponse{Session: summary, Decisions: decisions, NextPageToken: p.token(next)}, s.redactDecisions(ctx, decisions...)
}

func (s auditService) GetTask(ctx context.Context, r *v1.GetTaskRequest) (*v1.GetTaskResponse, error) {
	c := callerOf(ctx)
	if r.Agent == "" || r.SessionId == "" {
		return nil, refusal.Invalid("agent and session_id are required")
	}
	if err := c.reach("agent", r.Agent); err != nil {
		return nil, err
	}
	members, err := s.store.Task(ctx, session.NameOf(r))
	if err != nil {
		return nil, named(err, "the agent %.128q has no session %.128q", r.Agent, r.SessionId)
	}
	for i, m := range members {
		if c.reach("", m.Agent) != nil {
			members[i] = &v1.Session{Agent: m.Agent, SessionId: m.SessionId, InTask: true, TaskId: m.TaskId, Parent: m.Parent}
		}
		if err := s.redact(ctx, m.Agent, m.StartTime, members[i]); err != nil {
			return nil, err
		}
	}
	return &v1.GetTaskResponse{Sessions: members}, nil
}

func (s auditService) ListSessions(ctx context.Context, r *v1.ListSessionsRequest) (*v1.ListSessionsResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return nil, err
	}
	sessions, next, err := s.store.Sessions(ctx, agents, r, p.Page)
	if err != nil {
		return nil, err
	}
	for _, one := range sessions {
		if err := s.redact(ctx, one.Agent, one.StartTime, one); err != nil {
			return nil, err
		}
	}
	return &v1.ListSessionsResponse{Sessions: sessions, NextPageToken: p.token(next)}, nil
}

// listing returns the agents that a list may show, and the page that it asks for.
func listing(ctx context.Context, agent string, r pagedRequest) ([]string, pager, error) {
	agents, err := callerOf(ctx).within(agent)
	if err != nil {
		return nil, pager{}, err
	}
	p, err := pagerOf(r)
	return agents, p, err
}
