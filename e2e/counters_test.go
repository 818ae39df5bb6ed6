package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

func capped(agent, id, more string) string {
	base := shop
	if agent == "*" {
		base = "agent: '*'\n"
	}
	return base + fmt.Sprintf("constraints: [{id: %s, tools: [pay], limit: {sum: args.amount, max: 100%s}}]\n", id, more)
}

func pay(session string, amount int) *v1.EvaluateRequest {
	return call(session, "pay", fmt.Sprintf(`{"amount": %d}`, amount))
}

func TestARenamedLimitKeepsItsCountOnEveryReplicaAndAfterARestart(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	one, two := start(t, url), start(t, url)
	apply(capped("shop", "cap", ", window: 1h"), one, two)
	one.want(allow, pay("a", 40))
	apply(capped("shop", "hourly", ", window: 1h"), one, two)
	two.want(allow, pay("b", 40))
	must(one.DeletePolicy(one.ctx, &v1.DeletePolicyRequest{Agent: "shop"}))
	apply(capped("shop", "daily", ", window: 24h"), one)

	three := start(t, url)
	three.want(deny, pay("c", 21))
	three.want(allow, pay("c", 20))
	if changed, _ := three.backtest(capped("shop", "weekly", ", window: 7d"), &v1.BacktestRequest{}); len(changed) > 0 {
		t.Errorf("a backtest of another name changes %v", changed)
	}
	apply(capped("shop", "daily", ", window: 24h, restart: 2030-01-31"), three)
	three.want(allow, pay("d", 100))
	three.wantVerified()
}

func TestANewWindowStartsWithWhatOpenSessionsSpent(t *testing.T) {
	t.Parallel()
	for _, owner := range []string{"shop", "*"} {
		r := serve(t, shop, capped(owner, "cap", ""))
		r.want(allow, pay("open", 30))
		refundedLater := r.want(allow, pay("another", 20))
		must(r.Report(r.ctx, outcome("refunded", r.want(allow, pay("refunded", 7)).AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
		r.want(allow, pay("ended", 9))
		must(r.Report(r.ctx, ending("ended", v1.EndState_END_STATE_COMPLETED)))

		apply(capped(owner, "daily", ", window: 24h"), r)
		r.want(deny, pay("new", 51))
		must(r.Report(r.ctx, outcome("another", refundedLater.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
		r.want(allow, pay("new", 60))

		apply(capped(owner, "cap", ""), r)
		r.want(allow, pay("open", 5))
		apply(capped(owner, "cap", ", window: 24h"), r)
		r.want(deny, pay("", 6))
		r.want(allow, pay("", 5))
	}
}

func TestAWindowPerPrincipalStartsWithWhatEachOnesSessionsSpent(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"cap", "daily"} {
		r := serve(t, capped("shop", "cap", ""))
		retried := payBy("u-1", "first", 60)
		retried.RequestId = "r"
		r.want(allow, retried)
		r.want(allow, payBy("u-2", "second", 10))
		apply(capped("shop", id, ", window: 24h, per: principal.id"), r)
		r.want(allow, retried)
		r.want(deny, payBy("u-1", "third", 41))
		r.want(allow, payBy("u-1", "third", 40))
		r.want(allow, payBy("u-2", "second", 90))
	}
}

func TestTwoLimitsThatComeOfOneBothGoOnFromItsCount(t *testing.T) {
	t.Parallel()
	const two = shop + `constraints:
- {id: weekly, tools: [pay], limit: {sum: args.amount, max: %d, window: 7d}}
- {id: daily, tools: [pay], limit: {sum: args.amount, max: %d, window: 24h}}`
	for before, after := range map[string]string{"": fmt.Sprintf(two, 500, 100), ", window: 1h": fmt.Sprintf(two, 100, 500), ", window: 2h": fmt.Sprintf(two, 500, 100)} {
		r := serve(t, capped("shop", "cap", before))
		r.want(allow, pay("a", 50))
		refunded := r.want(allow, pay("a", 20))
		apply(after, r)
		if denied := r.want(deny, pay("b", 31)); denied.Findings[0].RetryAfter.GetSeconds() == 0 {
			t.Errorf("got %v", denied)
		}
		must(r.Report(r.ctx, outcome("a", refunded.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
		r.want(allow, pay("b", 50))
		r.want(deny, pay("b", 1))
	}
}

func TestTheTimelineShowsTheCountThatADividedLimitGoesOnFrom(t *testing.T) {
	t.Parallel()
	const two = `constraints:
- {id: cap, tools: [pay], limit: {sum: args.amount, max: 90%[1]s}}
- {id: wider, tools: [pay], limit: {sum: args.amount, max: 500%[1]s}}`
	for _, tc := range []struct{ agent, header, per, want string }{
		{"shop", shop, "", "cap=5; cap=55; cap=75; cap=85 wider=85; ; cap=55; cap=66 wider=66; cap=56 wider=56"},
		{"*", "agent: '*'\n", "", "cap=5; cap=55; cap=75; cap=85 wider=85; ; cap=55; cap=66 wider=66; cap=56 wider=56"},
		{"shop", shop, ", per: 'args.amount == 5'", "cap=5; cap=50; cap=70; cap=80 wider=80; ; cap=50; cap=61 wider=61; cap=51 wider=51"},
	} {
		r := serve(t, shop)
		apply(capped(tc.agent, "cap", tc.per), r)
		r.want(allow, pay("s", 5))
		r.want(allow, pay("s", 50))
		before := r.want(allow, pay("s", 20))
		apply(tc.header+fmt.Sprintf(two, tc.per), r)
		after := r.want(allow, pay("s", 10))
		r.want(deny, pay("s", 11))
		must(r.Report(r.ctx, outcome("s", before.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
		r.want(allow, pay("s", 1))
		must(r.Report(r.ctx, outcome("s", after.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))

		var got []string
		request := &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s", PageSize: 3}
		for more := true; more; more = request.PageToken != "" {
			page := must(r.ListSessionEvents(r.ctx, request))
			for _, e := range page.Events {
				var counts []string
				for _, s := range e.Spending {
					counts = append(counts, s.ConstraintId+"="+s.Amount)
				}
				got = append(got, strings.Join(counts, " "))
			}
			request.PageToken = page.NextPageToken
		}
		if strings.Join(got, "; ") != tc.want {
			t.Errorf("%s%s: got %s", tc.agent, tc.per, strings.Join(got, "; "))
		}
	}
}

// A waitingJudge passes each call once it is told to.
type waitingJudge struct{ asked, answer chan struct{} }

func (j waitingJudge) Ask(_ context.Context, q question.Question) []*v1.Judgement {
	j.asked <- struct{}{}
	<-j.answer
	return judgetest.Each(q, func(question.Constraint) *v1.Judgement { return &v1.Judgement{Ruling: v1.Ruling_RULING_COMPLIES} })
}

func TestACallThatOutlastsTheChangeCountsInTheNewWindow(t *testing.T) {
	t.Parallel()
	j := waitingJudge{make(chan struct{}), make(chan struct{})}
	r := start(t, pgtest.URL(t), func(c *server.Config) { c.Judge = j })
	apply(shop+"constraints: [{id: cap, tools: [pay], limit: {sum: args.amount, max: 100}}, {id: fair, judge: Be fair.}]", r)
	decided := make(chan error)
	go func() { decided <- errOf(r.Evaluate(r.ctx, pay("slow", 70))) }()
	<-j.asked
	apply(capped("shop", "cap", ", window: 1h"), r)
	close(j.answer)
	check(<-decided)
	r.want(deny, pay("new", 31))
	r.want(allow, pay("new", 30))
}

func TestARetryAcrossARevisionSpendsOnceAndIsRefundedOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	one, two := start(t, url), start(t, url)
	apply(capped("shop", "cap", ", window: 1h"), one, two)
	request := pay("s", 60)
	request.RequestId = "r"
	first := one.want(allow, request)
	apply(capped("shop", "cap", ", window: 1h")+"prompt: Changed.", one, two)
	again := two.want(allow, request)
	if !again.Replayed || again.PolicyRevision != 2 || again.AuditId == first.AuditId || one.want(allow, request).AuditId != again.AuditId {
		t.Errorf("got %v", again)
	}
	one.want(deny, pay("other", 41))
	must(one.Report(one.ctx, outcome("s", again.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
	must(two.Report(two.ctx, outcome("s", first.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED)))
	one.want(deny, pay("other", 101))
	one.want(allow, pay("other", 100))
	if changed, _ := one.backtest(capped("shop", "cap", ", window: 1h"), &v1.BacktestRequest{}); len(changed) > 0 {
		t.Errorf("a backtest of the same policy changes %v", changed)
	}
}

func TestABacktestCountsWhatItCannotDecideAgain(t *testing.T) {
	t.Parallel()
	windowed := capped("shop", "cap", ", window: 1h")
	for name, hide := range map[string]func(*replica){
		"erased": func(r *replica) {
			r.erase("u-gone", true)
			r.want(deny, callBy("u-1", "first", "look", ""))
		},
		"pruned": func(r *replica) { r.prune(time.Now()) },
	} {
		r := serve(t, windowed)
		r.want(allow, payBy("u-gone", "first", 80))
		hide(r)
		r.want(deny, payBy("u-1", "second", 30))
		r.want(allow, payBy("u-1", "second", 20))
		if changed, _ := r.backtest(windowed, &v1.BacktestRequest{}); len(changed) > 0 {
			t.Errorf("%s: the same policy changes %v", name, changed)
		}
		if _, s := r.backtest(strings.Replace(windowed, "100", "90", 1), &v1.BacktestRequest{}); s.Tightened != 1 || s.Loosened != 0 {
			t.Errorf("%s: a lower limit gives %v", name, s)
		}
	}

	r := serve(t, shop, "{agent: other, tools: [{name: pay}]}", capped("*", "cap", ", window: 1h"))
	byOther := pay("", 80)
	byOther.History.Agent = "other"
	r.want(allow, byOther)
	r.want(deny, pay("", 30))
	if changed, _ := r.backtest(shop, &v1.BacktestRequest{}); len(changed) > 0 {
		t.Errorf("beside another agent, the same policy changes %v", changed)
	}
}
