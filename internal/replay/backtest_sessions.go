package replay

import (
	"context"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A playedSession is one as the draft would have left it.
type playedSession struct {
	// name is zero until a step has told it.
	name   session.Name
	state  session.State
	memory engine.Memory
}

// A scene is what one step is played in. It is zero for a step with no session.
type scene struct {
	own     *playedSession
	task    *engine.Task
	sources fetch.Sources
	// played has the task's members whose states are the backtest's own.
	played []*session.Member
}

func (s scene) isErased() bool {
	return s.own != nil && (s.task.Erased || s.own.state.Totals.GetEndState() == v1.EndState_END_STATE_ERASED)
}

// apply takes the history that the step showed, or nil.
func (s scene) apply(change *session.Change, history *transcript.History) {
	if history != nil && len(history.Messages) == 0 {
		history = nil
	}
	for _, m := range s.played {
		if entry := s.task.RoomFor(m, change); entry != nil {
			m.State.Apply(entry)
		}
	}
	s.own.state.Apply(change.Entry)
	s.own.memory.Follow(&s.own.state, change.Entry, history)
}

// sceneOf gives a step the sessions that the draft governs as they have been played, and the rest of its task as it really went.
func (r *run) sceneOf(ctx context.Context, step session.Step) (s scene, err error) {
	if step.Session == "" {
		return s, nil
	}
	s.own = r.session(step)
	stored := step.Decision.GetDecision()
	if inTask := stored.GetInTask() || step.Event.GetInTask(); !inTask || s.own.name.ID == "" {
		own := func(session.Name) *engine.Memory { return &s.own.memory }
		s.task = &engine.Task{Task: session.Alone(s.own.name, &s.own.state), Agent: r.agent, Memory: own}
		return s, nil
	}
	task, err := r.taskOf(ctx, s.own.name)
	if err != nil {
		return s, err
	}
	task.played[s.own.name] = s.own
	s.task, s.sources.Showings = task.at(s.own.name, stored.GetHistory(), step.Time, r.agent), task.showings
	memories := map[session.Name]*engine.Memory{}
	for _, m := range s.task.Members {
		played := task.played[m.Name]
		if played == nil {
			played = r.byName[m.Name]
		}
		if played == s.own || played != nil && !step.Earlier { // An earlier step comes out of order.
			m.State, memories[m.Name] = &played.state, &played.memory
			s.played = append(s.played, m)
		}
	}
	s.task.Memory = func(name session.Name) *engine.Memory {
		if memory := memories[name]; memory != nil {
			return memory
		}
		return task.memory(name)
	}
	r.dropIfOver(task, step)
	return s, nil
}

func (r *run) session(step session.Step) *playedSession {
	played := r.sessions[step.Session]
	if played == nil {
		played = &playedSession{}
		r.sessions[step.Session] = played
		if r.recalls {
			played.memory.Keep(r.agent(step.Agent))
		}
	}
	if who := step.Decision.GetDecision().GetHistory(); who.GetSessionId() != "" {
		played.name = session.NameOf(who)
		r.byName[played.name] = played
	}
	if step.Last {
		delete(r.sessions, step.Session)
		delete(r.byName, played.name)
	}
	return played
}

func (r *run) taskOf(ctx context.Context, name session.Name) (*storedTask, error) {
	if task := r.tasks[name]; task != nil {
		return task, nil
	}
	task, err := readTask(ctx, r.Store, name)
	if err != nil {
		return nil, err
	}
	for _, member := range task.Names() {
		r.tasks[member] = task
	}
	return task, nil
}

// dropIfOver forgets a task once none of its members has a step to come.
func (r *run) dropIfOver(task *storedTask, step session.Step) {
	goesOn := func(member session.Name) bool {
		isScanned := r.Agents == nil || slices.Contains(r.Agents, member.Agent)
		return isScanned && task.Last(member).After(step.Time)
	}
	if !slices.ContainsFunc(task.Names(), goesOn) {
		for _, member := range task.Names() {
			delete(r.tasks, member)
		}
	}
}
