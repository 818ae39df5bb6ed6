// Package author drafts policies for a person to review.
package author

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// A Run is a recorded conversation in which the agent did nothing wrong.
type Run struct {
	ID       string
	Messages []*v1.Message
}

// Options are the inputs of Suggest besides the runs.
type Options struct {
	Agent string
	// Tools give names, descriptions, parameters, and any effect that their server claims. Their other fields are not read.
	Tools []*v1.Tool
	// Schemas, if set, has those of the tools' that are compiled already. Suggest adds the rest.
	Schemas engine.Schemas
	// ToolsFrom, if set, names the files that declare the tools, as tools_from should. Otherwise the draft holds the declarations.
	ToolsFrom []string
	// Domains are the deployer's own.
	Domains []string
	// Judge sends the draft's doubts to the judge, and not to a person.
	Judge bool
	// Headroom is how many percent each budget and limit lies above the most that a run used.
	Headroom int
	Limits   engine.Limits
}

// AddDomains takes the deployer's own domains as they were typed, or says why one is none.
func (o *Options) AddDomains(typed []string) error {
	for _, domain := range typed {
		spellings, err := rules.SpellDomain(strings.TrimSpace(domain))
		if err != nil {
			return err
		}
		o.Domains = append(o.Domains, spellings[0])
	}
	return nil
}

// A Draft is a suggested policy.
type Draft struct {
	// YAML is the policy, with its reasons as comments.
	YAML []byte
	// Unclear names the tools that it could not classify.
	Unclear []string
	// Calls is the number of recorded calls that it rests on, and Held has those of them that it doubts.
	Calls int
	Held  []Refusal
	// Refused has the other calls: those that break their tool's declaration, or have none.
	Refused []Refusal
}

// Doubt names the tools that the draft could not classify, or is "" if there are none.
func (d *Draft) Doubt() string {
	if d.Unclear == nil {
		return ""
	}
	return fmt.Sprintf("the draft cannot tell what %s can do, so it doubts each call after outside text: %.400s", phrase.Count(len(d.Unclear), "tool"), strings.Join(d.Unclear, ", "))
}

// A Refusal is a recorded call that the draft does not allow.
type Refusal struct {
	Run string
	// Call is counted from 0.
	Call         int
	Tool, Reason string
}

// A drafter holds the evidence, and the policy as it grows.
type drafter struct {
	Options
	Draft
	tools    []*tool
	byName   map[string]*tool
	selector *selector
	runs     []*run

	assume      *v1.Assumptions
	constraints []*constraint
	budget      *v1.Budget
	budgetNote  string
	tests       []*v1.PolicyTest
	// overlookDefaults names the constraints that pass over an argument's default, which lint would warn of.
	overlookDefaults []string
}

// Suggest drafts a policy against prompt injection from the tools' declarations, with no model. Any runs sharpen it.
// The draft loads, and passes its tests.
func Suggest(ctx context.Context, o Options, runs []Run) (*Draft, error) {
	if o.Headroom < 0 {
		return nil, errors.New("the headroom cannot be negative")
	}
	if o.Schemas == nil {
		o.Schemas = engine.Schemas{}
	}
	d := &drafter{Options: o, byName: map[string]*tool{}}
	for _, source := range o.Tools {
		t := newTool(source, o.Schemas)
		d.tools, d.byName[t.Name] = append(d.tools, t), t
	}
	d.selector = &selector{tools: d.tools, matches: map[string][]*tool{}}
	if err := d.observe(runs); err != nil {
		return nil, err
	}
	d.classify()
	d.draftAssumptions()
	d.draftChecks()
	if err := d.sharpen(ctx); err != nil {
		return nil, err
	}
	p, err := d.compile()
	if err != nil {
		return nil, err
	}
	d.draftTests(ctx, p)
	if err := d.rehearse(ctx, p); err != nil {
		return nil, err
	}
	d.YAML, err = d.write()
	return &d.Draft, err
}

func (d *drafter) classify() {
	var set toolSet
	for _, t := range d.tools {
		t.classify()
		if t.action == unclear {
			d.Unclear = append(d.Unclear, t.Name)
		}
		set.hasChat = set.hasChat || firstAmong(t.words, []string{"channel", "slack"}) != ""
		set.signsIn = set.signsIn || t.action == signsIn
	}
	for _, t := range d.tools {
		t.guessResult(set)
	}
}

// rules is the draft without its tools, in canonical form.
func (d *drafter) rules() *v1.Policy {
	p := &v1.Policy{Agent: d.Agent, Tests: d.tests}
	if proto.Size(d.assume) > 0 {
		p.Assume = d.assume
	}
	if d.budget != nil {
		p.Budgets = []*v1.Budget{d.budget}
	}
	for _, k := range d.constraints {
		p.Constraints = append(p.Constraints, k.Constraint)
	}
	if d.overlookDefaults != nil {
		p.LintIgnore = []*v1.LintIgnore{{Check: "overlooked-default", Subjects: d.overlookDefaults, Why: "No outsider chose a tool's default."}}
	}
	policy.Normalize(p)
	return p
}

func (d *drafter) declarations() (tools []*v1.Tool) {
	for _, t := range d.tools {
		tools = append(tools, t.Tool)
	}
	return tools
}

func (d *drafter) compile() (*engine.Policy, error) {
	source := d.rules()
	source.Tools = d.declarations()
	p, problems := engine.CompileWith(source, d.Limits, d.Schemas)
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
