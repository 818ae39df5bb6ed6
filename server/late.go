package server

import (
	"context"
	"sync"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/store"
)

// Constraints in test mode may take only so much of the judge from those that are enforced.
const (
	lateRunning = 4
	lateWaiting = 256
)

// A lateJudge answers the questions that replies did not wait for, and records the answers.
type lateJudge struct {
	server           *Server
	running, waiting chan struct{}
	ctx              context.Context
	cancel           context.CancelFunc
	work             sync.WaitGroup
}

func newLateJudge(s *Server) *lateJudge {
	l := &lateJudge{server: s, running: make(chan struct{}, lateRunning), waiting: make(chan struct{}, lateWaiting)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// lateQuestions puts the questions of one decision to a judge.
type lateQuestions func(context.Context, fetch.Judge) *v1.LateJudgements

// ask does not wait. w names the agent and the decision.
func (l *lateJudge) ask(questions lateQuestions, w store.Write) {
	l.work.Go(func() {
		w.Late, w.ID = l.answer(questions), audit.NewID(time.Now())
		if err := l.server.commit(context.Background(), w); err != nil {
			l.server.log.Error("a judgement in test mode was not recorded", "audit_id", w.Subject, "error", err)
		}
	})
}

func (l *lateJudge) answer(questions lateQuestions) *v1.LateJudgements {
	select {
	case l.waiting <- struct{}{}:
		defer func() { <-l.waiting }()
	default:
		return questions(l.ctx, absentJudge("too many questions in test mode were waiting"))
	}
	l.running <- struct{}{}
	defer func() { <-l.running }()
	ctx, cancel := context.WithTimeout(l.ctx, l.server.config.JudgeTimeout)
	defer cancel()
	return questions(ctx, l.server.config.Judge)
}

// stop gives the judge a moment, and records the questions that are left as unanswered.
func (l *lateJudge) stop() {
	defer l.cancel()
	defer time.AfterFunc(2*time.Second, l.cancel).Stop()
	l.work.Wait()
}

// An absentJudge says why there is no answer.
type absentJudge string

func (why absentJudge) Ask(_ context.Context, q judge.Question) *v1.Judgement {
	return &v1.Judgement{ConstraintId: q.Constraint.Id, Error: string(why)}
}
