package lint

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A rule is a constraint as logic sees it.
type rule struct {
	*v1.Constraint
	// index is its place in the draft, and negative for a constraint of the shared policy.
	index  int
	inTest bool
	// counts stands for what a limit counts, in terms that two policies share.
	counts string
	// It applies when `when` holds. It certainly fires when `fires` holds, and cannot unless `mayFire` does.
	when, fires, mayFire *logic.Formula
	values               ideas
}

func newRules(p *v1.Policy, firstIndex int, into map[*v1.Constraint]*rule) {
	reader := &logic.Reader{Owner: p.GetAgent(), Lets: p.GetLet()}
	for i, k := range p.GetConstraints() {
		r := &rule{Constraint: k, index: firstIndex + i, when: reader.Read(k.When), values: ideas{}}
		// A draft in test mode is linted as it will be once it is enforced.
		r.inTest = k.Mode == v1.Mode_MODE_TEST || firstIndex < 0 && p.Mode == v1.Mode_MODE_TEST
		r.fires = logic.Not(logic.True)
		r.mayFire = r.when
		switch {
		case k.Require != "":
			r.fires = logic.And(r.when, logic.Not(reader.Read(k.Require)))
			r.mayFire = r.fires
		case k.Limit != nil && k.Limit.Sum != "":
			r.fires = logic.And(r.when, reader.Read("("+k.Limit.Sum+"\n) > "+k.Limit.Max))
		case k.Limit != nil && maxOf(k).Cmp(big.NewRat(1, 1)) < 0:
			r.fires = r.when
		}
		if k.Limit != nil {
			r.counts = reader.Name(k.Limit.Sum) + "\n" + reader.Name(k.Limit.Per)
		}
		for _, test := range logic.And(r.when, r.fires).Tests() {
			r.values[test.Value] = true
		}
		into[k] = r
	}
}

func maxOf(k *v1.Constraint) *big.Rat {
	n, _ := new(big.Rat).SetString(k.Limit.Max)
	return cmp.Or(n, new(big.Rat))
}

func (r *rule) String() string {
	if r.index < 0 {
		return fmt.Sprintf(`constraint %q of the "*" policy`, r.Id)
	}
	return fmt.Sprintf("constraint %q", r.Id)
}

func (r *rule) asks() bool { return r.Otherwise == v1.Otherwise_OTHERWISE_ASK }

// isBan is true of a rule that means to stop every call that it applies to.
func (r *rule) isBan() bool { return strings.TrimSpace(r.Require) == "false" }

// A comparison remembers what it has found of each pair of rules.
type comparison struct {
	*linter
	facts  logic.Reader
	rules  map[*v1.Constraint]*rule
	covers map[rulePair]bool
}

func (l *linter) checkRules() {
	c := &comparison{linter: l, rules: map[*v1.Constraint]*rule{}, covers: map[rulePair]bool{}}
	newRules(l.Source, 0, c.rules)
	newRules(l.sharedSource(), -len(l.sharedSource().GetConstraints()), c.rules)
	for _, k := range l.Source.Constraints {
		if r := c.rules[k]; l.afford(1) && !c.checkAlone(r) && !c.checkShadow(r) && !r.asks() {
			c.checkContradiction(r)
		}
	}
}

// impossible spends the linter's own steps.
func (c *comparison) impossible(parts ...*logic.Formula) bool {
	solver := logic.Solver{Steps: c.steps}
	impossible := solver.Impossible(parts...)
	c.steps = solver.Steps - 20
	return impossible
}

func (c *comparison) implies(a, b *logic.Formula) bool { return c.impossible(a, logic.Not(b)) }

func (c *comparison) say(check string, r *rule, message, fix string) bool {
	c.remark(check, at{path: fmt.Sprintf("constraints[%d].id", r.index)}, r.String()+" "+message, fix)
	return true
}

func (c *comparison) checkAlone(r *rule) bool {
	switch {
	case c.impossible(r.when):
		return c.say(neverFires, r, "never applies, since its `when` cannot be true", "check the comparisons, and whether && should be ||")
	case c.impossible(r.mayFire):
		return c.say(neverFires, r, "never fires, since its `require` is true whenever it applies", "check the comparisons, and whether || should be &&")
	case r.Require != "" && !r.isBan() && c.implies(r.when, r.fires):
		return c.say(contradiction, r, "stops every call that it applies to, since its `require` cannot be true then", "check the comparisons, or write `require: \"false\"` if a ban is meant")
	}
	return false
}

// checkShadow finds a rule that on each of its tools fires only when another already does.
func (c *comparison) checkShadow(r *rule) bool {
	var first *rule
	for _, t := range c.covered[r.Constraint] {
		i := slices.IndexFunc(t.constraints, func(k *v1.Constraint) bool {
			return c.afford(1) && c.rules[k].coversAllOf(t, r) && c.shadows(c.rules[k], r, t)
		})
		if i < 0 {
			return false
		}
		first = cmp.Or(first, c.rules[t.constraints[i]])
	}
	switch {
	case first == nil:
		return false
	case r.asks() && !first.asks():
		return c.say(shadowed, r, fmt.Sprintf("never asks anyone, since %s denies every call that it would hold", first), "loosen that one so that there is a range to ask about, or remove this one")
	}
	return c.say(shadowed, r, fmt.Sprintf("never changes a verdict, since %s stops every call that it would", first), "remove it, or loosen the other if this is the one that you mean")
}

// coversAllOf reports whether r, which covers t, does so for every tool that t stands for under other.
func (r *rule) coversAllOf(t *tool, other *rule) bool {
	return !policy.IsGlob(t.Name) || !strings.Contains(strings.Join(r.Tools, ""), "?") &&
		!slices.ContainsFunc(r.Except, func(glob string) bool { return !slices.Contains(other.Except, glob) })
}

// shadows reports whether a makes b needless on t. Of two that are alike, the later is the needless one.
func (c *comparison) shadows(a, b *rule, t *tool) bool {
	return a != b && c.outdoes(a, b, t) && (a.index < b.index || !c.outdoes(b, a, t) || len(c.covered[a.Constraint]) > len(c.covered[b.Constraint]))
}

// A rulePair is two rules, and what is known of the tool if the first asks about it.
type rulePair struct {
	a, b  *rule
	facts string
}

func (c *comparison) outdoes(a, b *rule, t *tool) bool {
	// An invariant is there to hold when the rule in front of it is changed.
	if a.asks() && !b.asks() || a.inTest && !b.inTest || b.Invariant && !a.Invariant {
		return false
	}
	key := rulePair{a: a, b: b}
	if t.path != "" && (a.values["effect"] || a.values["tool"]) {
		key.facts = fmt.Sprintf("effect == %q && tool == %q", phrase.Word(cmp.Or(t.Effect, v1.Effect_EFFECT_WRITE)), t.Name)
	}
	same := a.Judge == b.Judge && a.Intent == b.Intent && (a.Judge != "" || a.Intent) || c.countsMore(a, b)
	if !same && key.facts == "" && len(a.values) > 0 && !a.values.meets(b.values) {
		return false
	}
	answer, known := c.covers[key]
	if !known {
		answer = same && c.implies(b.when, a.when) || c.implies(logic.And(c.facts.Read(key.facts), b.mayFire), a.fires)
		c.covers[key] = answer
	}
	return answer
}

// countsMore reports whether a's limit is reached no later than b's, wherever b applies.
func (c *comparison) countsMore(a, b *rule) bool {
	if a.Limit == nil || a.counts != b.counts || !c.afford(20) || maxOf(a.Constraint).Cmp(maxOf(b.Constraint)) > 0 {
		return false
	}
	wide, narrow := a.Limit.Window.AsDuration(), b.Limit.Window.AsDuration()
	return (wide == 0) == (narrow == 0) && wide >= narrow && c.afford(len(c.covered[a.Constraint])*len(c.covered[b.Constraint])) &&
		!slices.ContainsFunc(c.covered[b.Constraint], func(t *tool) bool { return !slices.Contains(c.covered[a.Constraint], t) })
}

// checkContradiction finds two rules that each let calls through, and together let none through
// where the narrower one applies.
func (c *comparison) checkContradiction(r *rule) {
	compared := map[*rule]bool{}
	for _, t := range c.covered[r.Constraint] {
		for _, k := range t.constraints {
			other := c.rules[k]
			if !c.afford(1) {
				return
			}
			if compared[other] || other.index >= r.index || other.asks() || other.inTest && !r.inTest || !r.values.meets(other.values) {
				continue
			}
			compared[other] = true
			both := logic.And(r.when, other.when)
			if c.impossible(both, logic.Not(r.fires), logic.Not(other.fires)) && !c.implies(both, r.fires) && !c.implies(both, other.fires) &&
				(c.implies(r.when, other.when) || c.implies(other.when, r.when)) {
				c.say(contradiction, r, fmt.Sprintf("contradicts %s: where both apply, no call to %q can meet both", other, t.Name), "loosen one of them, or keep them apart with `when`")
				return
			}
		}
	}
}
