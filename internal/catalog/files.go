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

// A File is a policy that the operator gives a server at its start.
type File struct {
	*engine.Policy
	Doc *policy.Document
}

func (f File) application() Application {
	return Application{Draft: Draft{Policy: f.Policy, Text: f.Doc.Source, Doc: f.Doc}, Summary: "apply a file at start", FromFile: true, atStart: true}
}

// ApplyFiles applies those that have been edited, so a restart undoes no change that was made through
// the API. "*" must come first. Where a file is refused, the stored policy stays in force, and the log and the metrics say so.
func (c *Catalog) ApplyFiles(ctx context.Context, files []File) error {
	edited, err := c.editedFiles(ctx, files)
	if err != nil {
		return err
	}
	held, err := c.heldWithShared(ctx, edited)
	if err != nil {
		return err
	}
	for _, f := range edited {
		refused := held[f.Source.Agent]
		if refused == nil {
			_, refused = c.Apply(ctx, f.application())
		}
		if refused == nil {
			err = c.store.SetFromFile(ctx, f.Source)
		} else {
			err = c.refuseFile(ctx, f, refused)
		}
		if err != nil {
			return fmt.Errorf("apply the policy of %q: %w", f.Source.Agent, err)
		}
	}
	return nil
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

// heldWithShared returns a refusal for every file, by agent, if one of them would be refused and another
// changes the "*" policy. A constraint may have moved between the two, and would then be in neither.
func (c *Catalog) heldWithShared(ctx context.Context, files []File) (map[string]error, error) {
	if len(files) < 2 || files[0].Source.Agent != engine.Everyone {
		return nil, nil
	}
	stored, err := c.Head(ctx, engine.Everyone)
	if err != nil || stored.Change.Revision == 0 || proto.Equal(stored.Policy, files[0].Source) {
		return nil, err
	}
	refusals := map[string]error{}
	for _, f := range files {
		a := f.application()
		a.ValidateOnly, a.Shared = true, files[0].Policy
		if _, err := c.Apply(ctx, a); err != nil {
			refusals[f.Source.Agent] = err
		}
	}
	first := slices.IndexFunc(files, func(f File) bool { return refusals[f.Source.Agent] != nil })
	if first < 0 {
		return nil, nil
	}
	for _, f := range files {
		if refusals[f.Source.Agent] == nil {
			refusals[f.Source.Agent] = refusal.Invalid(`the file of %q was refused, and when "*" changes, the files are applied together or not at all`, files[first].Source.Agent)
		}
	}
	return refusals, nil
}

// refuseFile returns an error unless the server can start without the file.
func (c *Catalog) refuseFile(ctx context.Context, f File, cause error) error {
	agent := f.Source.Agent
	refused, wasRefused := status.FromError(cause)
	if !wasRefused {
		return cause
	}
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
