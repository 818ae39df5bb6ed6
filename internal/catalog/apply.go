package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// A File is a policy that is kept in one, and may not know of changes made by other means.
type File struct {
	Draft
	// Expected, if set, is the revision that it is meant to replace, whatever that holds.
	Expected *int32
}

// An Application puts files in force together.
type Application struct {
	Files     []File
	KeyID     string
	Overwrite bool
	// Prunes, if set, tells the agents that are deleted if they came from a file and have none now.
	Prunes func(agent string) bool
	DryRun bool

	// atStart means that a starting server reads the files.
	atStart bool
}

// An Outcome is what became of one agent.
type Outcome struct {
	*v1.ApplyPolicyResponse
	Deleted bool
	// Refusal is an error with a status.
	Refusal error
}

// ApplyAll returns an outcome for each file, in order, and then for each agent that is pruned. It changes
// nothing if any is refused: for its tests, or because it would undo a change which it does not know of.
func (c *Catalog) ApplyAll(ctx context.Context, a Application) ([]Outcome, error) {
	for {
		steps, outcomes, err := c.prepareAll(ctx, a)
		if err != nil || a.DryRun || len(steps) < len(outcomes) {
			return outcomes, err
		}
		if err = c.take(ctx, steps); err == nil {
			return outcomes, c.store.SetLastFiles(ctx, unchanged(steps))
		}
		if !errors.Is(err, store.ErrStale) {
			return nil, err
		}
	}
}

// prepareAll has a step for each outcome that is no refusal.
func (c *Catalog) prepareAll(ctx context.Context, a Application) (steps []step, outcomes []Outcome, err error) {
	in := setting{drafts: map[string]*engine.Policy{}}
	if in.current, err = c.Fresh(ctx); err != nil {
		return nil, nil, err
	}
	for _, f := range a.Files {
		in.drafts[f.Source.Agent] = f.Policy
	}
	gone, err := c.goneFiles(ctx, a, in)
	if err != nil {
		return nil, nil, err
	}
	var revisions []Revision
	for _, f := range a.Files {
		revisions = append(revisions, c.revisionOf(ctx, a, f.Source.Agent, f, in))
	}
	for _, agent := range gone {
		revisions = append(revisions, c.revisionOf(ctx, a, agent, File{}, in))
	}
	for i, r := range revisions {
		s, err := c.prepare(ctx, r)
		if _, isRefusal := status.FromError(err); !isRefusal {
			return nil, nil, err
		}
		if err == nil {
			steps = append(steps, s)
		}
		outcomes = append(outcomes, Outcome{ApplyPolicyResponse: cmp.Or(s.reply, &v1.ApplyPolicyResponse{Agent: r.Agent}), Deleted: i >= len(a.Files), Refusal: err})
	}
	a.warnOfUnknownTools(outcomes, in, gone)
	return steps, outcomes, nil
}

// goneFiles returns the agents to prune. The "*" policy is never among them, since its loss would loosen every agent's.
func (c *Catalog) goneFiles(ctx context.Context, a Application, in setting) (gone []string, _ error) {
	if a.Prunes == nil {
		return nil, nil
	}
	for _, agent := range in.current.Agents() {
		if agent == engine.Everyone || in.drafts[agent] != nil || !a.Prunes(agent) {
			continue
		}
		last, err := c.store.LastFile(ctx, agent)
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
		if last != nil {
			gone = append(gone, agent)
		}
	}
	return gone, nil
}

// revisionOf deletes the agent if f is empty.
func (c *Catalog) revisionOf(ctx context.Context, a Application, agent string, f File, in setting) Revision {
	r := Revision{Agent: agent, KeyID: a.KeyID, Summary: "apply", Expected: f.Expected, fromFile: true}
	if a.atStart {
		r.Summary = "apply a file at start"
	} else if f.Policy == nil {
		r.Summary = "delete, since its file is gone"
	}
	r.Edit = func(*v1.Policy) (Draft, error) { return f.Draft, nil }
	r.vet = func(current *v1.Policy, d Draft) ([]*v1.Problem, error) {
		warnings, err := c.refuseFaults(ctx, d, in)
		if err != nil || a.Overwrite || f.Expected != nil {
			return warnings, err
		}
		switch lost, err := c.lostBy(ctx, agent, current, d.source(), a.atStart); {
		case errors.Is(err, store.ErrDamaged): // The file may be what mends it.
		case err != nil:
			return nil, err
		case len(lost) > 0:
			return nil, errWouldOverwrite(lost)
		}
		return warnings, nil
	}
	return r
}

// warnOfUnknownTools looks once, since each look reads every policy: at "*" if that is among the files, and else at the last.
func (a Application) warnOfUnknownTools(outcomes []Outcome, in setting, gone []string) {
	if len(a.Files) == 0 || in.policy(engine.Everyone) == nil {
		return
	}
	i := slices.IndexFunc(a.Files, func(f File) bool { return f.Source.Agent == engine.Everyone })
	if i < 0 {
		i = len(a.Files) - 1
	}
	policies := in.current.compiled()
	maps.Copy(policies, in.drafts)
	for _, agent := range gone {
		delete(policies, agent)
	}
	outcomes[i].Warnings = slices.Concat(outcomes[i].Warnings, unknownTools(a.Files[i].Draft, policies))
}

// lostBy describes what a file would undo. next is nil if the file is gone.
func (c *Catalog) lostBy(ctx context.Context, agent string, current, next *v1.Policy, atStart bool) ([]string, error) {
	base, err := c.store.LastFile(ctx, agent)
	if err != nil {
		return nil, err
	}
	if next == nil && !proto.Equal(base, current) {
		return []string{"the policy has been changed since its file was last applied, and would be deleted"}, nil
	}
	if lost := policy.Lost(base, current, next); len(lost) > 0 || !atStart {
		return lost, nil
	}
	// The last file may have been another than the server's own, such as a copy that was edited in an incident.
	own, err := c.store.FromFile(ctx, agent)
	if err != nil || own == nil {
		return nil, err
	}
	return policy.Dropped(own, current, next), nil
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
