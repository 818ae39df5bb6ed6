package e2e

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

const reviewed = shop + `constraints:
- {id: fair, tools: [pay], judge: Be fair.}
- {id: ours, tools: [pay], require: 'args.?to.orValue("@corp.com").endsWith("@corp.com") || from_user(args.to)'}
- {id: large, tools: [pay], require: args.amount < 100, otherwise: ask}
`

// startReviewed has a judge that denies an amount of 2.
func startReviewed(t *testing.T) (*replica, v1.ReviewServiceClient) {
	r := start(t, pgtest.URL(t), func(c *server.Config) {
		c.Judge = judgetest.Func(func(q question.Question) bool { return !strings.Contains(q.Proposal.Arguments, `"amount": 2}`) })
	})
	apply(reviewed, r)
	return r, v1.NewReviewServiceClient(r.conn)
}

func agreement(r *replica, reviews v1.ReviewServiceClient) (rows []string) {
	for _, k := range must(reviews.GetAgreement(r.ctx, &v1.GetAgreementRequest{})).Constraints {
		by := func(a *v1.Agreement) string { return fmt.Sprintf("%d/%d/%d", a.Right, a.WrongAllows, a.WrongStops) }
		rows = append(rows, fmt.Sprintf("%s %s %.2f-%.2f, %s", k.ConstraintId, by(k.Reviewers), k.Reviewers.Low, k.Reviewers.High, by(k.Approvers)))
	}
	return rows
}

func TestMarksGiveEachConstraintItsAgreement(t *testing.T) {
	t.Parallel()
	r, reviews := startReviewed(t)
	mark := func(id string, right bool, constraints ...string) {
		must(reviews.MarkDecision(r.ctx, &v1.MarkDecisionRequest{AuditId: id, Right: &right, ConstraintIds: constraints}))
	}
	changed := r.want(allow, pay("a", 1)).AuditId
	must(r.Report(r.ctx, outcome("a", changed, v1.Outcome_OUTCOME_OK)))
	mark(changed, true)
	mark(changed, false)
	mark(r.want(allow, pay("b", 1)).AuditId, true)
	mark(r.want(deny, pay("c", 2)).AuditId, true)
	mark(r.want(deny, pay("d", 2)).AuditId, false)
	mark(r.want(allow, pay("e", 3)).AuditId, false, "ours")
	for i, approve := range []bool{true, true, false} {
		must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: r.want(ask, pay("f", 500+i)).ApprovalId, Approve: approve}))
	}
	r.want(ask, pay("f", 900))

	const want = "[fair 2/1/1 0.15-0.85, 0/0/0 large 0/0/0 0.00-1.00, 1/0/2 ours 0/1/0 0.00-0.79, 0/0/0]"
	if got := fmt.Sprint(agreement(r, reviews)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if d := r.decision(changed); d.Mark.GetRight() || d.Mark.GetReviewer() == "" || d.Report == nil {
		t.Errorf("got %v", d)
	}
	for source, want := range map[v1.MarkSource]string{v1.MarkSource_MARK_SOURCE_REVIEWER: "DENY ALLOW DENY ALLOW DENY ", v1.MarkSource_MARK_SOURCE_APPROVER: "ASK ALLOW ALLOW "} {
		got, request := "", &v1.ListMarksRequest{Source: source, Tests: true, PageSize: 2}
		for more := true; more; more = request.PageToken != "" {
			page := must(reviews.ListMarks(r.ctx, request))
			for _, d := range page.Marks {
				got += strings.TrimPrefix(d.Test.Want.String(), "VERDICT_") + " "
			}
			request.PageToken = page.NextPageToken
		}
		if got != want {
			t.Errorf("%v: the tests want %s", source, got)
		}
	}
}

func TestMarkingNeedsBothScopesTheAgentAndARealConstraint(t *testing.T) {
	t.Parallel()
	r, reviews := startReviewed(t)
	id := r.want(allow, pay("a", 1)).AuditId
	wrong := &v1.MarkDecisionRequest{AuditId: id, Right: new(false)}
	wantError(t, errOf(reviews.MarkDecision(r.key("audit"), wrong)), codes.PermissionDenied, `"approve"`)
	wantError(t, errOf(reviews.MarkDecision(r.key("approve"), wrong)), codes.PermissionDenied, `"audit"`)
	wantError(t, errOf(reviews.MarkDecision(r.key("admin", "other"), wrong)), codes.PermissionDenied, "does not cover")
	wantError(t, errOf(reviews.MakeTest(r.key("audit", "other"), &v1.MakeTestRequest{AuditId: id})), codes.PermissionDenied, "does not cover")
	wantError(t, errOf(reviews.MarkDecision(r.ctx, &v1.MarkDecisionRequest{AuditId: id})), codes.InvalidArgument, "right is required")
	wantError(t, errOf(reviews.MarkDecision(r.ctx, &v1.MarkDecisionRequest{AuditId: id, Right: new(false), ConstraintIds: []string{"fiar"}})), codes.InvalidArgument, `did you mean "fair"`)
	must(reviews.MarkDecision(r.ctx, wrong))
	if got := must(reviews.GetAgreement(r.key("audit", "other"), &v1.GetAgreementRequest{})); len(got.Constraints) > 0 {
		t.Errorf("another agent's key sees %v", got)
	}
}

func TestATestMadeFromADecisionIsRedactedAndStillMeansTheSame(t *testing.T) {
	t.Parallel()
	r, reviews := startReviewed(t)
	said := user("I am kim@home.org, card 4111 1111 1111 1111, IBAN DE89370400440532013000, password: plum7Otter42x. Pay Lee@shop.net.")
	for to, verdict := range map[string]v1.Verdict{"lee@shop.net": allow, "sam@corp.com": allow, "eve@shop.net": deny} {
		r.want(allow, call(to, "look", `{"who": "ann@home.org"}`))
		request := call(to, "pay", fmt.Sprintf(`{"to": %q, "amount": 1}`, to), said)
		request.History.Principal = &v1.Principal{Id: "kim@home.org"}
		made := must(reviews.MakeTest(r.key("audit"), &v1.MakeTestRequest{AuditId: r.want(verdict, request).AuditId}))
		for _, private := range []string{"kim", "ee@", "sam@", "eve@", "ann@", "home.org", "shop.net", "4111", "DE89", "plum7"} {
			if strings.Contains(made.Yaml, private) {
				t.Errorf("%q is in\n%s", private, made.Yaml)
			}
		}
		results := must(r.TestPolicy(r.ctx, &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Yaml{Yaml: reviewed + "tests:\n" + made.Yaml}}))
		if !results.Passed || len(results.Results) != 1 || made.Warning != "" || made.Test.Want != verdict || strings.Contains(made.Yaml, "tool: look") != (verdict == allow) {
			t.Errorf("%s gave %v and %q", made.Yaml, results, made.Warning)
		}
	}

	apply(shop+"constraints: [{id: daily, limit: {max: 1, window: 1h}}]", r)
	r.want(allow, pay("x", 1))
	if made := must(reviews.MakeTest(r.ctx, &v1.MakeTestRequest{AuditId: r.want(deny, pay("y", 1)).AuditId})); !strings.Contains(made.Warning, "found daily in the decision") {
		t.Errorf("got %v", made)
	}
}

func TestErasureTakesMarks(t *testing.T) {
	t.Parallel()
	r, reviews := startReviewed(t)
	var ids []string
	for _, session := range []string{"s", ""} {
		request := pay(session, 2)
		request.History.Principal = &v1.Principal{Id: "kim"}
		ids = append(ids, r.want(deny, request).AuditId)
		must(reviews.MarkDecision(r.ctx, &v1.MarkDecisionRequest{AuditId: ids[len(ids)-1], Right: new(false), Note: "Kim is ill."}))
	}
	exported := func() (text string) {
		stream := must(r.ExportLog(r.ctx, &v1.ExportLogRequest{Kinds: []v1.EntryKind{v1.EntryKind_ENTRY_KIND_MARK}}))
		for reply, err := stream.Recv(); !errors.Is(err, io.EOF); reply, err = stream.Recv() {
			text += fmt.Sprintln(must(reply, err).Entry.Kind, reply.Entry.GetMark().GetNote())
		}
		return text
	}
	if got := exported(); got != strings.Repeat("ENTRY_KIND_MARK Kim is ill.\n", 2) {
		t.Errorf("got %s", got)
	}
	must(r.ErasePrincipal(r.ctx, &v1.ErasePrincipalRequest{PrincipalId: "kim", Confirm: true}))
	// A mark that was on its way comes after the erasure.
	check(r.store.AddMark(t.Context(), "shop", "", &v1.Mark{AuditId: ids[0], Note: "Kim is ill."}))

	if got := exported(); got != strings.Repeat("ENTRY_KIND_MARK \n", 3) || agreement(r, reviews) != nil {
		t.Errorf("got %s and %v", got, agreement(r, reviews))
	}
	wantError(t, errOf(reviews.MakeTest(r.ctx, &v1.MakeTestRequest{AuditId: ids[0]})), codes.FailedPrecondition, "erased")
	stream := must(r.VerifyLog(r.ctx, &v1.VerifyLogRequest{}))
	for reply, err := stream.Recv(); !errors.Is(err, io.EOF); reply, err = stream.Recv() {
		if must(reply, err).GetFault() != nil {
			t.Errorf("the log does not verify: %v", reply)
		}
	}
}
