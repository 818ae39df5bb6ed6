package server

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

type adminService struct {
	v1.UnimplementedAdminServiceServer
	*Server
}

// load reads the policy of a request, for an agent that the caller covers.
func (s adminService) load(ctx context.Context, r catalog.Source) (catalog.Draft, error) {
	d, err := s.catalog.Load(ctx, r)
	if err != nil {
		return d, err
	}
	return d, callerOf(ctx).reach("agent", d.Source.Agent)
}

func (s adminService) ApplyPolicy(ctx context.Context, r *v1.ApplyPolicyRequest) (*v1.ApplyPolicyResponse, error) {
	d, err := s.load(ctx, r)
	if err != nil {
		return nil, err
	}
	c := callerOf(ctx)
	d.Warnings = append(d.Warnings, c.snapshot.UnknownTools(d)...)
	return s.catalog.Apply(ctx, d, c.Id, r.ExpectedRevision)
}

// amend revises a policy that must exist.
func (s adminService) amend(ctx context.Context, agent, summary string, expected *int32, edit func(*v1.Policy) (catalog.Draft, error)) (*v1.ApplyPolicyResponse, error) {
	c := callerOf(ctx)
	if err := c.reach("agent", agent); err != nil {
		return nil, err
	}
	existing := func(current *v1.Policy) (catalog.Draft, error) {
		if current == nil {
			return catalog.Draft{}, refusal.UnknownAgent(agent)
		}
		return edit(current)
	}
	return s.catalog.Revise(ctx, catalog.Revision{Agent: agent, KeyID: c.Id, Summary: summary, Expected: expected, Edit: existing})
}

// stored returns a revision that has a policy, or the current one for 0.
func (s adminService) stored(ctx context.Context, agent string, number int32) (r store.Revision, err error) {
	if err := callerOf(ctx).reach("agent", agent); err != nil {
		return r, err
	}
	r, err = s.store.Revision(ctx, agent, number)
	switch {
	case err == nil && r.Policy == nil:
		return r, refusal.NotFound("revision %d deleted the policy of the agent %q", r.Change.Revision, agent)
	case number == 0 && errors.Is(err, store.ErrNotFound):
		return r, refusal.UnknownAgent(agent)
	}
	return r, named(err, "the agent %.128q has no revision %d", agent, number)
}

func (s adminService) GetPolicy(ctx context.Context, r *v1.GetPolicyRequest) (*v1.GetPolicyResponse, error) {
	stored, err := s.stored(ctx, r.Agent, r.Revision)
	if err != nil {
		return nil, err
	}
	text := []byte(stored.Source)
	if len(text) == 0 {
		text, err = policy.Marshal(stored.Policy)
	}
	return &v1.GetPolicyResponse{Policy: stored.Policy, Yaml: string(text), Revision: stored.Change.Revision, Change: stored.Change}, err
}

func (s adminService) ListPolicies(ctx context.Context, r *v1.ListPoliciesRequest) (*v1.ListPoliciesResponse, error) {
	agents, p, err := listing(ctx, "", r)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Policies(ctx, agents, p.oneMore())
	found, token := cut(p, found, (*v1.Revision).GetAgent)
	return &v1.ListPoliciesResponse{Policies: found, NextPageToken: token}, err
}

func (s adminService) DeletePolicy(ctx context.Context, r *v1.DeletePolicyRequest) (*v1.DeletePolicyResponse, error) {
	done, err := s.amend(ctx, r.Agent, "delete", r.ExpectedRevision, func(*v1.Policy) (catalog.Draft, error) { return catalog.Draft{}, nil })
	return &v1.DeletePolicyResponse{Revision: done.GetRevision()}, err
}

func (s adminService) ListRevisions(ctx context.Context, r *v1.ListRevisionsRequest) (*v1.ListRevisionsResponse, error) {
	if r.Agent == "" {
		return nil, refusal.Invalid("agent is required")
	}
	_, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Revisions(ctx, r.Agent, p.oneMore())
	if err == nil && len(found) == 0 {
		return nil, refusal.UnknownAgent(r.Agent)
	}
	found, token := cut(p, found, func(c *v1.Revision) string { return strconv.Itoa(int(c.Revision)) })
	return &v1.ListRevisionsResponse{Revisions: found, NextPageToken: token}, err
}

func (s adminService) RollbackPolicy(ctx context.Context, r *v1.RollbackPolicyRequest) (*v1.RollbackPolicyResponse, error) {
	if r.Revision < 1 {
		return nil, refusal.Invalid("revision is required, and counts from 1")
	}
	earlier, err := s.stored(ctx, r.Agent, r.Revision)
	if err != nil {
		return nil, err
	}
	d, err := s.catalog.Recompile(earlier.Policy, "")
	if err != nil {
		return nil, err
	}
	d.Text = earlier.Source
	done, err := s.catalog.Revise(ctx, catalog.Revision{
		Agent: r.Agent, KeyID: callerOf(ctx).Id, Summary: fmt.Sprintf("roll back to revision %d", r.Revision), Expected: r.ExpectedRevision,
		Edit: func(*v1.Policy) (catalog.Draft, error) { return d, nil },
	})
	return &v1.RollbackPolicyResponse{Revision: done.GetRevision(), Warnings: done.GetWarnings()}, err
}
