package decider

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// CheckOutput runs the output guards on an answer, or on a tool's result.
func (d *Decider) CheckOutput(ctx context.Context, c Caller, r *v1.CheckOutputRequest) (*v1.CheckOutputResponse, error) {
	who := r.History
	sessions := d.open(session.NameOf(who))
	defer sessions.release()
	h, err := d.readHistory(ctx, c, sessions, who, r.Tool)
	if err != nil {
		return nil, err
	}
	agent, err := c.Policies.Agent(who.Agent)
	if err != nil {
		return nil, err
	}
	isWhole := !endsWithAnswer(h.Messages, r.Text)
	if !isWhole {
		h.History = h.WithoutLast()
	}
	answer := engine.Answer{Text: r.Text, ResultOf: r.Tool, ToAgent: r.ToAgent, Now: clock(nil), Judging: engine.JudgeEnforced}
	if r.TestMode {
		answer.Judging = engine.JudgeAll
	}
	past := transcript.NewHistory(h.Messages)
	conversation := agent.Converse(who, past)
	proposed := conversation.ProposeAnswer(answer)

	var review *engine.Review
	var w *store.Write
	decide := func(t *engine.Task) (plan, error) {
		review = proposed.Review(t)
		if len(review.Needs) > 0 {
			return plan{needs: review.Needs}, nil
		}
		now := clock(t)
		w = &store.Write{ID: audit.NewID(now), Agent: who.Agent, SessionID: who.SessionId, History: h.History}
		review.Response.AuditId = w.ID.String()
		w.Decision = recordOfOutput(r, review, answer.Now)
		w.Decision.CreateTime, w.Decision.KeyId, w.Decision.SharedPolicyRevision = timestamppb.New(audit.TimeOf(w.ID)), c.KeyID, agent.SharedRevision
		describeSession(w.Decision, t)
		if t != nil && !r.TestMode {
			w.Change = conversation.Read(answer, review.Response.Text, t, now)
		}
		if w.Change != nil {
			w.Change.Deny(w.ID.String(), review.Denials)
		}
		if len(h.Messages) == 0 {
			return plan{write: w}, nil
		}
		return plan{write: w, shown: past}, nil
	}
	err = d.run(ctx, &request{
		Caller: c, sessions: sessions, entry: c.arrives(who, true), history: h.History, loadFirst: r.TestMode, decide: decide, forget: proposed.Forget, sources: d.sources(c, r.TestMode),
	})
	if err != nil {
		return nil, err
	}
	if w.Change != nil && isWhole {
		review.Response.HistoryId = h.id()
	}
	d.judgeLater(review.Late, who.Agent, w.ID, review.Response.TestVerdict)
	return review.Response, nil
}

// endsWithAnswer reports whether the history has the answer itself, which is then left out.
func endsWithAnswer(messages []*v1.Message, text string) bool {
	if len(messages) == 0 {
		return false
	}
	last := messages[len(messages)-1]
	return last.Role == v1.Role_ROLE_ASSISTANT && last.Text == text && last.ToolCalls == nil
}

func recordOfOutput(r *v1.CheckOutputRequest, review *engine.Review, now time.Time) *v1.Decision {
	reply := review.Response
	d := &v1.Decision{
		AuditId: reply.AuditId, Now: timestamppb.New(now), History: r.History, Tool: r.Tool, TestMode: r.TestMode,
		Judgements: review.Judgements, UnusedJudgements: review.Unused, AllowedCalls: review.AllowedCalls, Output: &v1.CheckedOutput{Text: r.Text, ToAgent: r.ToAgent},
		Data: review.Outside.Data, Lookups: review.Outside.Lookups,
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
