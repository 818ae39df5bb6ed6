package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func (r *replica) stopCalls(request *v1.CreateStopRequest) (lift func()) {
	id := must(r.CreateStop(r.ctx, request)).StopId
	return func() { must(r.DeleteStop(r.ctx, &v1.DeleteStopRequest{StopId: id})) }
}

func (r *replica) isStopped(request *v1.EvaluateRequest) bool {
	reply := must(r.Evaluate(r.ctx, request))
	return reply.Verdict == deny && reply.Findings[0].Code == v1.Code_CODE_STOPPED
}

func TestAStopDeniesTheCallsThatMatchAllItsFields(t *testing.T) {
	t.Parallel()
	const policy = "agent: shop\ntools: [{name: pay, aliases: [send_money]}, {name: look, effect: read}]"
	r := serve(t, policy, "{agent: other, mode: test, undeclared_tools: allow}")
	requests := map[string]*v1.EvaluateRequest{
		"pay": callBy("kim", "a", "pay", ""), "alias": callBy("lee", "b", "send_money", ""), "look": callBy("kim", "", "look", ""),
		"other": callBy("lee", "c", "pay", ""), "child": callBy("kim", "d", "browse", ""),
	}
	requests["other"].History.Agent, requests["child"].History.Agent = "other", "other"
	requests["child"].History.Parent = &v1.SessionName{Agent: "shop", SessionId: "a"}
	for stop, want := range map[*v1.CreateStopRequest]string{
		{All: true}: "alias child look other pay", {Agent: "shop"}: "alias look pay", {Tool: "pay"}: "alias other pay", {Tool: "send_money"}: "alias pay",
		{PrincipalId: "Kim"}: "child look pay", {Agent: "other", SessionId: "a"}: "child", {Agent: "shop", SessionId: "a"}: "child pay",
		{SessionId: "a"}: "child pay", {Agent: "shop", Tool: "pay", PrincipalId: "lee"}: "alias", {Agent: "other", Tool: "look"}: "",
	} {
		lift := r.stopCalls(stop)
		var stopped []string
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			if r.isStopped(requests[name]) {
				stopped = append(stopped, name)
			}
		}
		if lift(); strings.Join(stopped, " ") != want {
			t.Errorf("%v stops %q, want %q", stop, stopped, want)
		}
	}
	r.wantSameBacktest(policy)
}

func TestAStopOnAToolHoldsUnderAHostsPrefixAndOnceItsAliasIsGone(t *testing.T) {
	t.Parallel()
	r := serve(t, "{agent: shop, undeclared_tools: allow, tools: [{name: pay, aliases: [send_money]}]}")
	r.stopCalls(&v1.CreateStopRequest{Tool: "send_money", Reason: "Ask lee@example.org."})
	apply("{agent: shop, undeclared_tools: allow, tools: [{name: pay}]}", r)
	for tool, want := range map[string]bool{"pay": true, "send_money": true, "mcp__bank__pay": true, "bank.pay": true, "repay": false} {
		if r.isStopped(call("", tool, "")) != want {
			t.Errorf("%s is stopped: %t", tool, !want)
		}
	}
	if changes := fmt.Sprint(r.exportAs(r.ctx, &v1.ExportLogRequest{})); strings.Contains(changes, "lee@") {
		t.Errorf("the export has %s", changes)
	}
}

func TestAStopComesBeforeARetryAndAnApprovalOnEveryReplicaAndSpendsNeither(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	a, b := start(t, url), start(t, url)
	apply(asking, a, b)
	retried, approved := call("s", "look", ""), call("s", "pay", `{"amount": 1}`)
	retried.RequestId = "r"
	a.want(allow, retried)
	must(a.answer(a.ctx, a.want(ask, approved).ApprovalId, true))

	lift := a.stopCalls(&v1.CreateStopRequest{Agent: "shop", Reason: "A private cause."})
	eventually(t, "the other replica obeys", func() bool { return b.isStopped(call("", "look", "")) })
	must(a.DeletePolicy(a.ctx, &v1.DeletePolicyRequest{Agent: "shop"}))
	apply(asking, a, b)
	a.prune(time.Now().Add(-time.Hour))
	if denied := start(t, url).want(deny, approved); !b.isStopped(retried) || strings.Contains(denied.Feedback, "private") || !strings.Contains(denied.Findings[0].Message, "private") {
		t.Errorf("got %v", denied)
	}
	lift()
	a.want(allow, approved)
}

func TestAStopOutlivesPruningAndEndsAtItsTime(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url)
	apply(shop, r)
	r.stopCalls(&v1.CreateStopRequest{Tool: "pay"})
	r.stopCalls(&v1.CreateStopRequest{Tool: "look", ExpireTime: timestamppb.New(time.Now().Add(2 * time.Second))})
	eventually(t, "one has ended", func() bool { return !r.isStopped(call("", "look", "")) })
	r.prune(time.Now())
	fresh := start(t, url)
	if stops := must(fresh.ListStops(r.ctx, &v1.ListStopsRequest{})).Stops; len(stops) != 1 || !fresh.isStopped(call("", "pay", "")) {
		t.Errorf("got %v", stops)
	}
}

func TestWhoMayMakeAndLiftAStop(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	pager, tied := r.key("stop"), r.key("stop", "shop")
	for request, cause := range map[*v1.CreateStopRequest]string{
		{}: "set all", {All: true, Tool: "pay"}: "takes no", {Tool: "pay*"}: "glob", {Agent: "shop "}: "no space", {All: true, ExpireTime: timestamppb.New(time.Unix(1, 0))}: "future",
	} {
		wantError(t, errOf(r.CreateStop(pager, request)), codes.InvalidArgument, cause)
	}
	wantError(t, errOf(r.ApplyPolicy(pager, yaml(shop))), codes.PermissionDenied, "admin")
	wantError(t, errOf(r.CreateStop(r.key("approve"), &v1.CreateStopRequest{All: true})), codes.PermissionDenied, "stop")
	wantError(t, errOf(r.ListStops(r.key("evaluate"), &v1.ListStopsRequest{})), codes.PermissionDenied, "scope")
	for _, wider := range []*v1.CreateStopRequest{{All: true}, {Tool: "pay"}, {Agent: "other"}} {
		wantError(t, errOf(r.CreateStop(tied, wider)), codes.PermissionDenied, "")
	}

	slip := must(r.CreateStop(pager, &v1.CreateStopRequest{Agent: "shpo"}))
	own := must(r.CreateStop(tied, &v1.CreateStopRequest{Agent: "shop", Tool: "pay"}))
	if len(slip.Warnings) != 1 || own.Warnings != nil || len(must(r.ListStops(tied, &v1.ListStopsRequest{})).Stops) != 1 {
		t.Errorf("got %v and %v", slip, own)
	}
	wantError(t, errOf(r.DeleteStop(pager, &v1.DeleteStopRequest{StopId: own.StopId})), codes.PermissionDenied, "whoever made")
	must(r.DeleteStop(tied, &v1.DeleteStopRequest{StopId: own.StopId}))
	must(r.DeleteStop(r.ctx, &v1.DeleteStopRequest{StopId: slip.StopId}))
	wantError(t, errOf(r.DeleteStop(r.ctx, &v1.DeleteStopRequest{StopId: slip.StopId})), codes.NotFound, "no stop")
}

func TestTheDatabaseAloneCannotLiftAStopUnseen(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop, r)
	r.stopCalls(&v1.CreateStopRequest{All: true})
	r.want(deny, call("", "look", ""))
	heads, tamper := r.heads(), tampering(t, db)
	for statements, want := range map[string]string{
		"UPDATE changes SET kind = 6 WHERE kind = 8": "has been altered",
		"DELETE FROM changes WHERE kind = 8":         "cut after change 2",
	} {
		tamper(statements + "; UPDATE deployment SET fenced_version = fenced_version + 1")
		must(r.ListStops(r.ctx, &v1.ListStopsRequest{})) // It reads the database again.
		if text, _ := r.faults(heads...); !r.isStopped(call("", "look", "")) || !strings.Contains(text, want) {
			t.Errorf("%s: got %q", statements, text)
		}
	}
	tamper("DELETE FROM changes WHERE sequence > 2")
	if text, _ := r.faults(); !strings.Contains(text, "is gone from the log") {
		t.Errorf("with no heads: got %q", text)
	}
}
