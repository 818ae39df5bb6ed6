package server

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/replay"
	"github.com/interlock-pdp/interlock/internal/session"
)

func (s adminService) TryDecision(ctx context.Context, r *v1.TryDecisionRequest) (*v1.TryDecisionResponse, error) {
	d, err := s.load(ctx, r)
	if err != nil {
		return nil, err
	}
	stored, err := s.decision(ctx, r.AuditId)
	if err != nil {
		return nil, err
	}
	switch agent := stored.History.Agent; {
	case d.Source.Agent != agent && d.Source.Agent != engine.Everyone:
		return nil, refusal.Invalid("the decision is of the agent %.128q, and the draft is for %q", agent, d.Source.Agent)
	case stored.Erased:
		return nil, refusal.New(codes.FailedPrecondition, "DECISION_ERASED", "the content of that decision was erased, so it cannot be tried")
	case stored.Proposal == nil && stored.Output == nil:
		return nil, refusal.Invalid("that record is a list of tools, which has no verdict to try")
	}
	reply := &v1.TryDecisionResponse{Before: verdictOf(stored.Response)}
	return reply, s.backtesting(ctx, r.UseJudge, func(ctx context.Context) error {
		start := stored.CreateTime.AsTime()
		end := start.Add(time.Microsecond)
		b, err := s.prepareBacktest(ctx, replay.Trial{Start: start, End: end, AgainstStored: true}, r.UseJudge, d)
		if err != nil {
			return err
		}
		b.Watch = func(other *v1.Decision, after *v1.EvaluateResponse, unjudged bool) {
			if other.AuditId == stored.AuditId {
				reply.After, reply.Unjudged = verdictOf(after), unjudged
			}
		}
		if stored.TestMode || stored.Proposal == nil {
			return b.Alone(ctx, stored)
		}
		makeWay := s.pacer()
		err = s.store.Scan(ctx, b.Agents, b.Earliest, end, func(step session.Step) error {
			makeWay()
			_, err := b.Take(ctx, step)
			return err
		})
		if err == nil && reply.After == nil {
			return refusal.New(codes.FailedPrecondition, "DECISION_ERASED", "the session of that decision was erased, so it cannot be tried")
		}
		return err
	})
}

func verdictOf(r *v1.EvaluateResponse) *v1.EvaluateResponse {
	return &v1.EvaluateResponse{Verdict: r.Verdict, TestVerdict: r.TestVerdict, Reason: r.Reason, Findings: r.Findings}
}
