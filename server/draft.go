package server

import (
	"context"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A draft is a policy that loads.
type draft struct {
	*engine.Policy
	// text and doc are the document that it came from, if any.
	text     string
	doc      *policy.Document
	warnings []*v1.Problem
}

type policySource interface {
	GetYaml() string
	GetPolicy() *v1.Policy
}

// Reading a policy takes up to a hundred times its size, so those above largePolicy take turns.
const largePolicy = 256 << 10

// load reads the policy of a request, for an agent that the caller covers.
func (s *Server) load(ctx context.Context, r policySource) (d draft, err error) {
	if len(r.GetYaml())+proto.Size(r.GetPolicy()) > largePolicy {
		if err := s.largePolicies.enter(ctx, "another large policy is being read"); err != nil {
			return d, err
		}
		defer s.largePolicies.leave()
	}
	switch limit, items := s.config.Limits.PolicyBytes, policy.Items(r.GetYaml()); {
	case r.GetPolicy() != nil:
		d, err = s.compile(r.GetPolicy())
	case r.GetYaml() == "":
		return d, invalid("one of yaml and policy is required")
	case len(r.GetYaml()) > limit:
		return d, overLimit("bytes in the policy", len(r.GetYaml()), limit)
	case items > max(limit, largePolicy)/16:
		return d, overLimit("lines and items in the policy", items, max(limit, largePolicy)/16)
	default:
		docs := policy.Parse("", []byte(r.GetYaml()))
		if len(docs) > 1 {
			return d, invalid("yaml holds %d documents; send one policy at a time", len(docs))
		}
		d, err = s.loadDocument(docs[0])
	}
	if err != nil {
		return d, err
	}
	return d, callerOf(ctx).reach("agent", d.Source.Agent)
}

func (s *Server) loadDocument(doc *policy.Document) (draft, error) {
	d, err := draftOf(engine.Load(doc, s.config.Limits.Limits))
	d.text, d.doc = doc.Source, doc
	return d, err
}

func (s *Server) compile(source *v1.Policy) (draft, error) {
	policy.Normalize(source)
	return draftOf(engine.Compile(source, s.config.Limits.Limits))
}

// recompile is compile for a stored policy, in which at most the constraint with the ID edited is new.
func (s *Server) recompile(source *v1.Policy, edited string) (draft, error) {
	policy.Normalize(source)
	return draftOf(engine.CompileStored(source, s.config.Limits.Limits, edited))
}

func draftOf(p *engine.Policy, problems []*v1.Problem) (draft, error) {
	if p == nil {
		return draft{}, errPolicy(problems)
	}
	return draft{Policy: p, warnings: problems}, nil
}

// source is nil in a draft that deletes.
func (d draft) source() *v1.Policy {
	if d.Policy == nil {
		return nil
	}
	return d.Source
}
