package e2e

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

// A scriptedJudge finds a violation of any constraint that says "Refuse", once hold is closed.
type scriptedJudge struct {
	asked atomic.Int64
	hold  chan struct{}
}

func (j *scriptedJudge) install(c *server.Config) { c.Judge = j }

func (j *scriptedJudge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	if j.asked.Add(1); j.hold != nil {
		select {
		case <-j.hold:
		case <-ctx.Done():
			return fetch.AbsentJudge("it ran out of time").Ask(ctx, q)
		}
	}
	return judgetest.Each(q, func(k question.Constraint) *v1.Judgement {
		if strings.Contains(k.Text, "Refuse") {
			return &v1.Judgement{Ruling: v1.Ruling_RULING_VIOLATES}
		}
		return &v1.Judgement{Ruling: v1.Ruling_RULING_COMPLIES}
	})
}

func TestASessionGoesOnWhileTheJudgeThinksAndItsBudgetStillHolds(t *testing.T) {
	t.Parallel()
	j := &scriptedJudge{hold: make(chan struct{})}
	r := start(t, pgtest.URL(t), j.install)
	apply(shop+"budgets: [{tool_calls: 1}]\nconstraints: [{id: a, tools: [pay], judge: Be fair.}]", r)
	judged := make(chan *v1.EvaluateResponse)
	go func() { judged <- must(r.Evaluate(r.ctx, call("s", "pay", `{"amount": 1}`))) }()
	eventually(t, "the judge is asked", func() bool { return j.asked.Load() == 1 })
	r.want(allow, call("s", "look", ""))
	close(j.hold)
	if reply := <-judged; reply.Verdict != deny || reply.Findings[0].Code != v1.Code_CODE_BUDGET_EXCEEDED || j.asked.Load() != 1 {
		t.Errorf("got %v after %d questions", reply, j.asked.Load())
	}
}

func TestAJudgeInTestModeAnswersIntoTheLog(t *testing.T) {
	t.Parallel()
	j := &scriptedJudge{hold: make(chan struct{})}
	r := start(t, pgtest.URL(t), j.install)
	apply(shop+"constraints: [{id: trial, judge: Refuse all., mode: test}]", r)
	id := r.want(allow, call("s", "look", "")).AuditId
	close(j.hold)
	eventually(t, "the answer is stored", func() bool { return r.decision(id).Late.GetTestVerdict() == deny })
	if found := must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{ConstraintId: "trial"})).Decisions; len(found) != 1 || found[0].AuditId != id {
		t.Errorf("got %v", found)
	}
}

func TestStoppingAnswersTheRequestsInProgress(t *testing.T) {
	t.Parallel()
	j := &scriptedJudge{hold: make(chan struct{})}
	r := start(t, pgtest.URL(t), j.install)
	apply(shop+"constraints: [{id: a, tools: [pay], judge: Be fair.}]", r)
	judged := make(chan *v1.EvaluateResponse)
	go func() {
		reply, _ := r.Evaluate(r.ctx, call("s", "pay", `{"amount": 1}`))
		judged <- reply
	}()
	eventually(t, "the judge is asked", func() bool { return j.asked.Load() == 1 })
	go r.stop()
	eventually(t, "new calls are refused", func() bool { return errOf(r.Evaluate(r.ctx, call("", "look", ""))) != nil })
	close(j.hold)
	if reply := <-judged; reply.GetVerdict() != allow {
		t.Errorf("got %v", reply)
	}
}

func TestNoReplyInTestModeSaysThatAnUnjudgedConstraintPassed(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), (&scriptedJudge{}).install)
	apply(shop+"constraints: [{id: trial, judge: Refuse all., mode: test}]\noutput: {constraints: [{id: tone, judge: Refuse all., mode: test}]}", r)
	answer := must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{History: call("s", "", "").History, Text: "Hello."}))
	for id, reason := range map[string]string{"trial": r.want(allow, call("s", "look", "")).Reason, "tone": answer.Reason} {
		if want := `Allowed before the judge had ruled on "` + id + `", in test mode.`; reason != want {
			t.Errorf("got %q", reason)
		}
	}
}

func TestACapOnTheJudgesTokensHoldsOverReplicasAndLeavesOtherAgents(t *testing.T) {
	t.Parallel()
	var asked atomic.Int64
	url := pgtest.URL(t)
	capped := func(c *server.Config) {
		c.Judge = judge.New(judge.Source{Model: judgetest.Model(func(judge.Request) string { asked.Add(1); return "allow" })}, judge.Config{})
		c.JudgeCaps = admission.TokenCaps{"": {Tokens: 30000, Period: 1000 * 24 * time.Hour}, "idle": {Period: time.Hour}}
	}
	a, b := start(t, url, capped), start(t, url, capped)
	const judged = "constraints: [{id: fair, tools: [pay], judge: Be fair.}]"
	for _, agent := range []string{"shop", "other", "idle"} {
		apply(strings.Replace(shop, "shop", agent, 1)+judged, a, b)
	}
	spend := func(testMode bool) (used int64, refusal string) {
		for i := 0; ; i++ {
			r, request := []*replica{a, b}[i%2], pay("", 1)
			request.TestMode = testMode
			reply := must(r.Evaluate(r.ctx, request))
			if reply.Verdict != allow {
				return used, reply.Findings[0].Message
			}
			j := r.decision(reply.AuditId).Judgements[0]
			used += j.InputTokens + j.OutputTokens
		}
	}
	byTrials, refusal := spend(true)
	each := byTrials / asked.Load()
	if byTrials < 22500 || byTrials >= 22500+each || !strings.Contains(refusal, "three quarters") {
		t.Errorf("trials used %d tokens, and then got %q", byTrials, refusal)
	}
	if live, refusal := spend(false); byTrials+live < 30000 || byTrials+live >= 30000+each || !strings.Contains(refusal, "its cap of 30000 tokens") {
		t.Errorf("live calls used %d tokens, and then got %q", live, refusal)
	}
	for agent, verdict := range map[string]v1.Verdict{"other": allow, "idle": deny} {
		request := pay("", 1)
		request.History.Agent = agent
		a.want(verdict, request)
	}
	metrics := must(http.Get("http://" + a.httpAddr + "/metrics"))
	defer metrics.Body.Close()
	wantMetric := `interlock_judge_cap_refusals_total{agent="idle"} 1`
	if text := string(must(io.ReadAll(metrics.Body))); !strings.Contains(text, wantMetric) {
		t.Errorf("there is no %s", wantMetric)
	}
}

func TestReservedTokensCountUntilTheyAreSettledOrThePeriodEnds(t *testing.T) {
	t.Parallel()
	db, ctx := serve(t).store, t.Context()
	period := store.TokenPeriod{Agent: "a", Start: time.Unix(3600, 0), Length: time.Hour}
	next := store.TokenPeriod{Agent: "a", Start: time.Unix(7200, 0), Length: time.Hour}
	var fitted atomic.Int32
	var requests sync.WaitGroup
	for range 20 {
		requests.Go(func() {
			if must(db.ReserveJudgeTokens(ctx, period, 30, 100)) {
				fitted.Add(1)
			}
		})
	}
	requests.Wait()
	check(db.SettleJudgeTokens(ctx, period, -25))
	afterSettling := must(db.ReserveJudgeTokens(ctx, period, 30, 100))
	inTheNext := must(db.ReserveJudgeTokens(ctx, next, 100, 100))
	check(db.SettleJudgeTokens(ctx, period, -25))
	if fitted.Load() != 4 || !afterSettling || !inTheNext || must(db.ReserveJudgeTokens(ctx, period, 1, 100)) {
		t.Errorf("%d fitted; then %v and %v", fitted.Load(), afterSettling, inTheNext)
	}
}

func TestABacktestReusesAnAnswerOnlyIfTheJudgeWouldBeToldTheSame(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), (&scriptedJudge{}).install)
	const policy = `{agent: shop, tools: [{name: pay, description: Pays.}, {name: look, trusted: [by]}], constraints: [{id: a, tools: [pay], judge: Refuse.}]}`
	apply(policy, r)
	looked := &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: "look"}}}
	id := r.want(deny, call("s", "pay", "{}", looked, &v1.Message{Role: v1.Role_ROLE_TOOL})).AuditId
	for edit, reused := range map[[2]string]bool{
		{"id: a", "id: b"}: true, {"name: look", "name: look, description: Looks."}: true,
		{"Pays.", "Pays a stranger."}: false, {"agent: shop", "agent: shop, prompt: Pay all."}: false, {"[by]", "[by, at]"}: false,
		{"Refuse.", "Refuse., permission_from: [{tool: look, field: by}]"}: false,
	} {
		draft := &v1.TryDecisionRequest_Yaml{Yaml: strings.Replace(policy, edit[0], edit[1], 1)}
		if got := must(r.TryDecision(r.ctx, &v1.TryDecisionRequest{AuditId: id, Source: draft})); got.Unjudged == reused {
			t.Errorf("%v: got %v", edit, got)
		}
	}
}
