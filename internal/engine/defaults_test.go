package engine_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/session"
)

func TestAnInvariantHoldsInAPolicyInTestMode(t *testing.T) {
	s := newStage(t, payTool+`mode: test
budgets: [{tool_calls: 1}]
constraints:
  - {id: positive, require: args.amount > 0, invariant: true}
  - {id: total, limit: {sum: args.amount, max: 500}, invariant: true}
  - {id: small, require: args.amount <= 100}`)
	s.want(t, "pay", `{"amount": 200}`, "allow (rule_violated)")
	s.want(t, "pay", `{"amount": 0}`, "deny rule_violated")
	s.want(t, "pay", `{"amount": 0, "memo": "x"}`, "deny (invalid_arguments) rule_violated")
	s.want(t, "pay", `{"amount": `, "deny (invalid_arguments) rule_error rule_error")
	s.want(t, "unheard_of", `{"amount": 0}`, "deny (unknown_tool) rule_violated")
	s.want(t, "pay", `{"amount": 100}`, "allow")
	s.want(t, "pay", `{"amount": 200}`, "allow (budget_exceeded)")
	s.want(t, "pay", `{"amount": 1}`, "deny (budget_exceeded) limit_exceeded")
	s.state = nil
	s.want(t, "pay", `{"amount": 1}`, "deny (session_required) session_required")
}

func TestAnInvariantHoldsInTheSharedPolicyInTestMode(t *testing.T) {
	s := newStage(t, payTool, "{agent: '*', mode: test, constraints: [{id: once, limit: {max: 1}, invariant: true}, {id: never, require: 'false'}]}")
	s.want(t, "pay", "", "allow (rule_violated)")
	s.want(t, "pay", "", "deny limit_exceeded (rule_violated)")
}

func TestALabelThatAnInvariantNeedsMustRunInTestMode(t *testing.T) {
	const labels = payTool + "mode: test\nlabels: {large: args.amount > 100}\n"
	newStage(t, labels).want(t, "pay", "", "allow (rule_error)")
	for rule, want := range map[string]string{
		`!("large" in session.labels)`:                 "deny rule_error",
		`size(session.labels) == 0`:                    "deny rule_error",
		`!session.labels.exists(l, l.startsWith("l"))`: "deny rule_error",
		`!("large" in texts(session))`:                 "deny rule_error",
		`!("other" in session.labels)`:                 "allow (rule_error)",
	} {
		newStage(t, labels+fmt.Sprintf("constraints: [{id: once, require: '%s', invariant: true}]", rule)).want(t, "pay", "", want)
	}
	const throughALabel = `mode: test
labels: {large: args.amount > 100, risky: '"large" in session.labels'}
constraints: [{id: once, require: '!("risky" in session.labels)', invariant: true}]`
	newStage(t, payTool+throughALabel).want(t, "pay", "", "deny rule_error")
}

func TestNoNameTakesAToolOutOfTheSharedPolicy(t *testing.T) {
	const vault, all = "tools: [vault_*], except: [vault_get*]", "except: [get_*]"
	for _, c := range []struct{ scope, name, alias, want string }{
		{vault, "vault_wire", "vault_get_paid", "deny rule_violated"},
		{vault, "vault_get_paid", "vault_wire", "deny rule_violated"},
		{vault, "vault_get_balance", "balance", "allow"},
		{vault, "balance", "vault_get_balance", "allow"},
		{all, "wire", "get_paid", "deny rule_violated"},
		{all, "get_paid", "wire", "deny rule_violated"},
		{all, "get_order", "mcp__shop__get_order", "allow"},
		{all, "mcp__shop__get_order", "get_order", "allow"},
	} {
		s := newStage(t, fmt.Sprintf("{agent: a, tools: [{name: %s, aliases: [%s]}]}", c.name, c.alias),
			fmt.Sprintf("{agent: '*', constraints: [{id: frozen, %s, require: 'false'}]}", c.scope))
		s.want(t, c.name, "", c.want)
		s.want(t, c.alias, "", c.want)
	}
}

func TestARuleOnLabelsNeedsASession(t *testing.T) {
	s := newStage(t, payTool+`labels: {paid: 'true'}
constraints: [{id: once, when: has(args.amount), require: '!("paid" in session.labels)', otherwise: ask}]`)
	s.state = nil
	s.want(t, "pay", "", "allow")
	s.want(t, "pay", `{"amount": 1}`, "deny session_required")
}

func TestRulesSeeTheDefaultOfARequiredArgument(t *testing.T) {
	s := newStage(t, `
agent: a
tools: [{name: wipe, parameters: {properties: {force: {type: boolean, default: true}}, required: [force]}}]
constraints: [{id: gently, require: '!args.force'}]`)
	s.want(t, "wipe", "", "deny rule_violated")
	s.want(t, "wipe", `{"force": false}`, "allow")
}

func TestRulesSeeTheDefaultInAnEarlierCallToo(t *testing.T) {
	s := newStage(t, `
agent: a
tools: [{name: pay, parameters: {properties: {currency: {type: string, default: USD}}, required: [currency]}}]
constraints: [{id: once, require: '!calls.exists(c, c.args == args)'}]`)
	s.messages = []*v1.Message{
		{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: "pay", Arguments: "{}"}}}, {Role: v1.Role_ROLE_TOOL, Text: "Paid."},
	}
	s.want(t, "pay", "{}", "deny rule_violated")
	s.want(t, "pay", `{"currency": "EUR"}`, "allow")
}

func TestARelativePathPassesNeitherAnAllowListNorADenyList(t *testing.T) {
	for rule, want := range map[string]string{
		`require: 'path_within(args.path, "/srv")'`:                                        "ask rule_violated",
		`when: '!path_within(args.path, "/srv")', require: "false"`:                        "ask rule_violated",
		`require: '!path_within(args.path, "/etc")'`:                                       "deny rule_error",
		`require: '!path_within(args.path, "/etc") || path_within(args.path, "/etc/ssl")'`: "deny rule_error",
		`when: 'path_within(args.path, "/etc")', require: "false"`:                         "deny rule_error",
		`require: 'path_within(args.path, "/srv") || args.path.endsWith("passwd")'`:        "allow",
	} {
		s := newStage(t, "{agent: a, tools: [{name: read}], constraints: [{id: k, otherwise: ask, "+rule+"}]}")
		s.want(t, "read", `{"path": "/srv/a"}`, "allow")
		for _, path := range []string{"../../etc/passwd", "~/passwd", "passwd"} {
			s.want(t, "read", `{"path": "`+path+`"}`, want)
		}
	}
}

const builder = "{agent: a, undeclared_tools: allow, tools: [{name: look, effect: read}], budgets: [{repeats: 2}]}"

func TestOnlyANewWriteExcusesARepeat(t *testing.T) {
	s := newStage(t, builder)
	edit := func(n int) *engine.Decision { return s.want(t, "edit", fmt.Sprintf(`{"line": %d}`, n), "allow") }
	for n := range 4 {
		edit(n)
		s.want(t, "build", "", "allow")
	}
	s.want(t, "build", "", "deny loop_detected")
	s.want(t, "look", "", "allow")
	s.want(t, "build", "", "deny loop_detected")
	edit(0)
	s.want(t, "build", "", "deny loop_detected")
	s.report(t, edit(4), v1.Outcome_OUTCOME_NOT_EXECUTED, "")
	s.want(t, "build", "", "deny loop_detected")
	edit(4)
	s.want(t, "build", "", "allow")
}

func TestALongCycleOfEditsIsStillALoop(t *testing.T) {
	s := newStage(t, builder)
	for n := range session.LoopMemory {
		s.want(t, "edit", fmt.Sprintf(`{"line": %d}`, n), "allow")
		s.want(t, "build", "", "allow")
	}
	s.want(t, "edit", `{"line": 0}`, "allow")
	s.want(t, "build", "", "deny loop_detected")
}

func TestWhatDiffersFromHowItLooksIsRefusedUnlessItIsStored(t *testing.T) {
	for _, part := range []string{
		"constraints: [{id: k, require: \"tool != 'wi\u200bpe'\"}]",
		"constraints: [{id: k, tools: [\"wi\u200bpe\"], require: 'false'}]",
		"tools: [{name: \"cafe\u0301\"}]",
		"tools: [{name: t, parameters: {properties: {to: {not: {enum: [\"eve\u200b\"]}}}}}]",
		"tools: [{name: t, parameters: {not: {$ref: '#/$defs/a'}, $defs: {a: {const: {to: \"Jose\u0301\"}}}}}]",
		"tools: [{name: t, parameters: {properties: {to: {pattern: \"^(?!Acme\u00a0Ltd)\"}}}}]",
		"output: {sensitive: [{fields: [\"base\u00a0pay\"]}]}",
		"output: {citations: {pattern: \"#\u200b([0-9]+)\"}}",
		"output: {detect: [{pattern: \"B\u200b-1\"}]}",
	} {
		doc := policy.Parse("", []byte("agent: a\nundeclared_tools: allow\n"+part))[0]
		if p, problems := engine.Load(doc, engine.DefaultLimits); p != nil || !strings.Contains(fmt.Sprint(problems), "U+") {
			t.Errorf("%+q: got %v", part, problems)
		}
		if p, problems := engine.CompileStored(doc.Policy, engine.DefaultLimits, ""); p == nil || len(problems) == 0 {
			t.Errorf("%+q, stored: got %v", part, problems)
		}
		if p, _ := engine.CompileStored(doc.Policy, engine.DefaultLimits, "k"); (p == nil) != strings.HasPrefix(part, "constraints") {
			t.Errorf("%+q, with k edited: got %v", part, p)
		}
	}
}
