package engine_test

import (
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

const payTool = "agent: a\ntools: [{name: pay, parameters: {type: object, properties: {amount: {type: number}}}}]\n"

func describe(text string, limits engine.Limits) (*engine.Policy, []string) {
	p, problems := engine.Load(policy.Parse("p.yaml", []byte(text))[0], limits)
	var lines []string
	for _, problem := range problems {
		lines = append(lines, policy.Describe(problem))
	}
	return p, lines
}

func TestDeadRulesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`constraints: [{id: c, tools: [pya], require: "true"}]`:                      `p.yaml:3:31: constraint "c": "pya" matches no declared tool`,
		`constraints: [{id: c, require: args.amonut > 0}]`:                           `amonut`,
		`constraints: [{id: c, except: [pay], require: "true"}]`:                     `covers no tool`,
		`constraints: [{id: c}]`:                                                     `has none`,
		`constraints: [{id: c, require: "true", judge: Be fair.}]`:                   `has judge and require`,
		`constraints: [{id: c, require: "true"}, {id: c, require: "true"}]`:          `already a constraint "c"`,
		`constraints: [{id: c, require: args.amount + 1}]`:                           `constraint "c"`,
		`constraints: [{id: c, judge: Be fair., invariant: true}]`:                   `cannot rest on the judge`,
		`constraints: [{id: c, require: "true", invariant: true, otherwise: ask}]`:   `nobody may approve`,
		`constraints: [{id: c, require: "true", invariant: true, mode: test}]`:       `cannot be in test mode`,
		`constraints: [{id: c, limit: {sum: args.amount}}]`:                          `needs a max`,
		`constraints: [{id: c, limit: {max: -1}}]`:                                   `cannot be negative`,
		`constraints: [{id: c, limit: {max: 1, window: 0s}}]`:                        `window`,
		`roles: {clerk: [refund]}`:                                                   `role "clerk": "refund" matches no declared tool`,
		`scopes: {read_only: [pay]}`:                                                 `built in`,
		`budgets: [{tool_calls: 1}, {tokens: 1}]`:                                    `already a default budget`,
		`budgets: [{tool_calls: -1}]`:                                                `negative`,
		`tests: [{name: t, tool: pay}]`:                                              `needs want`,
		`tests: [{name: t, tool: pay, want: deny, history: [{user: a, tool: pay}]}]`: `exactly one of`,
	} {
		if p, lines := describe(payTool+text, engine.DefaultLimits); p != nil || len(lines) != 1 || !strings.Contains(lines[0], want) {
			t.Errorf("%s\n got %q\nwant %q", text, lines, want)
		}
	}
}

func TestAllProblemsComeAtOnceInOrder(t *testing.T) {
	_, lines := describe(payTool+"colour: red\nconstraints:\n- {id: a, tools: [x], require: 'true'}\n- {id: b, require: args.nope}\n", engine.DefaultLimits)
	if len(lines) != 3 || !slices.IsSorted(lines) {
		t.Errorf("problems = %q", lines)
	}
}

func TestSharedPolicyHoldsOnlyRules(t *testing.T) {
	if p, lines := describe("agent: '*'\nbudgets: [{tool_calls: 1}]", engine.DefaultLimits); p != nil || !strings.Contains(lines[0], "cannot have budgets") {
		t.Errorf("problems = %q", lines)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	text := payTool + "constraints: [{id: c, judge: Pay only on request.}]"
	for want, shrink := range map[string]func(*engine.Limits){
		"1 tools, and the limit is 0":       func(l *engine.Limits) { l.Tools = 0 },
		"1 constraints, and the limit is 0": func(l *engine.Limits) { l.Constraints = 0 },
		"limit of 10 bytes":                 func(l *engine.Limits) { l.PolicyBytes = 10 },
		"limit of 5 characters":             func(l *engine.Limits) { l.JudgeTextChars = 5 },
	} {
		limits := engine.DefaultLimits
		shrink(&limits)
		if p, lines := describe(text, limits); p != nil || !strings.Contains(lines[0], want) {
			t.Errorf("got %q, want %q", lines, want)
		}
	}
}

func TestValuesOfALaterVersionAreRefused(t *testing.T) {
	newField := &v1.Constraint{Id: "c", Require: "true"}
	newField.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 0x01})
	for _, k := range []*v1.Constraint{newField, {Id: "c", Require: "true", Otherwise: 9}} {
		p, problems := engine.Compile(&v1.Policy{Agent: "*", Constraints: []*v1.Constraint{k}}, engine.DefaultLimits)
		if p != nil || !strings.HasPrefix(problems[0].Path, "constraints[0]") {
			t.Errorf("problems = %v", problems)
		}
	}
}
