package server

import (
	"context"
	"time"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

// MinRetention is far longer than a retry, or a commit in progress, can need a record for.
const MinRetention = time.Hour

func (s adminService) PruneLog(ctx context.Context, r *v1.PruneLogRequest) (reply *v1.PruneLogResponse, err error) {
	c := callerOf(ctx)
	if err := c.reachAll(); err != nil {
		return nil, err
	}
	if !r.BeforeTime.IsValid() {
		return nil, refusal.Invalid("before_time is required, and must be a valid time")
	}
	if time.Since(r.BeforeTime.AsTime()) < MinRetention-time.Minute { // The caller's clock may be ahead.
		return nil, refusal.Invalid("only what is at least an hour old can be deleted, since retries still need the rest")
	}
	err = s.unlessStopping(ctx, func(ctx context.Context) (err error) {
		reply, err = s.prune(ctx, upkeep.Retention{Before: r.BeforeTime.AsTime(), Confirm: r.Confirm, DespiteDamage: r.DespiteDamage, KeyID: c.Id})
		return err
	})
	return reply, err
}

// prune keeps the spends that any policy's window still reaches.
func (s *Server) prune(ctx context.Context, r upkeep.Retention) (*v1.PruneLogResponse, error) {
	current, err := s.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	window, err := current.LongestWindow(current.Agents())
	if err != nil {
		return nil, err
	}
	r.SpendsBefore = r.Before
	if reach := time.Now().Add(-window - MinRetention); window > 0 && reach.Before(r.Before) {
		r.SpendsBefore = reach
	}
	done, err := s.upkeep.Prune(ctx, r)
	if err == nil && r.Confirm {
		s.log.Info("audit log pruned", "before", done.Pruning.BeforeTime.AsTime(), "records", done.Pruning.Records, "sessions", done.Sessions, "key_id", r.KeyID)
	}
	return done, err
}

func (s adminService) ErasePrincipal(ctx context.Context, r *v1.ErasePrincipalRequest) (*v1.ErasePrincipalResponse, error) {
	c, reply := callerOf(ctx), &v1.ErasePrincipalResponse{}
	if err := c.reachAll(); err != nil {
		return nil, err
	}
	if r.PrincipalId == "" {
		return nil, refusal.Invalid("principal_id is required")
	}
	if n := utf8.RuneCountInString(r.Reason); n > maxNameChars {
		return nil, refusal.OverLimit("characters in the reason", n, maxNameChars)
	}
	err := s.unlessStopping(ctx, func(ctx context.Context) (err error) {
		reply.Erasure, err = s.upkeep.Erase(ctx, r, c.Id)
		return err
	})
	if err == nil && r.Confirm {
		s.log.Info("principal erased", "records", reply.Erasure.Records, "sessions", reply.Erasure.Sessions, "key_id", c.Id)
	}
	return reply, err
}

func (s adminService) RotateSecret(ctx context.Context, r *v1.RotateSecretRequest) (*v1.RotateSecretResponse, error) {
	c := callerOf(ctx)
	if err := c.reachAll(); err != nil {
		return nil, err
	}
	rotation := s.upkeep.NextRotation()
	if rotation == nil {
		return nil, upkeep.ErrNoNextSecret
	}
	if !r.Confirm {
		return &v1.RotateSecretResponse{Rotation: rotation}, nil
	}
	rotation, err := s.upkeep.Rotate(ctx, c.Id)
	if err == nil {
		s.log.Info("secret rotated", "fingerprint", rotation.NewFingerprint, "key_id", c.Id)
	}
	return &v1.RotateSecretResponse{Rotation: rotation}, err
}
