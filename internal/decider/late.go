package decider

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/store"
)

// Constraints in test mode may take only so much of the judge from those that are enforced.
const (
	lateRunning = 4
	lateWaiting = 256
)

// A lateJudge bounds the questions that replies did not wait for.
type lateJudge struct {
	running, waiting admission.Gate
	ctx              context.Context
	cancel           context.CancelFunc
	work             sync.WaitGroup
}

func newLateJudge() *lateJudge {
	l := &lateJudge{running: make(admission.Gate, lateRunning), waiting: make(admission.Gate, lateWaiting)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// judgeLater adds the rulings to a decision's record, and does not wait for them. late may be nil.
func (d *Decider) judgeLater(late *engine.Late, agent string, decision uuid.UUID, testVerdict v1.Verdict) {
	if late == nil {
		return
	}
	d.late.work.Go(func() {
		d.fetchLate(late.Needs)
		w := &store.Write{ID: audit.NewID(time.Now()), Agent: agent, Subject: decision, Late: late.Finish(), Passed: testVerdict == v1.Verdict_VERDICT_ALLOW}
		if err := d.commit(context.Background(), Caller{}, w, nil); err != nil {
			d.Log.Error("a judgement in test mode was not recorded", "audit_id", decision, "error", err)
		}
	})
}

// fetchLate cannot fail, since only the judge is asked.
func (d *Decider) fetchLate(needs []engine.Need) {
	l := d.late
	if !l.waiting.TryEnter() {
		_ = fetch.Sources{Judge: fetch.AbsentJudge("too many questions in test mode were waiting")}.Fetch(l.ctx, needs)
		return
	}
	defer l.waiting.Leave()
	l.running <- struct{}{}
	defer l.running.Leave()
	ctx, cancel := context.WithTimeout(l.ctx, d.JudgeTimeout)
	defer cancel()
	_ = fetch.Sources{Judge: d.Judge}.Fetch(ctx, needs)
}

// Stop gives the judge a moment, and records the questions that are left as unanswered.
func (d *Decider) Stop() {
	defer d.late.cancel()
	defer time.AfterFunc(2*time.Second, d.late.cancel).Stop()
	d.late.work.Wait()
}
