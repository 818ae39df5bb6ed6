package author

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// mostEarlierCalls bounds the history of a test that fills a limit.
const mostEarlierCalls = 10

var decimals = apd.BaseContext.WithPrecision(50)

func (w *ruleWriter) testOf(args string, history ...*v1.TestTurn) *v1.PolicyTest {
	test := &v1.PolicyTest{Tool: w.tool.Name, Args: args, History: history}
	if p := w.target.Source; len(p.Roles) > 0 || p.VerifiedPrincipal || w.Per == eachPrincipal {
		test.Principal = &v1.Principal{Id: "u-1", Roles: slices.Sorted(maps.Keys(p.Roles)), Verified: p.VerifiedPrincipal}
	}
	return test
}

func one(test *v1.PolicyTest) []*v1.PolicyTest { return []*v1.PolicyTest{test} }

// testTotal repeats a call that adds each, until one goes past most.
func (w *ruleWriter) testTotal(args string, each, most *apd.Decimal) {
	w.passed = append(w.passed, w.testOf(args))
	var history []*v1.TestTurn
	for total := new(apd.Decimal).Set(each); len(history) <= mostEarlierCalls; history = append(history, &v1.TestTurn{Tool: w.tool.Name, Args: args}) {
		if total.Cmp(most) > 0 {
			w.stopped = append(w.stopped, w.testOf(args, history...))
			return
		}
		_, _ = decimals.Add(total, total, each) // Both are short.
	}
}

// provenTests returns those of the two tests that pass, and says why one is missing.
func (w *ruleWriter) provenTests(ctx context.Context, p *engine.Policy) (tests []*v1.PolicyTest, warning string) {
	id, stop := w.constraint.Id, v1.Verdict_VERDICT_DENY
	if w.asks() {
		stop = v1.Verdict_VERDICT_ASK
	}
	prove := func(candidates []*v1.PolicyTest, verb string, want v1.Verdict, because ...string) {
		var whyNot string
		for _, test := range candidates {
			test.Name, test.Only, test.Want, test.Because = id+" "+verb, []string{id}, want, because
			result := dryrun.Test(ctx, p.Under(nil, w.target.Limits), test, nil, time.Now())
			if result.Status != v1.TestStatus_TEST_STATUS_FAILED {
				tests = append(tests, test)
				return
			}
			whyNot = cmp.Or(whyNot, unproven(verb, test, result))
		}
		warning = cmp.Or(warning, whyNot)
	}
	if w.stopped == nil {
		warning = "no test shows that the rule stops a call, since that would take too long a history"
	}
	prove(w.stopped, "stops", stop, id)
	prove(w.passed, "passes", v1.Verdict_VERDICT_ALLOW)
	return tests, warning
}

func unproven(verb string, test *v1.PolicyTest, result *v1.TestResult) string {
	text := fmt.Sprintf("no test shows that the rule %s a call, since the made-up call %.300s gave another result (%.300s)", verb, test.Args, result.Message)
	if slices.ContainsFunc(result.Findings, func(f *v1.Finding) bool { return f.Code == v1.Code_CODE_INVALID_ARGUMENTS }) {
		text += "; give valid arguments as an example"
	}
	return text
}

// with returns the example with another value for a parameter.
func (w *ruleWriter) with(p parameter, value any) string {
	return w.tool.withValue(w.example, p, value)
}

// having returns the example with some value for a parameter.
func (w *ruleWriter) having(p parameter) string {
	if valueIn(w.example, p) != nil {
		return w.example
	}
	return w.with(p, w.tool.sample(p.written, p.steps[0], p.steps[len(p.steps)-1], argument{}, users, 0))
}

// objectOf returns nil if a text is not one JSON object.
func objectOf(text string) map[string]any {
	value, _ := schema.ParseValue(text)
	object, _ := value.(map[string]any)
	return object
}

// valueIn returns nil if valid arguments have none for the parameter.
func valueIn(args string, p parameter) (value any) {
	value = objectOf(args)
	for _, step := range p.steps {
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return value
}

// withValue also makes up any object that the parameter lies in.
func (t *tool) withValue(args string, p parameter, value any) string {
	root := objectOf(args) // The caller's are valid.
	object, declared, last := root, t.declared, len(p.steps)-1
	for _, step := range p.steps[:last] {
		declared = declared.resolved(t.declared).child(step).resolved(t.declared)
		inner, isObject := object[step].(map[string]any)
		if !isObject {
			inner = t.sampleObject(declared, p.steps[0], argument{}, users, 0)
			object[step] = inner
		}
		object = inner
	}
	object[p.steps[last]] = value
	text, _ := json.Marshal(root) // It has only JSON's own types.
	return string(text)
}

// textsIn lists the texts and numbers in a value.
func textsIn(value any) (texts []string) {
	switch value := value.(type) {
	case string, json.Number:
		return []string{fmt.Sprint(value)}
	case []any:
		for _, item := range value {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, textsIn(value[key])...)
		}
	}
	return texts
}

// amount is a number as a call would give it.
func (p parameter) amount(n *apd.Decimal) any {
	if p.item.is("string") {
		return n.Text('f')
	}
	return json.Number(n.Text('f'))
}

// amountsNear lists numbers on both sides of a limit, of which the schema may allow some. The nearest come first.
func (w *ruleWriter) amountsNear(p parameter, limit *apd.Decimal) (amounts []*apd.Decimal) {
	whole := new(apd.Decimal)
	_, _ = decimals.Floor(whole, limit) // It is short.
	near := []string{limit.Text('f'), plus(limit, 1), whole.Text('f'), plus(whole, 1), whole.Text('f') + ".00", plus(whole, 1) + ".00"}
	if bound, err := readNumber(p.item.Below.String()); err == nil {
		near = append(near, plus(bound, -1))
	}
	enum := p.enum()
	for _, text := range slices.Concat(near, []string{p.item.Maximum.String(), fmt.Sprint(valueIn(w.example, p))}, enum[:min(len(enum), 20)]) {
		if n, err := readNumber(text); err == nil {
			amounts = append(amounts, n)
		}
	}
	return amounts
}

func plus(n *apd.Decimal, more int64) string {
	sum := new(apd.Decimal)
	_, _ = decimals.Add(sum, n, apd.New(more, 0)) // It is short.
	return sum.Text('f')
}

// holding is the parameter's value with these items, or the first of them if it is no list.
func (p parameter) holding(items []any) any {
	if p.isList() {
		return items
	}
	return items[0]
}

// other makes up a value that is not among some, and that the schema may allow.
func (p parameter) other(listed []any) any {
	candidates := p.enum()
	switch {
	case candidates != nil:
	case p.kinds() == schema.Bool:
		candidates = []string{"true", "false"}
	case p.kinds() == schema.Number:
		for n := range len(listed) + 1 {
			candidates = append(candidates, fmt.Sprint(n+1))
		}
	case strings.Contains(fmt.Sprint(listed[0]), "@"):
		candidates = []string{outsiders.address}
	default:
		candidates = []string{outsiders.name}
	}
	for _, text := range candidates {
		if meant, err := p.readValue(text); err == nil && !slices.Contains(listed, meant[0]) {
			return meant[0]
		}
	}
	return outsiders.name
}
