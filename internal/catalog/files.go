package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// ApplyFiles takes the policies that the operator gives a server at its start. It applies those that have been edited, so a
// restart undoes no change that was made through the API. Where one is refused, the stored policy stays in force, and the log and the metrics say so.
func (c *Catalog) ApplyFiles(ctx context.Context, files []File) error {
	edited, err := c.editedFiles(ctx, files)
	for err == nil && len(edited) > 0 {
		edited, err = c.applyAtStart(ctx, edited)
	}
	return err
}

// applyAtStart returns the files that are still to be applied, since others were refused.
func (c *Catalog) applyAtStart(ctx context.Context, files []File) (left []File, _ error) {
	outcomes, err := c.ApplyAll(ctx, Application{Files: files, atStart: true})
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Refusal != nil })
	// A constraint may have moved between "*" and another policy, and would then be in neither.
	holdsAll := slices.ContainsFunc(outcomes, func(o Outcome) bool { return o.Agent == engine.Everyone && o.Changed && o.Revision > 0 })
	for i, f := range files {
		switch refused := outcomes[i].Refusal; {
		case first < 0:
			c.warnOfMissingData(outcomes[i])
			err = c.store.SetFromFile(ctx, f.Source)
		case refused != nil:
			err = c.refuseFile(ctx, f, refused)
		case holdsAll:
			err = c.refuseFile(ctx, f, refusal.Invalid(`the file of %q was refused, and when "*" changes, the files are applied together or not at all`, outcomes[first].Agent))
		default:
			left = append(left, f)
		}
		if err != nil {
			return nil, fmt.Errorf("apply the policy of %q: %w", f.Source.Agent, err)
		}
	}
	return left, nil
}

func (c *Catalog) warnOfMissingData(o Outcome) {
	for _, p := range o.Warnings {
		if p.Check == CheckMissingData {
			c.log.Warn("a policy lists data that has not been put", "agent", o.Agent, "problem", policy.Describe(p))
		}
	}
}

// editedFiles leaves out each that is the last which a start applied, or the last which `apply` did.
func (c *Catalog) editedFiles(ctx context.Context, files []File) (edited []File, err error) {
	for _, f := range files {
		started, err := c.store.FromFile(ctx, f.Source.Agent)
		if err != nil {
			return nil, err
		}
		if proto.Equal(started, f.Source) {
			continue
		}
		applied, err := c.store.LastFile(ctx, f.Source.Agent)
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
		if !proto.Equal(applied, f.Source) {
			edited = append(edited, f)
		} else if err := c.store.SetFromFile(ctx, f.Source); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

// refuseFile returns an error unless the server can start without the file.
func (c *Catalog) refuseFile(ctx context.Context, f File, cause error) error {
	agent := f.Source.Agent
	refused := status.Convert(cause)
	head, err := c.Head(ctx, agent)
	if err != nil {
		return err
	}
	if agent == engine.Everyone && head.Change.Revision == 0 { // Every agent would run without it.
		return errors.New(refused.Message())
	}
	c.log.Error("a policy file was refused, and what is stored stays in force", "agent", agent, "revision", head.Change.Revision, "cause", refused.Message())
	c.refusedFiles.Store(agent, f.Source)
	return nil
}

// RefusedFiles counts those that were refused at start, and have not since been put in force.
func (c *Catalog) RefusedFiles() (n int) {
	for agent, refused := range c.refusedFiles.Range {
		var inForce *engine.Policy
		if live := c.Latest().policies[agent.(string)]; live != nil {
			inForce, _ = live.compiled()
		}
		if inForce != nil && proto.Equal(inForce.Source, refused.(*v1.Policy)) {
			c.refusedFiles.Delete(agent)
		} else {
			n++
		}
	}
	return n
}

// WarnOfUnknownTools logs each tool that the "*" policy names and no agent has. It follows ApplyFiles.
func (c *Catalog) WarnOfUnknownTools() {
	current := c.Latest()
	if inForce, _ := current.Agent(engine.Everyone); inForce.Shared != nil {
		for _, problem := range current.UnknownTools(Draft{Policy: inForce.Shared}) {
			c.log.Warn(`the "*" policy names a tool or a label that no agent has`, "problem", policy.Describe(problem))
		}
	}
}
