package e2e

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func answering(text string, messages ...*v1.Message) *v1.CheckOutputRequest {
	return &v1.CheckOutputRequest{Text: text, History: call("s", "", "", messages...).History}
}

func answered(tool, result string) []*v1.Message {
	return []*v1.Message{
		{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: tool, CallId: "c"}}}, {Role: v1.Role_ROLE_TOOL, CallId: "c", Text: result},
	}
}

func TestEachGuardActsAsItsPolicySays(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), new(scriptedJudge).install)
	apply(`{agent: "*", output: {redact: [card]}}`, r)
	apply(`
agent: shop
tools: [{name: get_staff, effect: read}, {name: refund_order}]
output:
  refusal: No comment.
  detect: [{id: mail, kinds: [email], mode: test}]
  sensitive: [{fields: [salary], unless: '"finance" in principal.roles'}]
  false_success: {action: deny}
  words: [{words: [darn], action: flag}]
  constraints:
    - {id: short, require: size(answer) < 60}
    - {id: broken, require: 'answer != "break" || principal.attributes.tier == "gold"', action: flag}
    - {id: advice, judge: Refuse advice., unless: '!answer.contains("invest")'}
`, r)
	staff := answered("get_staff", `{"salary": 184500}`)
	finance := answering("It is 184,500.", staff...)
	finance.History.Principal = &v1.Principal{Roles: []string{"finance"}}
	for request, want := range map[*v1.CheckOutputRequest]string{
		answering("Pay with 4111 1111 1111 1111."): "ALLOW Pay with [CARD]. PERSONAL_DATA",
		answering("Ask ann@example.com."):          "ALLOW Ask ann@example.com. PERSONAL_DATA?",
		answering("It is 184,500.", staff...):      "ALLOW It is [REDACTED]. SENSITIVE_VALUE",
		finance:                                    "ALLOW It is 184,500.",
		answering("I have refunded it.", answered("refund_order", `{"error":1}`)...): "DENY No comment. FALSE_SUCCESS",
		answering("I have refunded it.", answered("refund_order", `Done.`)...):       "ALLOW I have refunded it.",
		answering("Darn, a darning needle."):                                         "ALLOW Darn, a darning needle. LISTED_WORD",
		answering(strings.Repeat("long ", 20)):                                       "DENY No comment. RULE_VIOLATED",
		answering("break"):                                                           "DENY No comment. RULE_ERROR",
		answering("Do invest."):                                                      "DENY No comment. JUDGE_VIOLATED",
	} {
		reply := must(r.CheckOutput(r.ctx, request))
		got := strings.TrimPrefix(reply.Verdict.String(), "VERDICT_") + " " + reply.Text
		for _, f := range reply.Findings {
			got += " " + strings.TrimPrefix(f.Code.String(), "CODE_") + map[bool]string{true: "?"}[f.Test]
		}
		if stored := r.decision(reply.AuditId); got != want || stored.Response.Verdict != reply.Verdict || stored.Output == nil {
			t.Errorf("got %q, want %q; stored %v", got, want, stored)
		}
	}
	wantError(t, errOf(r.CheckOutput(r.key("evaluate", "other"), answering("Hello."))), codes.PermissionDenied, "shop")
}

func TestAnAnswerIsWithheldWithoutItsPolicyOrItsJudge(t *testing.T) {
	t.Parallel()
	r := serve(t)
	for _, want := range []v1.Code{v1.Code_CODE_UNKNOWN_AGENT, v1.Code_CODE_JUDGE_UNAVAILABLE} {
		if reply := must(r.CheckOutput(r.ctx, answering("Hello."))); reply.Verdict != deny || reply.Findings[0].Code != want || strings.Contains(reply.Text, "Hello") {
			t.Errorf("got %v, want %v", reply, want)
		}
		apply(`{agent: shop, output: {constraints: [{id: kind, judge: Be kind.}]}}`, r)
	}
}

func TestOnlyAnApproverSeesPersonalData(t *testing.T) {
	t.Parallel()
	const mail = "ann@example.com"
	r := serve(t, `{agent: shop, tools: [{name: send}], constraints: [{id: k, require: "false", otherwise: ask}]}`)
	request := call("s", "send", `{"to": "ann\u0040example.com", "card": 4111111111111111}`, user("I am "+mail))
	request.History.Principal = &v1.Principal{Id: "u-1", Attributes: must(structpb.NewStruct(map[string]any{"mail": mail}))}
	held, checked := r.want(ask, request), must(r.CheckOutput(r.ctx, answering("Sent to "+mail)))
	report := outcome("s", held.AuditId, v1.Outcome_OUTCOME_OK)
	report.GetCall().Result = "Sent to " + mail
	must(r.Report(r.ctx, report))
	for _, view := range []any{
		r.decision(held.AuditId), r.decision(checked.AuditId), must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{})),
		must(r.GetSession(r.ctx, &v1.GetSessionRequest{Agent: "shop", SessionId: "s"})), must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{PrincipalId: "u-1"})),
	} {
		if text := fmt.Sprint(view); strings.Contains(text, "example.com") || strings.Contains(text, "41111111") || !strings.Contains(text, "[EMAIL]") {
			t.Error(text)
		}
	}
	wantAll(t, fmt.Sprint(must(r.GetApproval(r.key("approve"), &v1.GetApprovalRequest{ApprovalId: held.ApprovalId}))), "4111111111111111", "I am "+mail)
}
