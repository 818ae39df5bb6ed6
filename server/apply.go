package server

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// These bound the policies that are applied together.
const maxApplied, maxAppliedBytes = 20_000, 256 << 20

type applyStream = grpc.BidiStreamingServer[v1.ApplyPoliciesRequest, v1.ApplyPoliciesResponse]

// An application is an ApplyPolicies request as far as it has been read.
type application struct {
	catalog.Application
	agents map[string]bool
	// refusals has one for each policy so far, which is nil if that is among the files.
	refusals []error
	bytes    int
}

func (s adminService) ApplyPolicies(stream applyStream) error {
	ctx := stream.Context()
	a, err := s.receiveAll(stream)
	if err != nil {
		return err
	}
	if len(a.Files) < len(a.refusals) { // The others are still vetted, so that one run names every fault.
		a.DryRun, a.Prunes = true, nil
	}
	if err := s.stillValid(ctx); err != nil {
		return err
	}
	outcomes, err := s.catalog.ApplyAll(ctx, a.Application)
	if err != nil {
		return err
	}
	for _, refused := range a.refusals {
		next := catalog.Outcome{Refusal: refused}
		if refused == nil {
			next, outcomes = outcomes[0], outcomes[1:]
		}
		if err := stream.Send(replyOf(next)); err != nil {
			return err
		}
	}
	for _, pruned := range outcomes {
		if err := stream.Send(replyOf(pruned)); err != nil {
			return err
		}
	}
	return nil
}

func (s adminService) receiveAll(stream applyStream) (*application, error) {
	ctx := stream.Context()
	r, err := stream.Recv()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	c := callerOf(ctx)
	if !r.GetDryRun() { // Either scope has let it in.
		if c = s.callerAs(c, scopeAdmin); !c.has(scopeAdmin) {
			return nil, refusal.Forbidden("this call needs a key with the scope %q, unless it is a dry run", scopeAdmin)
		}
		ctx = context.WithValue(ctx, callerKey{}, c)
	}
	a := &application{Application: catalog.Application{KeyID: c.Id, Overwrite: r.GetOverwrite(), DryRun: r.GetDryRun()}, agents: map[string]bool{}}
	if r.GetPrune() {
		a.Prunes = func(agent string) bool { return c.reach("", agent) == nil }
	}
	for ; err == nil; r, err = stream.Recv() {
		for _, policy := range r.Policies {
			if err := s.add(ctx, a, policy); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, err
	case len(a.refusals) == 0:
		return nil, refusal.Invalid("policies needs at least one")
	}
	return a, nil
}

// add returns an error only if the whole request fails.
func (s adminService) add(ctx context.Context, a *application, r *v1.ApplyPolicyRequest) error {
	if a.bytes += proto.Size(r); a.bytes > maxAppliedBytes {
		return refusal.OverLimit("bytes in the policies", a.bytes, maxAppliedBytes)
	}
	if len(a.refusals) == maxApplied {
		return refusal.OverLimit("policies", maxApplied+1, maxApplied)
	}
	d, err := s.load(ctx, r)
	if err == nil && a.agents[d.Source.Agent] {
		err = refusal.Invalid("there is already a policy for the agent %q", d.Source.Agent)
	}
	if code := status.Code(err); code == codes.Unknown || code == codes.Unavailable {
		return err
	}
	if err == nil {
		a.agents[d.Source.Agent] = true
		a.Files = append(a.Files, catalog.File{Draft: d, Expected: r.ExpectedRevision})
	}
	a.refusals = append(a.refusals, err)
	return nil
}

func replyOf(o catalog.Outcome) *v1.ApplyPoliciesResponse {
	reply := &v1.ApplyPoliciesResponse{Agent: o.GetAgent(), Revision: o.GetRevision(), Changed: o.GetChanged(), Warnings: o.GetWarnings(), Deleted: o.Deleted}
	if o.Refusal != nil {
		reply.Refusal = status.Convert(o.Refusal).Message()
	}
	if faulty, hasProblems := errors.AsType[*catalog.PolicyError](o.Refusal); hasProblems {
		reply.Problems = faulty.Problems()
	}
	return reply
}
