package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

const (
	mostStops      = 5_000
	longestStopped = 1024
)

func (s adminService) CreateStop(ctx context.Context, r *v1.CreateStopRequest) (*v1.CreateStopResponse, error) {
	c, now := callerOf(ctx), time.Now()
	if err := checkStop(r, now); err != nil {
		return nil, err
	}
	if err := c.mayStop(r.Agent); err != nil {
		return nil, err
	}
	// Each maker has a limit of their own, so that none can use up another's.
	if own := slices.DeleteFunc(c.snapshot.Stops().InForce(now), func(stop *v1.Stop) bool { return stop.KeyId != c.Id }); len(own) >= mostStops {
		return nil, refusal.OverLimit("stops in force that this key has made", len(own)+1, mostStops)
	}
	stop := &v1.Stop{
		Id: audit.NewID(now).String(), Agent: r.Agent, Tool: r.Tool, PrincipalId: r.PrincipalId, SessionId: r.SessionId, ExpireTime: r.ExpireTime, Reason: r.Reason,
		CreateTime: timestamppb.New(now), KeyId: c.Id, Creator: cmp.Or(c.Person, c.Name),
	}
	warnings := resolveNames(stop, c.snapshot)
	if err := s.store.ChangeStops(ctx, &v1.Change{KeyId: c.Id, Event: &v1.Change_StopCreated{StopCreated: stop}}); err != nil {
		return nil, err
	}
	s.log.Warn("a stop was made", "stop_id", stop.Id, "agent", stop.Agent, "tool", stop.Tool, "key_id", c.Id)
	s.catalog.Refresh(ctx)
	return &v1.CreateStopResponse{StopId: stop.Id, Warnings: warnings}, nil
}

func checkStop(r *v1.CreateStopRequest, now time.Time) error {
	names := []string{r.Agent, r.Tool, r.PrincipalId, r.SessionId}
	isBad := func(name string) bool {
		return len(name) > longestStopped || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl)
	}
	switch namesAny := cmp.Or(names...) != ""; {
	case !namesAny && !r.All:
		return refusal.Invalid("name an agent, a tool, a principal or a session, or set all to stop every call")
	case namesAny && r.All:
		return refusal.Invalid("all stops every call, so it takes no agent, tool, principal or session")
	case slices.ContainsFunc(names, isBad):
		return refusal.Invalid("a name must be one line of at most %d bytes, with no space around it", longestStopped)
	case policy.IsGlob(r.Agent) || policy.IsGlob(r.Tool):
		return refusal.Invalid("a stop matches an agent and a tool exactly, so a glob would stop nothing; leave the field out for any")
	case !isExpiry(r.ExpireTime, now):
		return refusal.Invalid("expire_time must be in the future")
	case utf8.RuneCountInString(r.Reason) > maxNoteChars:
		return refusal.OverLimit("characters in the reason", utf8.RuneCountInString(r.Reason), maxNoteChars)
	}
	return nil
}

// mayStop takes "" for a stop on any agent's calls.
func (c caller) mayStop(agent string) error {
	if agent == "" && len(c.Agents) > 0 {
		return refusal.Forbidden("this key is tied to agents, so its stops must name one of them")
	}
	if agent == "" {
		return nil
	}
	return c.reach("agent", agent)
}

// resolveNames fills in DeclaredAs, and says what may be misspelt. In an incident that must not keep a stop from being made.
func resolveNames(stop *v1.Stop, in *catalog.Snapshot) []string {
	agents := in.Agents()
	if stop.Agent != "" {
		if agents = []string{stop.Agent}; !in.Has(stop.Agent) {
			return []string{fmt.Sprintf("No policy is for an agent named %q. Check the spelling.", stop.Agent)}
		}
	}
	isDeclared := false
	stop.DeclaredAs = map[string]string{}
	for _, agent := range agents {
		own := in.Policy(agent).DeclaredName(stop.Tool)
		if isDeclared = isDeclared || own != ""; own != "" && own != stop.Tool {
			stop.DeclaredAs[agent] = own
		}
	}
	if stop.Tool != "" && !isDeclared {
		return []string{fmt.Sprintf("No policy that this stop bears on declares a tool named %q. Check the spelling.", stop.Tool)}
	}
	return nil
}

func (s adminService) ListStops(ctx context.Context, _ *v1.ListStopsRequest) (*v1.ListStopsResponse, error) {
	c := callerOf(ctx)
	isOthers := func(stop *v1.Stop) bool { return stop.Agent != "" && c.reach("", stop.Agent) != nil }
	current, err := s.catalog.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	stops := slices.DeleteFunc(current.Stops().InForce(time.Now()), isOthers)
	for i, stop := range stops {
		if len(stop.DeclaredAs) > 0 && len(c.Agents) > 0 { // It names other agents.
			stops[i] = proto.CloneOf(stop)
			stops[i].DeclaredAs = nil
		}
	}
	return &v1.ListStopsResponse{Stops: stops}, nil
}

func (s adminService) DeleteStop(ctx context.Context, r *v1.DeleteStopRequest) (*v1.DeleteStopResponse, error) {
	if r.StopId == "" {
		return nil, refusal.Invalid("stop_id is required")
	}
	list, err := s.ListStops(ctx, nil)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(list.Stops, func(stop *v1.Stop) bool { return stop.Id == r.StopId })
	if at < 0 {
		return nil, refusal.NotFound("no stop with the ID %.64q is in force", r.StopId)
	}
	c, stop := callerOf(ctx), list.Stops[at]
	if err := c.mayStop(stop.Agent); err != nil {
		return nil, err
	}
	if admin := s.callerAs(c, scopeAdmin); stop.KeyId != c.Id && (!admin.has(scopeAdmin) || admin.mayStop(stop.Agent) != nil) {
		return nil, refusal.Forbidden("only an admin, or whoever made a stop, can lift it")
	}
	if err := s.store.ChangeStops(ctx, &v1.Change{KeyId: c.Id, Event: &v1.Change_StopDeleted{StopDeleted: stop}}); err != nil {
		return nil, err
	}
	s.log.Warn("a stop was lifted", "stop_id", stop.Id, "key_id", c.Id)
	s.catalog.Refresh(ctx)
	return &v1.DeleteStopResponse{}, nil
}
