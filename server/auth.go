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
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/identity"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// The scopes of a key.
const (
	scopeEvaluate = "evaluate"
	scopeApprove  = "approve"
	scopeAudit    = "audit"
	scopeStop     = "stop"
	scopeData     = "data"
	scopePlan     = "plan"
	scopeAdmin    = "admin"
)

// Scopes lists every scope that a key can have.
var Scopes = []string{scopeEvaluate, scopeApprove, scopeAudit, scopeStop, scopeData, scopePlan, scopeAdmin}

// scopesFor returns those of which any allows a method, or nil if it needs none. It is admin for any that it does not know.
func scopesFor(method string) []string {
	service, _, _ := strings.Cut(strings.TrimPrefix(method, "/interlock.v1."), "/")
	if scopes, isListed := scopesByMethod[method]; isListed {
		return scopes
	}
	if scopes, isListed := scopesByService[service]; isListed {
		return scopes
	}
	return []string{scopeAdmin}
}

var (
	scopesByService = map[string][]string{
		"DecisionService": {scopeEvaluate}, "ApprovalService": {scopeApprove}, "AuditService": {scopeAudit}, "ReviewService": {scopeAudit}, "CallerService": nil,
	}
	scopesByMethod = map[string][]string{
		v1.ApprovalService_GetApproval_FullMethodName:   {scopeEvaluate, scopeApprove},
		v1.CallerService_VerifyPrincipal_FullMethodName: {scopeEvaluate},
		v1.AdminService_CreateStop_FullMethodName:       {scopeStop},
		v1.AdminService_DeleteStop_FullMethodName:       {scopeStop},
		v1.AdminService_ListStops_FullMethodName:        {scopeStop, scopeApprove, scopeAudit},

		v1.AdminService_PutData_FullMethodName:    {scopeData},
		v1.AdminService_UploadData_FullMethodName: {scopeData},
		v1.AdminService_GetData_FullMethodName:    {scopeData},
		v1.AdminService_ListData_FullMethodName:   {scopeData},
		v1.AdminService_DeleteData_FullMethodName: {scopeData},

		v1.AdminService_GetPolicy_FullMethodName:       {scopePlan},
		v1.AdminService_ListPolicies_FullMethodName:    {scopePlan},
		v1.AdminService_ListRevisions_FullMethodName:   {scopePlan},
		v1.AdminService_GetConstraint_FullMethodName:   {scopePlan},
		v1.AdminService_ListConstraints_FullMethodName: {scopePlan},
		v1.AdminService_SuggestPolicy_FullMethodName:   {scopePlan},
		v1.AdminService_ListArguments_FullMethodName:   {scopePlan},
		v1.AdminService_SuggestRule_FullMethodName:     {scopePlan},
		v1.AdminService_TestPolicy_FullMethodName:      {scopePlan},
		v1.AdminService_LintPolicy_FullMethodName:      {scopePlan},
		v1.AdminService_Backtest_FullMethodName:        {scopePlan},
		v1.AdminService_ApplyPolicies_FullMethodName:   {scopePlan}, // Its handler asks more of any but a dry run.
	}
)

// A caller is the key of a request, and the snapshot that the whole request goes by.
type caller struct {
	*v1.Key
	hash store.KeyHash
	// isToken means that the key stands for a token, and is not stored.
	isToken  bool
	snapshot *catalog.Snapshot
	began    time.Time
	ticket   *admission.Ticket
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
	if method == v1.CallerService_GetProvider_FullMethodName || method == v1.CallerService_SignIn_FullMethodName {
		return caller{Key: &v1.Key{}}, nil
	}
	var scheme, secret string
	if len(authorization) == 1 {
		scheme, secret, _ = strings.Cut(authorization[0], " ")
	}
	secret = strings.TrimSpace(secret)
	if secret == "" || !strings.EqualFold(scheme, "Bearer") {
		return c, refusal.New(codes.Unauthenticated, "KEY_MISSING", "send a key in one header, as `authorization: Bearer <key>`")
	}
	if err := s.identify(ctx, &c, secret); err != nil {
		return c, err
	}
	wanted := scopesFor(method)
	if c.Key = s.granted(c.Key, wanted); wanted != nil && !slices.ContainsFunc(wanted, c.has) {
		return c, refusal.Forbidden("this call needs a key with the scope %q", wanted[len(wanted)-1])
	}
	return c, nil
}

// identify gives a caller the key that a secret or a token stands for.
func (s *Server) identify(ctx context.Context, c *caller, secret string) (err error) {
	c.hash = s.store.HashKey(secret)
	if c.snapshot, err = s.catalog.Current(ctx); err != nil {
		return err
	}
	if c.Key = s.validKey(c.snapshot, c.hash); c.Key != nil {
		return nil
	}
	if tokens := s.config.People.Callers; tokens != nil && identity.IsToken(secret) {
		person, err := tokens.Check(ctx, secret)
		if err != nil {
			return s.tokenFault(err, codes.Unauthenticated, "KEY_INVALID")
		}
		c.Key, c.isToken = keyOf(person), true
		return nil
	}
	if c.snapshot, err = s.catalog.Fresh(ctx); err != nil { // Another replica may just have made it.
		return err
	}
	if c.Key = s.validKey(c.snapshot, c.hash); c.Key == nil {
		return errInvalidKey()
	}
	return nil
}

func hasExpired(key *v1.Key) bool {
	return key.GetExpireTime() != nil && !time.Now().Before(key.ExpireTime.AsTime())
}

func errInvalidKey() error {
	return refusal.New(codes.Unauthenticated, "KEY_INVALID", "the key is unknown, or has expired, or has been revoked or retired")
}

// validKey returns nil for a key that this replica does not take. It takes the one that it was
// started with even once that is retired, so that a rolling restart locks nobody out.
func (s *Server) validKey(in *catalog.Snapshot, hash store.KeyHash) *v1.Key {
	key := in.Key(hash)
	if key.GetRetireTime() != nil && key.Id != s.startKeyID || hasExpired(key) {
		return nil
	}
	return key
}

// stillValid is for a request that lasts. It fails once this replica knows that its key no longer holds.
func (s *Server) stillValid(ctx context.Context) error {
	if c := callerOf(ctx); hasExpired(c.Key) || !c.isToken && s.validKey(s.catalog.Latest(), c.hash) == nil {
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
	c.began, c.ticket = began, new(admission.Ticket)
	defer c.ticket.Leave()
	return handle(context.WithValue(ctx, callerKey{}, c))
}
