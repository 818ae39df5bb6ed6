package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// These name the problems that only a server can find.
const (
	CheckUnknownSource = "unknown-source"
	CheckMissingData   = "missing-data"
	CheckNoJudge       = "no-judge"
)

// A setting is the policies as they will be once some drafts are in force.
type setting struct {
	current *Snapshot
	drafts  map[string]*engine.Policy
}

// policy returns nil for one that does not load, which must not hold up other changes.
func (s setting) policy(agent string) *engine.Policy {
	if p, isDraft := s.drafts[agent]; isDraft {
		return p
	}
	if live := s.current.policies[agent]; live != nil {
		p, _ := live.compiled()
		return p
	}
	return nil
}

// faults returns a problem for each test of a draft that fails, and for each outside fact that it would lack.
func (c *Catalog) faults(ctx context.Context, d Draft, in setting) ([]*v1.Problem, error) {
	if d.Policy == nil {
		return nil, nil
	}
	return append(c.failingTests(ctx, d, in), c.Lacks(in.current, d)...), ctx.Err()
}

// FailingTests returns a problem for each test of a draft that would fail if it were applied.
func (c *Catalog) FailingTests(ctx context.Context, current *Snapshot, d Draft) []*v1.Problem {
	return c.failingTests(ctx, d, setting{current: current})
}

func (c *Catalog) failingTests(ctx context.Context, d Draft, in setting) []*v1.Problem {
	if len(d.Source.Tests) == 0 {
		return nil
	}
	return d.locate(dryrun.FailingTests(ctx, d.Policy, in.policy(engine.Everyone), in.policy, c.limits, time.Now()))
}

// Lacks returns an error for each source that a draft cannot ask, and a warning for data that has not been put and for a judge that is not there.
func (c *Catalog) Lacks(current *Snapshot, d Draft) (problems []*v1.Problem) {
	if !c.hasJudge {
		problems = needingJudge(d.Source)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Source.Lookups)) {
		if err := c.sources.Check(d.Source.Agent, d.Source.Lookups[name].Source); err != nil {
			problems = append(problems, &v1.Problem{Path: "lookups." + name + ".source", Check: CheckUnknownSource, Subject: name, Message: err.Error()})
		}
	}
	for i, name := range d.Source.Data {
		if v := current.DataVersion(name); v == nil || v.Deleted {
			problems = append(problems, &v1.Problem{
				Path: fmt.Sprintf("data[%d]", i), Warning: true, Check: CheckMissingData, Subject: name,
				Message: fmt.Sprintf("the data %q has not been put, so each call that reads it is denied", name), Fix: "put it with `interlock data put`",
			})
		}
	}
	return d.locate(problems)
}

func needingJudge(p *v1.Policy) (problems []*v1.Problem) {
	add := func(path, id, covered string) {
		problems = append(problems, &v1.Problem{
			Path: path, Warning: true, Check: CheckNoJudge, Subject: id,
			Message: fmt.Sprintf("constraint %q needs a judge, and this server has none, so once enforced it stops every %s that it covers", id, covered),
			Fix:     "write it as a rule or a limit, or start the server with --judge",
		})
	}
	for i, k := range p.Constraints {
		if k.Judge != "" || k.Intent {
			add(fmt.Sprintf("constraints[%d]", i), k.Id, "call")
		}
	}
	for i, k := range p.Output.GetConstraints() {
		if k.Judge != "" {
			add(fmt.Sprintf("output.constraints[%d]", i), k.Id, "answer")
		}
	}
	if citations := p.Output.GetCitations(); citations.GetJudge() {
		add("output.citations.judge", cmp.Or(citations.Id, "citations"), "answer")
	}
	return problems
}

func (d Draft) locate(problems []*v1.Problem) []*v1.Problem {
	for i := 0; d.Doc != nil && i < len(problems); i++ {
		d.Doc.Locate(problems[i], 0)
	}
	return problems
}

// refuseFaults returns only warnings.
func (c *Catalog) refuseFaults(ctx context.Context, d Draft, in setting) ([]*v1.Problem, error) {
	problems, err := c.faults(ctx, d, in)
	if err == nil && slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, errPolicy(problems)
	}
	return problems, err
}

// nameFaults vets a change that an incident may need, and that therefore goes through.
func (c *Catalog) nameFaults(ctx context.Context, d Draft) ([]*v1.Problem, error) {
	current, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	problems, err := c.faults(ctx, d, setting{current: current})
	for _, p := range problems {
		p.Warning = true
	}
	return problems, err
}

// Apply puts a whole policy in force, whatever it replaces. It refuses one that fails its own tests.
func (c *Catalog) Apply(ctx context.Context, d Draft, keyID string, expected *int32) (*v1.ApplyPolicyResponse, error) {
	current, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return c.Revise(ctx, Revision{
		Agent: d.Source.Agent, KeyID: keyID, Summary: "apply", Expected: expected,
		Edit: func(*v1.Policy) (Draft, error) { return d, nil },
		vet: func(*v1.Policy, Draft) ([]*v1.Problem, error) {
			return c.refuseFaults(ctx, d, setting{current: current})
		},
	})
}
