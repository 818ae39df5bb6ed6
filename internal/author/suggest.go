// Package author drafts policies for a person to review.
package author

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A Run is a recorded conversation in which the agent did nothing wrong.
type Run struct {
	ID       string
	Messages []*v1.Message
}

// Options are the inputs of Suggest besides the runs.
type Options struct {
	Agent string
	// Tools give names, descriptions and parameters. Their other fields are not read.
	Tools []*v1.Tool
	// Headroom is how many percent each budget and limit lies above the most that a run used.
	Headroom int
	Limits   engine.Limits
}

// A Draft is a suggested policy.
type Draft struct {
	// YAML is the policy, with its evidence as comments.
	YAML []byte
	// Calls is the number of recorded calls that it rests on and allows.
	Calls int
	// Refused has the other calls: those that break their tool's declaration, or have none.
	Refused []Refusal
}

// A Refusal is a recorded call that no policy with these tools would allow.
type Refusal struct {
	Run string
	// Call is counted from 0.
	Call         int
	Tool, Reason string
}

// A drafter holds the evidence, and the policy as it grows.
type drafter struct {
	Options
	tools   []*tool // those that a run used
	unused  []string
	runs    []*run
	calls   int
	refused []Refusal

	budget     *v1.Budget
	budgetNote string
	ids        map[string]bool // of all constraints
}

// A constraint is one with its evidence.
type constraint struct {
	*v1.Constraint
	note string
}

// Suggest drafts a least-privilege policy, with no model. The draft loads, and allows every call
// of the runs but those in Draft.Refused.
func Suggest(ctx context.Context, o Options, runs []Run) (*Draft, error) {
	if o.Headroom < 0 {
		return nil, errors.New("the headroom cannot be negative")
	}
	d := &drafter{Options: o, ids: map[string]bool{}}
	if err := d.observe(runs); err != nil {
		return nil, err
	}
	d.draftBudget()
	for _, step := range []func(context.Context) error{d.draftProvenance, d.draftOwnWords, d.draftLimits, d.relax} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	text, err := d.write()
	if err != nil {
		return nil, err
	}
	return &Draft{YAML: text, Calls: d.calls, Refused: d.refused}, nil
}

// constraints lists them tool by tool.
func (d *drafter) constraints() (all []*constraint) {
	for _, t := range d.tools {
		all = append(all, t.constraints...)
	}
	return all
}

// source is the draft as it stands, in canonical form.
func (d *drafter) source() *v1.Policy {
	p := &v1.Policy{Agent: d.Agent, Budgets: []*v1.Budget{d.budget}}
	for _, t := range d.tools {
		p.Tools = append(p.Tools, t.Tool)
	}
	for _, k := range d.constraints() {
		p.Constraints = append(p.Constraints, k.Constraint)
	}
	p = proto.CloneOf(p)
	policy.Normalize(p)
	return p
}

func (d *drafter) compile(source *v1.Policy) (*engine.Policy, error) {
	p, problems := engine.Compile(source, d.Limits)
	var errs []error
	for _, problem := range problems {
		if !problem.Warning {
			errs = append(errs, errors.New(policy.Describe(problem)))
		}
	}
	if p == nil {
		return nil, fmt.Errorf("the draft would not load: %w", errors.Join(errs...))
	}
	return p, nil
}
