package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/notify"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

const asking = shop + "constraints: [{id: person, tools: [pay], require: 'false', otherwise: ask}]\n"

func TestAnAgentWaitsOnOneReplicaForAnAnswerGivenOnAnother(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	a, b := start(t, url), start(t, url)
	apply(asking, a, b)
	request := call("s", "pay", `{"amount":  7.50}`, user("Pay the bill."))
	id, agent, approver := a.want(ask, request).ApprovalId, a.key("evaluate", "shop"), a.key("approve")
	waited := make(chan *v1.Approval)
	go func() {
		waited <- must(a.GetApproval(agent, &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(time.Hour)})).Approval
	}()

	shown := must(b.GetApproval(approver, &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(50 * time.Millisecond)})).Approval
	if d := shown.Decision; shown.Status != session.Pending || !proto.Equal(d.Proposal, request.Proposal) || !proto.Equal(d.History, request.History) || d.Response.Findings[0].ConstraintId != "person" {
		t.Errorf("the approver sees %v", shown)
	}
	answer := &v1.ResolveApprovalRequest{ApprovalId: id, Approve: true, Note: "Fine."}
	if got := must(b.ResolveApproval(approver, answer)).Approval; got.Approver != "approve" {
		t.Errorf("got %v", got)
	}
	if got := <-waited; !proto.Equal(got, &v1.Approval{Id: id, Status: session.Approved, Note: "Fine."}) {
		t.Errorf("the agent sees %v", got)
	}
	a.want(allow, request)
	wantError(t, errOf(b.ResolveApproval(approver, answer)), codes.FailedPrecondition, "already used")
	wantError(t, errOf(b.ResolveApproval(approver, &v1.ResolveApprovalRequest{ApprovalId: shown.Decision.AuditId})), codes.NotFound, "no approval")
}

func TestAnApprovalExpires(t *testing.T) {
	t.Parallel()
	r, request := serve(t, asking+"approval_expiry: 100ms"), call("s", "pay", `{"amount": 1}`)
	id := r.want(ask, request).ApprovalId
	if got := must(r.GetApproval(r.ctx, &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(time.Hour)})).Approval; got.Status != session.Expired {
		t.Errorf("got %v", got)
	}
	wantError(t, errOf(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: id, Approve: true})), codes.FailedPrecondition, "already expired")
	apply(asking, r)
	renewed := r.want(ask, request).ApprovalId
	for status, want := range map[v1.ApprovalStatus]string{session.Expired: id, session.Pending: renewed} {
		if got := must(r.ListApprovals(r.ctx, &v1.ListApprovalsRequest{Status: status, SessionId: "s"})).Approvals; len(got) != 1 || got[0].Id != want {
			t.Errorf("%v: got %v", status, got)
		}
	}
}

func TestTheWebhookIsSignedAndTriedUntilItIsDelivered(t *testing.T) {
	t.Parallel()
	key, bodies, statuses := []byte("twenty-four bytes or more of key"), make(chan string, 10), make(chan int, 10)
	statuses <- http.StatusFound
	statuses <- http.StatusNoContent
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, mac := must(io.ReadAll(r.Body)), hmac.New(sha256.New, key)
		fmt.Fprintf(mac, "%s.%s.%s", r.Header.Get("webhook-id"), r.Header.Get("webhook-timestamp"), body)
		if r.URL.Path != "/hook" || r.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Errorf("got %s with %v", r.URL, r.Header)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(<-statuses)
		bodies <- string(body)
	}))
	defer receiver.Close()
	defer close(statuses)

	url := pgtest.URL(t)
	silent := start(t, url)
	apply(asking, silent)
	id := silent.want(ask, call("s", "pay", `{"to": "private", "amount": 1}`)).ApprovalId
	for range 2 {
		start(t, url, func(c *server.Config) {
			c.Webhook = must(notify.NewWebhook(receiver.URL+"/hook", "whsec_"+base64.StdEncoding.EncodeToString(key), "https://interlock.example"))
		})
	}
	db := connect(t, url)
	eventually(t, "it is delivered", func() bool { return number(t, db, "SELECT count(announce_at) FROM approvals") == 0 })
	if first := <-bodies; len(bodies) != 1 || first != <-bodies || !strings.Contains(first, id) || strings.Contains(first, "private") ||
		!strings.Contains(first, `"groups":[],"link":"https://interlock.example/#/approvals/`+id+`","reason":"Needs approval`) {
		t.Errorf("got %s and %d more", first, len(bodies))
	}
}
