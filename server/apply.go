package server

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/engine"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/policy"
	"github.com/interlock-pdp/interlock/store"
)

// An application puts a whole policy in force.
type application struct {
	draft
	keyID, summary string
	expected       *int32
	// fromFile means that the policy is kept in a file, which may not know of changes made by other means.
	fromFile, overwrite bool
	// validateOnly changes nothing. shared may then stand in for the "*" policy in force.
	validateOnly bool
	shared       *engine.Policy
}

func (s adminService) ApplyPolicy(ctx context.Context, r *v1.ApplyPolicyRequest) (*v1.ApplyPolicyResponse, error) {
	d, err := s.load(ctx, r)
	if err != nil {
		return nil, err
	}
	a := application{
		draft: d, keyID: callerOf(ctx).Id, summary: "apply", expected: r.ExpectedRevision,
		fromFile: r.FromFile, overwrite: r.Overwrite || r.ExpectedRevision != nil, validateOnly: r.ValidateOnly,
	}
	if r.SharedPolicy != nil {
		if !r.ValidateOnly || r.SharedPolicy.Agent != engine.Everyone {
			return nil, invalid(`shared_policy goes with validate_only, and its agent must be "*"`)
		}
		shared, err := s.compile(r.SharedPolicy)
		if err != nil {
			return nil, err
		}
		a.shared = shared.Policy
	}
	if a.shared == nil { // Otherwise the "*" policy in force is about to go.
		a.warnings = append(a.warnings, callerOf(ctx).snapshot.unknownTools(d)...)
	}
	return s.apply(ctx, a)
}

func (s *Server) apply(ctx context.Context, a application) (*v1.ApplyPolicyResponse, error) {
	reply, err := s.revise(ctx, revision{
		agent: a.Source.Agent, keyID: a.keyID, summary: a.summary, expected: a.expected, validateOnly: a.validateOnly,
		edit: func(*v1.Policy) (draft, error) { return a.draft, nil },
		vet:  func(current *v1.Policy, _ draft) ([]*v1.Problem, error) { return s.vet(ctx, a, current) },
	})
	if err != nil || !a.fromFile || a.validateOnly {
		return reply, err
	}
	return reply, s.store.SetLastFile(ctx, reply.Agent, reply.Revision)
}

// vet refuses a policy that fails its own tests, and a file that would undo a change which it does not know of.
func (s *Server) vet(ctx context.Context, a application, current *v1.Policy) (warnings []*v1.Problem, err error) {
	problems, err := s.failingTests(ctx, a.draft, a.shared)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, errPolicy(problems)
	}
	if !a.fromFile || a.overwrite {
		return problems, nil
	}
	base, err := s.store.LastFile(ctx, a.Source.Agent)
	if errors.Is(err, store.ErrDamaged) { // The file may be what mends it.
		return problems, nil
	}
	if err != nil {
		return nil, err
	}
	if lost := policy.Lost(base, current, a.Source); len(lost) > 0 {
		return nil, errWouldOverwrite(lost)
	}
	return problems, nil
}

// errWouldOverwrite keeps within the trailers that gRPC clients accept, as errPolicy does.
func errWouldOverwrite(lost []string) error {
	message := "the file would undo changes that were made through the API or the console:"
	for i, line := range lost {
		if len(message)+len(line) > 1500 && i > 0 {
			message += fmt.Sprintf("\n  and %d more", len(lost)-i)
			break
		}
		message += "\n  " + line
	}
	message += "\nCopy them into the file from `interlock get`, or drop them with `interlock apply --overwrite`."
	return refuse(codes.FailedPrecondition, "WOULD_OVERWRITE", message)
}

// ApplyFile applies a policy from the operator's files at start, unless it is the one that was last
// applied so. A restart therefore undoes no change that was made through the API. If the file is
// refused, the stored policy stays in force, and the log and the metrics say so.
func (s *Server) ApplyFile(ctx context.Context, p *engine.Policy, doc *policy.Document) error {
	agent := p.Source.Agent
	if last, err := s.store.FromFile(ctx, agent); err != nil || proto.Equal(last, p.Source) {
		return err
	}
	_, err := s.apply(ctx, application{draft: draft{Policy: p, text: doc.Source, doc: doc}, summary: "apply a file at start", fromFile: true})
	if err == nil {
		return s.store.SetFromFile(ctx, p.Source)
	}
	refusal, wasRefused := status.FromError(err)
	if !wasRefused {
		return err
	}
	head, err := s.head(ctx, agent)
	if err != nil {
		return err
	}
	if agent == engine.Everyone && head.Change.Revision == 0 { // Every agent would run without it.
		return errors.New(refusal.Message())
	}
	s.log.Error("a policy file was refused, and what is stored stays in force", "agent", agent, "revision", head.Change.Revision, "cause", refusal.Message())
	s.refusedFiles.Store(agent, p.Source)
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

// WarnOfUnknownTools logs each tool that the "*" policy names and no agent has. It follows the last ApplyFile.
func (s *Server) WarnOfUnknownTools() {
	current := s.catalog.latest.Load()
	if inForce, _ := s.catalog.agent(current, engine.Everyone); inForce.Shared != nil {
		for _, problem := range current.unknownTools(draft{Policy: inForce.Shared}) {
			s.log.Warn(`the "*" policy names a tool that no agent has`, "problem", policy.Describe(problem))
		}
	}
}
