package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A tool is a declared one, or a stand-in with only a name.
type tool struct {
	*v1.Tool
	names    []string // with its aliases
	safeName string   // one that every vendor takes
	declared bool
	// permitted means that the agent holds all that the tool needs.
	permitted bool
	schema    *schema.Schema
	covered   atomic.Pointer[coverage]
}

// tool never returns nil. p may be nil.
func (p *Policy) tool(name string) *tool {
	if p != nil && p.byName[name] != nil {
		return p.byName[name]
	}
	if p != nil && p.bySafeName[name] != nil {
		return p.bySafeName[name]
	}
	return &tool{Tool: &v1.Tool{Name: name}, names: []string{name}, permitted: true}
}

// Tool returns the declaration that a name or an alias stands for, or one with only that name.
func (p *Policy) Tool(name string) *v1.Tool { return p.tool(name).Tool }

func (p *Policy) declares(name string) bool {
	return p != nil && (p.byName[name] != nil || p.bySafeName[name] != nil)
}

// mayBe returns the tools that a past call to an undeclared GROUP.TOOL may have been to, the declared
// first. The call counts against the agent as one to each of them, and in its favour as none.
func (p *Policy) mayBe(name string) []*tool {
	if p.declares(name) {
		return nil
	}
	var declared, others []*tool
	for _, own := range transcript.OwnNames(name) {
		if t := p.tool(own); t.declared {
			declared = append(declared, t)
		} else {
			others = append(others, t)
		}
	}
	return append(declared, others...)
}

// mayMatch reports whether any pattern matches a tool that a past call to a name may have been to.
func (p *Policy) mayMatch(name string, patterns []string) bool {
	return p.tool(name).matches(patterns) || slices.ContainsFunc(p.mayBe(name), func(t *tool) bool { return t.matches(patterns) })
}

// DefaultAt returns the default of a tool's optional argument, which rules do not see, or nil.
func (p *Policy) DefaultAt(tool string, path []string) any {
	return p.tool(tool).schema.DefaultAt(path)
}

// ArgumentPaths returns the path of each argument that a tool's schema lists.
func (p *Policy) ArgumentPaths(tool string) [][]string { return p.tool(tool).schema.Shape().Paths() }

func (t *tool) effect() v1.Effect { return cmp.Or(t.Effect, v1.Effect_EFFECT_WRITE) }

// matches reports whether any pattern matches the tool's name or an alias.
func (t *tool) matches(patterns []string) bool {
	return slices.ContainsFunc(t.names, func(name string) bool { return matchesAny(patterns, name) })
}

func (c *compiler) compileTools() {
	c.byName = map[string]*tool{}
	held := map[string]bool{}
	for _, permission := range c.Source.Permissions {
		held[permission] = true
	}
	for i, source := range c.Source.Tools {
		path := fmt.Sprintf("tools[%d]", i)
		t := &tool{Tool: source, names: append([]string{source.Name}, source.Aliases...), declared: true}
		t.permitted = !slices.ContainsFunc(source.Needs, func(need string) bool { return !held[need] })
		c.tools = append(c.tools, t)
		c.register(path+".name", t, source.Name)
		for j, alias := range source.Aliases {
			c.register(fmt.Sprintf("%s.aliases[%d]", path, j), t, alias)
		}
		c.checkTrusted(path+".trusted", source)
		t.schema = c.schemas[source.Parameters]
		if t.schema == nil && source.Parameters != "" {
			t.schema = c.compileSchema(path+".parameters", source)
			c.schemas[source.Parameters] = t.schema
		}
	}
	c.addSafeNames()
}

func looksLikePath(field string) bool {
	return policy.IsGlob(field) || strings.ContainsAny(field, ".[")
}

func (c *compiler) register(path string, t *tool, name string) {
	switch other := c.byName[name]; {
	case !c.checkName(path, "a tool's name", name):
	case policy.IsGlob(name):
		c.errorf(path, "the tool name %q cannot hold * or ?", name)
	case other != nil && other != t:
		c.errorf(path, "the name %q already belongs to the tool %q", name, other.Name)
	default:
		c.byName[name] = t
	}
}

func (c *compiler) compileSchema(path string, t *v1.Tool) *schema.Schema {
	s, faults, warnings := schema.Compile(t.Parameters)
	for i, f := range slices.Concat(faults, warnings) {
		at := path
		for step := range jsontext.Pointer(f.Path).Tokens() {
			at += "." + step
		}
		c.report(at, 0, i >= len(faults), fmt.Sprintf("tool %q: %s", t.Name, f.Message))
	}
	return s
}

// resolve returns the declared tools that patterns match, in no particular order, and reports
// each pattern that matches none where that cannot be meant.
func (c *compiler) resolve(path, owner string, patterns []string) (tools []*tool) {
	for i, pattern := range patterns {
		found := c.match(pattern)
		tools = append(tools, found...)
		if len(found) > 0 || pattern == "*" || len(c.problems) > 2*maxProblems {
			continue
		}
		at := fmt.Sprintf("%s[%d]", path, i)
		hint := spelling.Hint(pattern, slices.Sorted(maps.Keys(c.byName)))
		if t := c.bySafeName[pattern]; t != nil {
			hint = fmt.Sprintf("; a policy knows that tool as %q", t.Name)
		}
		switch {
		case !c.governsUndeclared() || strings.TrimSpace(pattern) == "":
			c.errorf(at, "%s: %q matches no declared tool%s", owner, pattern, hint)
		case hint != "":
			c.warnf(at, "%s: %q matches no declared tool%s", owner, pattern, hint)
		}
	}
	return tools
}

func (c *compiler) match(pattern string) []*tool {
	if t := c.byName[pattern]; t != nil {
		return []*tool{t}
	}
	found, known := c.matches[pattern]
	if !known && policy.IsGlob(pattern) {
		for _, t := range c.tools {
			if t.matches([]string{pattern}) {
				found = append(found, t)
			}
		}
		c.matches[pattern] = found
	}
	return found
}
