package e2e

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

const pastedTools = "\ufeff\r\n" + `[{"name": "pay", "description": "Pay one bill.", "inputSchema": {"properties": {"bill": {"type": "string"}}, "required": ["bill"]}}]`

func TestPastedToolsBecomeAPolicyThatPaysNoBillTwice(t *testing.T) {
	t.Parallel()
	r := serve(t)
	planner := r.key("plan", "shop")
	draft := must(r.SuggestPolicy(planner, &v1.SuggestPolicyRequest{Agent: "shop", Tools: pastedTools}))
	tools := must(r.ListArguments(planner, &v1.ListArgumentsRequest{Yaml: draft.Yaml})).Tools
	once := &v1.CommonRule{Kind: v1.RuleKind_RULE_KIND_ONCE, Tool: tools[0].Tool, Argument: tools[0].Arguments[0].Path, Window: durationpb.New(policy.Forever)}
	apply(must(r.SuggestRule(planner, &v1.SuggestRuleRequest{Yaml: draft.Yaml, Rule: once})).Yaml, r)

	r.want(allow, call("one", "pay", `{"bill": "B-1"}`))
	if f := r.want(deny, call("two", "pay", `{"bill": "B-1"}`)).Findings[0]; f.Retryable || f.RetryAfter != nil || strings.Contains(f.Message, "room") {
		t.Errorf("a count that lasts for ever gives a wait: %v", f)
	}
	wantError(t, errOf(r.SuggestPolicy(planner, &v1.SuggestPolicyRequest{Agent: "other", Tools: pastedTools})), codes.PermissionDenied, "other")
	wantError(t, errOf(r.SuggestRule(planner, &v1.SuggestRuleRequest{Yaml: draft.Yaml, Rule: &v1.CommonRule{Kind: v1.RuleKind_RULE_KIND_JUDGE}})), codes.FailedPrecondition, "no judge")
}

func TestATestWithOnlyIsDecidedByThoseConstraintsAlone(t *testing.T) {
	t.Parallel()
	r := serve(t, "agent: \"*\"\nconstraints: [{id: first, require: 'tool == \"x\"'}]")
	results := must(r.TestPolicy(r.ctx, &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Yaml{Yaml: `agent: shop
tools: [{name: pay}]
constraints: [{id: first, limit: {max: 1}}, {id: never, require: 'tool == "y"'}]
tests:
  - {name: alone, tool: pay, only: [first], want: allow}
  - {name: its history spends, history: [{tool: pay}], tool: pay, only: [first], want: deny, because: [first]}
  - {name: other checks stay, tool: unknown, only: [first], want: deny, because: [unknown_tool]}
  - {name: misspelt, tool: pay, only: [frist], want: allow}
`}})).Results
	for _, result := range results {
		if failed := result.Status != v1.TestStatus_TEST_STATUS_PASSED; failed != (result.Name == "misspelt") || failed && !strings.Contains(result.Message, "frist") {
			t.Errorf("got %v", result)
		}
	}
}

func TestPendingApprovalsPageByExpiry(t *testing.T) {
	t.Parallel()
	r := serve(t)
	for i, expiry := range []string{"3h", "1h", "4h", "2h"} {
		apply("agent: shop\napproval_expiry: "+expiry+"\ntools: [{name: pay}]\nconstraints: [{id: all, require: 'false', otherwise: ask}]", r)
		r.want(ask, call(string(rune('a'+i)), "pay", "{}"))
	}
	var got string
	request := &v1.ListApprovalsRequest{Status: v1.ApprovalStatus_APPROVAL_STATUS_PENDING, ByExpiry: true, PageSize: 1}
	for more := true; more && len(got) < 100; more = request.PageToken != "" {
		page := must(r.ListApprovals(r.ctx, request))
		got, request.PageToken = got+time.Until(page.Approvals[0].ExpireTime.AsTime()).Round(time.Hour).String()[:2], page.NextPageToken
	}
	if got != "1h2h3h4h" {
		t.Errorf("got %s", got)
	}
}
