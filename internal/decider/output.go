package decider

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// CheckOutput runs the output guards on an answer, or on a tool's result.
func (d *Decider) CheckOutput(ctx context.Context, c Caller, r *v1.CheckOutputRequest) (*v1.CheckOutputResponse, error) {
	who := r.History
	var messages []*v1.Message
	var agent engine.Agent
	var refused error
	err := c.Share.Compute(ctx, func() { messages, agent, refused = d.readHistory(c, who, r.Tool) })
	if err := cmp.Or(err, refused); err != nil {
		return nil, err
	}
	messages = withoutAnswer(messages, r.Text)
	answer := engine.Answer{Text: r.Text, ResultOf: r.Tool, Now: clock(nil), Judging: engine.JudgeEnforced}
	if r.TestMode {
		answer.Judging = engine.JudgeAll
	}
	conversation := agent.Converse(who, transcript.NewHistory(messages))
	proposed := conversation.ProposeAnswer(answer)
	sessions := d.open(who.Agent, who.SessionId)
	defer sessions.release()

	var review *engine.Review
	w := &store.Write{Agent: who.Agent, SessionID: who.SessionId, Session: sessions.own(), History: store.NewHistory(messages)}
	decide := func() (plan, error) {
		state := sessions.state()
		review = proposed.Review(state)
		if len(review.Needs) > 0 {
			return plan{needs: review.Needs}, nil
		}
		now := clock(state)
		w.ID = audit.NewID(now)
		review.Response.AuditId = w.ID.String()
		w.Decision = recordOfOutput(r, review, answer.Now)
		w.Decision.CreateTime, w.Decision.KeyId, w.Decision.SharedPolicyRevision = timestamppb.New(audit.TimeOf(w.ID)), c.KeyID, agent.SharedRevision
		if state != nil && !r.TestMode {
			w.Change = state.Read(who, conversation.Read(answer, state), now)
			if review.Denials != nil {
				w.Change = cmp.Or(w.Change, state.Change(who, now))
				w.Change.Deny(w.ID.String(), review.Denials)
			}
		}
		return plan{write: w}, nil
	}
	err = d.run(ctx, &request{Caller: c, sessions: sessions, loadFirst: true, decide: decide, sources: d.sources(c, r.TestMode)})
	if err != nil {
		return nil, err
	}
	d.judgeLater(review.Late, who.Agent, w.ID, review.Response.TestVerdict)
	return review.Response, nil
}

// withoutAnswer leaves out the answer itself, if the history ends with it.
func withoutAnswer(messages []*v1.Message, text string) []*v1.Message {
	if len(messages) == 0 {
		return messages
	}
	last := messages[len(messages)-1]
	if last.Role == v1.Role_ROLE_ASSISTANT && last.Text == text && last.ToolCalls == nil {
		return messages[:len(messages)-1]
	}
	return messages
}

func recordOfOutput(r *v1.CheckOutputRequest, review *engine.Review, now time.Time) *v1.Decision {
	reply := review.Response
	d := &v1.Decision{
		AuditId: reply.AuditId, Now: timestamppb.New(now), History: r.History, Tool: r.Tool, TestMode: r.TestMode,
		Judgements: review.Judgements, UnusedJudgements: review.Unused, AllowedCalls: review.AllowedCalls, Output: &v1.CheckedOutput{Text: r.Text},
		Response: &v1.EvaluateResponse{
			AuditId: reply.AuditId, Verdict: reply.Verdict, TestVerdict: reply.TestVerdict, Reason: reply.Reason,
			Findings: reply.Findings, Feedback: reply.Feedback, PolicyRevision: reply.PolicyRevision,
		},
	}
	if reply.Text != r.Text {
		d.Output.Shown = &reply.Text
	}
	return d
}
