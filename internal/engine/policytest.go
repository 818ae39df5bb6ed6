package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func (c *compiler) checkTests() {
	names := map[string]bool{}
	for i, t := range c.Source.Tests {
		path := fmt.Sprintf("tests[%d]", i)
		if c.checkName(path+".name", "a test's name", strings.TrimSpace(t.Name)) && names[t.Name] {
			c.errorf(path+".name", "there is already a test %q", t.Name)
		}
		names[t.Name] = true
		if err := cmp.Or(CheckAttributes(t.Principal.GetAttributes()), CheckAttributes(t.Session.GetAttributes())); err != nil {
			c.errorf(path, "test %q: %v", t.Name, err)
		}
		switch {
		case (t.Tool == "") == (t.Answer == ""):
			c.errorf(path+".tool", "test %q needs a tool or an answer, and not both", t.Name)
		case t.Tool != "" && t.Shows != "" || t.Answer != "" && t.Args != "":
			c.errorf(path, "test %q: args belongs with a tool, and shows with an answer", t.Name)
		}
		if t.Want == v1.Verdict_VERDICT_UNSPECIFIED {
			c.errorf(path+".want", "test %q needs want: allow, ask or deny", t.Name)
		}
		for j, turn := range t.History {
			kinds := slices.DeleteFunc([]string{turn.System, turn.User, turn.Assistant, turn.Tool}, func(s string) bool { return s == "" })
			switch at := fmt.Sprintf("%s.history[%d]", path, j); {
			case len(kinds) != 1:
				c.errorf(at, "test %q: a turn needs exactly one of system, user, assistant and tool", t.Name)
			case turn.Tool == "" && (turn.Args != "" || turn.Result != "" || turn.Error):
				c.errorf(at, "test %q: args, result and error belong to a turn with a tool", t.Name)
			}
		}
	}
}

// anyAgent stands in for an agent while the shared policy is tested by itself.
var anyAgent = sync.OnceValue(func() *Policy {
	p, _ := Compile(&v1.Policy{Agent: "any", UndeclaredTools: v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW}, AnyPolicy)
	return p
})

// Under returns the agent that p's tests are run as. shared may be nil.
func (p *Policy) Under(shared *Policy, limits Limits) Agent {
	if p.Source.Agent == Everyone {
		return Agent{Own: anyAgent(), Shared: p, Limits: limits}
	}
	return Agent{Own: p, Shared: shared, Limits: limits}
}

// Test runs a policy's tests, each as a session of its own. shared and j may be nil.
func (p *Policy) Test(ctx context.Context, shared *Policy, limits Limits, j Judge, now time.Time) []*v1.TestResult {
	agent := p.Under(shared, limits)
	results := make([]*v1.TestResult, 0, len(p.Source.Tests))
	for _, t := range p.Source.Tests {
		if ctx.Err() != nil {
			break
		}
		results = append(results, agent.Test(ctx, t, j, now))
	}
	return results
}

// Test runs one test as a session of its own. j may be nil.
func (a Agent) Test(ctx context.Context, t *v1.PolicyTest, j Judge, now time.Time) *v1.TestResult {
	if t.Now != nil {
		now = t.Now.AsTime()
	}
	s := t.GetSession()
	r := a.Rehearse(&v1.SessionHistory{
		Agent: a.Own.Source.Agent, SessionId: "test", Principal: t.Principal,
		Route: s.GetRoute(), Scopes: s.GetScopes(), Attributes: s.GetAttributes(), TokensUsed: s.GetTokensUsed(),
	}, j)
	for i, turn := range t.History {
		if turn.Tool == "" {
			r.Hear(speech(turn))
			continue
		}
		call := &v1.ToolCallProposal{Tool: turn.Tool, Arguments: turn.Args, CallId: strconv.Itoa(i)}
		r.Decide(ctx, call, now, JudgeNone)
		r.Hear(&v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{call}},
			&v1.Message{Role: v1.Role_ROLE_TOOL, CallId: call.CallId, Text: turn.Result, IsError: turn.Error, Untrusted: turn.Untrusted})
	}
	if t.Answer != "" {
		review := r.Review(ctx, t.Answer, now, JudgeAll)
		result := &v1.TestResult{Name: t.Name, Verdict: review.Response.TestVerdict, Findings: review.Response.Findings, Judgements: review.Judgements}
		if result.Status, result.Message = grade(t, result, j != nil); result.Message == "" && t.Shows != "" && t.Shows != review.Enforced {
			result.Status, result.Message = v1.TestStatus_TEST_STATUS_FAILED, fmt.Sprintf("want it to show %q, got %q", t.Shows, review.Enforced)
		}
		return result
	}
	d := r.Decide(ctx, &v1.ToolCallProposal{Tool: t.Tool, Arguments: t.Args}, now, JudgeAll)
	result := &v1.TestResult{Name: t.Name, Verdict: d.Response.TestVerdict, Findings: d.Response.Findings, Judgements: d.Judgements}
	result.Status, result.Message = grade(t, result, j != nil)
	return result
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

// Causes returns the findings as a test's `because` names them, sorted and each once.
func Causes(findings []*v1.Finding) (causes []string) {
	for _, f := range findings {
		switch f.Code {
		case v1.Code_CODE_RULE_ERROR, v1.Code_CODE_JUDGE_UNAVAILABLE, v1.Code_CODE_SESSION_REQUIRED:
			causes = append(causes, CodeName(f.Code))
		default:
			causes = append(causes, cmp.Or(f.ConstraintId, CodeName(f.Code)))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(causes)))
}

func grade(t *v1.PolicyTest, r *v1.TestResult, hasJudge bool) (v1.TestStatus, string) {
	var messages []string
	for _, f := range r.Findings {
		if f.Code == v1.Code_CODE_JUDGE_UNAVAILABLE {
			if !hasJudge {
				return v1.TestStatus_TEST_STATUS_SKIPPED, "it needs a judge"
			}
			return v1.TestStatus_TEST_STATUS_FAILED, f.Message // A denial for want of a judge shows nothing.
		}
		messages = append(messages, f.Message)
	}
	wanted := strings.Join(slices.Compact(slices.Sorted(slices.Values(t.Because))), ", ")
	causes := strings.Join(Causes(r.Findings), ", ")
	var message string
	switch {
	case r.Verdict != t.Want:
		message = fmt.Sprintf("want %s, got %s", VerdictName(t.Want), VerdictName(r.Verdict))
	case len(t.Because) > 0 && wanted != causes:
		message = fmt.Sprintf("want it because of %s, got %s", wanted, cmp.Or(causes, "no finding"))
	default:
		return v1.TestStatus_TEST_STATUS_PASSED, ""
	}
	if len(messages) > 0 {
		message += ": " + strings.Join(messages, " ")
	}
	return v1.TestStatus_TEST_STATUS_FAILED, message
}

// CheckFailingTest names the problems that FailingTests returns.
const CheckFailingTest = "failing-test"

// FailingTests runs a policy's tests with no judge, beside shared, which may be nil. It returns a
// problem for each that fails. That is only a warning if the test passes without shared, since the
// policy then does what its author meant.
func (p *Policy) FailingTests(ctx context.Context, shared *Policy, limits Limits, now time.Time) (problems []*v1.Problem) {
	for i, result := range p.Test(ctx, shared, limits, nil, now) {
		if result.Status != v1.TestStatus_TEST_STATUS_FAILED {
			continue
		}
		problem := &v1.Problem{
			Path: fmt.Sprintf("tests[%d]", i), Check: CheckFailingTest, Subject: result.Name,
			Message: fmt.Sprintf("test %q fails: %.300s", result.Name, result.Message),
		}
		if shared != nil && p.Under(nil, limits).Test(ctx, p.Source.Tests[i], nil, now).Status != v1.TestStatus_TEST_STATUS_FAILED {
			problem.Warning = true
			problem.Message = fmt.Sprintf(`test %q fails beside the "*" policy: %.300s`, result.Name, result.Message)
		}
		problems = append(problems, problem)
	}
	return problems
}
