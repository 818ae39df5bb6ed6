package engine

import (
	"context"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Windows are the counters of limits with a window, for a run that stores nothing.
type Windows interface {
	Usage(c session.Claim, now time.Time) session.Usage
	Spend(c session.Claim, now time.Time)
}

// Settle decides a call against state that is all in memory, and applies the decision to it.
// state may be nil, and so may j.
func (c *Call) Settle(ctx context.Context, j Judge, state *session.State, windows Windows) *Decision {
	for {
		d := c.Decide(state)
		for _, claim := range d.Unread {
			c.SetUsage(claim, windows.Usage(claim, c.Now))
		}
		switch {
		case len(d.Unread) > 0:
		case len(d.Questions) > 0:
			c.Ask(ctx, j, d.Questions)
		default:
			d.Apply(state, windows, c.Now)
			return d
		}
	}
}

// Apply gives a decision its effect on state that is in memory.
func (d *Decision) Apply(state *session.State, windows Windows, now time.Time) {
	for _, claim := range d.Claims {
		windows.Spend(claim, now)
	}
	if d.Change != nil {
		state.Apply(d.Change.Entry)
	}
}

// A Rehearsal plays one session by itself, and stores nothing.
type Rehearsal struct {
	// Judge may be nil.
	Judge Judge

	conversation *Conversation
	state        session.State
	windows      session.Windows
	calls        int
}

// Rehearse starts a session with no messages. who must have a session ID.
func (a Agent) Rehearse(who *v1.SessionHistory, j Judge) *Rehearsal {
	return &Rehearsal{Judge: j, conversation: a.Converse(who, transcript.NewHistory(nil))}
}

// Hear adds messages to the conversation.
func (r *Rehearsal) Hear(messages ...*v1.Message) { r.conversation.history.Append(messages...) }

// Decide decides a call as if it were live. Nobody is there to approve one that asks.
func (r *Rehearsal) Decide(ctx context.Context, proposal *v1.ToolCallProposal, now time.Time, judging Judging) *Decision {
	r.calls++
	call := r.conversation.Propose(Request{Proposal: proposal, Now: now, AuditID: strconv.Itoa(r.calls), Judging: judging})
	return call.Settle(ctx, r.Judge, &r.state, &r.windows)
}

// Review runs the output guards on an answer.
func (r *Rehearsal) Review(ctx context.Context, answer string, now time.Time, judging Judging) *Review {
	return r.conversation.Review(Answer{Text: answer, Now: now, Judging: judging}, &r.state).Finish(ctx, r.Judge)
}
