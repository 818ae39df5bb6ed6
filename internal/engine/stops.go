package engine

import (
	"slices"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Stops are found by all that they name, so that a call costs the same however many there are. The nil value has none.
type Stops struct {
	all      []*v1.Stop
	byTarget map[target][]*v1.Stop
	// forms has each choice of fields that some stop has.
	forms []form
}

type target struct{ agent, tool, principal, session string }

type form struct{ agent, tool, principal, session bool }

func (f form) of(t target) target {
	only := func(isNamed bool, name string) string {
		if isNamed {
			return name
		}
		return ""
	}
	return target{only(f.agent, t.agent), only(f.tool, t.tool), only(f.principal, t.principal), only(f.session, t.session)}
}

// NewStops may be given some that have expired.
func NewStops(list []*v1.Stop) *Stops {
	if len(list) == 0 {
		return nil
	}
	s := &Stops{all: list, byTarget: map[target][]*v1.Stop{}}
	for _, stop := range list {
		t := target{stop.Agent, stop.Tool, strings.ToLower(stop.PrincipalId), stop.SessionId}
		s.add(t, stop)
		for t.agent, t.tool = range stop.DeclaredAs {
			s.add(t, stop)
		}
	}
	return s
}

func (s *Stops) add(t target, stop *v1.Stop) {
	s.byTarget[t] = append(s.byTarget[t], stop)
	if f := (form{t.agent != "", t.tool != "", t.principal != "", t.session != ""}); !slices.Contains(s.forms, f) {
		s.forms = append(s.forms, f)
	}
}

// StopsIn returns those that held for a stored decision, as far as deciding it again needs them.
func StopsIn(stored *v1.Decision) *Stops {
	if findings := stored.GetResponse().GetFindings(); len(findings) > 0 && findings[0].Code == v1.Code_CODE_STOPPED {
		return NewStops([]*v1.Stop{{}})
	}
	return nil
}

func holds(stop *v1.Stop, now time.Time) bool {
	return stop.ExpireTime == nil || now.Before(stop.ExpireTime.AsTime())
}

// InForce returns them newest first.
func (s *Stops) InForce(now time.Time) (list []*v1.Stop) {
	if s == nil {
		return nil
	}
	list = slices.Clone(s.all)
	slices.SortFunc(list, func(a, b *v1.Stop) int { return strings.Compare(b.Id, a.Id) })
	return slices.DeleteFunc(list, func(stop *v1.Stop) bool { return !holds(stop, now) })
}

// find returns a stop on a call of a tool with these names, or with none a stop on all of a session's calls. It returns nil if there is none.
func (s *Stops) find(who *v1.SessionHistory, t *Task, tools []string, now time.Time) *v1.Stop {
	if s == nil {
		return nil
	}
	call := target{agent: who.GetAgent(), principal: strings.ToLower(who.GetPrincipal().GetId()), session: who.GetSessionId()}
	readings := []target{call}
	for member := t.Self; member != nil && member.Parent != nil; member = member.Parent {
		// A stop that names an ancestor's session may name that one's agent, or the caller's.
		readings = append(readings, target{member.Parent.Agent, "", call.principal, member.Parent.ID}, target{call.agent, "", call.principal, member.Parent.ID})
	}
	for _, f := range s.forms {
		for i, reading := range readings {
			if i > 0 && !f.session {
				break
			}
			if stop := s.findAs(f, reading, tools, now); stop != nil {
				return stop
			}
		}
	}
	return nil
}

func (s *Stops) findAs(f form, call target, tools []string, now time.Time) *v1.Stop {
	if !f.tool {
		tools = []string{""}
	}
	for _, call.tool = range tools {
		for _, stop := range s.byTarget[f.of(call)] {
			if holds(stop, now) {
				return stop
			}
		}
	}
	return nil
}

// checkStops reports whether one denies the call.
func (d *decision) checkStops() bool {
	if d.Stops == nil {
		return false
	}
	stop := d.Stops.find(d.who, d.task, d.stoppableNames(), d.Now)
	if stop != nil {
		f := d.add(nil, nil, deny, v1.Code_CODE_STOPPED, "An operator has stopped this call. Do not try it again, or in another way.")
		f.Message = join("The stop "+stop.Id+" is in force.", stop.Reason)
	}
	return stop != nil
}

// stoppableNames has all those of the call's tool, also without a host's prefix as in mcp__shop__refund or shop.refund.
func (d *decision) stoppableNames() []string {
	names := slices.Concat([]string{d.tool.Name}, d.tool.Aliases)
	if d.tool.declared {
		return append(names, d.tool.safeName)
	}
	bare := transcript.OwnNames(d.tool.Name)
	if at := strings.LastIndex(d.tool.Name, "__"); at > 0 {
		bare = append(bare, d.tool.Name[at+len("__"):])
	}
	for _, name := range bare {
		names = append(names, d.agent.Own.tool(name).names...)
	}
	return names
}

// DeclaredName returns the own name of the tool that a name stands for, or "" if the policy, which may be nil, declares none.
func (p *Policy) DeclaredName(name string) string {
	if !p.declares(name) {
		return ""
	}
	return p.tool(name).Name
}
