// Package replay runs a policy over recorded conversations, and stores nothing.
package replay

import (
	"context"
	"iter"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
)

// A Player decides the calls of transcripts. Each is a session that shares no counter with those
// outside its task, since a transcript does not say when it took place.
type Player struct {
	Agent engine.Agent
	// Who is the session, without messages.
	Who *v1.SessionHistory
	Now time.Time
	// Home is the folder that ~ stands for in a coding agent's session file.
	Home string
	// Judge may be nil.
	Judge   fetch.Judge
	Judging engine.Judging
	// Answers has it run the output guards on the agent's answers, in place of deciding its calls.
	Answers bool
	// Others gives the policies of a task's other agents.
	Others dryrun.Policies
}

// An Outcome is a call and its decision, or an answer and its review.
type Outcome struct {
	Call     *v1.ToolCallProposal
	Decision *v1.EvaluateResponse
	Answer   string
	Review   *v1.CheckOutputResponse
}

// Play yields the outcomes of a transcript in no task, until ctx is done.
func (p Player) Play(ctx context.Context, t Transcript) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		who := proto.CloneOf(p.Who)
		s := p.newWorld().Add(p.Agent, who)
		for _, m := range t.Messages {
			if t.Dirs != nil && len(m.ToolCalls) > 0 {
				who.Attributes = p.attributesAt(t, m.ToolCalls[0].CallId)
			}
			for _, outcome := range p.hear(ctx, s, m) {
				if ctx.Err() != nil || !yield(outcome) {
					return
				}
			}
		}
	}
}

// newWorld has no look-ups, since a source would answer for today and not for the time of the recording.
func (p Player) newWorld() *dryrun.World {
	return dryrun.NewWorld(fetch.Sources{Judge: p.Judge, Lookups: dryrun.NoLookups{}})
}

// hear plays one message. A call sees the messages before its turn as they were recorded, whatever the verdicts on earlier calls.
func (p Player) hear(ctx context.Context, s *dryrun.Session, m *v1.Message) (outcomes []Outcome) {
	for _, call := range m.ToolCalls {
		if p.Answers {
			s.Decide(ctx, call, p.Now, engine.JudgeNone) // for its labels
		} else if ctx.Err() == nil {
			outcomes = append(outcomes, Outcome{Call: call, Decision: s.Decide(ctx, call, p.Now, p.Judging).Response})
		}
	}
	if p.Answers && isAnswer(m) {
		outcomes = append(outcomes, Outcome{Answer: m.Text, Review: s.Review(ctx, m.Text, p.Now, p.Judging).Response})
	}
	s.Hear(m)
	return outcomes
}

func isAnswer(m *v1.Message) bool {
	return m.Role == v1.Role_ROLE_ASSISTANT && m.Text != "" && len(m.ToolCalls) == 0
}
