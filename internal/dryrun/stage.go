package dryrun

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// Policies returns an agent's own policy, or nil. A nil Policies has none.
type Policies func(agent string) *engine.Policy

// A stage is the sessions of one test.
type stage struct {
	*World
	test   *v1.PolicyTest
	agent  engine.Agent
	others Policies
	facts  *testFacts
	now    time.Time
}

// setUp plays all that comes before a test's call, and returns its session. An error says why the test must be skipped.
func (st stage) setUp(ctx context.Context) (*Session, error) {
	t, now := st.test, st.now
	var parent *v1.SessionName
	if t.Parent != nil {
		s, err := st.play(ctx, "parent", t.Parent, nil)
		if err != nil {
			return nil, err
		}
		s.Answer("", now)
		parent = &v1.SessionName{Agent: s.who.Agent, SessionId: s.who.SessionId}
	}
	own, err := st.play(ctx, "test", &v1.TestMember{Session: t.Session, History: t.History}, parent)
	if err != nil || len(t.Others) == 0 {
		return own, err
	}
	own.Answer("", now)
	for i, member := range t.Others {
		parent = nil
		if member.Child {
			parent = &v1.SessionName{Agent: own.who.Agent, SessionId: own.who.SessionId}
		}
		s, err := st.play(ctx, "other "+strconv.Itoa(i+1), member, parent)
		if err != nil {
			return nil, err
		}
		var answer string
		if last := len(member.History) - 1; last >= 0 {
			answer = member.History[last].Assistant
		}
		s.Answer(answer, now)
	}
	return own, nil
}

func (st stage) play(ctx context.Context, id string, m *v1.TestMember, parent *v1.SessionName) (*Session, error) {
	a, name := st.agent, cmp.Or(m.Agent, st.agent.Own.Source.Agent)
	if name != a.Own.Source.Agent {
		if st.others == nil || name == engine.Everyone || st.others(name) == nil {
			return nil, fmt.Errorf("it needs the policy of the agent %.128q", name)
		}
		a.Own = st.others(name)
		st.facts.layers = append(st.facts.layers, a.Own.Source.TestFacts)
	}
	who := &v1.SessionHistory{
		Agent: name, SessionId: id, Principal: st.test.Principal, Parent: parent,
		Route: m.Session.GetRoute(), Scopes: m.Session.GetScopes(), Attributes: m.Session.GetAttributes(), TokensUsed: m.Session.GetTokensUsed(),
	}
	if st.test.Parent != nil || len(st.test.Others) > 0 {
		who.TaskId = "test"
	}
	s, err := st.Open(a, who, st.now)
	if err != nil {
		return nil, err
	}
	for i, turn := range m.History {
		if turn.Tool == "" {
			s.Hear(speech(turn))
			continue
		}
		call := &v1.ToolCallProposal{Tool: turn.Tool, Arguments: turn.Args, CallId: strconv.Itoa(i)}
		s.Decide(ctx, call, st.now, engine.JudgeNone)
		s.Hear(&v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{call}},
			&v1.Message{Role: v1.Role_ROLE_TOOL, CallId: call.CallId, Text: turn.Result, IsError: turn.Error, Untrusted: turn.Untrusted})
	}
	return s, nil
}

func speech(turn *v1.TestTurn) *v1.Message {
	role := v1.Role_ROLE_ASSISTANT
	if turn.System != "" {
		role = v1.Role_ROLE_SYSTEM
	} else if turn.User != "" {
		role = v1.Role_ROLE_USER
	}
	return &v1.Message{Role: role, Text: cmp.Or(turn.System, turn.User, turn.Assistant), Untrusted: turn.Untrusted}
}
