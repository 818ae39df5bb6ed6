package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
)

func (s adminService) TestPolicy(ctx context.Context, r *v1.TestPolicyRequest) (*v1.TestPolicyResponse, error) {
	d, err := s.subject(ctx, r)
	if err == nil && len(r.Tests) > 0 {
		d.Source.Tests = r.Tests
		d, err = s.compile(d.Source)
	}
	if err != nil {
		return nil, err
	}
	others, err := s.beside(ctx, d)
	if err != nil {
		return nil, err
	}
	reply := &v1.TestPolicyResponse{Passed: true, Warnings: append(d.warnings, callerOf(ctx).snapshot.unknownTools(d)...), Results: d.Test(ctx, others.Shared, others.Limits, s.config.Judge, time.Now())}
	for _, result := range reply.Results {
		reply.Passed = reply.Passed && result.Status != v1.TestStatus_TEST_STATUS_FAILED
	}
	return reply, ctx.Err()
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
	if linted := (lint.Draft{Policy: d.Policy, Shared: others.Shared, Document: d.doc}); !r.ByMeaning {
		remarks = linted.Remarks()
	} else if remarks, err = linted.RemarksByMeaning(ctx, reader); err != nil {
		return nil, cmp.Or(ctx.Err(), refuse(codes.Unavailable, "JUDGE_UNAVAILABLE", err.Error()))
	}
	remarks = slices.Concat(d.warnings, remarks, callerOf(ctx).snapshot.unknownTools(d))
	policy.SortProblems(remarks)
	return &v1.LintPolicyResponse{Remarks: remarks, Agent: d.Source.Agent}, nil
}

// unknownTools warns of tools that the "*" policy names and no agent has, with the draft in place of
// its stored revision. A stored policy that does not load has no tools to offer.
func (s *snapshot) unknownTools(d draft) []*v1.Problem {
	stored := s.policies
	if d.Source.Agent != engine.Everyone && stored[engine.Everyone] == nil {
		return nil
	}
	linted := lint.Draft{Policy: d.Policy, Document: d.doc}
	var policies []*engine.Policy
	for _, agent := range slices.Sorted(maps.Keys(stored)) {
		p, err := stored[agent].compiled()
		if err != nil {
			continue
		}
		policies = append(policies, p)
		if agent == engine.Everyone {
			linted.Shared = p
		}
	}
	return linted.UnknownTools(policies)
}

// beside returns the current shared policy and limits. A draft of that policy may mend a broken one.
func (s adminService) beside(ctx context.Context, d draft) (engine.Agent, error) {
	others, err := s.catalog.agent(callerOf(ctx).snapshot, engine.Everyone)
	if d.Source.Agent == engine.Everyone {
		err = nil
	}
	return others, err
}

type subjectSource interface {
	policySource
	GetAgent() string
}

// subject returns the policy to examine, which is the request's own to change. A stored one is
// read from the text that GetPolicy gives, so that positions point into that.
func (s adminService) subject(ctx context.Context, r subjectSource) (draft, error) {
	if r.GetAgent() == "" {
		if r.GetYaml() == "" && r.GetPolicy() == nil {
			return draft{}, invalid("one of yaml, policy and agent is required")
		}
		return s.load(ctx, r)
	}
	stored, err := s.GetPolicy(ctx, &v1.GetPolicyRequest{Agent: r.GetAgent()})
	if err != nil {
		return draft{}, err
	}
	return s.loadDocument(policy.Parse("", []byte(stored.Yaml))[0])
}
