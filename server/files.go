package server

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
	"github.com/interlock-pdp/interlock/store"
)

// A File is a policy that the operator gives a server at its start.
type File struct {
	*engine.Policy
	Doc *policy.Document
}

func (f File) application() application {
	return application{draft: draft{Policy: f.Policy, text: f.Doc.Source, doc: f.Doc}, summary: "apply a file at start", fromFile: true, atStart: true}
}

// ApplyFiles applies those that have been edited, so a restart undoes no change that was made through
// the API. "*" must come first. Where a file is refused, the stored policy stays in force, and the log and the metrics say so.
func (s *Server) ApplyFiles(ctx context.Context, files []File) error {
	edited, err := s.editedFiles(ctx, files)
	if err != nil {
		return err
	}
	held, err := s.heldWithShared(ctx, edited)
	if err != nil {
		return err
	}
	for _, f := range edited {
		refusal := held[f.Source.Agent]
		if refusal == nil {
			_, refusal = s.apply(ctx, f.application())
		}
		if refusal == nil {
			err = s.store.SetFromFile(ctx, f.Source)
		} else {
			err = s.refuseFile(ctx, f, refusal)
		}
		if err != nil {
			return fmt.Errorf("apply the policy of %q: %w", f.Source.Agent, err)
		}
	}
	return nil
}

// editedFiles leaves out each that is the last which a start applied, or the last which `apply` did.
func (s *Server) editedFiles(ctx context.Context, files []File) (edited []File, err error) {
	for _, f := range files {
		started, err := s.store.FromFile(ctx, f.Source.Agent)
		if err != nil {
			return nil, err
		}
		if proto.Equal(started, f.Source) {
			continue
		}
		applied, err := s.store.LastFile(ctx, f.Source.Agent)
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
		if !proto.Equal(applied, f.Source) {
			edited = append(edited, f)
		} else if err := s.store.SetFromFile(ctx, f.Source); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

// heldWithShared returns a refusal for every file, by agent, if one of them would be refused and another
// changes the "*" policy. A constraint may have moved between the two, and would then be in neither.
func (s *Server) heldWithShared(ctx context.Context, files []File) (map[string]error, error) {
	if len(files) < 2 || files[0].Source.Agent != engine.Everyone {
		return nil, nil
	}
	stored, err := s.head(ctx, engine.Everyone)
	if err != nil || stored.Change.Revision == 0 || proto.Equal(stored.Policy, files[0].Source) {
		return nil, err
	}
	refusals := map[string]error{}
	for _, f := range files {
		a := f.application()
		a.validateOnly, a.shared = true, files[0].Policy
		if _, err := s.apply(ctx, a); err != nil {
			refusals[f.Source.Agent] = err
		}
	}
	first := slices.IndexFunc(files, func(f File) bool { return refusals[f.Source.Agent] != nil })
	if first < 0 {
		return nil, nil
	}
	for _, f := range files {
		if refusals[f.Source.Agent] == nil {
			refusals[f.Source.Agent] = invalid(`the file of %q was refused, and when "*" changes, the files are applied together or not at all`, files[first].Source.Agent)
		}
	}
	return refusals, nil
}

// refuseFile returns an error unless the server can start without the file.
func (s *Server) refuseFile(ctx context.Context, f File, cause error) error {
	agent := f.Source.Agent
	refusal, wasRefused := status.FromError(cause)
	if !wasRefused {
		return cause
	}
	head, err := s.head(ctx, agent)
	if err != nil {
		return err
	}
	if agent == engine.Everyone && head.Change.Revision == 0 { // Every agent would run without it.
		return errors.New(refusal.Message())
	}
	s.log.Error("a policy file was refused, and what is stored stays in force", "agent", agent, "revision", head.Change.Revision, "cause", refusal.Message())
	s.refusedFiles.Store(agent, f.Source)
	return nil
}

// countRefusedFiles leaves out those that have since been put in force.
func (s *Server) countRefusedFiles() (n int) {
	for agent, refused := range s.refusedFiles.Range {
		var inForce *engine.Policy
		if live := s.catalog.latest.Load().policies[agent.(string)]; live != nil {
			inForce, _ = live.compiled()
		}
		if inForce != nil && proto.Equal(inForce.Source, refused.(*v1.Policy)) {
			s.refusedFiles.Delete(agent)
		} else {
			n++
		}
	}
	return n
}

// WarnOfUnknownTools logs each tool that the "*" policy names and no agent has. It follows ApplyFiles.
func (s *Server) WarnOfUnknownTools() {
	current := s.catalog.latest.Load()
	if inForce, _ := s.catalog.agent(current, engine.Everyone); inForce.Shared != nil {
		for _, problem := range current.unknownTools(draft{Policy: inForce.Shared}) {
			s.log.Warn(`the "*" policy names a tool or a label that no agent has`, "problem", policy.Describe(problem))
		}
	}
}
