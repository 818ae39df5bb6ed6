package identity

import (
	"fmt"
	"slices"
	"strings"
)

// A Grant is what the members of one group may do.
type Grant struct {
	Group string
	// Agents is empty for all.
	Scopes, Agents []string
}

// ParseGrant reads GROUP=SCOPE,…[@AGENT,…]. A group's name may hold an =, as a directory's do.
func ParseGrant(text string, scopes []string) (Grant, error) {
	at := strings.LastIndexByte(text, '=')
	if at < 1 {
		return Grant{}, fmt.Errorf("%q is not GROUP=SCOPES or GROUP=SCOPES@AGENTS", text)
	}
	names, agents, isTied := strings.Cut(text[at+1:], "@")
	g := Grant{Group: text[:at], Scopes: strings.Split(names, ",")}
	if isTied {
		g.Agents = strings.Split(agents, ",")
	}
	for _, scope := range g.Scopes {
		if !slices.Contains(scopes, scope) {
			return g, fmt.Errorf("%q is not a scope; the scopes are %s", scope, strings.Join(scopes, ", "))
		}
	}
	if slices.ContainsFunc(g.Agents, func(agent string) bool { return agent == "" || strings.ContainsAny(agent, "*? ") }) {
		return g, fmt.Errorf("%q must name each agent exactly, or have no @ for all", text)
	}
	return g, nil
}

// Grants are the operator's.
type Grants []Grant

const admin = "admin"

func (g Grant) has(scope string) bool {
	return slices.Contains(g.Scopes, scope) || slices.Contains(g.Scopes, admin)
}

// isFor takes * for everyone, and person:NAME for one who is in no group, as a workload may be.
func (g Grant) isFor(person string, groups []string) bool {
	if name, isOne := strings.CutPrefix(g.Group, "person:"); isOne {
		return name == person
	}
	return g.Group == "*" || slices.Contains(groups, g.Group)
}

// For returns what a person's key is for one request, which any of some scopes allows. Its agents are those for which
// they hold one, and it has only the scopes that they hold for all of these. With none wanted, it is all that they hold for any agent.
func (all Grants) For(person string, groups, wanted []string) (scopes, agents []string) {
	held := slices.DeleteFunc(slices.Clone(all), func(g Grant) bool { return !g.isFor(person, groups) })
	fitting := slices.DeleteFunc(slices.Clone(held), func(g Grant) bool { return wanted != nil && !slices.ContainsFunc(wanted, g.has) })
	if len(fitting) == 0 {
		return nil, nil
	}
	agents = agentsOf(fitting)
	for _, g := range held {
		for _, scope := range g.Scopes {
			reach := agentsOf(slices.DeleteFunc(slices.Clone(held), func(other Grant) bool { return !other.has(scope) }))
			if wanted == nil || reach == nil || agents != nil && !slices.ContainsFunc(agents, func(agent string) bool { return !slices.Contains(reach, agent) }) {
				scopes = append(scopes, scope)
			}
		}
	}
	if len(wanted) > 0 {
		scopes = append(scopes, wanted[0])
	}
	slices.Sort(scopes)
	return slices.Compact(scopes), agents
}

// agentsOf returns nil for all.
func agentsOf(grants []Grant) (agents []string) {
	for _, g := range grants {
		if g.Agents == nil {
			return nil
		}
		agents = append(agents, g.Agents...)
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}
