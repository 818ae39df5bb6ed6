package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/judge"
)

func (s adminService) TestPolicy(ctx context.Context, r *v1.TestPolicyRequest) (*v1.TestPolicyResponse, error) {
	d, err := s.subject(ctx, r)
	if err == nil && len(r.Tests) > 0 {
		d.Source.Tests = r.Tests
		d, err = s.catalog.Compile(d.Source)
	}
	if err != nil {
		return nil, err
	}
	others, err := s.beside(ctx, d)
	if err != nil {
		return nil, err
	}
	c := callerOf(ctx)
	reply := &v1.TestPolicyResponse{Passed: true, Warnings: append(d.Warnings, c.snapshot.UnknownTools(d)...)}
	agent := d.Under(others.Shared, others.Limits)
	if r.AsAgent != "" {
		if agent.Own, err = c.policyUnder(d, r.AsAgent); err != nil {
			return nil, err
		}
	}
	reply.Results = dryrun.TestAll(ctx, agent, c.partnersPolicy, d.Source.Tests, s.trialJudge, time.Now())
	for _, result := range reply.Results {
		reply.Passed = reply.Passed && result.Status != v1.TestStatus_TEST_STATUS_FAILED
	}
	return reply, ctx.Err()
}

// policyUnder returns the current policy of an agent that is to make calls under a draft of the shared one.
func (c caller) policyUnder(shared catalog.Draft, agent string) (*engine.Policy, error) {
	if shared.Source.Agent != engine.Everyone || agent == engine.Everyone {
		return nil, refusal.Invalid(`as_agent names one agent, and is only for the "*" policy`)
	}
	if err := c.reach("as_agent", agent); err != nil {
		return nil, err
	}
	own := c.snapshot.Policy(agent)
	if own == nil {
		return nil, refusal.NotFound("the agent %.128q has no policy that loads", agent)
	}
	return own, nil
}

func (s adminService) LintPolicy(ctx context.Context, r *v1.LintPolicyRequest) (*v1.LintPolicyResponse, error) {
	reader, canRead := s.config.Judge.(judge.Worker)
	if r.ByMeaning && !canRead {
		return nil, errNoJudge("by_meaning")
	}
	d, err := s.subject(ctx, r)
	if err != nil {
		return nil, err
	}
	others, err := s.beside(ctx, d)
	if err != nil {
		return nil, err
	}
	var remarks []*v1.Problem
	if linted := (lint.Draft{Policy: d.Policy, Shared: others.Shared, Document: d.Doc}); !r.ByMeaning {
		remarks = linted.Remarks()
	} else if remarks, err = linted.RemarksByMeaning(ctx, reader); err != nil {
		return nil, cmp.Or(ctx.Err(), refusal.New(codes.Unavailable, "JUDGE_UNAVAILABLE", err.Error()))
	}
	current := callerOf(ctx).snapshot
	remarks = slices.Concat(d.Warnings, remarks, current.UnknownTools(d), s.catalog.Lacks(current, d))
	if r.RunTests {
		remarks = append(remarks, s.catalog.FailingTests(ctx, current, d)...)
	}
	policy.SortProblems(remarks)
	return &v1.LintPolicyResponse{Remarks: remarks, Agent: d.Source.Agent}, ctx.Err()
}

// beside returns the current shared policy and limits. A draft of that policy may mend a broken one.
func (s adminService) beside(ctx context.Context, d catalog.Draft) (engine.Agent, error) {
	others, err := callerOf(ctx).snapshot.Agent(engine.Everyone)
	if d.Source.Agent == engine.Everyone {
		err = nil
	}
	return others, err
}

type subjectSource interface {
	catalog.Source
	GetAgent() string
}

// subject returns the policy to examine, which is the request's own to change. A stored one is
// read from the text that GetPolicy gives, so that positions point into that.
func (s adminService) subject(ctx context.Context, r subjectSource) (catalog.Draft, error) {
	if r.GetAgent() == "" {
		if r.GetYaml() == "" && r.GetPolicy() == nil {
			return catalog.Draft{}, refusal.Invalid("one of yaml, policy and agent is required")
		}
		return s.load(ctx, r)
	}
	stored, err := s.GetPolicy(ctx, &v1.GetPolicyRequest{Agent: r.GetAgent()})
	if err != nil {
		return catalog.Draft{}, err
	}
	return s.catalog.LoadDocument(policy.Parse("", []byte(stored.Yaml))[0])
}
