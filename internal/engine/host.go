package engine

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// mayRun reports whether the call can run after a verdict with no further evaluation, and so must spend now.
func (d *decision) mayRun(verdict v1.Verdict) bool {
	return verdict == allow || verdict == ask && d.hostMayAsk()
}

// isUndeclaredRead reports whether the call is a host's read that the policy does not treat as a tool.
func (c *Call) isUndeclaredRead() bool { return c.HostRead && !c.tool.declared }

// constraintsOf returns the constraints that cover the call. An undeclared read meets only those that
// name it: one for all tools, or for `*read`, was not written for it.
func (c *Call) constraintsOf(a Agent) []*constraint {
	covering := c.tool.covering(a.Own, a.Shared)
	if tested, only := a.Tested, a.Only; len(only) > 0 {
		isLeftOut := func(k *constraint) bool { return k.policy != tested || !slices.Contains(only, k.Id) }
		covering = slices.DeleteFunc(slices.Clone(covering), isLeftOut)
	}
	if !c.isUndeclaredRead() {
		return covering
	}
	var naming []*constraint
	for _, k := range covering {
		if slices.ContainsFunc(k.Tools, func(pattern string) bool { return NamesRead(pattern, c.tool.Name) }) {
			naming = append(naming, k)
		}
	}
	return naming
}

// NamesRead reports whether an entry of a constraint's `tools` governs a host's read that is not declared.
func NamesRead(pattern, read string) bool {
	return !strings.HasPrefix(pattern, "*") && policy.MatchGlob(pattern, read)
}

// MCPReads are the names under which the MCP gateway asks about a host's reads.
var MCPReads = []string{"resources/read", "prompts/get"}
