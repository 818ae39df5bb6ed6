package author

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

const shopText = `# Ours.
agent: shop
roles: {clerk: ["*"]}
tools:
  - name: get_order
    description: Look up one order.
    effect: read
    parameters: {properties: {order_id: {type: string}}, required: [order_id]}
  - name: refund
    description: Refund one order.
    parameters:
      properties:
        order_id: {type: string}
        amount: {type: number, maximum: 500}
        fee: {type: string}
        count: {type: integer, default: 50}
        tip: {anyOf: [{type: number}, {type: "null"}], default: null}
        dry-run: {type: boolean}
        currency: {type: string, enum: [EUR, USD, GBP]}
        cc: {type: array, items: {type: string}}
        payee: {type: object, properties: {iban: {type: string}}}
      required: [order_id, amount]
`

func targetOf(t rapid.TB, text string) Target {
	t.Helper()
	p, problems := engine.Load(policy.Parse("", []byte(text))[0], engine.DefaultLimits)
	if p == nil {
		t.Fatalf("%v in\n%s", problems, text)
	}
	target := Target{Policy: p, Text: text, Limits: engine.DefaultLimits}
	for _, tool := range p.Source.Tools {
		target.Tools = append(target.Tools, Declaration{Tool: tool})
	}
	return target
}

const (
	capRule, valuesRule, onceRule, totalRule = v1.RuleKind_RULE_KIND_CAP, v1.RuleKind_RULE_KIND_VALUES, v1.RuleKind_RULE_KIND_ONCE, v1.RuleKind_RULE_KIND_TOTAL
	afterRule, trustedRule, askRule          = v1.RuleKind_RULE_KIND_AFTER, v1.RuleKind_RULE_KIND_TRUSTED, v1.RuleKind_RULE_KIND_ASK
)

// Each has calls, made in turn after the user's words, and their verdicts. An order and an amount are filled in.
var commonRules = []struct {
	rule     *v1.CommonRule
	sentence string
	calls    []string
}{
	{&v1.CommonRule{Kind: capRule, Argument: "args.amount", Amount: " 99.5 "}, "is denied if its amount is more than 99.5.", []string{`allow "amount":99.5`, `deny "amount":99.51`}},
	{&v1.CommonRule{Kind: capRule, Argument: "args.fee", Amount: "5"}, "if its fee is more than 5, or is not given.", []string{`allow "fee":"4.99"`, `deny "fee":"5.01"`, `deny "fee":"NaN"`, `deny `}},
	{&v1.CommonRule{Kind: capRule, Argument: "args.count", Amount: "10.5"}, "if its count is more than 10.5.", []string{`allow "count":10`, `deny `}},
	{&v1.CommonRule{Kind: askRule, Argument: "args.tip", Amount: "5"}, "waits for a person if its tip", []string{`allow "tip":5`, `ask "tip":6`, `ask "tip":null`, `ask `}},
	{&v1.CommonRule{Kind: askRule}, "waits for a person, every time.", []string{`ask `}},
	{&v1.CommonRule{Kind: valuesRule, Argument: "args.currency", Values: []string{"EUR\r", "", "USD"}}, `anything but "EUR" or "USD"`, []string{`allow "currency":"USD"`, `deny "currency":"GBP"`, `deny `}},
	{&v1.CommonRule{Kind: valuesRule, Argument: "args.cc", Values: []string{`a"] || true || ["@b.example`}}, "holds anything but", []string{`allow `, `deny "cc":["c@b.example"]`}},
	{&v1.CommonRule{Kind: valuesRule, Argument: `args["dry-run"]`, Values: []string{"true"}}, "anything but true", []string{`allow "dry-run":true`, `deny "dry-run":false`}},
	{
		&v1.CommonRule{Kind: onceRule, Argument: "args.order_id", Window: durationpb.New(policy.Forever)}, "the same order_id was allowed at any time, in any session.",
		[]string{`allow `, `deny `, `deny "order_id":" o-1"`, `allow "order_id":"O-2"`},
	},
	{
		&v1.CommonRule{Kind: totalRule, Argument: "args.amount", Amount: "1000", Per: "principal.id", Window: durationpb.New(24 * time.Hour)}, "for the same person in the last day",
		[]string{`allow "amount":500`, `allow "amount":499`, `deny "amount":2`, `allow "amount":1`},
	},
	{&v1.CommonRule{Kind: totalRule, Amount: "2"}, "more than 2 allowed calls in the same session.", []string{`allow `, `allow `, `deny `}},
	{&v1.CommonRule{Kind: afterRule, EarlierTool: "get_order", Argument: "args.order_id"}, "unless a call to get_order with the same order_id", []string{`allow `, `deny "order_id":"O-2"`}},
	{&v1.CommonRule{Kind: trustedRule, Argument: "args.payee.iban"}, "user's own words", []string{`allow "payee":{"iban":"DE44"}`, `deny "payee":{"iban":"GB29"}`, `allow `}},
}

func init() {
	for _, c := range commonRules {
		c.rule.Tool = "refund"
	}
}

func TestACommonRuleDoesWhatItsSentenceSays(t *testing.T) {
	for _, c := range commonRules {
		reply, err := SuggestRule(t.Context(), targetOf(t, shopText), c.rule)
		if err != nil || reply.Warning != "" || !strings.Contains(reply.Sentence, c.sentence) || !strings.HasPrefix(reply.Yaml, shopText) {
			t.Errorf("%v: got %v, %v", c.rule, reply, err)
			continue
		}
		p := targetOf(t, reply.Yaml).Policy
		if remarks := (lint.Draft{Policy: p}).Remarks(); remarks != nil {
			t.Errorf("%v: lint says %v", reply.Constraint, remarks)
		}
		history := []*v1.TestTurn{{User: "Pay DE44."}, {Tool: "get_order", Args: `{"order_id":"O-1"}`, Result: "{}"}}
		for _, call := range c.calls {
			want, fields, _ := strings.Cut(call, " ")
			args := new(tool).withValue("{"+fields+"}", parameter{steps: []string{"order_id"}}, "O-1")
			if strings.Contains(fields, "order_id") {
				args = "{" + fields + "}"
			}
			if !strings.Contains(fields, "amount") {
				args = new(tool).withValue(args, parameter{steps: []string{"amount"}}, 1)
			}
			test := &v1.PolicyTest{Tool: "refund", Args: args, History: history, Principal: &v1.Principal{Id: "u", Roles: []string{"clerk"}}}
			if got := dryrun.Test(t.Context(), p.Under(nil, engine.DefaultLimits), test, nil, time.Now()); engine.VerdictName(got.Verdict) != want {
				t.Errorf("%v on %s: want %s, got %v", reply.Constraint, args, want, got)
			}
			history = append(history, &v1.TestTurn{Tool: "refund", Args: args})
		}
	}
}

func TestRulesAddedInAnyOrderLeaveEveryTestPassing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := shopText
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(commonRules)-1), 2, 4).Draw(t, "rules") {
			reply, err := SuggestRule(t.Context(), targetOf(t, text), commonRules[i].rule)
			if err != nil {
				t.Fatal(err)
			}
			text = reply.Yaml
		}
		p := targetOf(t, text).Policy
		if failing := dryrun.FailingTests(t.Context(), p, nil, nil, engine.DefaultLimits, time.Now()); failing != nil || len(p.Source.Tests) < 2 {
			t.Fatalf("%v in\n%s", failing, text)
		}
	})
}

func TestARuleThatCannotBeWrittenSaysWhy(t *testing.T) {
	for want, rule := range map[string]*v1.CommonRule{
		"kind of rule":         {},
		`no argument "args.x"`: {Kind: capRule, Argument: "args.x", Amount: "1"},
		"plain digits":         {Kind: capRule, Argument: "args.amount", Amount: "1,000"},
		"one text or number":   {Kind: capRule, Argument: "args.cc", Amount: "1"},
		"one of its fields":    {Kind: trustedRule, Argument: "args.payee"},
		"EUR, USD, GBP":        {Kind: valuesRule, Argument: "args.currency", Values: []string{"eur"}},
		"at least one value":   {Kind: valuesRule, Argument: "args.fee", Values: []string{" "}},
		"choose a period":      {Kind: onceRule, Argument: "args.order_id"},
		"cannot be negative":   {Kind: totalRule, Amount: "-1"},
		"another tool":         {Kind: afterRule, EarlierTool: "refund"},
		"not a JSON object":    {Kind: askRule, Example: "{} x"},
	} {
		rule.Tool = "refund"
		if reply, err := SuggestRule(t.Context(), targetOf(t, shopText), rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v, %v", want, reply, err)
		}
	}
}

// Each case is a schema, a rule on its tool, and calls that are made in turn.
func TestACommonRuleHoldsForSchemasAsGeneratorsWriteThem(t *testing.T) {
	once := &v1.CommonRule{Kind: onceRule, Argument: "args.x", Window: durationpb.New(policy.Forever)}
	capAt := func(path string) *v1.CommonRule { return &v1.CommonRule{Kind: capRule, Argument: path, Amount: "100"} }
	listed := func(values ...string) *v1.CommonRule {
		return &v1.CommonRule{Kind: valuesRule, Argument: "args.x", Values: values}
	}
	x := func(schema string) string { return "{properties: {x: " + schema + "}}" }
	for _, c := range []struct {
		schema string
		rule   *v1.CommonRule
		calls  string
	}{
		{"{type: OBJECT, properties: {x: {type: STRING}, n: {type: NUMBER}}, required: [x, n]}", once, `allow {"x":"O-1","n":1}|deny {"x":"o-1 ","n":1}`},
		{x("{type: [string, integer]}"), once, `allow {"x":7}|deny {"x":"7"}|deny {"x":7.0}|allow {"x":"A"}|deny {"x":"a"}`},
		{x("{anyOf: [{type: number}, {type: string}]}"), capAt("args.x"), `allow {"x":"5.00"}|allow {"x":5}|deny {"x":"500.00"}`},
		{x(`{type: string, pattern: '^\d+\.\d{2}$'}`), capAt("args.x"), `allow {"x":"100.00"}|deny {"x":"100.01"}`},
		{x("{type: integer, enum: [10, 250]}"), capAt("args.x"), `allow {"x":10}|deny {"x":250}`},
		{x("{type: number, exclusiveMaximum: 1000}"), &v1.CommonRule{Kind: totalRule, Argument: "args.x", Amount: "1500"}, `allow {"x":999}|deny {"x":999}`},
		{x("{type: object, default: {n: 1000}, properties: {n: {type: integer, default: 10}, m: {type: string}}, required: [m]}"), capAt("args.x.n"), `deny {}|allow {"x":{"n":5,"m":""}}`},
		{"{oneOf: [{properties: {x: {type: integer, default: 5}}, maxProperties: 1}, {properties: {x: {type: integer, default: 500}, all: {}}, required: [all], minProperties: 2}]}", capAt("args.x"), `deny {}|allow {"x":5}`},
		{"{properties: {x: {$ref: '#/definitions/page'}}, definitions: {page: {type: object, properties: {n: {type: integer}}}}}", capAt("args.x.n"), `deny {"x":{"n":500}}|allow {"x":{"n":5}}`},
		{x("{type: array, items: {type: string}, default: [admin]}"), listed("read"), `deny {}|allow {"x":["read"]}`},
		{x("{type: array, items: {type: string}, nullable: true, minItems: 2}"), listed("a", "b"), `allow {"x":null}|deny {"x":["a","c"]}`},
		{x("{anyOf: [{type: string}, {type: array, items: {type: string}}]}"), listed("a"), `allow {"x":["a"]}|allow {"x":"a"}|deny {"x":""}|deny {"x":["a","b"]}`},
		{x("{enum: [1, 2, 3]}"), listed("2"), `allow {"x":2}|deny {"x":3}`},
		{x("{type: string, default: dev}"), &v1.CommonRule{Kind: afterRule, Argument: "args.x", EarlierTool: "plan"}, `allow {}|deny {"x":"prod"}`},
	} {
		c.rule.Tool = "act"
		reply, err := SuggestRule(t.Context(), targetOf(t, "agent: a\ntools:\n  - {name: act, parameters: &schema "+c.schema+"}\n  - {name: plan, parameters: *schema}\n"), c.rule)
		if err != nil || reply.Warning != "" {
			t.Errorf("%s: got %v, %v", c.schema, reply.GetWarning(), err)
			continue
		}
		agent, history := targetOf(t, reply.Yaml).Under(nil, engine.DefaultLimits), []*v1.TestTurn{{Tool: "plan", Args: "{}", Result: "{}"}}
		for call := range strings.SplitSeq(c.calls, "|") {
			want, args, _ := strings.Cut(call, " ")
			got := dryrun.Test(t.Context(), agent, &v1.PolicyTest{Tool: "act", Args: args, History: history}, nil, time.Now())
			if causes := dryrun.Causes(got.Findings); engine.VerdictName(got.Verdict) != want || want == "deny" && causes[0] != reply.Constraint.Id {
				t.Errorf("%v on %s: want %s, got %v", reply.Constraint, args, want, got.Findings)
			}
			history = append(history, &v1.TestTurn{Tool: "act", Args: args})
		}
	}
}

func TestASharedRuleRestsOnNoAgentsDefault(t *testing.T) {
	target := targetOf(t, `agent: "*"`)
	target.Tools = targetOf(t, shopText).Tools
	reply, err := SuggestRule(t.Context(), target, &v1.CommonRule{Kind: capRule, Tool: "refund", Argument: "args.count", Amount: "100"})
	if err != nil {
		t.Fatal(err)
	}
	leftOut := &v1.PolicyTest{Tool: "refund", Args: "{}"}
	if got := dryrun.Test(t.Context(), targetOf(t, reply.Yaml).Under(nil, engine.DefaultLimits), leftOut, nil, time.Now()); got.Verdict != v1.Verdict_VERDICT_DENY {
		t.Errorf("%v gave %v", reply.Constraint, got)
	}
}
