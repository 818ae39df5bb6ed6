package dryrun

import (
	"context"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A World is some sessions, which may form tasks, and the counters that they share.
type World struct {
	sources  fetch.Sources
	agents   map[string]engine.Agent
	states   map[session.Log]*session.State
	memories map[session.Name]*engine.Memory
	windows  session.Windows
	// requests counts all, and names each.
	requests int
}

// NewWorld returns an empty one. Its sources must not fail.
func NewWorld(sources fetch.Sources) *World {
	return &World{
		sources: sources, agents: map[string]engine.Agent{},
		states: map[session.Log]*session.State{}, memories: map[session.Name]*engine.Memory{},
	}
}

func (w *World) state(log session.Log) *session.State {
	if w.states[log] == nil {
		w.states[log] = &session.State{}
	}
	return w.states[log]
}

func (w *World) memory(name session.Name) *engine.Memory {
	if w.memories[name] == nil {
		w.memories[name] = &engine.Memory{}
	}
	return w.memories[name]
}

// A Session plays one conversation.
type Session struct {
	world        *World
	who          *v1.SessionHistory
	history      *transcript.History
	conversation *engine.Conversation
}

// NewSession starts one with no messages in a world of its own. who must have a session ID and no task, and j may be nil.
func NewSession(a engine.Agent, who *v1.SessionHistory, j fetch.Judge) *Session {
	return NewWorld(fetch.Sources{Judge: j}).Add(a, who)
}

// Add starts a session with no messages, and joins it to no task.
func (w *World) Add(a engine.Agent, who *v1.SessionHistory) *Session {
	w.agents[who.Agent] = a
	history := transcript.NewHistory(nil)
	return &Session{world: w, who: who, history: history, conversation: a.Converse(who, history)}
}

// Open starts a session with no messages, or says why it cannot join the task that it names. A parent must have been opened, with a task_id.
func (w *World) Open(a engine.Agent, who *v1.SessionHistory, now time.Time) (*Session, error) {
	s := w.Add(a, who)
	if who.TaskId != "" {
		w.memory(session.NameOf(who)).Keep(a) // Another member may need it.
	}
	e, err := session.Enter(w.state, session.Arrival{Who: who, Decides: true})
	if err != nil {
		return nil, err
	}
	s.apply(e, e.Self.State.Change(e.Who, now))
	return s, nil
}

// enter cannot be refused, since the session has been opened or names no task.
func (s *Session) enter() (*session.Entrance, *engine.Task) {
	w := s.world
	e, _ := session.Enter(w.state, session.Arrival{Who: s.who, Decides: true})
	return e, &engine.Task{Task: e.Task, Who: e.Who, Memory: w.memory, Agent: func(name string) engine.Agent { return w.agents[name] }}
}

// apply gives a change its effect. Its time is moved a little, as the server's clock would have moved.
func (s *Session) apply(e *session.Entrance, c *session.Change) {
	w := s.world
	w.requests++
	c.Entry.Time = timestamppb.New(e.Next(c.Entry.Time.AsTime()))
	for _, other := range e.Complete(c) {
		w.state(other.Log).Apply(other.Entry)
	}
	e.Self.State.Apply(c.Entry)
	w.memory(e.Self.Name).Follow(e.Self.State, c.Entry, s.history)
}

// Hear adds messages to the conversation.
func (s *Session) Hear(messages ...*v1.Message) { s.history.Append(messages...) }

// Decide decides a call as if it were live. Nobody is there to approve one that asks.
func (s *Session) Decide(ctx context.Context, proposal *v1.ToolCallProposal, now time.Time, judging engine.Judging) *engine.Decision {
	w := s.world
	e, t := s.enter()
	call := s.conversation.Propose(engine.Request{Proposal: proposal, Now: now, AuditID: strconv.Itoa(w.requests + 1), Judging: judging})
	d, _ := Decide(ctx, call, w.sources, t, &w.windows) // Nothing here is stored, so nothing can fail.
	for _, claim := range d.Claims {
		w.windows.Spend(claim, now)
	}
	if d.Change != nil {
		s.apply(e, d.Change)
		e.Self.State.KeepProposal(call.AuditID, proposal)
	}
	return d
}

// Review runs the output guards on an answer, and changes nothing.
func (s *Session) Review(ctx context.Context, text string, now time.Time, judging engine.Judging) *engine.Review {
	_, t := s.enter()
	review, _ := Review(ctx, s.conversation.ProposeAnswer(engine.Answer{Text: text, Now: now, Judging: judging}), s.world.sources, t)
	return review
}

// Answer has the task remember all that the session has heard, and what its agent then answered, as a live check of that would.
func (s *Session) Answer(text string, now time.Time) {
	e, t := s.enter()
	if c := s.conversation.Read(engine.Answer{Text: text}, text, t, now); c != nil {
		s.apply(e, c)
	}
}
