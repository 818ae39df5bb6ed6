package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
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
		makeWay := s.pacer()
		send := func(e *v1.LogEntry) error {
			if !r.Unredacted {
				e = proto.CloneOf(e) // Entries share messages.
				if err := s.redactStop(ctx, e); err != nil {
					return err
				}
				for _, content := range []proto.Message{e.GetDecision(), e.GetReport(), e.GetResolution(), e.GetLate()} {
					if err := s.redact(ctx, e.Agent, e.CreateTime, content); err != nil {
						return err
					}
				}
			}
			makeWay()
			return stream.Send(&v1.ExportLogResponse{Entry: e})
		}
		if r.Follow {
			return s.follow(ctx, agents, r, stream, send)
		}
		if r.EndTime == nil {
			r.EndTime = timestamppb.Now()
		}
		return s.store.Export(ctx, agents, r, send)
	})
}

// redactStop is for the reason of any stop in an entry. Its principal stays, as who acted does.
func (s auditService) redactStop(ctx context.Context, e *v1.LogEntry) error {
	stop := cmp.Or(e.GetChange().GetStopCreated(), e.GetChange().GetStopDeleted())
	if stop == nil {
		return nil
	}
	reason := &v1.Finding{Message: stop.Reason}
	err := s.redact(ctx, e.Agent, e.CreateTime, reason)
	stop.Reason = reason.Message
	return err
}

// follow returns only with an error.
func (s auditService) follow(ctx context.Context, agents []string, r *v1.ExportLogRequest, stream grpc.ServerStreamingServer[v1.ExportLogResponse], send func(*v1.LogEntry) error) error {
	from := &storagev1.Cursor{}
	if data, err := base64.RawURLEncoding.DecodeString(r.Cursor); err != nil || proto.Unmarshal(data, from) != nil || r.Cursor != "" && uuid.Validate(from.Change) != nil {
		return refusal.Invalid("cursor is not one that an export has sent")
	}
	if r.Cursor != "" {
		r.StartTime = from.StartTime
	}
	follower := s.store.Follow(agents, r, from, send, func(reached *storagev1.Cursor) error {
		data, err := proto.Marshal(reached)
		return cmp.Or(err, stream.Send(&v1.ExportLogResponse{Cursor: base64.RawURLEncoding.EncodeToString(data)}))
	})
	for tick := time.Tick(pollInterval); ; {
		if err := cmp.Or(s.stillValid(ctx), follower.CatchUp(ctx)); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
		}
	}
}

func checkExport(c caller, r *v1.ExportLogRequest) error {
	switch {
	case r.Unredacted && !c.has(scopeAdmin):
		return refusal.Forbidden("an unredacted export needs a key with the scope %q", scopeAdmin)
	case r.Follow && (r.EndTime != nil || r.AfterId != ""), !r.Follow && r.Cursor != "":
		return refusal.Invalid("follow takes no end_time and no after_id, and cursor needs follow")
	case r.AfterId != "" && uuid.Validate(r.AfterId) != nil:
		return refusal.Invalid("after_id must be the ID of an entry")
	case slices.ContainsFunc(r.Kinds, func(k v1.EntryKind) bool { return !isSet(k) }):
		return refusal.Invalid("kinds has a value that this server does not know")
	}
	return checkPeriod(r.StartTime, r.EndTime)
}
