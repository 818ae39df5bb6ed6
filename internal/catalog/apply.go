package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// An Application puts a whole policy in force.
type Application struct {
	Draft
	KeyID, Summary string
	Expected       *int32
	// FromFile means that the policy is kept in a file, which may not know of changes made by other means.
	FromFile, Overwrite bool
	// ValidateOnly changes nothing. Shared may then stand in for the "*" policy in force.
	ValidateOnly bool
	Shared       *engine.Policy

	// atStart means that a starting server reads the file.
	atStart bool
}

// Apply refuses a policy that fails its own tests, and a file that would undo a change which it does not know of.
func (c *Catalog) Apply(ctx context.Context, a Application) (*v1.ApplyPolicyResponse, error) {
	reply, err := c.Revise(ctx, Revision{
		Agent: a.Source.Agent, KeyID: a.KeyID, Summary: a.Summary, Expected: a.Expected, validateOnly: a.ValidateOnly,
		Edit: func(*v1.Policy) (Draft, error) { return a.Draft, nil },
		vet:  func(current *v1.Policy, _ Draft) ([]*v1.Problem, error) { return c.vet(ctx, a, current) },
	})
	if err != nil || !a.FromFile || a.ValidateOnly {
		return reply, err
	}
	return reply, c.store.SetLastFile(ctx, reply.Agent, reply.Revision)
}

func (c *Catalog) vet(ctx context.Context, a Application, current *v1.Policy) (warnings []*v1.Problem, err error) {
	problems, err := c.failingTests(ctx, a.Draft, a.Shared)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, errPolicy(problems)
	}
	if !a.FromFile || a.Overwrite {
		return problems, nil
	}
	switch lost, err := c.lostBy(ctx, a, current); {
	case errors.Is(err, store.ErrDamaged): // The file may be what mends it.
	case err != nil:
		return nil, err
	case len(lost) > 0:
		return nil, errWouldOverwrite(lost)
	}
	return problems, nil
}

// lostBy describes what a file would undo.
func (c *Catalog) lostBy(ctx context.Context, a Application, current *v1.Policy) ([]string, error) {
	base, err := c.store.LastFile(ctx, a.Source.Agent)
	if err != nil {
		return nil, err
	}
	if lost := policy.Lost(base, current, a.Source); len(lost) > 0 || !a.atStart {
		return lost, nil
	}
	// The last file may have been another than the server's own, such as a copy that was edited in an incident.
	own, err := c.store.FromFile(ctx, a.Source.Agent)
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
	return refusal.New(codes.FailedPrecondition, "WOULD_OVERWRITE", message)
}
