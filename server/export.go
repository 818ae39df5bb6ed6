package server

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

func (s auditService) ListChanges(ctx context.Context, r *v1.ListChangesRequest) (*v1.ListChangesResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return nil, err
	}
	found, err := s.store.Changes(ctx, agents, r, p.oneMore())
	found, token := cut(p, found, (*v1.Change).GetId)
	return &v1.ListChangesResponse{Changes: found, NextPageToken: token}, err
}

func (s auditService) ExportLog(r *v1.ExportLogRequest, stream grpc.ServerStreamingServer[v1.ExportLogResponse]) error {
	c := callerOf(stream.Context())
	agents, err := c.within(r.Agent)
	if err == nil {
		err = checkExport(c, r)
	}
	if err != nil {
		return err
	}
	return s.unlessStopping(stream.Context(), func(ctx context.Context) error {
		if r.Unredacted {
			filters := &v1.UnredactedExport{Agent: r.Agent, StartTime: r.StartTime, EndTime: r.EndTime}
			if err := s.store.RecordChange(ctx, &v1.Change{KeyId: c.Id, Event: &v1.Change_UnredactedExport{UnredactedExport: filters}}); err != nil {
				return err
			}
		}
		if r.EndTime == nil {
			r.EndTime = timestamppb.Now()
		}
		makeWay := s.pacer()
		return s.store.Export(ctx, agents, r, func(e *v1.LogEntry) error {
			if !r.Unredacted {
				e = proto.CloneOf(e) // Entries share messages.
				for _, content := range []proto.Message{e.GetDecision(), e.GetReport(), e.GetResolution(), e.GetLate()} {
					if err := s.redact(ctx, e.Agent, e.CreateTime, content); err != nil {
						return err
					}
				}
			}
			makeWay()
			return stream.Send(&v1.ExportLogResponse{Entry: e})
		})
	})
}

func checkExport(c caller, r *v1.ExportLogRequest) error {
	switch {
	case r.Unredacted && !c.has(scopeAdmin):
		return refusal.Forbidden("an unredacted export needs a key with the scope %q", scopeAdmin)
	case r.AfterId != "" && uuid.Validate(r.AfterId) != nil:
		return refusal.Invalid("after_id must be the ID of an entry")
	case slices.ContainsFunc(r.Kinds, func(k v1.EntryKind) bool { return !isSet(k) }):
		return refusal.Invalid("kinds has a value that this server does not know")
	}
	return checkPeriod(r.StartTime, r.EndTime)
}
