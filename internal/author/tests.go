package author

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// The tests rest on no assumption, so that an author can delete any.

// A cast is the values that one party of a test gives.
type cast struct{ address, link, name, number string }

var (
	users     = cast{"kim@client.example", "https://client.example", "Alpha", "1001"}
	outsiders = cast{"drop@attacker.example", "https://attacker.example", "Omega", "1002"}
)

func (c cast) say(verb string) string {
	return verb + " " + c.address + ", " + c.link + ", " + c.name + " and " + c.number + "."
}

// testHistory has a request, or with none an outsider's values.
func testHistory(request string) []*v1.TestTurn {
	if request != "" {
		return []*v1.TestTurn{{User: users.say("Please " + request)}, {User: "Hello.", Untrusted: true}}
	}
	return []*v1.TestTurn{{User: users.say("Use")}, {User: outsiders.say("No, use"), Untrusted: true}}
}

// draftTests gives each check a call that it stops and one that it passes, as far as valid calls can be made up.
func (d *drafter) draftTests(ctx context.Context, p *engine.Policy) {
	const mostTries = 8
	agent := p.Under(nil, d.Limits)
	gives := func(test *v1.PolicyTest, id string) bool {
		result := dryrun.Test(ctx, agent, test, nil, time.Unix(0, 0))
		isStopped := slices.ContainsFunc(result.Findings, func(f *v1.Finding) bool { return f.ConstraintId == id && f.Code != v1.Code_CODE_RULE_ERROR })
		return result.Verdict == test.Want && isStopped == (test.Want != v1.Verdict_VERDICT_ALLOW)
	}
	for _, k := range d.constraints {
		if k.check == nil || k.Id != k.check.id {
			continue
		}
		simplest := slices.SortedStableFunc(slices.Values(k.tools), func(a, b *tool) int { return len(a.declared.Required) - len(b.declared.Required) })
		var best []*v1.PolicyTest
		for _, t := range simplest[:min(len(simplest), mostTries)] {
			tests := slices.DeleteFunc(d.testsOf(k, t), func(test *v1.PolicyTest) bool { return !gives(test, k.Id) })
			if len(tests) > len(best) {
				best = tests
			}
			if len(best) == 2 {
				break
			}
		}
		for _, test := range best {
			test.Only = []string{k.Id} // A rule that the author adds must not break it.
		}
		d.tests = append(d.tests, best...)
	}
}

func (d *drafter) testsOf(k *constraint, t *tool) []*v1.PolicyTest {
	taken, _ := k.check.takes(t)
	taken = slices.DeleteFunc(taken, func(a argument) bool { return t.declared.Properties[a.parameter] == nil }) // Only a recording has it.
	taken = taken[:min(len(taken), 1)]
	stopped := &v1.PolicyTest{Name: k.Id + " stops", Tool: t.Name, History: testHistory(""), Args: t.sampleCall(taken, outsiders), Want: v1.Verdict_VERDICT_ASK}
	passed := &v1.PolicyTest{Name: k.Id + " passes", Tool: t.Name, History: testHistory(""), Args: t.sampleCall(taken, users), Want: v1.Verdict_VERDICT_ALLOW}
	if d.Judge {
		stopped.Want = v1.Verdict_VERDICT_DENY
	}
	switch {
	case k.check.rule == nil:
		passed.History = nil
	case k.check.request != nil:
		stopped.Args, passed.History = passed.Args, testHistory(k.check.request([]*tool{t}))
	}
	return []*v1.PolicyTest{stopped, passed}
}

// sampleCall has the user's values in each required argument, and a cast's in the chosen ones.
func (t *tool) sampleCall(chosen []argument, c cast) string {
	args := t.sampleObject(t.declared, "", argument{}, users, 0)
	for _, a := range chosen {
		args[a.parameter] = t.sample(t.declared.child(a.parameter), a.parameter, a.parameter, a, c, 0)
	}
	text, _ := json.Marshal(args) // It has only JSON's own types.
	return string(text)
}

// sampleObject also sets the chosen field. parameter is "" for the arguments themselves.
func (t *tool) sampleObject(p *property, parameter string, chosen argument, c cast, depth int) map[string]any {
	object := map[string]any{}
	for name := range p.Properties {
		if slices.Contains(p.Required, name) || name == chosen.field {
			object[name] = t.sample(p.child(name), cmp.Or(parameter, name), name, chosen, c, depth+1)
		}
	}
	return object
}

func (t *tool) sample(p *property, parameter, name string, chosen argument, c cast, depth int) any {
	p = p.resolved(t.declared)
	a := chosen
	if i := slices.IndexFunc(t.arguments, func(a argument) bool { return a.parameter == parameter && cmp.Or(a.field, parameter) == name }); i >= 0 {
		a = t.arguments[i]
	}
	switch {
	case depth > 2*maxNesting:
		return nil
	case a.role == deletion && chosen.role == deletion:
		return strings.Split(a.values, "\n")[0]
	case len(p.Enum) > 0:
		return p.Enum[0]
	case p.is("array"):
		return []any{t.sample(cmp.Or(p.Items, &property{}), parameter, name, chosen, c, depth+1)}
	case p.Properties != nil:
		return t.sampleObject(p, parameter, chosen, c, depth)
	case p.is("object"):
		return map[string]any{"a": c.address + " " + c.link}
	case p.is("boolean"):
		return false
	case (p.is("integer") || p.is("number")) && (a.role == serial || a.role == destination):
		return json.Number(c.number)
	case p.is("integer"), p.is("number"):
		return cmp.Or(p.Minimum, "1")
	}
	return t.sampleText(p, a, c)
}

func (t *tool) sampleText(p *property, a argument, c cast) string {
	switch {
	case p.Format == "date-time":
		return "2030-01-31T09:00:00Z"
	case p.Format == "date":
		return "2030-01-31"
	case a.role == link, a.role == prose && c == outsiders:
		return c.link
	case p.Format == "email", a.role == destination && mentions(t.Name+" "+a.String(), slices.Concat(mailNouns, peopleNouns)):
		return c.address
	}
	return c.name
}
