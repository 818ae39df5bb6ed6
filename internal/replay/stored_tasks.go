package replay

import (
	"context"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// A storedTask shows the engine a task as it stood at some time.
type storedTask struct {
	*store.StoredTask
	// played has the members that a backtest has played again, which it keeps after their last steps.
	played map[session.Name]*playedSession
}

func readTask(ctx context.Context, db *store.Store, name session.Name) (*storedTask, error) {
	stored, err := db.ReadTask(ctx, name)
	return &storedTask{StoredTask: stored, played: map[session.Name]*playedSession{}}, err
}

// at returns the task as one request met it. who is nil for a request with no history.
func (t *storedTask) at(name session.Name, who *v1.SessionHistory, when time.Time, agent func(string) engine.Agent) *engine.Task {
	task := t.At(name, when)
	if who.GetParent() != nil && task.Self.Parent == nil { // A request in test mode joined no task, and is a child all the same.
		task.Self.Parent = &session.Member{Name: session.NameOf(who.Parent), State: &session.State{}}
		task.Members = append(task.Members, task.Self.Parent)
	}
	return &engine.Task{Task: task, Agent: agent, Memory: t.memory}
}

func (t *storedTask) memory(name session.Name) *engine.Memory {
	sess := t.Session(name)
	if sess == nil {
		return &engine.Memory{}
	}
	return store.Parsed[engine.Memory](sess.Texts())
}

func (t *storedTask) showings(ctx context.Context, name session.Name, from, to int) ([]session.Showing, error) {
	return t.Session(name).Showings(ctx, from, to)
}

// Explain reads a stored decision under the policies that made it. The task's other members read by their current ones.
func Explain(ctx context.Context, db *store.Store, current *catalog.Snapshot, agent engine.Agent, d *v1.Decision) (*v1.Explanation, error) {
	var task *engine.Task
	var sources fetch.Sources
	if name := session.NameOf(d.History); d.InTask {
		stored, err := readTask(ctx, db, name)
		if err != nil {
			return nil, err
		}
		sources.Showings = stored.showings
		task = stored.at(name, d.History, d.CreateTime.AsTime(), func(other string) engine.Agent {
			if other == name.Agent {
				return agent
			}
			a, _ := current.Agent(other) // One that does not load trusts nothing.
			return a
		})
	}
	return fetch.Until(ctx, sources, func() (*v1.Explanation, []engine.Need) { return agent.Explain(d, task) })
}
