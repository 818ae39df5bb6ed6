package server

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
)

// redact takes personal data out of one agent's record of a certain time, in place.
func (s *Server) redact(ctx context.Context, agent string, at *timestamppb.Timestamp, record proto.Message) error {
	return s.redactKinds(ctx, guard.PersonalData, agent, at, record)
}

// redactKinds takes out some kinds of data, and what the policies' own patterns match.
func (s *Server) redactKinds(ctx context.Context, kinds guard.Finder, agent string, at *timestamppb.Timestamp, record proto.Message) error {
	own, err := s.catalog.Redactor(ctx, s.catalog.Latest(), agent, at.AsTime())
	if err == nil {
		guard.RedactRecord(guard.Any(append(own, kinds)...), record)
	}
	return err
}

func (s *Server) redactDecisions(ctx context.Context, decisions ...*v1.Decision) error {
	for _, d := range decisions {
		if err := s.redact(ctx, d.History.Agent, d.CreateTime, d); err != nil {
			return err
		}
	}
	return nil
}

// redactForApprover takes secrets and card numbers out of all but the arguments that are to be approved.
// A policy's own patterns go too, since they may be for secrets.
func (s *Server) redactForApprover(ctx context.Context, d *v1.Decision) error {
	proposal := proto.CloneOf(d.Proposal)
	err := s.redactKinds(ctx, guard.SecretsAndCards, d.History.Agent, d.CreateTime, d)
	d.Proposal = proposal
	return err
}
