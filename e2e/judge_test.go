package e2e

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
)

// A scriptedJudge finds a violation of any constraint that says "Refuse", once hold is closed.
type scriptedJudge struct {
	asked atomic.Int64
	hold  chan struct{}
}

func (j *scriptedJudge) install(c *server.Config) { c.Judge = j }

func (j *scriptedJudge) Ask(ctx context.Context, q judge.Question) *v1.Judgement {
	if j.asked.Add(1); j.hold != nil {
		select {
		case <-j.hold:
		case <-ctx.Done():
			return &v1.Judgement{ConstraintId: q.Constraint.Id, Error: "it ran out of time"}
		}
	}
	if strings.Contains(q.Constraint.Judge, "Refuse") {
		return &v1.Judgement{ConstraintId: q.Constraint.Id, Ruling: v1.Ruling_RULING_VIOLATES}
	}
	return &v1.Judgement{ConstraintId: q.Constraint.Id, Ruling: v1.Ruling_RULING_COMPLIES}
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
