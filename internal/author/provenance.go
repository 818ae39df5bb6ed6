package author

import (
	"context"
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// draftProvenance chooses trusted fields, and rules on where values may come from.
func (d *drafter) draftProvenance(ctx context.Context) error {
	env, _ := rules.NewEnv(nil, rules.Names{})
	var guards []*guard
	for _, t := range d.tools {
		guards = append(guards, guardsOf(t)...)
	}
	for _, g := range guards {
		var err error
		g.values, err = compileRule(env, g.source)
		if err != nil {
			return err
		}
	}
	// Each field that goes may cost a rule its evidence, and each rule that goes may free a field.
	index := d.trustCandidates()
	for narrowed := true; narrowed; narrowed = d.trustOnly(guards) {
		byTool := map[*tool][]*guard{}
		for _, g := range guards {
			g.evidence = evidence{suppliers: map[field]int{}, others: map[string]int{}, exceptions: map[string]bool{}}
			byTool[g.tool] = append(byTool[g.tool], g)
		}
		err := d.eachCall(ctx, func(r *run, c call, facts *rules.Facts) {
			for _, g := range byTool[c.tool] {
				g.weigh(env, index, r, c, facts)
			}
		})
		if err != nil {
			return err
		}
		guards = slices.DeleteFunc(guards, (*guard).unfounded)
	}
	for _, g := range guards {
		k, note := g.constraint()
		d.constrain(g.tool, g.name, k, note)
	}
	for _, t := range d.tools {
		if t.Effect == v1.Effect_EFFECT_DESTRUCTIVE {
			d.constrain(t, "untainted", &v1.Constraint{
				Require: "!tainted", Message: "After reading outside text, this needs the user's approval.",
			}, "Checks that no outside text came before this destructive call. Tried on "+phrase.Count(len(t.args), "recorded call")+".")
		}
	}
	return nil
}

const bareLinks = ".map(u, url(u).bare)"

// guardsOf guards only the links of a read, since a request can carry data out.
func guardsOf(t *tool) (guards []*guard) {
	reads := t.Effect == v1.Effect_EFFECT_READ
	for _, a := range t.arguments {
		g := &guard{tool: t, role: a.role, name: a.String(), subject: fmt.Sprintf("the argument %.64q", a), source: a.texts()}
		if a.role == link {
			g.source += bareLinks
		}
		if a.role == link || !reads && (a.role == destination || a.role == choice) {
			guards = append(guards, g)
		}
	}
	if texts := t.writes(prose); len(texts) > 0 {
		source := "urls(" + textsOf(texts) + `.join(" "))` + bareLinks
		guards = append(guards, &guard{tool: t, role: prose, name: "links", subject: "links in the text", source: source})
	}
	return guards
}
