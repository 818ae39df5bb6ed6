package server

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// The scopes of a key.
const (
	scopeEvaluate = "evaluate"
	scopeApprove  = "approve"
	scopeAudit    = "audit"
	scopeAdmin    = "admin"
)

// Scopes lists every scope that a key can have.
var Scopes = []string{scopeEvaluate, scopeApprove, scopeAudit, scopeAdmin}

// scopeOf is admin for any method that it does not know.
func scopeOf(method string) string {
	switch {
	case strings.HasPrefix(method, "/interlock.v1.DecisionService/"):
		return scopeEvaluate
	case strings.HasPrefix(method, "/interlock.v1.ApprovalService/"):
		return scopeApprove
	case strings.HasPrefix(method, "/interlock.v1.AuditService/"), strings.HasPrefix(method, "/interlock.v1.ReviewService/"):
		return scopeAudit
	}
	return scopeAdmin
}

// A caller is the key of a request, and the snapshot that the whole request goes by.
type caller struct {
	*v1.Key
	hash     store.KeyHash
	snapshot *catalog.Snapshot
	began    time.Time
}

type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

func (c caller) has(scope string) bool {
	return slices.Contains(c.Scopes, scope) || slices.Contains(c.Scopes, scopeAdmin)
}

// reach checks that a request names an agent, and one that the key covers.
func (c caller) reach(field, agent string) error {
	switch {
	case agent == "":
		return refusal.Invalid("%s is required", field)
	case len(c.Agents) > 0 && !slices.Contains(c.Agents, agent):
		return refusal.Forbidden("this key does not cover the agent %.128q", agent)
	}
	return nil
}

// partners returns the agents that the key may share a task with, sorted. None means all.
func (c caller) partners() []string {
	if len(c.TaskAgents) == 0 {
		return c.Agents
	}
	return distinct(slices.Concat(c.Agents, c.TaskAgents))
}

// owns is reach for something that was sought by its ID, whose agent is not the caller's to know.
func (c caller) owns(what, agent string) error {
	if c.reach("", agent) != nil {
		return refusal.Forbidden("this key does not cover the agent of that %s", what)
	}
	return nil
}

// reachAll checks that the key is tied to no agents.
func (c caller) reachAll() error {
	if len(c.Agents) > 0 {
		return refusal.Forbidden("this call needs a key that covers all agents")
	}
	return nil
}

// within returns the agents that a list may show, given its filter. None means all.
func (c caller) within(agent string) ([]string, error) {
	if agent == "" {
		return c.Agents, nil
	}
	return []string{agent}, c.reach("agent", agent)
}

func (s *Server) authenticate(ctx context.Context, method string, authorization []string) (c caller, err error) {
	var scheme, secret string
	if len(authorization) == 1 {
		scheme, secret, _ = strings.Cut(authorization[0], " ")
	}
	secret = strings.TrimSpace(secret)
	if secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return c, refusal.New(codes.Unauthenticated, "KEY_MISSING", "send a key in one header, as `authorization: Bearer <key>`")
	}
	c.hash = s.store.HashKey(secret)
	c.snapshot, err = s.catalog.Current(ctx)
	if err == nil && s.validKey(c.snapshot, c.hash) == nil {
		c.snapshot, err = s.catalog.Fresh(ctx) // Another replica may just have made it.
	}
	if err != nil {
		return c, err
	}
	c.Key = s.validKey(c.snapshot, c.hash)
	if c.Key == nil {
		return c, errInvalidKey()
	}
	if method == v1.CallerService_GetCaller_FullMethodName {
		return c, nil
	}
	if scope := scopeOf(method); !c.has(scope) && (method != v1.ApprovalService_GetApproval_FullMethodName || !c.has(scopeEvaluate)) {
		return c, refusal.Forbidden("this call needs a key with the scope %q", scope)
	}
	return c, nil
}

func errInvalidKey() error {
	return refusal.New(codes.Unauthenticated, "KEY_INVALID", "the key is unknown, or has been revoked or retired")
}

// validKey returns nil for a key that this replica does not take. It takes the one that it was
// started with even once that is retired, so that a rolling restart locks nobody out.
func (s *Server) validKey(in *catalog.Snapshot, hash store.KeyHash) *v1.Key {
	key := in.Key(hash)
	if key.GetRetireTime() != nil && key.Id != s.startKeyID {
		return nil
	}
	return key
}

// stillValid is for a request that lasts. It fails once this replica knows that its key no longer holds.
func (s *Server) stillValid(ctx context.Context) error {
	if s.validKey(s.catalog.Latest(), callerOf(ctx).hash) == nil {
		return errInvalidKey()
	}
	return nil
}

// guard runs every RPC, over either transport.
func (s *Server) guard(ctx context.Context, method string, header func(name string) []string, handle func(context.Context) error) (err error) {
	began := time.Now()
	ctx = s.telemetry.Join(ctx, header)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if err != nil {
			err = s.translate(ctx, method, err)
		}
		s.telemetry.Answered(ctx, method, status.Code(err), began)
	}()
	c, err := s.authenticate(ctx, method, header("authorization"))
	if err != nil {
		return err
	}
	c.began = began
	return handle(context.WithValue(ctx, callerKey{}, c))
}
