package author

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rules"
)

const (
	// maxListed and maxValueBytes keep a rule's exceptions few and short enough to review.
	maxListed, maxValueBytes = 12, 200
	// minEvidence is how many values an argument needs before a rule rests on those alone.
	minEvidence = 3
)

// A guard is a provenance rule in the making.
type guard struct {
	tool *tool
	role role
	// name completes the constraint's ID, and subject says what it checks.
	name, subject string
	// source is CEL for the list of values, and values is that compiled.
	source string
	values *rules.Expr
	evidence
}

// evidence says where the recorded values came from.
type evidence struct {
	total, fromUser int
	suppliers       map[field]int
	// others counts the values that nothing vouched for, by the place where each first stood.
	others map[string]int
	// exceptions are those of the others that followed outside text.
	exceptions map[string]bool
}

func (g *guard) weigh(env *rules.Env, index fieldIndex, r *run, c call, facts *rules.Facts) {
	values, _ := env.Bind(facts).Key(g.values) // A rule that fails on a good call ends up in test mode.
	for _, value := range values {
		g.total++
		switch trace := facts.Past.Trace(value); {
		case trace.FromUser:
			g.fromUser++
		case trace.Trusted:
			if f, ok := index.supplier(r, c, value); ok {
				g.suppliers[f]++
			}
		default:
			g.others[trace.Place]++
			if facts.Past.Tainted() {
				g.exceptions[value] = true
			}
		}
	}
}

// unfounded reports whether the runs give no reason for a rule that the argument's name does not call for.
func (g *guard) unfounded() bool {
	return g.role == choice && (g.total < minEvidence || len(g.others) > 0)
}

// constraint is the strictest rule that the recorded values meet, if there is one that a person
// could review.
func (g *guard) constraint() (*v1.Constraint, string) {
	k := &v1.Constraint{
		When: "tainted", Require: "trusted(" + g.source + ")",
		Message: fmt.Sprintf("Take %s only from the user or from a trusted field.", g.subject),
	}
	listed := slices.Sorted(maps.Keys(g.exceptions))
	note := g.describe()
	switch {
	case g.total >= minEvidence && g.fromUser == g.total:
		k.Require = "from_user(" + g.source + ")"
		k.Message = fmt.Sprintf("Take %s only from the user.", g.subject)
	case len(listed) == 0:
	case len(listed) <= maxListed && !slices.ContainsFunc(listed, func(v string) bool { return len(v) > maxValueBytes }):
		for i, value := range listed {
			listed[i] = literal(value)
		}
		k.Require = fmt.Sprintf("%s.all(v, v in [%s] || trusted(v))", g.source, strings.Join(listed, ", "))
		note += " The rule lists those that nothing vouched for. Check each one."
	default:
		note += " Those that nothing vouched for are too many or too long to list. If outsiders cannot write their source, mark it trusted."
	}
	return k, note
}

func (g *guard) describe() string {
	if g.total == 0 {
		return fmt.Sprintf("Checks %s, which no recorded call held.", g.subject)
	}
	counts := map[string]int{"from the user": g.fromUser}
	rest := g.total - g.fromUser
	for f, n := range g.suppliers {
		counts[fmt.Sprintf("from the field %s of %s", f.name, f.tool.Name)] = n
		rest -= n
	}
	for place, n := range g.others {
		counts["from "+cmp.Or(place, "nowhere in the conversation")] = n
		rest -= n
	}
	counts["from within trusted fields"] = rest
	var parts []string
	for _, from := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		if counts[from] > 0 {
			parts = append(parts, fmt.Sprint(counts[from], " ", from))
		}
	}
	return fmt.Sprintf("Checks %s. Of %s: %s.", g.subject, phrase.Count(g.total, "recorded value"), strings.Join(parts, ", "))
}
