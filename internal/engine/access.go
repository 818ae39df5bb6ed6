package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

const readOnly = session.ReadOnly

func (c *compiler) checkAccess() {
	for _, section := range []struct {
		key  string
		sets map[string]*v1.ToolSet
	}{{"role", c.Source.Roles}, {"scope", c.Source.Scopes}} {
		for _, name := range slices.Sorted(maps.Keys(section.sets)) {
			path := section.key + "s." + name
			if c.checkName(path, "a "+section.key+"'s name", name) && policy.IsGlob(name) {
				c.errorf(path, "the %s %q is matched exactly, and cannot be a glob", section.key, name)
			}
			c.resolve(path, fmt.Sprintf("%s %q", section.key, name), section.sets[name].GetTools())
		}
	}
	if _, taken := c.Source.Scopes[readOnly]; taken {
		c.errorf("scopes."+readOnly, "the scope %s is built in: it leaves the tools with `effect: read`", readOnly)
	}
}

// offers reports whether permissions, the principal's roles and every scope leave a tool.
func (p *Policy) offers(t *tool, who *v1.SessionHistory) bool {
	inRole := func(role string) bool { return t.matches(p.Source.Roles[role].GetTools()) }
	outOfScope := func(scope string) bool {
		if scope == readOnly {
			return t.Effect != v1.Effect_EFFECT_READ
		}
		return !t.matches(p.Source.Scopes[scope].GetTools())
	}
	return t.permitted && (!p.Source.VerifiedPrincipal || who.GetPrincipal().GetVerified()) &&
		(len(p.Source.Roles) == 0 || slices.ContainsFunc(who.GetPrincipal().GetRoles(), inRole)) &&
		!slices.ContainsFunc(who.GetScopes(), outOfScope)
}

// Resolve returns the declared tools that a session may call, ready to show to a model. A policy
// in test mode returns all its tools, and the names of those that it would hide.
func (p *Policy) Resolve(who *v1.SessionHistory) (tools []*v1.Tool, testHidden []string) {
	for _, t := range p.tools {
		if !p.offers(t, who) {
			if !p.inTest() {
				continue
			}
			testHidden = append(testHidden, t.Name)
		}
		tools = append(tools, &v1.Tool{Name: t.Name, Description: t.Description, Effect: t.effect(), Parameters: t.schema.Standard()})
	}
	return tools, testHidden
}

// Offered returns the names of the tools that Resolve would.
func (p *Policy) Offered(who *v1.SessionHistory) (names []string) {
	for _, t := range p.tools {
		if p.inTest() || p.offers(t, who) {
			names = append(names, t.Name)
		}
	}
	return names
}

// Match says whether a session may be offered one of its host's tools, and how the host's
// declaration differs from the policy's.
func (a Agent) Match(who *v1.SessionHistory, host *v1.Tool) *v1.ToolMatch {
	p := a.Own
	t := p.tool(host.GetName())
	m := &v1.ToolMatch{Permitted: p.inTest() || (t.declared || p.allowsUndeclared()) && p.offers(t, who)}
	m.CheckResult = a.checksResults(t)
	if m.Permitted && t.declared {
		m.DeclaredName = t.Name
		m.DescriptionChanged = t.Description != "" && host.Description != "" && oneLine(t.Description) != oneLine(host.Description)
		m.ParametersChanged = t.Parameters != "" && host.Parameters != "" && t.Parameters != host.Parameters && canonical(t.Parameters) != canonical(host.Parameters)
		m.Pinned = t.Description != "" && t.Parameters != "" && !m.DescriptionChanged && !m.ParametersChanged
	}
	return m
}

// canonical leaves text that is not JSON as it is.
func canonical(text string) string {
	value := jsontext.Value(text)
	_ = value.Canonicalize()
	return string(value)
}

// checkPrincipal reports whether the call is denied for want of a token.
func (d *decision) checkPrincipal() bool {
	for _, p := range [...]*Policy{d.agent.Own, d.agent.Shared} {
		if p != nil && p.Source.VerifiedPrincipal && !d.who.GetPrincipal().GetVerified() {
			d.add(p, nil, deny, v1.Code_CODE_PRINCIPAL_UNVERIFIED, "This agent acts only for a user who is signed in, and the request has no token of theirs.")
		}
	}
	return d.verdict() == deny
}

func (d *decision) checkTool() bool {
	own, t := d.agent.Own, d.tool
	switch {
	case !t.declared && !own.allowsUndeclared():
		var offered []string
		for _, other := range own.tools {
			if own.offers(other, d.who) {
				offered = append(offered, other.Name)
			}
		}
		message := fmt.Sprintf("There is no tool named %.128q.", t.Name)
		if meant := spelling.Nearest(t.Name, offered); meant != "" {
			message += fmt.Sprintf(" Did you mean %q?", meant)
		}
		d.stop(v1.Code_CODE_UNKNOWN_TOOL, message)
	case !own.offers(t, d.who):
		d.stop(v1.Code_CODE_TOOL_NOT_ALLOWED, fmt.Sprintf("The tool %.128q is not available in this session.", d.Proposal.Tool))
	default:
		return true
	}
	return false
}
