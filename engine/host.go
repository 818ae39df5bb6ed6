package engine

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// mayRun reports whether the call can run after a verdict with no further evaluation, and so must spend now.
func (c *Call) mayRun(verdict v1.Verdict) bool {
	return verdict == allow || verdict == ask && c.HostAsks
}

// isUndeclaredRead reports whether the call is a host's read that the policy does not treat as a tool.
func (c *Call) isUndeclaredRead() bool { return c.HostRead && !c.tool.declared }

// naming returns the constraints that single a name out. One for all tools, or for `*_read`, was not written for it.
func naming(constraints []*constraint, name string) (named []*constraint) {
	singlesOut := func(pattern string) bool {
		return !strings.HasPrefix(pattern, "*") && matchesAny([]string{pattern}, name)
	}
	for _, k := range constraints {
		if slices.ContainsFunc(k.Tools, singlesOut) {
			named = append(named, k)
		}
	}
	return named
}
