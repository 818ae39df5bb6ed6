package engine

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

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
