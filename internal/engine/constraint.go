package engine

import (
	"fmt"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

type constraint struct {
	*v1.Constraint
	policy *Policy
	index  int
	when   *rules.Expr
	kind   kind
	// rules has each of its expressions.
	rules []*rules.Expr
}

func (k *constraint) inTest() bool {
	return k.Mode == v1.Mode_MODE_TEST || k.policy.inTest() && !k.Invariant
}

// isPartOf reports whether enforcing p would enforce k.
func (k *constraint) isPartOf(p *Policy) bool { return k.policy == p && k.Mode != v1.Mode_MODE_TEST }

// key tells k from a constraint with the same ID in the other policy.
func (k *constraint) key() string { return k.policy.Source.Agent + "\x00" + k.Id }

// compileLets also makes the environment in which the policy's other rules are compiled.
func (c *compiler) compileLets() {
	names := rules.Names{Data: c.Source.Data, Lookups: c.Source.Lookups}
	if c.Source.Agent != Everyone {
		names.Labels = map[string]bool{}
		for name := range c.Source.Labels {
			names.Labels[name] = true
		}
		if !c.allowsUndeclared() {
			names.Tools = map[string]bool{}
			for _, t := range c.tools {
				names.Tools[t.Name] = true
			}
		}
	}
	var issues map[string][]rules.Issue
	c.env, issues = rules.NewEnv(c.Source.Let, names)
	c.compileAssumptions()
	c.compilePrograms()
	for _, name := range slices.Sorted(maps.Keys(c.Source.Let)) {
		c.reportIssues("let."+name, "let "+name, issues[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Source.Lookups)) {
		if c.Source.Lookups[name].GetKey() != "" {
			c.reportIssues("lookups."+name+".key", fmt.Sprintf("the look-up %q", name), issues[rules.KeyOf(name)])
		}
	}
}

func (c *compiler) compilePrograms() {
	faults := c.env.Describe(c.Source.Programs)
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		c.errorf("programs."+name, "the program %q: %v", name, faults[name])
	}
}

func (c *compiler) compileConstraints() {
	c.named = map[string][]*constraint{}
	for i, source := range c.Source.Constraints {
		path := fmt.Sprintf("constraints[%d]", i)
		if c.checkName(path+".id", "a constraint's id", source.Id) && c.ids[source.Id] {
			c.errorf(path+".id", "there is already a constraint %q", source.Id)
		}
		c.ids[source.Id] = true
		k := &constraint{Constraint: source, policy: c.Policy, index: i}
		c.compileConstraint(path, k)
		c.constraints = append(c.constraints, k)
		if len(k.Tools) == 0 || slices.ContainsFunc(k.Tools, policy.IsGlob) {
			c.general = append(c.general, k)
			continue
		}
		for _, name := range k.Tools {
			c.named[name] = append(c.named[name], k)
		}
	}
}

func (c *compiler) compileConstraint(path string, k *constraint) {
	e := &expressions{compiler: c, owner: fmt.Sprintf("constraint %q", k.Id)}
	k.when = e.add(path+".when", k.When, rules.Use{Want: schema.Bool})
	e.compileKind(path, k)
	e.checkInvariant(path+".invariant", k)
	e.checkApprovers(path+".approvers", k)
	e.checkPermissionSources(path+".permission_from", k)
	for _, use := range e.uses {
		k.rules = append(k.rules, use.Expr)
	}
	tools := e.coveredTools(path, k)
	if readsArgs := e.check(tools); readsArgs {
		e.warnOfUncheckedArguments(path+".id", tools)
	}
}

func (e *expressions) checkInvariant(path string, k *constraint) {
	switch {
	case !k.Invariant:
	case k.Otherwise == v1.Otherwise_OTHERWISE_ASK:
		e.errorf(path, "%s is an invariant, so nobody may approve past it; remove `otherwise: ask`", e.owner)
	case k.Mode == v1.Mode_MODE_TEST:
		e.errorf(path, "%s is an invariant, so it cannot be in test mode", e.owner)
	}
}

// coveredTools returns the declared tools that a constraint covers, and reports one that can cover no call.
func (e *expressions) coveredTools(path string, k *constraint) []*tool {
	problemsBefore, tools := len(e.problems), e.tools
	if len(k.Tools) > 0 {
		tools = e.resolve(path+".tools", e.owner, k.Tools)
	}
	if len(k.Except) > 0 {
		e.resolve(path+".except", e.owner, k.Except)
		tools = slices.DeleteFunc(slices.Clone(tools), func(t *tool) bool { return t.matches(k.Except) })
	}
	coversNone := len(tools) == 0 && !e.governsUndeclared() || slices.Contains(k.Except, "*")
	if coversNone && len(e.problems) == problemsBefore {
		e.errorf(path+".except", "%s covers no tool", e.owner)
	}
	return tools
}

func (e *expressions) warnOfUncheckedArguments(path string, tools []*tool) {
	warning := &v1.Problem{Path: path, Warning: true, Check: policy.CheckUncheckedArguments}
	switch i := slices.IndexFunc(tools, func(t *tool) bool { return t.Parameters == "" }); {
	case i >= 0:
		warning.Message = fmt.Sprintf("%s reads args, but the tool %q declares no parameters, so a misspelt name cannot be caught", e.owner, tools[i].Name)
		warning.Fix = "give the tool its JSON Schema under `parameters`"
	case len(tools) == 0 && e.governsUndeclared():
		warning.Message = fmt.Sprintf("%s reads args of tools that are not declared here, so a misspelt name cannot be caught", e.owner)
		warning.Fix = "move the constraint to a policy that declares the tools, or cover it with a test and silence this"
	default:
		return
	}
	e.compiler.add(warning, 0)
}
