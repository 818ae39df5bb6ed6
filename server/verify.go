package server

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// maxVerifications is low, since each holds a connection and a snapshot while it runs.
const maxVerifications = 2

func (s auditService) VerifyLog(r *v1.VerifyLogRequest, stream grpc.ServerStreamingServer[v1.VerifyLogResponse]) (err error) {
	if err := callerOf(stream.Context()).reachAll(); err != nil {
		return err
	}
	heads := make([]audit.Link, len(r.Heads))
	for i, h := range r.Heads {
		if heads[i], err = audit.LinkOf(h); err != nil {
			return refusal.Invalid("heads[%d]: %v", i, err)
		}
	}
	if !s.verifications.TryEnter() {
		return refusal.New(codes.ResourceExhausted, "TOO_MANY_VERIFICATIONS", fmt.Sprintf("%d verifications are running on this server, which is the limit", maxVerifications))
	}
	defer s.verifications.Leave()
	return s.unlessStopping(stream.Context(), func(ctx context.Context) error {
		makeWay := s.pacer()
		summary, err := s.upkeep.Verify(ctx, heads, func(event *v1.VerifyLogResponse) error {
			makeWay()
			return stream.Send(event)
		})
		if err != nil {
			return err
		}
		for _, stop := range s.catalog.LostStops(ctx) {
			summary.Faults++
			fault := &v1.Fault{Message: "the stop " + stop.Id + " is in force on this replica, but is gone from the log"}
			if err := stream.Send(&v1.VerifyLogResponse{Event: &v1.VerifyLogResponse_Fault{Fault: fault}}); err != nil {
				return err
			}
		}
		if summary.Faults > 0 {
			s.log.Error("the audit log does not verify", "faults", summary.Faults)
		}
		return stream.Send(&v1.VerifyLogResponse{Event: &v1.VerifyLogResponse_Summary{Summary: summary}})
	})
}

func (s auditService) ListHeads(ctx context.Context, r *v1.ListHeadsRequest) (*v1.ListHeadsResponse, error) {
	if err := callerOf(ctx).reachAll(); err != nil {
		return nil, err
	}
	p, err := pagerOf(r)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Heads(ctx, p.oneMore())
	found, token := cut(p, found, (*v1.Head).GetWriter)
	return &v1.ListHeadsResponse{Heads: found, NextPageToken: token}, err
}
