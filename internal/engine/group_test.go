package engine_test

import (
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// ran adds a call and its result to the history.
func (s *stage) ran(tool, args, result string) {
	s.messages = append(s.messages,
		&v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: tool, Arguments: args}}},
		&v1.Message{Role: v1.Role_ROLE_TOOL, Text: result})
}

const grouped = `
agent: a
undeclared_tools: allow
tools: [{name: verify, trusted: ["*"], aliases: [bank.verify]}, {name: pay}, {name: get_employee, effect: read}]
let:
  paid: calls.exists(c, c.tool == "pay")
  verified: calls.exists(c, c.tool == "verify" && c.ok)
constraints:
  - {id: once, tools: [pay], require: '!paid'}
  - {id: first, tools: [wire], require: verified}
  - {id: either, tools: [refund], require: 'verified || !paid'}
  - {id: after, tools: [close], when: paid, require: 'false', otherwise: ask}
  - {id: undeclared, tools: [ship], require: '!calls.exists(c, c.tool == tool)'}
  - {id: by-group, tools: [open], require: 'calls.exists(c, c.tool == "other.verify")'}
  - {id: clean, tools: [wipe], require: '!tainted'}
  - {id: per, tools: [tip], limit: {max: 9, per: paid}}
output:
  sensitive: [{tools: [get_employee], fields: [salary]}]
  false_success: {claims: [{tools: [pay], phrases: [pagado]}]}`

func TestACallInAnUnknownGroupCountsOnlyAgainstTheAgent(t *testing.T) {
	for _, c := range []struct{ past, tool, want, alias string }{
		{"billing.pay", "pay", "deny rule_violated", "billing.pay"},
		{"example.com.pay", "pay", "deny rule_violated", "example.com.pay"},
		{"billing.repay other.verify", "pay", "allow", ""},
		{"other.verify", "wire", "deny rule_violated", "other.verify"},
		{"bank.verify other.verify billing.pay", "wire", "allow", ""},
		{"other.verify billing.pay", "refund", "deny rule_violated", "billing.pay"},
		{"billing.pay", "close", "ask rule_violated", "billing.pay"},
		{"depot.ship", "ship", "deny rule_violated", "depot.ship"},
		{"other.verify", "open", "allow", ""},
		{"other.verify", "wipe", "deny rule_violated", "other.verify"},
		{"billing.pay", "tip", "deny rule_error", "billing.pay"},
	} {
		t.Run(c.past+" then "+c.tool, func(t *testing.T) {
			s := newStage(t, grouped)
			for name := range strings.FieldsSeq(c.past) {
				s.ran(name, "{}", "Fine")
			}
			d := s.want(t, c.tool, "{}", c.want)
			if c.alias != "" && !strings.Contains(d.Response.Findings[0].Message, `If "`+c.alias+`"`) {
				t.Errorf("no alias is named: %s", d.Response.Findings[0].Message)
			}
		})
	}
}

func TestGuardsCountACallInAnUnknownGroupAgainstTheAgent(t *testing.T) {
	for _, c := range []struct{ tool, result, answer, want string }{
		{"hr.get_employee", `{"salary": 84500}`, "Kim earns 84,500.", "Something was removed"},
		{"hr.get_employee", `{"name": "Kim"}`, "I have updated the record.", "no such call"},
		{"billing.pay", `{"error": "declined"}`, "Pagado.", `"billing.pay" failed`},
		{"billing.pay", `{}`, "Pagado.", `"billing.pay" among the aliases of "pay"`},
	} {
		s := newStage(t, grouped)
		s.ran(c.tool, "{}", c.result)
		review := s.Converse(s.who, transcript.NewHistory(s.messages)).ProposeAnswer(engine.Answer{Text: c.answer}).Review(nil)
		if !strings.Contains(review.Response.Reason, c.want) {
			t.Errorf("%+v: got %q", c, review.Response.Reason)
		}
	}
}
