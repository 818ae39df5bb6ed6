package conformance

import (
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// answerLater answers the session's approval once it has one.
func (t *trial) answerLater(approve bool, note string) {
	approvals := v1.NewApprovalServiceClient(t.admin.Conn())
	filter := &v1.ListApprovalsRequest{Agent: "shop", SessionId: t.session.ID}
	go func() {
		for t.Context().Err() == nil {
			time.Sleep(50 * time.Millisecond)
			if open, _ := approvals.ListApprovals(t.Context(), filter); len(open.GetApprovals()) > 0 {
				_, _ = approvals.ResolveApproval(t.Context(), &v1.ResolveApprovalRequest{ApprovalId: open.Approvals[0].Id, Approve: approve, Note: note})
				return
			}
		}
	}()
}

func patiently(r *request) { r.WaitSeconds = 60 }

var approvalTrials = map[string]func(*trial){
	"ask, resolve and evaluate again": func(t *trial) {
		id := t.want("ask", pay(60)).ApprovalID
		t.equal("the status", t.do(request{Op: "wait", ApprovalID: id, WaitSeconds: 0.1}).Status, "pending")
		approve := request{Op: "resolve", ApprovalID: id, Approve: true, Text: "Fine."}
		t.fails(codes.PermissionDenied, "approve", approve)
		t.client.Key = servertest.AdminKey
		t.equal("the status", t.do(approve).Status, "approved")
		t.client.Key = ""
		answer := t.do(request{Op: "wait", ApprovalID: id, WaitSeconds: 60})
		t.equal("the answer", []string{answer.Status, answer.Text}, []string{"approved", "Fine."})
		t.want("allow", pay(60))
		t.want("ask", pay(60))
	},
	"wait for a yes": func(t *trial) {
		t.answerLater(true, "")
		t.want("allow", pay(60).with(patiently))
	},
	"wait for a no": func(t *trial) {
		t.answerLater(false, "Offer a voucher.")
		if told := t.want("deny", pay(60).with(patiently)).Feedback; !strings.Contains(told, "Offer a voucher.") {
			t.Fatal(told)
		}
	},
	"a wait may be longer than the time-out, and ends": func(t *trial) {
		id := t.want("ask", pay(60).with(func(r *request) { r.WaitSeconds = 0.2 })).ApprovalID
		t.client.TimeoutSeconds = 2
		t.equal("the status", t.do(request{Op: "wait", ApprovalID: id, WaitSeconds: 2.5}).Status, "pending")
	},
	"a wait outlasts an outage": func(t *trial) {
		id := t.want("ask", pay(60)).ApprovalID
		t.answerLater(true, "")
		t.lose(3)
		t.client.Attempts = 1
		t.equal("the status", t.do(request{Op: "wait", ApprovalID: id, WaitSeconds: 60}).Status, "approved")
	},
}
