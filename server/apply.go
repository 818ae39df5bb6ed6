package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/store"
)

// An application puts a whole policy in force.
type application struct {
	draft
	keyID, summary string
	expected       *int32
	// fromFile means that the policy is kept in a file, which may not know of changes made by other means.
	fromFile, overwrite bool
	// atStart means that a starting server reads that file.
	atStart bool
	// validateOnly changes nothing. shared may then stand in for the "*" policy in force.
	validateOnly bool
	shared       *engine.Policy
}

func (s adminService) ApplyPolicy(ctx context.Context, r *v1.ApplyPolicyRequest) (*v1.ApplyPolicyResponse, error) {
	d, err := s.load(ctx, r)
	if err != nil {
		return nil, err
	}
	a := application{
		draft: d, keyID: callerOf(ctx).Id, summary: "apply", expected: r.ExpectedRevision,
		fromFile: r.FromFile, overwrite: r.Overwrite || r.ExpectedRevision != nil, validateOnly: r.ValidateOnly,
	}
	if r.SharedPolicy != nil {
		if !r.ValidateOnly || r.SharedPolicy.Agent != engine.Everyone {
			return nil, invalid(`shared_policy goes with validate_only, and its agent must be "*"`)
		}
		shared, err := s.compile(r.SharedPolicy)
		if err != nil {
			return nil, err
		}
		a.shared = shared.Policy
	}
	if a.shared == nil { // Otherwise the "*" policy in force is about to go.
		a.warnings = append(a.warnings, callerOf(ctx).snapshot.unknownTools(d)...)
	}
	return s.apply(ctx, a)
}

func (s *Server) apply(ctx context.Context, a application) (*v1.ApplyPolicyResponse, error) {
	reply, err := s.revise(ctx, revision{
		agent: a.Source.Agent, keyID: a.keyID, summary: a.summary, expected: a.expected, validateOnly: a.validateOnly,
		edit: func(*v1.Policy) (draft, error) { return a.draft, nil },
		vet:  func(current *v1.Policy, _ draft) ([]*v1.Problem, error) { return s.vet(ctx, a, current) },
	})
	if err != nil || !a.fromFile || a.validateOnly {
		return reply, err
	}
	return reply, s.store.SetLastFile(ctx, reply.Agent, reply.Revision)
}

// vet refuses a policy that fails its own tests, and a file that would undo a change which it does not know of.
func (s *Server) vet(ctx context.Context, a application, current *v1.Policy) (warnings []*v1.Problem, err error) {
	problems, err := s.failingTests(ctx, a.draft, a.shared)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, errPolicy(problems)
	}
	if !a.fromFile || a.overwrite {
		return problems, nil
	}
	switch lost, err := s.lostBy(ctx, a, current); {
	case errors.Is(err, store.ErrDamaged): // The file may be what mends it.
	case err != nil:
		return nil, err
	case len(lost) > 0:
		return nil, errWouldOverwrite(lost)
	}
	return problems, nil
}

// lostBy describes what a file would undo.
func (s *Server) lostBy(ctx context.Context, a application, current *v1.Policy) ([]string, error) {
	base, err := s.store.LastFile(ctx, a.Source.Agent)
	if err != nil {
		return nil, err
	}
	if lost := policy.Lost(base, current, a.Source); len(lost) > 0 || !a.atStart {
		return lost, nil
	}
	// The last file may have been another than the server's own, such as a copy that was edited in an incident.
	own, err := s.store.FromFile(ctx, a.Source.Agent)
	if err != nil || own == nil {
		return nil, err
	}
	return policy.Dropped(own, current, a.Source), nil
}

// errWouldOverwrite keeps within the trailers that gRPC clients accept, as errPolicy does.
func errWouldOverwrite(lost []string) error {
	message := "the file would undo changes that were made through the API or the console:"
	for i, line := range lost {
		if len(message)+len(line) > 1500 && i > 0 {
			message += fmt.Sprintf("\n  and %d more", len(lost)-i)
			break
		}
		message += "\n  " + line
	}
	message += "\nCopy them into the file from `interlock get`, or drop them with `interlock apply --overwrite`."
	return refuse(codes.FailedPrecondition, "WOULD_OVERWRITE", message)
}
