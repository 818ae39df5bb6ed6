package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

func (s decisionService) CheckOutput(ctx context.Context, r *v1.CheckOutputRequest) (*v1.CheckOutputResponse, error) {
	c, who := callerOf(ctx), r.History
	if err := c.reach("history.agent", who.GetAgent()); err != nil {
		return nil, err
	}
	var messages []*v1.Message
	var agent engine.Agent
	share := s.shares.of(c, who.Agent)
	err := share.compute(ctx, func() (err error) {
		messages, agent, err = s.admit(c, who, r.Tool)
		return err
	})
	if err != nil {
		return nil, err
	}
	if last := len(messages) - 1; last >= 0 && messages[last].Role == v1.Role_ROLE_ASSISTANT && messages[last].Text == r.Text && messages[last].ToolCalls == nil {
		messages = messages[:last]
	}
	w := store.Write{Agent: who.Agent, SessionID: who.SessionId, History: store.NewHistory(messages)}
	if who.SessionId != "" {
		w.Session = s.store.Session(who.Agent, who.SessionId)
		defer w.Session.Release()
	}

	answer := engine.Answer{Text: r.Text, ResultOf: r.Tool, Now: clock(nil), Judging: engine.JudgeEnforced}
	if r.TestMode {
		answer.Judging = engine.JudgeAll
	}
	conversation := agent.Converse(who, transcript.NewHistory(messages))
	var reviewing *engine.Reviewing
	var reading session.Reading
	if err := s.holding(ctx, w.Session, true, func(state *session.State) error {
		return share.compute(ctx, func() error {
			reviewing = conversation.Review(answer, state)
			if state != nil && !r.TestMode {
				reading = conversation.Read(answer, state)
			}
			return nil
		})
	}); err != nil {
		return nil, err
	}
	judging, cancel := context.WithTimeout(ctx, s.config.JudgeTimeout)
	defer cancel()
	review := reviewing.Finish(judging, share.judge)

	w.Decision = recordOfOutput(r, review, answer.Now)
	w.Decision.KeyId, w.Decision.SharedPolicyRevision = c.Id, agent.SharedRevision
	commit := func(state *session.State) error {
		now := clock(state)
		w.ID = audit.NewID(now)
		if state != nil {
			w.Change = state.Read(who, reading, now)
		}
		w.Decision.AuditId, w.Decision.Response.AuditId, w.Decision.CreateTime = w.ID.String(), w.ID.String(), timestamppb.New(audit.TimeOf(w.ID))
		return s.commit(ctx, w)
	}
	for err = s.holding(ctx, w.Session, false, commit); errors.Is(err, store.ErrStale); {
		err = s.holding(ctx, w.Session, true, commit)
	}
	if err != nil {
		return nil, err
	}
	if review.Late != nil {
		s.late.ask(review.Late, store.Write{Agent: who.Agent, Subject: w.ID, Passed: review.Response.TestVerdict == v1.Verdict_VERDICT_ALLOW})
	}
	review.Response.AuditId = w.Decision.AuditId
	return review.Response, nil
}

func recordOfOutput(r *v1.CheckOutputRequest, review *engine.Review, now time.Time) *v1.Decision {
	reply := review.Response
	d := &v1.Decision{
		Now: timestamppb.New(now), History: r.History, Tool: r.Tool, TestMode: r.TestMode, Judgements: review.Judgements, Output: &v1.CheckedOutput{Text: r.Text},
		Response: &v1.EvaluateResponse{
			Verdict: reply.Verdict, TestVerdict: reply.TestVerdict, Reason: reply.Reason, Findings: reply.Findings, Feedback: reply.Feedback, PolicyRevision: reply.PolicyRevision,
		},
	}
	if reply.Text != r.Text {
		d.Output.Shown = &reply.Text
	}
	return d
}

// holding calls do with the state of a session, which it first brings up to date if sync is set.
// Without a session the state is nil.
func (s *Server) holding(ctx context.Context, sess *store.Session, sync bool, do func(*session.State) error) error {
	if sess == nil {
		return do(nil)
	}
	if err := s.lock(ctx, sess); err != nil {
		return err
	}
	defer sess.Unlock()
	if sync {
		if err := sess.Sync(ctx); err != nil {
			return err
		}
	}
	return do(sess.State())
}
