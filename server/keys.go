package server

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

const (
	maxNameChars = 256
	maxKeyAgents = 1000
)

// NewSecret returns a key's secret, with a prefix by which scanners can find a leaked one.
func NewSecret() string { return "ilk_" + strings.ToLower(rand.Text()+rand.Text()[:14]) }

// ErrNoAdmin refuses to run a server that nobody could manage.
var ErrNoAdmin = errors.New("the database has no admin key")

// AdmitAdmin makes this the admin key in place of those that servers were started with before. An
// empty secret changes nothing, and neither does one that was revoked. It comes before Serve.
func (s *Server) AdmitAdmin(ctx context.Context, start store.StartKey) error {
	if start.Secret != "" {
		key, err := s.store.AddStartKey(ctx, &v1.Key{Name: "admin", Scopes: []string{scopeAdmin}}, start)
		if err != nil {
			return err
		}
		if key.RevokeTime != nil {
			s.log.Warn("the admin key given at start has been revoked, and stays so", "key_id", key.Id)
		}
		s.startKeyID = key.Id
	}
	current, err := s.catalog.Fresh(ctx)
	if err == nil && !current.HasKeys() {
		return ErrNoAdmin
	}
	return err
}

func (s adminService) CreateKey(ctx context.Context, r *v1.CreateKeyRequest) (*v1.CreateKeyResponse, error) {
	if err := checkKey(r); err != nil {
		return nil, err
	}
	c := callerOf(ctx)
	key := &v1.Key{Name: r.Name, Scopes: distinct(r.Scopes), Agents: distinct(r.Agents), TaskAgents: distinct(r.TaskAgents), CreatorKeyId: c.Id}
	key.Person, key.Groups, key.ExpireTime = r.Person, distinct(r.Groups), r.ExpireTime
	key.Data = distinct(r.Data)
	for _, name := range key.Data {
		if err := c.reachData(name); err != nil {
			return nil, err
		}
	}
	if len(key.Groups) > 0 && len(c.Agents) > 0 {
		return nil, refusal.Forbidden("a key that is tied to agents cannot put anyone in a group, since the \"*\" policy may name it")
	}
	if !c.covers(key) {
		return nil, refusal.Forbidden("this key can only make keys that are tied to its own agents")
	}
	for _, agent := range key.TaskAgents {
		if !session.Admits(c.partners(), agent) {
			return nil, refusal.Forbidden("this key cannot share tasks with the agent %.128q, so it can make no key that does", agent)
		}
	}
	secret := NewSecret()
	key, err := s.store.AddKey(ctx, key, secret)
	if err != nil {
		return nil, err
	}
	s.log.Info("key created", "created_key_id", key.Id, "scopes", key.Scopes, "key_id", c.Id)
	return &v1.CreateKeyResponse{Key: key, Secret: secret}, nil
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func (c caller) covers(key *v1.Key) bool {
	return len(c.Agents) == 0 || len(key.Agents) > 0 && !slices.ContainsFunc(key.Agents, func(agent string) bool { return c.reach("", agent) != nil })
}

func isName(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && utf8.RuneCountInString(text) <= maxNameChars && !strings.ContainsFunc(text, unicode.IsControl)
}

// isExpiry takes nil for never.
func isExpiry(t *timestamppb.Timestamp, now time.Time) bool {
	return t == nil || t.IsValid() && t.AsTime().After(now)
}

func checkKey(r *v1.CreateKeyRequest) error {
	switch {
	case strings.TrimSpace(r.Name) == "":
		return refusal.Invalid("name is required")
	case utf8.RuneCountInString(r.Name) > maxNameChars || strings.ContainsFunc(r.Name, unicode.IsControl):
		return refusal.Invalid("name must be one line of at most %d characters", maxNameChars)
	case len(r.Scopes) == 0:
		return refusal.Invalid("scopes needs at least one of %s", strings.Join(Scopes, ", "))
	case len(r.Agents)+len(r.TaskAgents) > maxKeyAgents:
		return refusal.OverLimit("agents", len(r.Agents)+len(r.TaskAgents), maxKeyAgents)
	case len(r.Agents) == 0 && len(r.TaskAgents) > 0:
		return refusal.Invalid("task_agents needs agents: a key with none covers all, and shares tasks with all")
	case r.Person == "" && len(r.Groups) > 0:
		return refusal.Invalid("groups needs person, so that one person cannot answer twice")
	case len(r.Groups) > maxKeyAgents:
		return refusal.OverLimit("groups", len(r.Groups), maxKeyAgents)
	case r.Person != "" && !isName(r.Person), slices.ContainsFunc(r.Groups, func(group string) bool { return !isName(group) }):
		return refusal.Invalid("a person and a group must each be one line of at most %d characters, with no space around it", maxNameChars)
	case len(r.Data) > maxKeyAgents:
		return refusal.OverLimit("names of data", len(r.Data), maxKeyAgents)
	case len(r.Data) > 0 && !slices.Contains(r.Scopes, scopeData) && !slices.Contains(r.Scopes, scopeAdmin):
		return refusal.Invalid("data needs the scope %q", scopeData)
	case len(r.Data) > 0 && len(r.Agents) == 0 && slices.Contains(r.Scopes, scopeAdmin):
		return refusal.Invalid("an admin key that covers all agents cannot be kept to some data, since it can make other keys")
	case !isExpiry(r.ExpireTime, time.Now()):
		return refusal.Invalid("expire_time must be in the future")
	}
	for _, scope := range r.Scopes {
		if !slices.Contains(Scopes, scope) {
			return refusal.Invalid("%.64q is not a scope; the scopes are %s", scope, strings.Join(Scopes, ", "))
		}
	}
	for _, agent := range slices.Concat(r.Agents, r.TaskAgents) {
		if policy.IsGlob(agent) {
			return refusal.Invalid("agents are matched exactly, so %.128q would match none; name no agents for a key that covers all", agent)
		}
		if agent == "" || agent != strings.TrimSpace(agent) || len(agent) > engine.MaxNameBytes || strings.ContainsFunc(agent, unicode.IsControl) {
			return refusal.Invalid("%+.128q cannot be the name of an agent", agent)
		}
	}
	return nil
}

func (s adminService) ListKeys(ctx context.Context, r *v1.ListKeysRequest) (*v1.ListKeysResponse, error) {
	agents, p, err := listing(ctx, "", r)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Keys(ctx, agents, p.oneMore())
	found, token := cut(p, found, (*v1.Key).GetId)
	return &v1.ListKeysResponse{Keys: found, NextPageToken: token}, err
}

func (s adminService) RevokeKey(ctx context.Context, r *v1.RevokeKeyRequest) (*v1.RevokeKeyResponse, error) {
	if r.Id == "" {
		return nil, refusal.Invalid("id is required")
	}
	key, err := s.store.Key(ctx, r.Id)
	if err != nil {
		return nil, named(err, "there is no key with that ID") // It may be a secret, sent by mistake.
	}
	c := callerOf(ctx)
	if !c.covers(key) {
		return nil, refusal.Forbidden("this key can only revoke keys that are tied to its own agents")
	}
	if err := s.store.RevokeKey(ctx, key, c.Id); err != nil {
		return nil, err
	}
	s.log.Info("key revoked", "revoked_key_id", key.Id, "key_id", c.Id)
	s.catalog.Refresh(ctx)
	key, err = s.store.Key(ctx, key.Id)
	return &v1.RevokeKeyResponse{Key: key}, err
}
