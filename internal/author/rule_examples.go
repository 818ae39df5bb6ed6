package author

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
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

// testTotal repeats a call that adds each, until one goes past most.
func (w *ruleWriter) testTotal(args string, each, most *apd.Decimal) {
	w.passed = w.testOf(args)
	var history []*v1.TestTurn
	for total := new(apd.Decimal).Set(each); len(history) <= mostEarlierCalls; history = append(history, &v1.TestTurn{Tool: w.tool.Name, Args: args}) {
		if total.Cmp(most) > 0 {
			w.stopped = w.testOf(args, history...)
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
	prove := func(test *v1.PolicyTest, verb string, want v1.Verdict, because ...string) {
		test.Name, test.Only, test.Want, test.Because = id+" "+verb, []string{id}, want, because
		result := dryrun.Test(ctx, p.Under(nil, w.target.Limits), test, nil, time.Now())
		if result.Status != v1.TestStatus_TEST_STATUS_FAILED {
			tests = append(tests, test)
		} else if warning == "" {
			warning = fmt.Sprintf("no test shows that the rule %s a call, since the made-up call %.300s gave another result (%.300s); give valid arguments as an example", verb, test.Args, result.Message)
		}
	}
	if w.stopped == nil {
		warning = "no test shows that the rule stops a call, since that would take too long a history"
	} else {
		prove(w.stopped, "stops", stop, id)
	}
	if w.passed != nil {
		prove(w.passed, "passes", v1.Verdict_VERDICT_ALLOW)
	}
	return tests, warning
}

// with returns the example with another value for a parameter.
func (w *ruleWriter) with(p parameter, value any) string { return withValue(w.example, p, value) }

// having returns the example with some value for a parameter.
func (w *ruleWriter) having(p parameter) string {
	if valueIn(w.example, p) != nil {
		return w.example
	}
	return w.with(p, w.tool.sample(p.written, p.steps[0], p.steps[len(p.steps)-1], argument{}, users, 0))
}

func decodeArguments(text string) (args map[string]any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&args); err == nil && (args == nil || !json.Valid([]byte(text))) {
		err = errors.New("it must be one object, in braces")
	}
	return args, err
}

// valueIn returns nil if valid arguments have none for the parameter.
func valueIn(args string, p parameter) (value any) {
	value, _ = decodeArguments(args)
	for _, step := range p.steps {
		object, _ := value.(map[string]any)
		value = object[step]
	}
	return value
}

func withValue(args string, p parameter, value any) string {
	root, _ := decodeArguments(args) // The caller's are valid.
	object, last := root, len(p.steps)-1
	for _, step := range p.steps[:last] {
		inner, isObject := object[step].(map[string]any)
		if !isObject {
			inner = map[string]any{}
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
	if p.kind() == "string" {
		return n.Text('f')
	}
	return json.Number(n.Text('f'))
}

// atMost is the largest number of the parameter's type up to n.
func (p parameter) atMost(n *apd.Decimal) *apd.Decimal {
	if !p.item.is("integer") {
		return n
	}
	whole := new(apd.Decimal)
	_, _ = decimals.Floor(whole, n) // It is short.
	return whole
}

// largestUpTo is atMost within the schema's maximum.
func (p parameter) largestUpTo(n *apd.Decimal) *apd.Decimal {
	if maximum, err := readNumber(p.item.Maximum.String()); err == nil && maximum.Cmp(n) < 0 {
		n = maximum
	}
	return p.atMost(n)
}

func plusOne(n *apd.Decimal) *apd.Decimal {
	sum := new(apd.Decimal)
	_, _ = decimals.Add(sum, n, apd.New(1, 0)) // It is short.
	return sum
}

// holding is the parameter's value with one item.
func (p parameter) holding(item any) any {
	if p.isList {
		return []any{item}
	}
	return item
}

// other makes up a value that is not among some, and that the schema may allow.
func (p parameter) other(listed []any) any {
	candidates := p.enum()
	switch {
	case candidates != nil:
	case p.kind() == "boolean":
		candidates = []string{"true", "false"}
	case p.kind() == "number":
		for n := range len(listed) + 1 {
			candidates = append(candidates, fmt.Sprint(n+1))
		}
	case strings.Contains(fmt.Sprint(listed[0]), "@"):
		candidates = []string{outsiders.address}
	default:
		candidates = []string{outsiders.name}
	}
	for _, text := range candidates {
		if value, _, err := p.readValue(text); err == nil && !slices.Contains(listed, value) {
			return value
		}
	}
	return outsiders.name
}
