package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

// A meteredJudge finds every call at fault, in 300 ms and 110 tokens.
type meteredJudge struct{}

func (meteredJudge) Ask(_ context.Context, q question.Question) []*v1.Judgement {
	return judgetest.Each(q, func(question.Constraint) *v1.Judgement {
		return &v1.Judgement{Ruling: v1.Ruling_RULING_VIOLATES, Latency: durationpb.New(300 * time.Millisecond), InputTokens: 100, OutputTokens: 10}
	})
}

// mixedTraffic returns the IDs of: a failed call, a denial, a held call, one spared by a rule in
// test mode, one spared by a judge in test mode, an unknown tool, a test, an answer and an offer.
func mixedTraffic(t *testing.T) (r *replica, ids []string) {
	r = start(t, pgtest.URL(t), func(c *server.Config) { c.Judge = meteredJudge{} })
	apply(shop+`constraints:
- {id: large, tools: [pay], require: args.amount != 50, otherwise: ask}
- {id: trial, tools: [pay], require: args.amount != 20, mode: test}
- {id: fair, tools: [pay], when: args.amount == 30, judge: Be fair., mode: test}
- {id: idle, tools: [pay], require: args.amount > 0}`, r)
	apply(`{agent: "*", constraints: [{id: cap, tools: [pay], require: args.amount < 100}]}`, r)
	pay := func(amount int) *v1.EvaluateRequest {
		return call("s", "pay", fmt.Sprintf(`{"amount": %d, "to": "Payee-%d payee@example.com"}`, amount, amount))
	}
	test := pay(500)
	test.TestMode = true
	for _, request := range []*v1.EvaluateRequest{pay(1), pay(500), pay(50), pay(20), pay(30), call("s", "steal", ""), test} {
		ids = append(ids, must(r.Evaluate(r.ctx, request)).AuditId)
	}
	must(r.Report(r.ctx, outcome("s", ids[0], v1.Outcome_OUTCOME_ERROR)))
	must(r.Report(r.ctx, outcome("s", ids[3], v1.Outcome_OUTCOME_OK)))
	eventually(t, "the late judgement is stored", func() bool { return r.decision(ids[4]).Late != nil })
	return r, append(ids,
		must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{History: test.History, Text: "Done."})).AuditId,
		must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: test.History})).AuditId)
}

func TestTheOverviewCountsLiveTrafficAtEveryStep(t *testing.T) {
	t.Parallel()
	r, _ := mixedTraffic(t)
	for _, step := range []v1.Step{v1.Step_STEP_MINUTE, v1.Step_STEP_HOUR, v1.Step_STEP_DAY} {
		o := must(r.GetOverview(r.key("audit", "shop"), &v1.GetOverviewRequest{Step: step}))
		want := &v1.Activity{
			StartTime: o.Points[0].StartTime, Allowed: 4, Asked: 1, Denied: 2, TestBlocked: 2, ToolErrors: 1,
			Judgements: 1, JudgeTime: durationpb.New(300 * time.Millisecond), JudgeInputTokens: 100, JudgeOutputTokens: 10,
		}
		var allowed int64
		for _, p := range o.Points {
			allowed += p.Allowed
		}
		if !proto.Equal(o.Total, want) || allowed != want.Allowed {
			t.Errorf("%v: got %v, and %d allowed in its points", step, o.Total, allowed)
		}
		var lines []string
		for _, c := range o.Causes {
			lines = append(lines, fmt.Sprintf("%s %s %d %d+%d", c.Agent, c.ConstraintId, c.Code, c.Fired, c.FiredInTest))
		}
		if got := strings.Join(lines, ", "); got != "* cap 0 1+0, shop  11 1+0, shop fair 0 0+1, shop large 0 1+0, shop trial 0 0+1, shop idle 0 0+0" {
			t.Errorf("%v: the causes are %s", step, got)
		}
		if len(o.Tools) != 1 || !proto.Equal(o.Tools[0], &v1.ToolOutcomes{Agent: "shop", Tool: "pay", Ok: 1, Errors: 1}) ||
			len(o.JudgeLatencies) != 1 || !proto.Equal(o.JudgeLatencies[0], &v1.LatencyBucket{Bound: durationpb.New(512 * time.Millisecond), Count: 1}) {
			t.Errorf("%v: got %v and %v", step, o.Tools, o.JudgeLatencies)
		}
	}

	stranger := r.key("audit", "other")
	if o := must(r.GetOverview(stranger, &v1.GetOverviewRequest{})); o.Total.Allowed != 0 || len(o.Tools) != 0 || len(o.Causes) != 1 || o.Causes[0].Fired != 0 {
		t.Errorf("another agent's key sees %v, %v and %v", o.Total, o.Tools, o.Causes)
	}
	wantError(t, errOf(r.GetOverview(stranger, &v1.GetOverviewRequest{Agent: "shop"})), codes.PermissionDenied, "shop")
	ago := func(hours time.Duration) *timestamppb.Timestamp {
		return timestamppb.New(time.Now().Add(-hours * time.Hour))
	}
	for part, request := range map[string]*v1.GetOverviewRequest{
		"two days": {StartTime: ago(50), EndTime: ago(49), Step: v1.Step_STEP_MINUTE}, "limit is 1500": {StartTime: ago(2000)},
		"step must be": {Step: 9}, "before start_time": {StartTime: ago(1), EndTime: ago(2)}, "1970": {EndTime: &timestamppb.Timestamp{}},
	} {
		wantError(t, errOf(r.GetOverview(r.ctx, request)), codes.InvalidArgument, part)
	}
}

func TestTheOverviewIsExactWhileReplicasCommitAndFold(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{start(t, url), start(t, url)}
	apply(shop+"budgets: [{tool_calls: 50}]", replicas...)
	var wg sync.WaitGroup
	for caller := range 8 { // They share a session, so many batches are stale and sent again.
		wg.Go(func() {
			for r, n := replicas[caller%2], 0; n < 10; n++ {
				must(r.Evaluate(r.ctx, call("s", "look", "")))
				must(r.GetOverview(r.ctx, &v1.GetOverviewRequest{}))
			}
		})
	}
	wg.Wait()
	replicas[1].stop()
	if total := must(replicas[0].GetOverview(replicas[0].ctx, &v1.GetOverviewRequest{})).Total; total.Allowed != 50 || total.Denied != 30 {
		t.Errorf("got %v", total)
	}
}

func TestDecisionsAreFoundByWhatBecameOfThemAndByText(t *testing.T) {
	t.Parallel()
	r, ids := mixedTraffic(t)
	const violated = v1.Code_CODE_RULE_VIOLATED
	for request, want := range map[*v1.ListDecisionsRequest][]int{
		{Failed: true}: {0}, {TestBlocked: true}: {4, 3}, {Code: violated}: {6, 3, 2, 1}, {Code: v1.Code_CODE_JUDGE_VIOLATED}: {4},
		{Code: violated, TestBlocked: true}: {3}, {ConstraintId: "fair", TestBlocked: true}: {4}, {ConstraintId: "cap", Failed: true}: nil,
		{Kind: v1.DecisionKind_DECISION_KIND_OUTPUT}: {7}, {Kind: v1.DecisionKind_DECISION_KIND_TOOLS}: {8},
		{Text: "PAYEE-50"}: {6, 2, 1}, {Text: "payee-50", Verdict: ask}: {2}, {Text: "STEAL"}: {5}, {Text: "%"}: nil,
		{Text: "payee@example.com"}: nil, // It is redacted, and a search must not give it away.
	} {
		var got []int
		request.PageSize = 2
		for more := true; more; more = request.PageToken != "" {
			page := must(r.ListDecisions(r.ctx, request))
			for _, d := range page.Decisions {
				if got = append(got, slices.Index(ids, d.AuditId)); strings.Contains(d.Proposal.GetArguments(), "@") {
					t.Errorf("%v shows %s", request, d.Proposal.Arguments)
				}
			}
			request.PageToken = page.NextPageToken
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", request, got, want)
		}
	}
	wantError(t, errOf(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Kind: 9})), codes.InvalidArgument, "kind")
}

func TestASearchOfALongLogSaysHowFarItHasRead(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	oldest := r.want(allow, call("", "pay", `{"amount": 1, "to": "needle"}`)).AuditId
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			for range 64 {
				must(r.Evaluate(r.ctx, call("", "look", "")))
			}
		})
	}
	wg.Wait()
	first := must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Text: "needle"}))
	second := must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Text: "needle", PageToken: first.NextPageToken}))
	if len(first.Decisions) != 0 || first.SearchedTime == nil || len(second.Decisions) != 1 || second.Decisions[0].AuditId != oldest || second.NextPageToken != "" {
		t.Errorf("got %v, and then %v", first, second)
	}
}
