package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

const twoSigners = shop + `
constraints:
  - {id: money, tools: [pay], require: "false", otherwise: ask, approvers: {groups: [finance], count: 2}}
  - {id: law, tools: [pay], require: args.amount < 1000, otherwise: ask, approvers: {groups: [legal]}}
  - {id: anyone, require: 'tool == "pay" && args.amount < 100', otherwise: ask}
`

func (r *replica) person(name string, groups ...string) context.Context {
	return as(r.t, must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: name, Scopes: []string{"approve"}, Person: name, Groups: groups})).Secret)
}

func (r *replica) answer(ctx context.Context, id string, approve bool) (*v1.Approval, error) {
	reply, err := r.ResolveApproval(ctx, &v1.ResolveApprovalRequest{ApprovalId: id, Approve: approve, Approver: "the boss"})
	return reply.GetApproval(), err
}

func TestEachConstraintNeedsItsOwnPeopleAndNoneIsThePrincipal(t *testing.T) {
	t.Parallel()
	r := serve(t, twoSigners)
	payment := payBy("Kim", "s", 5000)
	payment.HostAsks = true
	held := r.want(ask, payment)
	if !held.NeedsApprovers || held.ApprovalId == "" || r.totals("s").ToolCalls != 0 {
		t.Fatalf("the call was put to the host's user: %v", held)
	}
	for ctx, cause := range map[context.Context]string{r.ctx: "names nobody", r.person("kim", "finance"): "your own", r.person("sal", "sales"): "none of its groups"} {
		wantError(t, errOf(r.answer(ctx, held.ApprovalId, true)), codes.PermissionDenied, cause)
		wantError(t, errOf(r.answer(ctx, held.ApprovalId, false)), codes.PermissionDenied, cause)
		if listed := must(r.ListApprovals(ctx, &v1.ListApprovalsRequest{})).Approvals; !strings.Contains(listed[0].CannotAnswer, cause) {
			t.Errorf("got %v", listed)
		}
	}

	// The first counts for finance, and must move to legal to make room for the third.
	for _, ctx := range []context.Context{r.person("both", "finance", "legal"), r.person("ann", "finance")} {
		if a := must(r.answer(ctx, held.ApprovalId, true)); a.Status != v1.ApprovalStatus_APPROVAL_STATUS_PENDING || a.CannotAnswer == "" {
			t.Fatalf("got %v", a)
		}
		if again := r.want(ask, payment); again.ApprovalId != held.ApprovalId {
			t.Errorf("got %v", again)
		}
	}
	wantError(t, errOf(r.answer(r.person("ANN", "finance"), held.ApprovalId, true)), codes.FailedPrecondition, "already")
	if a := must(r.answer(r.person("bo", "finance"), held.ApprovalId, true)); a.Approver != "bo" || fmt.Sprint(a.Quorums[1].People) != "[both]" {
		t.Errorf("got %v", a)
	}
	r.want(allow, payment)

	second := r.want(ask, payment).ApprovalId
	must(r.answer(r.person("ann", "finance"), second, true))
	must(r.answer(r.person("cy", "legal"), second, false))
	r.want(deny, payment)

	must(r.answer(r.key("approve"), r.want(ask, call("s", "look", "")).ApprovalId, true))
	r.want(allow, call("s", "look", ""))
	r.wantSameBacktest(twoSigners)
	r.wantVerified()
}

func TestAnApprovalFromBeforeAConstraintNamedItsApproversDoesNotMeetIt(t *testing.T) {
	t.Parallel()
	const open = shop + `constraints: [{id: money, require: "false", otherwise: ask}]`
	r := serve(t, open)
	granted, waiting := call("s", "pay", `{"amount": 1}`), call("s", "pay", `{"amount": 2}`)
	must(r.answer(r.ctx, r.want(ask, granted).ApprovalId, true))
	early := r.want(ask, waiting).ApprovalId
	apply(strings.Replace(open, "ask}", "ask, approvers: {groups: [finance]}}", 1), r)
	r.want(ask, waiting)
	wantError(t, errOf(r.answer(r.ctx, early, false)), codes.FailedPrecondition, "expired")
	for _, request := range []*v1.EvaluateRequest{granted, waiting} {
		must(r.answer(r.person("ann", "finance"), r.want(ask, request).ApprovalId, true))
		r.want(allow, request)
	}
}

func TestAJudgedConstraintThatGainsApproversNeedsThem(t *testing.T) {
	t.Parallel()
	const open = shop + `constraints: [{id: kind, judge: Refuse all., otherwise: ask}]`
	r, payment := startWith(t, pgtest.URL(t), secret), call("s", "pay", `{"amount": 1}`)
	apply(open, r)
	must(r.answer(r.ctx, r.want(ask, payment).ApprovalId, true))
	apply(strings.Replace(open, "ask}", "ask, approvers: {groups: [finance]}}", 1), r)
	must(r.answer(r.person("ann", "finance"), r.want(ask, payment).ApprovalId, true))
	r.want(allow, payment)
}

func TestNeitherTheRequestersKeyNorAnAgentsAdminSuppliesAnApprover(t *testing.T) {
	t.Parallel()
	r := serve(t, twoSigners)
	request := &v1.CreateKeyRequest{Name: "ann", Scopes: []string{"evaluate", "approve"}, Agents: []string{"shop"}, Person: "ann", Groups: []string{"finance"}}
	wantError(t, errOf(r.CreateKey(r.key("admin", "shop"), request)), codes.PermissionDenied, "in a group")
	ann := as(t, must(r.CreateKey(r.ctx, request)).Secret)
	wantError(t, errOf(r.answer(ann, must(r.Evaluate(ann, payBy("someone else", "s", 1))).ApprovalId, true)), codes.PermissionDenied, "your own")
}

func TestTheDatabaseAloneCannotMakeAnApproverOrAnAnswer(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(twoSigners, r)
	granted, wanted := r.want(ask, payBy("kim", "a", 1)).ApprovalId, r.want(ask, payBy("kim", "b", 2)).ApprovalId
	must(r.answer(r.person("ann", "finance"), granted, true))
	must(r.answer(r.person("bo", "finance"), granted, true))
	outsider := r.person("sal", "sales")
	r.stop()

	must(db.Exec(t.Context(), `UPDATE approvals SET (status, body) = (SELECT status, body FROM approvals WHERE id = $1) WHERE id = $2`, granted, wanted))
	must(db.Exec(t.Context(), `UPDATE keys SET sealed = (SELECT sealed FROM keys WHERE name = 'ann') WHERE name = 'sal'`))
	r = start(t, url)
	r.want(ask, payBy("kim", "b", 2))
	wantError(t, errOf(r.answer(outsider, wanted, true)), codes.PermissionDenied, "scope")
	if text, _ := r.faults(); !strings.Contains(text, "is not as its logged change left it") {
		t.Errorf("got %q", text)
	}

	// The entries that hold the answers do not open in another session's log.
	r.stop()
	must(db.Exec(t.Context(), `INSERT INTO session_log SELECT b.log, b.latest + a.version - 1, a.first_message, a.message_count, a.live, a.body, a.messages
		FROM session_log a, (SELECT log, max(version) AS latest FROM session_log GROUP BY log ORDER BY latest LIMIT 1) b WHERE a.version > 1 AND a.log <> b.log`))
	r = start(t, url)
	if reply, _ := r.Evaluate(r.ctx, payBy("kim", "b", 2)); reply.GetVerdict() == allow {
		t.Error("copied answers allowed a call")
	}
	if text, _ := r.faults(); !strings.Contains(text, "has been altered") {
		t.Errorf("got %q", text)
	}
}
