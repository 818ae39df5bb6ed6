package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A Grouper gathers the transcripts of each task, which stand together in a file. The zero value has none.
type Grouper struct {
	open  []Transcript
	bytes int
	done  map[string]bool
}

// Add returns the task that a transcript shows to be complete, or nil. A transcript in no task is not kept.
func (g *Grouper) Add(t Transcript) (complete []Transcript, err error) {
	if len(g.open) > 0 && g.open[0].Session.TaskId != t.Session.GetTaskId() {
		complete = g.Flush()
	}
	if t.Session == nil {
		return complete, nil
	}
	for _, m := range t.Messages {
		g.bytes += proto.Size(m)
	}
	switch {
	case g.done[t.Session.TaskId]:
		return complete, fmt.Errorf("%s: the other transcripts of its task came earlier; put them together", t.ID)
	case g.bytes > session.MaxShownBytes:
		return complete, fmt.Errorf("%s: its task has more than %d MB of text", t.ID, session.MaxShownBytes>>20)
	}
	g.open = append(g.open, t)
	return complete, nil
}

// Flush returns the last task, or nil.
func (g *Grouper) Flush() (complete []Transcript) {
	complete, g.open, g.bytes = g.open, nil, 0
	if len(complete) > 0 {
		if g.done == nil {
			g.done = map[string]bool{}
		}
		g.done[complete[0].Session.TaskId] = true
	}
	return complete
}

// PlayTask returns the outcomes of each transcript of one task. Those with no parent are played in turn. A child
// is played just before its parent's result that is its answer, or else after its parent.
func (p Player) PlayTask(ctx context.Context, task []Transcript) ([][]Outcome, error) {
	run := taskRun{Player: p, world: p.newWorld(), task: task, outcomes: make([][]Outcome, len(task)), isPlayed: make([]bool, len(task))}
	isTaken := map[session.Name]bool{}
	for _, t := range task {
		if isTaken[p.nameOf(t)] {
			return nil, fmt.Errorf("%s: another transcript of its task has the same agent and session_id", t.ID)
		}
		isTaken[p.nameOf(t)] = true
	}
	for i, t := range task {
		if t.Session.Parent != nil {
			continue
		}
		if err := run.play(ctx, i); err != nil {
			return nil, err
		}
	}
	if i := slices.Index(run.isPlayed, false); i >= 0 {
		return nil, fmt.Errorf("%s: its parent is not among the transcripts of its task, or descends from it", task[i].ID)
	}
	return run.outcomes, nil
}

func (p Player) nameOf(t Transcript) session.Name {
	return session.Name{Agent: cmp.Or(t.Session.Agent, p.Who.Agent), ID: cmp.Or(t.Session.SessionId, t.ID)}
}

type taskRun struct {
	Player
	world    *dryrun.World
	task     []Transcript
	outcomes [][]Outcome
	isPlayed []bool
}

func (r *taskRun) play(ctx context.Context, i int) error {
	t, name := r.task[i], r.nameOf(r.task[i])
	r.isPlayed[i] = true
	s, err := r.open(t, name)
	if err != nil {
		return fmt.Errorf("%s: %w", t.ID, err)
	}
	var children []int
	for j, other := range r.task {
		if parent := other.Session.Parent; parent != nil && (session.Name{Agent: cmp.Or(parent.Agent, r.Who.Agent), ID: parent.SessionId}) == name {
			children = append(children, j)
		}
	}
	for _, m := range t.Messages {
		answers := func(child int) bool {
			return m.Role == v1.Role_ROLE_TOOL && !r.isPlayed[child] && provenance.Carries(m.Text, answerOf(r.task[child]))
		}
		if at := slices.IndexFunc(children, answers); at >= 0 {
			if err := r.play(ctx, children[at]); err != nil {
				return err
			}
		}
		r.outcomes[i] = append(r.outcomes[i], r.hear(ctx, s, m)...)
	}
	s.Answer(answerOf(t), r.Now)
	for _, child := range children {
		if !r.isPlayed[child] {
			err = errors.Join(err, r.play(ctx, child))
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (r *taskRun) open(t Transcript, name session.Name) (*dryrun.Session, error) {
	agent, who := r.Agent, proto.CloneOf(r.Who)
	if name.Agent != who.Agent {
		if agent.Own = r.Others(name.Agent); agent.Own == nil {
			return nil, fmt.Errorf("there is no policy for the agent %.128q", name.Agent)
		}
		who = &v1.SessionHistory{Principal: who.Principal} // The route and the scopes are of the agent that was chosen.
	}
	who.Agent, who.SessionId, who.TaskId = name.Agent, name.ID, t.Session.TaskId
	if parent := t.Session.Parent; parent != nil {
		who.Parent = &v1.SessionName{Agent: cmp.Or(parent.Agent, r.Who.Agent), SessionId: parent.SessionId}
	}
	return r.world.Open(agent, who, r.Now)
}

// answerOf returns the agent's last words, if the transcript ends with them.
func answerOf(t Transcript) string {
	if last := len(t.Messages) - 1; last >= 0 && isAnswer(t.Messages[last]) {
		return t.Messages[last].Text
	}
	return ""
}
