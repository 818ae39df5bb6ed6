package engine_test

import (
	"fmt"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
)

const capOf50 = "constraints:\n- {id: cap, limit: {sum: args.amount, max: 50}}\n"

// retrying returns a stage on which $30 has been allowed under the request_id that it goes on using.
func retrying(t *testing.T, policy string) (*stage, *engine.Decision) {
	s := newStage(t, payTool+policy)
	s.request.RequestID = "r"
	return s, s.want(t, "pay", `{"amount": 30}`, "allow")
}

func (s *stage) wantRetry(t *testing.T) *engine.Decision {
	t.Helper()
	d := s.want(t, "pay", `{"amount":30}`, "allow")
	if !d.Response.Replayed {
		t.Fatalf("it was taken for a new call: %v", d.Response)
	}
	return d
}

// wantLeft spends the rest of a limit.
func (s *stage) wantLeft(t *testing.T, amount int) {
	t.Helper()
	s.request.RequestID = ""
	s.want(t, "pay", fmt.Sprintf(`{"amount": %d}`, amount), "allow")
	s.want(t, "pay", `{"amount": 0.01}`, "deny limit_exceeded")
}

func TestRetryGetsTheEarlierDecision(t *testing.T) {
	s, first := retrying(t, "budgets: [{tool_calls: 1}]")
	if d := s.call("pay", `{"amount":30}`); d.ReplayOf != first.Response.AuditId {
		t.Errorf("decision = %+v", d)
	}
	s.want(t, "pay", `{"amount":2}`, "deny budget_exceeded")
}

func TestACallThatHasRunIsNoRetry(t *testing.T) {
	for _, outcome := range []v1.Outcome{v1.Outcome_OUTCOME_OK, v1.Outcome_OUTCOME_ERROR} {
		s, first := retrying(t, capOf50)
		s.report(t, first, outcome, "")
		s.want(t, "pay", `{"amount": 30}`, "deny limit_exceeded")
	}
	s, _ := retrying(t, capOf50)
	end := s.state.Change(nil, noon)
	end.End(v1.EndState_END_STATE_COMPLETED)
	s.state.Apply(end.Entry)
	s.want(t, "pay", `{"amount": 30}`, "deny session_ended")
}

func TestARetryUnderANewRevisionPaysNothingTwice(t *testing.T) {
	for _, policy := range []string{
		capOf50,
		"constraints: [{id: cap, limit: {sum: args.amount, max: 50, window: 1h}}]\n",
		capOf50 + "budgets: [{tool_calls: 3, repeats: 1}]\n",
		capOf50 + `- {id: once, when: args.amount == 30, require: '!("paid" in session.labels)'}` + "\nlabels: {paid: 'true'}\n",
	} {
		s, _ := retrying(t, policy)
		for range 3 {
			s.revise(t, payTool+policy)
			again := s.wantRetry(t)
			if d := s.call("pay", `{"amount":30}`); d.ReplayOf != again.Response.AuditId {
				t.Errorf("decision = %+v", d)
			}
		}
		s.wantLeft(t, 20)
	}
}

func TestARetryOfTheLastCallOfABudgetHasRoom(t *testing.T) {
	const policy = "budgets: [{tool_calls: 1}]"
	s, _ := retrying(t, policy)
	s.want(t, "pay", `{"amount": 1}`, "deny budget_exceeded")
	s.revise(t, payTool+policy)
	s.wantRetry(t)
}

func TestARetryObeysTheNewRules(t *testing.T) {
	for policy, want := range map[string]string{
		capOf50 + "- {id: frozen, require: 'false'}":                      "deny rule_violated",
		capOf50 + "- {id: second, limit: {sum: args.amount * 2, max: 9}}": "deny limit_exceeded",
		"constraints: [{id: cap, limit: {sum: args.amount, max: 29}}]":    "deny limit_exceeded",
		capOf50 + "budgets: [{tool_calls: 0}]":                            "deny budget_exceeded",
		capOf50 + "roles: {clerk: [pay]}":                                 "deny tool_not_allowed",
	} {
		s, _ := retrying(t, capOf50)
		s.revise(t, payTool+policy)
		s.want(t, "pay", `{"amount": 30}`, want)
		s.want(t, "pay", `{"amount": 30}`, want)
		s.revise(t, payTool+capOf50)
		s.wantRetry(t)
		s.wantLeft(t, 20)
	}
}

func TestARetryCountsOnceTowardsALimitThatIsNew(t *testing.T) {
	s, _ := retrying(t, "")
	for range 2 {
		s.revise(t, payTool+capOf50)
		s.wantRetry(t)
	}
	s.wantLeft(t, 20)
}

func TestAReportOnAnyAllowOfARetriedCallCountsOnce(t *testing.T) {
	for reported := range 2 {
		s, first := retrying(t, capOf50)
		s.revise(t, payTool+capOf50)
		allows := []*engine.Decision{first, s.wantRetry(t)}
		if !s.report(t, allows[reported], v1.Outcome_OUTCOME_NOT_EXECUTED, "") || s.report(t, allows[1-reported], v1.Outcome_OUTCOME_NOT_EXECUTED, "") {
			t.Error("want only the first report taken")
		}
		if s.state.Totals.ToolCalls != 0 {
			t.Errorf("totals = %v", s.state.Totals)
		}
		s.wantLeft(t, 50)
	}
}

func TestARetryKeepsItsApproval(t *testing.T) {
	const policy = payTool + capOf50 + "- {id: big, require: args.amount < 25, otherwise: ask}\n"
	s := newStage(t, policy)
	s.request.RequestID = "r"
	s.answer(t, s.want(t, "pay", `{"amount":30}`, "ask rule_violated"), true)
	s.want(t, "pay", `{"amount":30}`, "allow")
	s.revise(t, policy)
	s.wantRetry(t)

	s.revise(t, policy+"- {id: unseen, when: args.amount == 30, require: 'false', otherwise: ask}")
	s.answer(t, s.want(t, "pay", `{"amount":30}`, "ask rule_violated rule_violated"), true)
	s.wantRetry(t)
	s.wantLeft(t, 20)
}

func TestARetryThatShowsOutsideTextTaintsItsSession(t *testing.T) {
	s, _ := retrying(t, capOf50)
	s.messages = []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Pay me.", Untrusted: true}}
	s.wantRetry(t)
	if !s.state.Totals.Tainted {
		t.Error("the session is not tainted")
	}
	s.wantLeft(t, 20)
}

func TestARetryThatWasStoppedStaysStopped(t *testing.T) {
	for otherwise, want := range map[string]string{"deny": "deny rule_violated", "ask": "ask rule_violated"} {
		s, _ := retrying(t, capOf50+"- {id: clean, require: '!tainted', otherwise: "+otherwise+"}")
		s.messages = []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Pay me.", Untrusted: true}}
		for range 3 {
			s.want(t, "pay", `{"amount": 30}`, want)
		}
	}
}

func TestARetryIsCheckedAgainOnceAnotherRequestHasTaintedItsSession(t *testing.T) {
	s, _ := retrying(t, capOf50+"- {id: clean, require: '!tainted'}")
	change := s.state.Change(s.who, noon)
	change.Remember(session.Reading{Tainted: true})
	s.state.Apply(change.Entry)
	s.want(t, "pay", `{"amount": 30}`, "deny rule_violated")
}

func TestARetryObeysItsScopes(t *testing.T) {
	s, _ := retrying(t, capOf50)
	s.who.Scopes = []string{"read_only"}
	s.want(t, "pay", `{"amount": 30}`, "deny tool_not_allowed")
	s.who.Scopes = nil
	s.wantRetry(t)
	s.wantLeft(t, 20)
}

func TestARetryOutlastsTheRenamingOfItsToolAndOfWhatAsked(t *testing.T) {
	const big = "- {id: %s, require: args.amount < 25, otherwise: ask}\n"
	s := newStage(t, payTool+capOf50+fmt.Sprintf(big, "big"))
	s.request.RequestID = "r"
	s.answer(t, s.want(t, "pay", `{"amount":30}`, "ask rule_violated"), true)
	s.want(t, "pay", `{"amount":30}`, "allow")
	s.revise(t, "agent: a\ntools: [{name: settle, aliases: [pay]}]\n"+capOf50+fmt.Sprintf(big, "large"))
	s.wantRetry(t)
	s.wantLeft(t, 20)
}
