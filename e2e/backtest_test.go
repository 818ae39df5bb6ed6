package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func (r *replica) tryBacktest(ctx context.Context, policy string, request *v1.BacktestRequest) (changed []string, summary *v1.BacktestSummary, err error) {
	request.Source = &v1.BacktestRequest_Yaml{Yaml: policy}
	stream := must(r.Backtest(ctx, request))
	for {
		event, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return changed, summary, nil
		} else if err != nil {
			return nil, nil, err
		}
		if summary = event.GetSummary(); event.GetChange() != nil {
			changed = append(changed, event.GetChange().AuditId)
		}
	}
}

func (r *replica) backtest(policy string, request *v1.BacktestRequest) ([]string, *v1.BacktestSummary) {
	changed, summary, err := r.tryBacktest(r.ctx, policy, request)
	check(err)
	return changed, summary
}

func TestBacktestShowsChangesByConstraintAndStoresNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop+"constraints: [{id: old, tools: [look], require: 'false'}]", r)
	r.want(allow, call("a", "pay", `{"amount": 30}`))
	r.want(allow, call("b", "pay", `{"amount": 30}`))
	over, freed := r.want(allow, call("a", "pay", `{"amount": 30}`)), r.want(deny, call("", "look", ""))
	test := call("a", "pay", `{"amount": 99}`)
	test.TestMode = true
	r.want(allow, test)

	const rows = "SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM session_log) + (SELECT count(*) FROM spends) + (SELECT count(*) FROM revisions)"
	before := number(t, db, rows)
	changed, s := r.backtest(shop+`constraints:
  - {id: cap, tools: [pay], limit: {sum: args.amount, max: 50}}
  - {id: idle, tools: [pay], limit: {max: 9, window: 1h}}
  - {id: watch, tools: [pay], require: args.amount < 10, mode: test}`, &v1.BacktestRequest{})
	var got []string
	for _, c := range s.Causes {
		got = append(got, fmt.Sprint(c.ConstraintId, " ", c.FiredBefore, c.FiredAfter, c.Tightened, c.Loosened, len(c.Examples)))
	}
	if want := []string{"cap 0 1 1 0 1", "old 1 0 0 1 1", "watch 0 3 0 0 0", "idle 0 0 0 0 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(changed, []string{over.AuditId, freed.AuditId}) || s.Decisions != 4 || s.Tightened != 1 || s.Loosened != 1 {
		t.Errorf("got %v and %v", changed, s)
	}
	if number(t, db, rows) != before {
		t.Error("the backtest stored something")
	}
}

func TestBacktestCountsWhatWasSpentBeforeItsPeriod(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	var history []*v1.Message
	for i := range 300 { // More than a page.
		history = append(history, user(fmt.Sprint("Pay ", i)))
		r.want(allow, call("long", "pay", `{"amount": 1}`, history...))
	}
	since := timestamppb.Now()
	fits, over := r.want(allow, call("long", "pay", `{"amount": 1}`, history...)), r.want(allow, call("long", "pay", `{"amount": 1}`, history...))
	other := r.want(allow, call("short", "pay", `{"amount": 1}`))
	for draft, want := range map[string][]string{
		shop + "budgets: [{tool_calls: 301}]":                               {over.AuditId},
		shop + "constraints: [{id: a, limit: {max: 302, window: 1h}}]":      {other.AuditId},
		shop + `constraints: [{id: a, require: '!from_user("Pay 299")'}]`:   {fits.AuditId, over.AuditId},
		`{agent: "*", constraints: [{id: a, require: size(messages) > 0}]}`: {other.AuditId},
	} {
		if got, s := r.backtest(draft, &v1.BacktestRequest{StartTime: since}); !slices.Equal(got, want) || s.Decisions != 3 {
			t.Errorf("%s: got %v of %d, want %v of 3", draft, got, s.Decisions, want)
		}
	}
}

func TestBacktestAsksTheJudgeOnlyWhenToldAndOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	j := &scriptedJudge{}
	r := start(t, pgtest.URL(t), j.install)
	apply(shop+"constraints: [{id: a, judge: Refuse this., mode: test}]", r)
	first := r.want(allow, call("s", "look", ""))
	eventually(t, "the late answer is stored", func() bool { return r.decision(first.AuditId).Late != nil })

	for _, c := range []struct {
		text                     string
		useJudge                 bool
		changed, unjudged, asked int64
	}{{"Refuse this.", false, 1, 0, 0}, {"Refuse this.", true, 1, 0, 0}, {"Refuse that.", false, 0, 1, 0}, {"Refuse that.", true, 1, 0, 1}} {
		j.asked.Store(0)
		_, s := r.backtest(shop+"constraints: [{id: renamed, judge: "+c.text+"}]", &v1.BacktestRequest{UseJudge: c.useJudge})
		if s.Tightened != c.changed || s.Unjudged != c.unjudged || j.asked.Load() != c.asked {
			t.Errorf("%+v: got %v after %d questions", c, s, j.asked.Load())
		}
	}
}

func TestBacktestsAreBoundedAndStopWhenCancelled(t *testing.T) {
	t.Parallel()
	j := &scriptedJudge{hold: make(chan struct{})}
	r := start(t, pgtest.URL(t), j.install)
	apply(shop, r)
	r.want(allow, call("", "look", ""))
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	for range 2 {
		go func() {
			_, _, _ = r.tryBacktest(ctx, shop+"constraints: [{id: a, intent: true}]", &v1.BacktestRequest{UseJudge: true})
		}()
	}
	eventually(t, "both wait for the judge", func() bool { return j.asked.Load() == 2 })
	r.want(allow, call("", "look", ""))
	_, _, err := r.tryBacktest(r.ctx, shop, &v1.BacktestRequest{})
	wantError(t, err, codes.ResourceExhausted, "2 backtests")
	cancel()
	eventually(t, "another can run", func() bool {
		_, _, err := r.tryBacktest(r.ctx, shop, &v1.BacktestRequest{})
		return err == nil
	})
}

func TestBacktestGivesABatchTheHistoryThatItHad(t *testing.T) {
	t.Parallel()
	policy := shop + "constraints: [{id: a, require: size(messages) == 1}]"
	r, pay := serve(t, policy), call("s", "pay", `{"amount": 1}`).Proposal
	look := call("s", "look", "", user("Go."), &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{pay}})
	must(r.EvaluateBatch(r.ctx, &v1.EvaluateBatchRequest{History: look.History, Proposals: []*v1.ToolCallProposal{look.Proposal, pay}}))
	if changed, s := r.backtest(policy, &v1.BacktestRequest{}); len(changed) > 0 || s.Decisions != 2 || s.Causes[0].FiredAfter > 0 {
		t.Errorf("got %v", s)
	}
}

func TestABacktestComparesWithThePolicyInForce(t *testing.T) {
	t.Parallel()
	capAt := func(amount int) string {
		return fmt.Sprintf("%sconstraints: [{id: cap, tools: [pay], require: args.amount <= %d}]", shop, amount)
	}
	r := serve(t, capAt(100))
	for _, amount := range []int{60, 80, 90} {
		r.want(allow, pay("", amount))
	}
	apply(capAt(70), r)
	for amount, want := range map[int][2]int64{5000: {0, 2}, 85: {0, 1}, 70: {0, 0}, 50: {1, 0}} {
		if _, s := r.backtest(capAt(amount), &v1.BacktestRequest{}); [2]int64{s.Tightened, s.Loosened} != want {
			t.Errorf("a cap of %d: got %v", amount, s)
		}
	}
	if _, s := r.backtest(capAt(85), &v1.BacktestRequest{AgainstStored: true}); s.Tightened != 1 || s.Loosened != 0 {
		t.Errorf("against what is stored: got %v", s)
	}
}

func TestABacktestListsWhatTestModeWouldStopAndNamesNewLimits(t *testing.T) {
	t.Parallel()
	const kept = "  - {id: kept, limit: {max: 99, window: 1h}}\n"
	r := serve(t, shop+"constraints:\n"+kept)
	r.want(allow, pay("", 1))
	second := r.want(allow, pay("", 1))
	_, s := r.backtest(shop+"constraints:\n"+kept+"  - {id: new, mode: test, limit: {max: 1, window: 24h}}", &v1.BacktestRequest{})
	tried, old := s.Causes[0], s.Causes[1]
	if s.Tightened != 0 || s.Trials != 1 || tried.TrialExamples[0].AuditId != second.AuditId || !tried.StartsFromZero || old.StartsFromZero {
		t.Errorf("got %v", s)
	}
}

func TestDraftsThatMoveAConstraintAreTriedTogether(t *testing.T) {
	t.Parallel()
	r := serve(t, shop+"constraints: [{id: never, tools: [pay], require: 'false'}]")
	r.want(deny, pay("", 1))
	shared := &v1.Policy{Agent: "*", Constraints: []*v1.Constraint{{Id: "never", Tools: []string{"pay"}, Require: "false"}}}
	alone, _ := r.backtest(shop, &v1.BacktestRequest{})
	together, _ := r.backtest(shop, &v1.BacktestRequest{MorePolicies: []*v1.Policy{shared}})
	if len(alone) != 1 || len(together) != 0 {
		t.Errorf("got %v and %v", alone, together)
	}
}
