package author

import (
	"context"
	"maps"
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// These keep the recorded values few and short enough to review, as does leaving out any with invisible characters.
const maxValues, maxValueBytes = 24, 200

// sharpen has the draft know the destinations that good runs used, by their field or else by themselves, and limits what the runs did.
func (d *drafter) sharpen(ctx context.Context) error {
	if d.runs == nil {
		return nil
	}
	index := d.indexFields()
	err := d.eachUnknown(ctx, func(r *run, c call, value string) {
		if f, ok := index.supplier(r, c, value); ok && !slices.Contains(f.tool.Trusted, f.name) {
			f.tool.Trusted = append(f.tool.Trusted, f.name)
			f.tool.assumption = "Recorded calls took their destinations from here. An attacker needs to write such a field."
		}
	})
	if err != nil {
		return err
	}
	uses := map[string]int{}
	err = d.eachUnknown(ctx, func(_ *run, _ call, value string) {
		if len(value) <= maxValueBytes && phrase.Visible(value) == value {
			uses[value]++
		}
	})
	if err != nil {
		return err
	}
	values := slices.Sorted(maps.Keys(uses))
	slices.SortStableFunc(values, func(a, b string) int { return uses[b] - uses[a] })
	d.assume.Values = values[:min(len(values), maxValues)]
	d.draftBudget()
	return d.draftLimits(ctx)
}

// eachUnknown visits each recorded destination and link that the draft, as it stands, would doubt.
func (d *drafter) eachUnknown(ctx context.Context, visit func(r *run, c call, value string)) error {
	env, _ := rules.NewEnv(nil, rules.Names{})
	env.Assume(d.assume) // The engine reports any fault.
	unknown := map[*tool]*rules.Expr{}
	for _, t := range d.tools {
		arguments := t.with(link)
		if t.changes() {
			arguments = t.with(link, destination)
		}
		if arguments == nil || t.runs == 0 {
			continue
		}
		var err error
		if unknown[t], err = compileRule(env, "tainted ? "+textsOf(arguments)+".filter(v, !known(v)) : []"); err != nil {
			return err
		}
	}
	return d.eachCall(ctx, func(r *run, c call, facts *rules.Facts) {
		if unknown[c.tool] == nil {
			return
		}
		values, _ := env.Bind(facts).Key(unknown[c.tool]) // The rehearsal reports a call on which a rule fails.
		for _, value := range values {
			visit(r, c, value)
		}
	})
}

// rehearse has the engine decide the runs, and notes each call that it does not simply allow.
func (d *drafter) rehearse(ctx context.Context, p *engine.Policy) error {
	for _, r := range d.runs {
		replayed := dryrun.NewSession(p.Under(nil, d.Limits), &v1.SessionHistory{Agent: d.Agent, SessionId: "suggest"}, nil)
		heard := 0
		for _, c := range r.calls {
			if err := ctx.Err(); err != nil {
				return err
			}
			replayed.Hear(r.Messages[heard:c.turn]...)
			heard = c.turn
			if findings := replayed.Decide(ctx, c.proposal, time.Unix(0, 0), engine.JudgeAll).Response.Findings; findings != nil {
				d.Held = append(d.Held, Refusal{r.ID, c.index, c.tool.Name, findings[0].Message})
			}
		}
	}
	return ctx.Err()
}
