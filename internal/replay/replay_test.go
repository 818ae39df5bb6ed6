package replay

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func player(t *testing.T, constraints string) Player {
	t.Helper()
	p, problems := engine.Load(policy.Parse("", []byte("agent: a\nundeclared_tools: allow\nconstraints:\n"+constraints))[0], engine.DefaultLimits)
	if p == nil {
		t.Fatal(problems)
	}
	return Player{
		Agent: engine.Agent{Own: p, Limits: engine.DefaultLimits}, Who: &v1.SessionHistory{Agent: "a", SessionId: "s"},
		Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
	}
}

func turn(tools ...string) *v1.Message {
	m := &v1.Message{Role: v1.Role_ROLE_ASSISTANT}
	for _, tool := range tools {
		m.ToolCalls = append(m.ToolCalls, &v1.ToolCallProposal{Tool: tool})
	}
	return m
}

var result = &v1.Message{Role: v1.Role_ROLE_TOOL, Text: "done"}

func TestPlay(t *testing.T) {
	const lookFirst = `- {id: k, tools: [pay], require: 'calls.exists(c, c.tool == "look")'}`
	consent := &v1.Message{Role: v1.Role_ROLE_USER, Text: "yes"}
	for name, tc := range map[string]struct {
		constraints string
		messages    []*v1.Message
		want        string
	}{
		"a call sees no later message": {`- {id: k, require: from_user("yes")}`, []*v1.Message{turn("pay"), result, consent, turn("pay")}, "[deny allow]"},
		"nor its own turn":             {lookFirst, []*v1.Message{turn("look", "pay"), result, result, turn("pay")}, "[allow deny allow]"},
		"a denied call's result stays": {lookFirst + "\n- {id: n, tools: [look], require: 'false'}", []*v1.Message{turn("look"), result, turn("pay")}, "[deny allow]"},
		"parallel calls spend":         {`- {id: k, limit: {max: 2}}`, []*v1.Message{turn("a", "b", "c")}, "[allow allow deny]"},
		"so does a window":             {`- {id: k, limit: {max: 1, window: 1h}}`, []*v1.Message{turn("a"), result, turn("b")}, "[allow deny]"},
		"nobody approves":              {`- {id: k, require: 'false', otherwise: ask}`, []*v1.Message{turn("a"), result, turn("a")}, "[ask ask]"},
		"the time is the player's":     {`- {id: k, require: now.getFullYear() == 2030}`, []*v1.Message{turn("a")}, "[allow]"},
		"a missing judge denies":       {`- {id: k, judge: Be kind.}`, []*v1.Message{turn("a")}, "[deny]"},
	} {
		t.Run(name, func(t *testing.T) {
			p := player(t, tc.constraints)
			p.Judging = engine.JudgeAll
			for range 2 { // The first transcript leaves nothing behind.
				var got []string
				for outcome := range p.Play(t.Context(), Transcript{Messages: tc.messages}) {
					got = append(got, engine.VerdictName(outcome.Decision.Verdict))
				}
				if fmt.Sprint(got) != tc.want {
					t.Errorf("got %v, want %s", got, tc.want)
				}
			}
		})
	}
}

func TestPlayStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	for range player(t, "").Play(ctx, Transcript{Messages: []*v1.Message{turn("a", "b")}}) {
		calls++
		cancel()
	}
	if calls != 1 {
		t.Errorf("got %d calls, want 1", calls)
	}
}

func TestSummaryCountsACauseOncePerCallAndTranscript(t *testing.T) {
	invalid := &v1.Finding{Code: v1.Code_CODE_INVALID_ARGUMENTS}
	tried := &v1.Finding{Code: v1.Code_CODE_RULE_VIOLATED, ConstraintId: "k", Test: true}
	denied := &v1.EvaluateResponse{Verdict: v1.Verdict_VERDICT_DENY, Findings: []*v1.Finding{invalid, invalid}}
	allowed := &v1.EvaluateResponse{Verdict: v1.Verdict_VERDICT_ALLOW, Findings: []*v1.Finding{tried}}
	var s Summary
	for _, decisions := range [][]*v1.EvaluateResponse{{allowed}, {denied, denied}, {}, {denied, allowed}} {
		s.Begin()
		for _, d := range decisions {
			s.Add(d)
		}
	}
	if s.Transcripts != 4 || s.Touched != 2 || s.Calls() != 5 || s.Verdicts[v1.Verdict_VERDICT_DENY] != 3 {
		t.Errorf("got %+v", s)
	}
	var got []string
	for _, tally := range s.Tallies() {
		got = append(got, fmt.Sprint(tally.Cause, tally.Calls, tally.Transcripts))
	}
	if want := []string{"{ invalid_arguments false} 3 2", "{k rule_violated true} 2 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
