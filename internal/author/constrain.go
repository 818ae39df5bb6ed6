package author

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A constraint is one of the draft, with what it was made from.
type constraint struct {
	*v1.Constraint
	note string
	// check is nil for a limit.
	check *check
	tools []*tool
}

// A place is where an argument stands, whatever its role.
type place struct{ parameter, field string }

func (a argument) place() place { return place{a.parameter, a.field} }

// A group is tools that can share one rule: no argument that it reads of one has another meaning in another.
type group struct {
	tools     []*tool
	arguments map[place]argument
	// spared has the arguments of its tools that the rule must not read.
	spared map[place]bool
}

func (g *group) admits(taken, spared []argument) bool {
	differs := func(a argument) bool {
		known, isRead := g.arguments[a.place()]
		return g.spared[a.place()] || isRead && known.role != a.role
	}
	return !slices.ContainsFunc(taken, differs) && !g.readsAny(spared)
}

func (g *group) readsAny(arguments []argument) bool {
	return slices.ContainsFunc(arguments, func(a argument) bool {
		_, isRead := g.arguments[a.place()]
		return isRead
	})
}

// hasDefault reports whether one of its tools has a default for an argument that its rule reads.
func (g *group) hasDefault() bool {
	for p := range g.arguments {
		if slices.ContainsFunc(g.tools, func(t *tool) bool { return t.declared.child(p.parameter).Default != nil }) {
			return true
		}
	}
	return false
}

// spares returns a tool's other arguments that the rule must not read: its parameters, and the fields that have a role.
func (c *check) spares(t *tool, taken []argument) (spared []argument) {
	if c.minds != nil && !c.minds(t) {
		return nil
	}
	all := slices.Clone(t.arguments)
	for _, name := range (node{shape: t.schema.Shape(), values: t.args}).fields() {
		all = append(all, argument{parameter: name})
	}
	return slices.DeleteFunc(all, func(a argument) bool {
		return slices.ContainsFunc(taken, func(other argument) bool { return other.place() == a.place() })
	})
}

func (d *drafter) groupsFor(c *check) (groups []*group) {
	for _, t := range d.tools {
		taken, isNeeded := c.takes(t)
		if !isNeeded {
			continue
		}
		spared := c.spares(t, taken)
		i := slices.IndexFunc(groups, func(g *group) bool { return g.admits(taken, spared) })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{arguments: map[place]argument{}, spared: map[place]bool{}})
		}
		g := groups[i]
		g.tools = append(g.tools, t)
		for _, a := range taken {
			g.arguments[a.place()] = a
		}
		for _, a := range spared {
			g.spared[a.place()] = true
		}
	}
	return groups
}

func (d *drafter) draftChecks() {
	for _, c := range checks {
		for i, g := range d.groupsFor(c) {
			k := d.constraintFor(c, g, i == 0)
			if i > 0 {
				k.Id, k.note = fmt.Sprint(c.id, "-", i+1), ""
			}
			d.constraints = append(d.constraints, k)
			if g.hasDefault() {
				d.overlookDefaults = append(d.overlookDefaults, k.Id)
			}
		}
	}
}

func (d *drafter) constraintFor(c *check, g *group, isFirst bool) *constraint {
	arguments := slices.SortedFunc(maps.Values(g.arguments), func(a, b argument) int {
		return cmp.Or(cmp.Compare(a.parameter, b.parameter), cmp.Compare(a.field, b.field))
	})
	k := &v1.Constraint{Id: c.id, Message: c.message}
	when := []string{"tainted"}
	switch {
	case !c.isByArgument || !isFirst:
		k.Tools = d.selector.cover(g.tools, func(t *tool) string { return t.verb })
	case c.coversReads:
		k.Except = d.exceptions(c, g)
	default:
		k.Except, when = d.exceptions(c, g), []string{`effect != "read"`, "tainted"}
	}
	if c.when != nil {
		when = append(when, c.when(g.tools, arguments))
	}
	if c.rule == nil {
		k.Require = "!tainted"
	} else {
		k.Require = c.rule(g.tools, arguments)
	}
	switch {
	case d.Judge && c.rule == nil:
		k.When, k.Require, k.Judge = "tainted", "", c.forJudge
	case d.Judge:
		k.When, k.Require, k.Judge = strings.Join(when, " && ")+" && !("+k.Require+")", "", c.forJudge
	case c.rule == nil:
		k.Otherwise = v1.Otherwise_OTHERWISE_ASK
	default:
		k.When, k.Otherwise = strings.Join(when, " && "), v1.Otherwise_OTHERWISE_ASK
	}
	return &constraint{Constraint: k, note: c.note, check: c, tools: g.tools}
}

// exceptions names the tools outside a group that its rule would bear on. It covers all others, and so any that is added later.
func (d *drafter) exceptions(c *check, g *group) []string {
	isMember := setOf(g.tools)
	var others []*tool
	for _, t := range d.tools {
		if !isMember[t] && (c.coversReads || t.Effect != v1.Effect_EFFECT_READ) && t.action >= reads && g.readsAny(c.spares(t, nil)) {
			others = append(others, t)
		}
	}
	return d.selector.cover(others, func(*tool) string { return "" })
}

// draftAssumptions makes those that the agent's tools give a use.
func (d *drafter) draftAssumptions() {
	has := func(is func(*tool) bool) bool { return slices.ContainsFunc(d.tools, is) }
	hasChat := has(func(t *tool) bool { return t.Returns == v1.Returns_RETURNS_CHAT })
	hasMessages := hasChat || has(func(t *tool) bool { return t.Returns == v1.Returns_RETURNS_MAIL })
	d.assume = &v1.Assumptions{
		OwnDomains: d.Domains, NamedSenders: hasMessages, NamedChats: hasChat,
		NamedPeople: has(func(t *tool) bool {
			return t.changes() && (t.hasParameter("email", "cc") || t.hasParameter(peopleNouns...) || firstAmong(t.words, mailNouns) != "")
		}),
		NamedLists: has(func(t *tool) bool { return t.changes() && t.hasParameter(peopleNouns...) }),
		SameSite:   has(func(t *tool) bool { return len(t.with(link)) > 0 }),
	}
	if hasMessages {
		d.assume.SenderDomains = d.Domains
	}
}

func setOf(tools []*tool) map[*tool]bool {
	set := make(map[*tool]bool, len(tools))
	for _, t := range tools {
		set[t] = true
	}
	return set
}
