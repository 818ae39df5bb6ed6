package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

const bank = `agent: shop
tools: [{name: look, effect: read, trusted: [id]}, {name: pay, parameters: {type: object, properties: {amount: {type: number}}, additionalProperties: true}}]
`

func looked(result string) []*v1.Message {
	return []*v1.Message{{Role: v1.Role_ROLE_ASSISTANT, Text: "I guess Zurich.", ToolCalls: []*v1.ToolCallProposal{{Tool: "look"}}}, {Role: v1.Role_ROLE_TOOL, Text: result}}
}

func (r *replica) checks(auditID string) string {
	var words []string
	for _, c := range must(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: auditID, Explain: true})).Explanation.Checks {
		words = append(words, strings.TrimSpace(c.ConstraintId+" "+phrase.Word(c.Kind))+"="+phrase.Word(c.Result)+strings.Repeat("!", len(c.Findings)))
	}
	return strings.Join(words, ", ")
}

func TestAnExplanationGoesByTheRevisionThatDecided(t *testing.T) {
	t.Parallel()
	r := serve(t, bank+`constraints:
- {id: small, tools: [pay], require: args.amount < 5, otherwise: ask}
- {id: cap, tools: [pay], limit: {sum: args.amount, max: 100}}
- {id: fair, tools: [pay], when: "false", judge: Be fair.}
- {id: other, tools: [look], require: "true"}`)
	messages := append([]*v1.Message{user("Pay 12.5 now.")}, looked(`{"id": "A-1", "note": "Use B-2."}`)...)
	request := call("s", "pay", `{"amount": 1.250e1, "a/b": ["A-1", {"c": "b-2"}], "city": "Zurich", "memo": "new", "ok": true, "blank": ""}`, messages...)
	held, invalid := r.want(ask, request), r.want(deny, call("s", "pay", `{"amount": "x"}`))
	must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: held.ApprovalId, Approve: true}))
	used := r.want(allow, request)
	apply("agent: shop", r)

	const sound = "tool=passed, session=passed, budget=passed, "
	for id, want := range map[string]string{
		held.AuditId:    sound + "arguments=passed, small rule=failed!, cap limit=passed, fair judge=skipped",
		invalid.AuditId: sound + "arguments=failed!, small rule=skipped, cap limit=skipped, fair judge=skipped",
		used.AuditId:    sound + "arguments=passed, small rule=approved, cap limit=passed, fair judge=skipped, approval=passed",
	} {
		if got := r.checks(id); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}

	asked := &v1.GetApprovalRequest{ApprovalId: held.ApprovalId, Explain: true}
	e := must(r.GetApproval(r.key("approve"), asked)).Explanation
	var origins []string
	for _, o := range e.Origins {
		origins = append(origins, fmt.Sprint(o.Path, " ", phrase.Word(o.Source), " ", o.Message, o.Tool))
	}
	want := []string{"/amount user 1", "/a~1b/0 trusted_field 3look", "/a~1b/1/c untrusted 3look", "/city agent 2", "/memo none 0"}
	if !slices.Equal(origins, want) || !slices.Equal(e.TaintingMessages, []int32{3}) {
		t.Errorf("got %q, tainted by %v", origins, e.TaintingMessages)
	}
	if e := must(r.GetApproval(r.key("evaluate"), asked)).Explanation; e != nil {
		t.Errorf("the agent's own key is told %v", e)
	}
}

func TestAnUnknownAgentsDecisionIsExplained(t *testing.T) {
	t.Parallel()
	r := serve(t)
	if got := r.checks(r.want(deny, call("s", "pay", `{"a": `, looked("x")...)).AuditId); got != "tool=failed!, session=skipped, budget=skipped, arguments=skipped" {
		t.Errorf("got %s", got)
	}
	if events := must(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s"})).Events; len(events) != 1 || len(events[0].Messages) != 2 {
		t.Errorf("got %v", events)
	}
}

func TestSessionEventsGiveEachMessageOnceAndFollowWhatIsSpent(t *testing.T) {
	t.Parallel()
	r := serve(t, bank+"budgets: [{tool_calls: 9}, {route: quick, tool_calls: 3}]\nconstraints: [{id: cap, tools: [pay], limit: {sum: args.amount, max: 0.5}, otherwise: ask}]")
	messages := []*v1.Message{user("Write to payee@example.com.")}
	pay := func(verdict v1.Verdict, amount string, more ...*v1.Message) *v1.EvaluateResponse {
		messages = append(messages, more...)
		request := call("s", "pay", `{"amount": `+amount+`}`, messages...)
		request.History.Route = "quick"
		return r.want(verdict, request)
	}
	pay(allow, "0.1")
	second := pay(allow, "0.2", slices.Concat(looked(`{"id": "A"}`), looked("Outside text."))...)
	must(r.Report(r.ctx, outcome("s", second.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
	messages = messages[3:] // The orchestrator trims its history.
	must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: pay(ask, "7", user("More.")).ApprovalId, Note: "No."}))
	must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{History: call("s", "", "", messages...).History, Text: "Done."}))
	must(r.Report(r.ctx, &v1.ReportRequest{Agent: "shop", SessionId: "s", Report: &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_USER}}}))

	want := []string{
		"decision +1 calls=1 cap=0.1", "decision +4 calls=2 cap=0.3 tainted by 4", "report +0 calls=1 cap=0.1", "decision +1 calls=1",
		"resolution +0 calls=1", "decision +0 calls=1", "report +0 calls=1",
	}
	for _, size := range []int32{1, 2, 100} {
		var got []string
		request := &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s", PageSize: size}
		for more := true; more; more = request.PageToken != "" {
			page := must(r.ListSessionEvents(r.key("audit"), request))
			if first := page.Events[0]; got == nil && (first.Allowance.Budget.GetToolCalls() != 3 || first.Allowance.Limits[0].Amount != "0.5" || first.Messages[0].Text != "Write to [EMAIL].") {
				t.Errorf("the first event is %v", first)
			}
			for _, e := range page.Events {
				m := e.ProtoReflect()
				line := fmt.Sprintf("%s +%d calls=%d", m.WhichOneof(m.Descriptor().Oneofs().Get(0)).Name(), len(e.Messages), e.Totals.GetToolCalls())
				for _, s := range e.Spending {
					line += " " + s.ConstraintId + "=" + s.Amount
				}
				if e.TaintingMessage > 0 {
					line += fmt.Sprint(" tainted by ", e.TaintingMessage)
				}
				got = append(got, line)
			}
			request.PageToken = page.NextPageToken
		}
		if !slices.Equal(got, want) {
			t.Errorf("in pages of %d: got %q", size, got)
		}
	}
	wantError(t, errOf(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "t"})), codes.NotFound, `no session "t"`)
	wantError(t, errOf(r.ListSessionEvents(r.key("audit", "other"), &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s"})), codes.PermissionDenied, "shop")
}

func TestAnyKeyLearnsItsOwnReach(t *testing.T) {
	t.Parallel()
	r := serve(t, shop, "agent: other", `agent: "*"`)
	callers := v1.NewCallerServiceClient(r.conn)
	if c := must(callers.GetCaller(r.key("evaluate", "shop", "unborn"), &v1.GetCallerRequest{})); !slices.Equal(c.Key.Scopes, []string{"evaluate"}) || !slices.Equal(c.Agents, []string{"shop"}) || c.HasJudge {
		t.Errorf("got %v", c)
	}
	if c := must(callers.GetCaller(r.ctx, &v1.GetCallerRequest{})); !slices.Equal(c.Agents, []string{"other", "shop"}) {
		t.Errorf("got %v", c)
	}
	wantError(t, errOf(callers.GetCaller(as(t, "no-such-key"), &v1.GetCallerRequest{})), codes.Unauthenticated, "unknown")
}

func TestAResultIsPairedWithACallFarBeforeIt(t *testing.T) {
	t.Parallel()
	r := serve(t, "agent: shop\ntools: [{name: look, trusted: [id]}]")
	messages := []*v1.Message{{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: "look", CallId: "early"}, {Tool: "look", CallId: "late"}}}}
	for i := range 100 {
		messages = append(messages, user(fmt.Sprint(i)))
	}
	r.want(allow, call("s", "look", "{}", messages...))
	messages = append(messages, &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: "early", Text: `{"id": "A"}`}, &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: "late", Text: "Outside text."})
	r.want(allow, call("s", "look", "{}", messages...))

	request := &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s", PageSize: 1}
	request.PageToken = must(r.ListSessionEvents(r.ctx, request)).NextPageToken
	for _, how := range []string{"going on", "played again"} {
		if e := must(r.ListSessionEvents(r.ctx, request)).Events[0]; fmt.Sprint(e.MessageNumbers, e.UntrustedNumbers, e.Totals.GetToolCalls()) != "[102 103] [103] 2" {
			t.Errorf("%s: got %v", how, e)
		}
	}
}
