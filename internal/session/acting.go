package session

import (
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// ReadOnly is the scope that leaves a session and its descendants only their reads.
const ReadOnly = "read_only"

// A Key is what a request's key may do. Each list is sorted, and empty means all.
type Key struct {
	// Agents are those that it may act as, and Partners those that it may share a task with.
	Agents, Partners []string
}

// Admits takes one of a Key's lists.
func Admits(agents []string, agent string) bool {
	_, isListed := slices.BinarySearch(agents, agent)
	return isListed || len(agents) == 0
}

// CheckKey refuses a key that may not share a task with every member.
func (e *Entrance) CheckKey(key Key) error {
	if slices.ContainsFunc(e.Members, func(m *Member) bool { return !Admits(key.Partners, m.Agent) }) {
		return refusal.Forbidden("this key does not cover every agent of that task, nor name it under task_agents")
	}
	return nil
}

// checkConsent also asks of each member's key whether it admits the agents that are new to it.
func (e *Entrance) checkConsent(key Key) error {
	if err := e.CheckKey(key); err != nil {
		return err
	}
	agents := map[string]bool{}
	for _, m := range e.Members {
		agents[m.Agent] = true
	}
	for _, m := range e.Members {
		if m != e.Self && !m.consents(agents, key) {
			return refusal.Forbidden("the key of another session of that task does not cover every agent in it, nor name it under task_agents")
		}
	}
	return nil
}

func (m *Member) consents(agents map[string]bool, joining Key) bool {
	s := m.State
	if s.acting == nil {
		// Its key is not known. A parent that has only been named is asked at its first request.
		return s.isUnheardOf() || Admits(joining.Agents, m.Agent)
	}
	for agent := range agents {
		if !Admits(s.acting.Partners, agent) {
			return false
		}
	}
	return true
}

// inherit sets Who, and what the session keeps of the request.
func (e *Entrance) inherit(a Arrival) error {
	e.Who = a.Who
	if e.Shared() {
		e.Who = proto.CloneOf(a.Who)
		e.Who.TaskId, e.Who.Parent = e.Name.ID, e.linkOf(e.Self).GetParent()
	}
	if inherited, isKnown := e.Self.inheritedPrincipal(); isKnown {
		if !names(a.Who.Principal, inherited) {
			return refusal.Invalid("history.principal is not the parent's; leave it out, since a session has its parent's")
		}
		e.Who.Principal = inherited
		if !e.linkOf(e.Self).GetInherits() {
			e.newLink(e.Self).Inherits = true
		}
	}
	for ancestor := range e.Self.Ancestors() {
		if ancestor.State.acting.GetReadOnly() && !slices.Contains(e.Who.Scopes, ReadOnly) {
			e.Who.Scopes = append(e.Who.Scopes, ReadOnly)
		}
	}
	e.acting = &storagev1.Acting{Principal: e.Who.Principal, ReadOnly: slices.Contains(a.Who.Scopes, ReadOnly), Partners: a.Key.Partners}
	return nil
}

// isSameActing takes a nil b. Every call compares these, and proto.Equal would reflect on each list.
func isSameActing(a, b *storagev1.Acting) bool {
	if b == nil || a.ReadOnly != b.ReadOnly || !slices.Equal(a.Partners, b.Partners) {
		return false
	}
	p, q := a.Principal, b.Principal
	if p == nil || q == nil {
		return p == q
	}
	return p.Id == q.Id && p.Verified == q.Verified && p.Token == q.Token && slices.Equal(p.Roles, q.Roles) && proto.Equal(p.Attributes, q.Attributes)
}

// names reports whether a request's principal is the inherited one: all of it, its ID alone, or none.
func names(named, inherited *v1.Principal) bool {
	if named.GetVerified() && inherited.GetVerified() { // A later token may have other claims.
		return named.GetId() == inherited.GetId()
	}
	isBare := len(named.GetRoles()) == 0 && len(named.GetAttributes().GetFields()) == 0
	return isBare && (named.GetId() == "" || named.GetId() == inherited.GetId()) || proto.Equal(named, inherited)
}

// inheritedPrincipal is not known until an ancestor has made a request.
func (m *Member) inheritedPrincipal() (p *v1.Principal, isKnown bool) {
	if m.Parent == nil {
		return nil, false
	}
	p, isKnown = m.Parent.inheritedPrincipal()
	if !isKnown {
		p, isKnown = m.Parent.State.latestPrincipal()
	}
	// Several people may talk in one session. A child stays with the one that it was started for.
	if own, _ := m.State.latestPrincipal(); m.State.Link().GetInherits() && own.GetId() != p.GetId() {
		return own, true
	}
	return p, isKnown
}

func (s *State) latestPrincipal() (p *v1.Principal, isKnown bool) {
	if s.acting != nil {
		return s.acting.Principal, true
	}
	return s.Identity.GetPrincipal(), s.Identity.GetRouteFixed()
}
