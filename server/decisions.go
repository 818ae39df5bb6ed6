package server

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
)

type decisionService struct {
	v1.UnimplementedDecisionServiceServer
	*Server
}

// callerFor checks that the request's key covers the agent that a field names.
func (s decisionService) callerFor(ctx context.Context, field, agent string) (decider.Caller, error) {
	c := callerOf(ctx)
	return decider.Caller{
		KeyID: c.Id, Person: c.Person, Key: session.Key{Agents: c.Agents, Partners: c.partners()}, Began: c.began, Policies: c.snapshot,
		Share: s.shareOf(c, agent), Ticket: c.ticket,
	}, c.reach(field, agent)
}

func (s decisionService) Evaluate(ctx context.Context, r *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	if r.Proposal.GetTool() == "" {
		return nil, refusal.Invalid("proposal.tool is required")
	}
	c, err := s.callerFor(ctx, "history.agent", r.History.GetAgent())
	if err != nil {
		return nil, err
	}
	return s.decider.Evaluate(ctx, c, r)
}

func (s decisionService) EvaluateBatch(ctx context.Context, r *v1.EvaluateBatchRequest) (*v1.EvaluateBatchResponse, error) {
	if limit := s.config.Limits.Batch; len(r.Proposals) > limit {
		return nil, refusal.OverLimit("proposals in the batch", len(r.Proposals), limit)
	}
	for i, p := range r.Proposals {
		if p.GetTool() == "" {
			return nil, refusal.Invalid("proposals[%d].tool is required", i)
		}
	}
	c, err := s.callerFor(ctx, "history.agent", r.History.GetAgent())
	if err != nil {
		return nil, err
	}
	return s.decider.EvaluateBatch(ctx, c, r)
}

func (s decisionService) CheckOutput(ctx context.Context, r *v1.CheckOutputRequest) (*v1.CheckOutputResponse, error) {
	c, err := s.callerFor(ctx, "history.agent", r.History.GetAgent())
	if err != nil {
		return nil, err
	}
	return s.decider.CheckOutput(ctx, c, r)
}

func (s decisionService) ResolveTools(ctx context.Context, r *v1.ResolveToolsRequest) (*v1.ResolveToolsResponse, error) {
	c, err := s.callerFor(ctx, "history.agent", r.History.GetAgent())
	if err != nil {
		return nil, err
	}
	if !isKnown(r.Format) {
		return nil, refusal.Invalid("%d is not a tool format", r.Format)
	}
	if r.ForModel && r.History.SessionId == "" {
		return nil, refusal.Invalid("for_model needs a history.session_id")
	}
	return s.decider.ResolveTools(ctx, c, r)
}

func (s decisionService) Report(ctx context.Context, r *v1.ReportRequest) (*v1.ReportResponse, error) {
	c, err := s.callerFor(ctx, "agent", r.Agent)
	if err := cmp.Or(err, checkReport(r)); err != nil {
		return nil, err
	}
	return s.decider.Report(ctx, c, r)
}

const (
	mostKeysToFind  = 256
	mostReplyKeys   = 4
	longestReplyKey = 64
)

func (s decisionService) FindReplies(ctx context.Context, r *v1.FindRepliesRequest) (*v1.FindRepliesResponse, error) {
	if err := callerOf(ctx).reach("agent", r.Agent); err != nil {
		return nil, err
	}
	if len(r.Keys) > mostKeysToFind {
		return nil, refusal.OverLimit("keys", len(r.Keys), mostKeysToFind)
	}
	replies, err := s.config.Store.Replies(ctx, r.Agent, r.Keys)
	return &v1.FindRepliesResponse{Replies: replies}, err
}

func checkReport(r *v1.ReportRequest) error {
	call, model, end := r.GetCall(), r.GetModel(), r.GetEnd()
	switch {
	case r.SessionId == "":
		return refusal.Invalid("session_id is required")
	case call == nil && model == nil && end == nil:
		return refusal.Invalid("a report needs one of call, model and end")
	case call != nil && call.AuditId == "":
		return refusal.Invalid("call.audit_id is required")
	case call != nil && !isSet(call.Outcome):
		return refusal.Invalid("call.outcome must be OUTCOME_OK, OUTCOME_ERROR or OUTCOME_NOT_EXECUTED")
	case model != nil && model.Id == "":
		return refusal.Invalid("model.id is required, so that a report sent twice counts once")
	case model.GetReply() != nil && !areReplyKeys(model.Reply.Keys):
		return refusal.Invalid("model.reply needs 1 to %d keys, of 1 to %d bytes each", mostReplyKeys, longestReplyKey)
	case model.GetInputTokens() < 0 || model.GetOutputTokens() < 0:
		return refusal.Invalid("a count of tokens cannot be negative")
	case end != nil && (!isSet(end.State) || end.State == v1.EndState_END_STATE_ABANDONED || end.State == v1.EndState_END_STATE_ERASED):
		return refusal.Invalid("end.state must say how the session ended, such as END_STATE_COMPLETED")
	case !isSpan(call.GetLatency()) || !isSpan(model.GetLatency()):
		return refusal.Invalid("latency must be a duration that is not negative")
	}
	return nil
}

func areReplyKeys(keys [][]byte) bool {
	isBad := func(key []byte) bool { return len(key) == 0 || len(key) > longestReplyKey }
	return len(keys) > 0 && len(keys) <= mostReplyKeys && !slices.ContainsFunc(keys, isBad)
}

func isKnown(e protoreflect.Enum) bool { return e.Descriptor().Values().ByNumber(e.Number()) != nil }

func isSet(e protoreflect.Enum) bool { return e.Number() != 0 && isKnown(e) }

func isSpan(d *durationpb.Duration) bool { return d == nil || d.IsValid() && d.AsDuration() >= 0 }
