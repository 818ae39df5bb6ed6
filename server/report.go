package server

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

func (s decisionService) Report(ctx context.Context, r *v1.ReportRequest) (*v1.ReportResponse, error) {
	c := callerOf(ctx)
	if err := c.reach("agent", r.Agent); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkReport(r), s.checkContext(&v1.SessionHistory{Agent: r.Agent, SessionId: r.SessionId}, "")); err != nil {
		return nil, err
	}
	agent, err := s.catalog.agent(c.snapshot, r.Agent)
	if err != nil {
		return nil, err
	}
	changed, err := s.changeSession(ctx, r.Agent, r.SessionId, func(w *store.Write, state *session.State, now time.Time) (err error) {
		if agent.Own == nil && state.Identity == nil {
			return errUnknownAgent(r.Agent)
		}
		w.Event = &storagev1.EventRecord{KeyId: c.Id, Event: &storagev1.EventRecord_Report{Report: r}}
		w.Change, err = agent.Report(state, r, now)
		if w.Change != nil && w.Change.Entry.ReportedCall != "" { // A second report gives the call no outcome.
			w.Subject, _ = uuid.Parse(r.GetCall().GetAuditId())
		}
		return err
	})
	return &v1.ReportResponse{Changed: changed}, err
}

func errUnknownAgent(agent string) error {
	return notFound("there is no policy for the agent %.128q", agent)
}

func checkReport(r *v1.ReportRequest) error {
	call, model, end := r.GetCall(), r.GetModel(), r.GetEnd()
	switch {
	case r.SessionId == "":
		return invalid("session_id is required")
	case call == nil && model == nil && end == nil:
		return invalid("a report needs one of call, model and end")
	case call != nil && call.AuditId == "":
		return invalid("call.audit_id is required")
	case call != nil && !isSet(call.Outcome):
		return invalid("call.outcome must be OUTCOME_OK, OUTCOME_ERROR or OUTCOME_NOT_EXECUTED")
	case model != nil && model.Id == "":
		return invalid("model.id is required, so that a report sent twice counts once")
	case model.GetInputTokens() < 0 || model.GetOutputTokens() < 0:
		return invalid("a count of tokens cannot be negative")
	case end != nil && (!isSet(end.State) || end.State == v1.EndState_END_STATE_ABANDONED || end.State == v1.EndState_END_STATE_ERASED):
		return invalid("end.state must say how the session ended, such as END_STATE_COMPLETED")
	case !isSpan(call.GetLatency()) || !isSpan(model.GetLatency()):
		return invalid("latency must be a duration that is not negative")
	}
	return nil
}

func isKnown(e protoreflect.Enum) bool { return e.Descriptor().Values().ByNumber(e.Number()) != nil }

func isSet(e protoreflect.Enum) bool { return e.Number() != 0 && isKnown(e) }

func isSpan(d *durationpb.Duration) bool { return d == nil || d.IsValid() && d.AsDuration() >= 0 }
