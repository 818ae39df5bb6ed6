package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// A label marks a session from the first call that meets its condition.
type label struct {
	name string
	expr *rules.Expr
}

func (c *compiler) compileLabels() {
	for _, name := range slices.Sorted(maps.Keys(c.Source.Labels)) {
		c.checkName("labels."+name, "a label's name", name)
		e := expressions{compiler: c, owner: fmt.Sprintf("label %q", name)}
		if strings.TrimSpace(c.Source.Labels[name]) == "" {
			c.errorf("labels."+name, "%s needs a condition", e.owner)
		}
		c.labels = append(c.labels, label{name, e.add("labels."+name, c.Source.Labels[name], rules.Use{Want: schema.Bool, Lenient: true})})
		e.check(c.tools)
	}
}

// findLabels notes the labels that the call would add. One that cannot be worked out denies,
// since the rules that depend on it would otherwise never fire.
func (d *decision) findLabels() {
	if d.Change == nil || d.isUndeclaredRead() {
		return
	}
	labels := d.task.Labels()
	for _, p := range d.agent.Policies() {
		if d.verdict() == deny {
			return
		}
		for _, l := range p.labels {
			if _, has := slices.BinarySearch(labels, l.name); !has {
				d.findLabel(p, l)
			}
		}
	}
}

func (d *decision) findLabel(p *Policy, l label) {
	scope := d.scope(p)
	scope.Begin()
	holds, err := scope.Holds(l.expr)
	switch {
	case holds:
		d.labels = append(d.labels, l.name)
	case err == nil:
	case d.agent.invariantNeeds(l):
		f := d.cannotRun(p, nil, fmt.Sprintf("The label %q", l.name), err)
		f.Test = false
	case !d.stoppedInTest || p != d.agent.Own:
		d.cannotRun(p, nil, fmt.Sprintf("The label %q", l.name), err)
	}
}

// invariantNeeds reports whether an invariant may depend on a label, by itself or through a let or another label.
func (a Agent) invariantNeeds(l label) bool {
	var hasInvariant, labelReadsIt bool
	for _, p := range a.Policies() {
		readsIt := func(x *rules.Expr) bool { return p.env.MayReadLabel(x, l.name) }
		for _, k := range p.constraints {
			if !k.Invariant {
				continue
			}
			if slices.ContainsFunc(k.rules, readsIt) {
				return true
			}
			hasInvariant = true
		}
		labelReadsIt = labelReadsIt || slices.ContainsFunc(p.labels, func(other label) bool { return readsIt(other.expr) })
	}
	return hasInvariant && labelReadsIt
}
