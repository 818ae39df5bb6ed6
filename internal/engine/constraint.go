package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

type constraint struct {
	*v1.Constraint
	policy        *Policy
	index         int
	when, require *rules.Expr
	limit         *limit
}

func (k *constraint) isJudged() bool { return k.Judge != "" || k.Intent }

func (k *constraint) inTest() bool {
	return k.Mode == v1.Mode_MODE_TEST || k.policy.inTest() && !k.Invariant
}

// isPartOf reports whether enforcing p would enforce k.
func (k *constraint) isPartOf(p *Policy) bool { return k.policy == p && k.Mode != v1.Mode_MODE_TEST }

// key tells k from a constraint with the same ID in the other policy.
func (k *constraint) key() string { return k.policy.Source.Agent + "\x00" + k.Id }

type label struct {
	name string
	expr *rules.Expr
}

func (c *compiler) compileRules() {
	var names rules.Names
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
	for _, name := range slices.Sorted(maps.Keys(issues)) {
		c.reportIssues("let."+name, "let "+name, issues[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Source.Labels)) {
		c.checkName("labels."+name, "a label's name", name)
		e := expressions{compiler: c, owner: fmt.Sprintf("label %q", name)}
		if strings.TrimSpace(c.Source.Labels[name]) == "" {
			c.errorf("labels."+name, "%s needs a condition", e.owner)
		}
		c.labels = append(c.labels, label{name, e.add("labels."+name, c.Source.Labels[name], rules.Use{Want: schema.Bool, Lenient: true})})
		e.check(c.tools)
	}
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
	e := expressions{compiler: c, owner: fmt.Sprintf("constraint %q", k.Id)}
	c.checkKind(path, e.owner, k)
	k.when = e.add(path+".when", k.When, rules.Use{Want: schema.Bool})
	k.require = e.add(path+".require", k.Require, rules.Use{Want: schema.Bool})
	if k.Limit != nil {
		k.limit = e.compileLimit(path+".limit", k.Limit)
	}

	problems, tools := len(c.problems), c.tools
	if len(k.Tools) > 0 {
		tools = c.resolve(path+".tools", e.owner, k.Tools)
	}
	if c.resolve(path+".except", e.owner, k.Except); len(k.Except) > 0 {
		tools = slices.DeleteFunc(slices.Clone(tools), func(t *tool) bool { return t.matches(k.Except) })
	}
	open := c.allowsUndeclared() || c.Source.Agent == Everyone
	if len(c.problems) == problems && (len(tools) == 0 && !open || slices.Contains(k.Except, "*")) {
		c.errorf(path+".except", "%s covers no tool", e.owner)
	}
	if !e.check(tools) {
		return
	}
	unchecked := &v1.Problem{Path: path + ".id", Warning: true, Check: policy.CheckUncheckedArguments}
	if i := slices.IndexFunc(tools, func(t *tool) bool { return t.Parameters == "" }); i >= 0 {
		unchecked.Message = fmt.Sprintf("%s reads args, but the tool %q declares no parameters, so a misspelt name cannot be caught", e.owner, tools[i].Name)
		unchecked.Fix = "give the tool its JSON Schema under `parameters`"
		c.add(unchecked, 0)
	} else if len(tools) == 0 && open {
		unchecked.Message = fmt.Sprintf("%s reads args of tools that are not declared here, so a misspelt name cannot be caught", e.owner)
		unchecked.Fix = "move the constraint to a policy that declares the tools, or cover it with a test and silence this"
		c.add(unchecked, 0)
	}
}

func (c *compiler) checkKind(path, owner string, k *constraint) {
	var kinds []string
	for kind, set := range map[string]bool{"require": k.Require != "", "limit": k.Limit != nil, "judge": strings.TrimSpace(k.Judge) != "", "intent": k.Intent} {
		if set {
			kinds = append(kinds, kind)
		}
	}
	if slices.Sort(kinds); len(kinds) != 1 || k.Judge != "" && kinds[0] != "judge" {
		c.errorf(path, "%s needs exactly one of require, limit, judge and intent, and has %s", owner, cmp.Or(strings.Join(kinds, " and "), "none"))
	}
	switch path += ".invariant"; {
	case !k.Invariant:
	case k.isJudged():
		c.errorf(path, "%s is an invariant, so it cannot rest on the judge; write it as require or limit", owner)
	case k.Otherwise == v1.Otherwise_OTHERWISE_ASK:
		c.errorf(path, "%s is an invariant, so nobody may approve past it; remove `otherwise: ask`", owner)
	case k.Mode == v1.Mode_MODE_TEST:
		c.errorf(path, "%s is an invariant, so it cannot be in test mode", owner)
	}
}

func (c *compiler) reportIssues(path, owner string, issues []rules.Issue) {
	for _, issue := range issues {
		c.report(path, issue.Offset, issue.Warning || issue.Dead && c.wasAccepted(path), owner+": "+issue.Message)
	}
}

// expressions are those of one constraint or label, which are checked together.
type expressions struct {
	*compiler
	owner string
	uses  []rules.Use
	paths []string
}

// add returns nil for an expression that is empty or faulty.
func (e *expressions) add(path, source string, use rules.Use) *rules.Expr {
	if source == "" {
		return nil
	}
	var issues []rules.Issue
	if use.Expr, issues = e.env.Compile(source); use.Expr != nil {
		e.uses, e.paths = append(e.uses, use), append(e.paths, path)
	}
	e.reportIssues(path, e.owner, issues)
	return use.Expr
}

// check holds the expressions against the tools' schemas, and reports whether they read arguments.
func (e *expressions) check(tools []*tool) (readsArgs bool) {
	shapes := make([]rules.Tool, max(1, len(tools)))
	for i, t := range tools {
		shapes[i] = rules.Tool{Name: t.Name, Args: t.schema.Shape()}
	}
	return e.checkFor(shapes)
}

func (e *expressions) checkFor(shapes []rules.Tool) (readsArgs bool) {
	issues, readsArgs := e.env.Check(e.uses, shapes)
	for i, path := range e.paths {
		e.reportIssues(path, e.owner, issues[i])
	}
	return readsArgs
}

// A coverage lists the constraints on one tool: its own policy's, then those of shared.
type coverage struct {
	shared      *Policy
	constraints []*constraint
}

// covering works a tool's list out on first use, so a call costs the same however many other tools there are.
func (t *tool) covering(own, shared *Policy) []*constraint {
	c := t.covered.Load()
	if c == nil || c.shared != shared {
		c = &coverage{shared, append(own.covering(t), shared.covering(t)...)}
		t.covered.Store(c)
	}
	return c.constraints
}

// Covering returns the constraints of p and of shared that apply to one of p's tools, by its name
// or an alias. The tool need not be declared, and shared may be nil.
func (p *Policy) Covering(name string, shared *Policy) (list []*v1.Constraint) {
	t := p.tool(name)
	for _, k := range append(p.covering(t), shared.covering(t)...) {
		list = append(list, k.Constraint)
	}
	return list
}

func (p *Policy) covering(t *tool) (list []*constraint) {
	if p == nil {
		return nil
	}
	for _, name := range t.names {
		list = append(list, p.named[name]...)
	}
	for _, k := range p.general {
		if len(k.Tools) == 0 || t.matches(k.Tools) {
			list = append(list, k)
		}
	}
	slices.SortFunc(list, func(a, b *constraint) int { return a.index - b.index })
	return slices.DeleteFunc(slices.Compact(list), func(k *constraint) bool { return k.excepts(t) })
}

// excepts reports whether `except` takes out a tool. An agent's policy chooses a tool's names, so
// under the shared policy each name that the constraint covers must be taken out.
func (k *constraint) excepts(t *tool) bool {
	if k.policy.Source.Agent != Everyone {
		return t.matches(k.Except)
	}
	for _, name := range t.names {
		covered := len(k.Tools) == 0 || matchesAny(k.Tools, name)
		// A host's prefix, as in mcp__shop__refund, makes no other tool of it.
		prefixed := slices.ContainsFunc(t.names, func(plain string) bool {
			return strings.HasSuffix(name, "__"+plain) && matchesAny(k.Except, plain)
		})
		if covered && !prefixed && !matchesAny(k.Except, name) {
			return false
		}
	}
	return true
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return policy.MatchGlob(pattern, name) })
}
