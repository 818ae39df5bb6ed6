package server

import (
	"context"
	"encoding/json"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
)

// identifiers are the text fields that a view leaves whole, since records are found by them.
// Every other is redacted, so a new field is too.
var identifiers = map[protoreflect.Name]bool{
	"audit_id": true, "agent": true, "session_id": true, "key_id": true, "approval_id": true, "constraint_id": true, "amount": true,
}

// actors are the fields that say who acted, often by a mail address. They lose only secrets and card numbers.
var actors = map[protoreflect.FullName]bool{"interlock.v1.Principal.id": true, "interlock.v1.Resolution.approver": true}

var (
	personalData    = guard.Personal(personal.All)
	secretsAndCards = guard.Personal(personal.KindsOf(v1.DataKind_DATA_KIND_SECRET, v1.DataKind_DATA_KIND_CARD))
)

// redact takes personal data out of one agent's record of a certain time, in place.
func (s *Server) redact(ctx context.Context, agent string, at *timestamppb.Timestamp, record proto.Message) error {
	return s.redactKinds(ctx, personalData, agent, at, record)
}

// redactKinds takes out some kinds of data, and what the policies' own patterns match.
func (s *Server) redactKinds(ctx context.Context, kinds guard.Finder, agent string, at *timestamppb.Timestamp, record proto.Message) error {
	own, err := s.patterns.redactor(ctx, callerOf(ctx).snapshot, agent, at.AsTime())
	if err == nil {
		redactRecord(guard.Any(append(own, kinds)...), record)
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
	err := s.redactKinds(ctx, secretsAndCards, d.History.Agent, d.CreateTime, d)
	d.Proposal = proposal
	return err
}

func redactRecord(find guard.Finder, record proto.Message) {
	var secrets guard.Secrets
	redactMessage(secrets.Noting(find), record.ProtoReflect())
	if repeats := secrets.Repeats(); repeats != nil {
		redactMessage(repeats, record.ProtoReflect())
	}
}

func redactText(find guard.Finder, text string) string {
	return guard.Remove(text, find.In(text, ""))
}

func redactMessage(find guard.Finder, m protoreflect.Message) {
	if attributes, ok := m.Interface().(*structpb.Struct); ok {
		redactAttributes(find, attributes)
		return
	}
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		one := func(v protoreflect.Value) protoreflect.Value {
			if field.Message() != nil {
				redactMessage(find, v.Message())
				return v
			}
			return protoreflect.ValueOfString(redactText(find, v.String()))
		}
		switch {
		case field.Message() == nil && field.Kind() != protoreflect.StringKind, identifiers[field.Name()]:
		case actors[field.FullName()]:
			m.Set(field, protoreflect.ValueOfString(redactText(secretsAndCards, v.String())))
		case field.IsList():
			for i := range v.List().Len() {
				v.List().Set(i, one(v.List().Get(i)))
			}
		default:
			m.Set(field, one(v))
		}
		return true
	})
}

// redactAttributes reads them as JSON, where a secret's name may stand beside it.
func redactAttributes(find guard.Finder, attributes *structpb.Struct) {
	whole, _ := json.Marshal(attributes.AsMap()) // What is stored has passed engine.CheckAttributes.
	shown := redactText(find, string(whole))
	if shown == string(whole) {
		return
	}
	var fields map[string]any
	_ = json.Unmarshal([]byte(shown), &fields) // JSON stays JSON. Otherwise none is shown.
	redacted, _ := structpb.NewStruct(fields)
	attributes.Fields = redacted.GetFields()
}
