package dryrun

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
)

// TestPolicy runs a policy's tests. shared, others and j may be nil.
func TestPolicy(ctx context.Context, p, shared *engine.Policy, others Policies, limits engine.Limits, j fetch.Judge, now time.Time) []*v1.TestResult {
	return TestAll(ctx, p.Under(shared, limits), others, p.Source.Tests, j, now)
}

// TestAll runs tests as one agent. others and j may be nil.
func TestAll(ctx context.Context, agent engine.Agent, others Policies, tests []*v1.PolicyTest, j fetch.Judge, now time.Time) []*v1.TestResult {
	results := make([]*v1.TestResult, 0, len(tests))
	for _, t := range tests {
		if ctx.Err() != nil {
			break
		}
		results = append(results, TestAmong(ctx, agent, others, t, j, now))
	}
	return results
}

// Test runs one test that names no other agent. j may be nil.
func Test(ctx context.Context, a engine.Agent, t *v1.PolicyTest, j fetch.Judge, now time.Time) *v1.TestResult {
	return TestAmong(ctx, a, nil, t, j, now)
}

// TestAmong runs one test, in a session of its own or in a task with other agents.
func TestAmong(ctx context.Context, a engine.Agent, others Policies, t *v1.PolicyTest, j fetch.Judge, now time.Time) *v1.TestResult {
	if t.Now != nil {
		now = t.Now.AsTime()
	}
	a, err := a.Selecting(t.Only)
	if err != nil {
		return &v1.TestResult{Name: t.Name, Status: v1.TestStatus_TEST_STATUS_FAILED, Message: err.Error()}
	}
	facts := newTestFacts(a, t)
	a.Data = nil // A test never reads what is live.
	st := stage{World: NewWorld(fetch.Sources{Judge: j, Lookups: facts, Data: facts.data}), test: t, agent: a, others: others, facts: facts, now: now}
	result := st.run(ctx)
	if lack := facts.lack(t); lack != "" && result.Status != v1.TestStatus_TEST_STATUS_SKIPPED {
		result.Status, result.Message = v1.TestStatus_TEST_STATUS_FAILED, lack
	}
	return result
}

func (st stage) run(ctx context.Context) *v1.TestResult {
	t, j, now := st.test, st.sources.Judge, st.now
	r, err := st.setUp(ctx)
	if err != nil {
		return &v1.TestResult{Name: t.Name, Status: v1.TestStatus_TEST_STATUS_SKIPPED, Message: err.Error()}
	}
	if t.Answer != "" {
		review := r.Review(ctx, t.Answer, now, engine.JudgeAll)
		result := &v1.TestResult{Name: t.Name, Verdict: review.Response.TestVerdict, Findings: review.Response.Findings, Judgements: review.Judgements}
		result.Status, result.Message = grade(t, result, j != nil)
		if result.Message == "" && t.Shows != "" && t.Shows != review.Enforced {
			result.Status, result.Message = v1.TestStatus_TEST_STATUS_FAILED, fmt.Sprintf("want it to show %q, got %q", t.Shows, review.Enforced)
		}
		return result
	}
	d := r.Decide(ctx, &v1.ToolCallProposal{Tool: t.Tool, Arguments: t.Args}, now, engine.JudgeAll)
	result := &v1.TestResult{Name: t.Name, Verdict: d.Response.TestVerdict, Findings: d.Response.Findings, Judgements: d.Judgements}
	result.Status, result.Message = grade(t, result, j != nil)
	return result
}

// Causes returns the findings as a test's `because` names them, sorted and each once.
func Causes(findings []*v1.Finding) (causes []string) {
	for _, f := range findings {
		switch f.Code {
		case v1.Code_CODE_RULE_ERROR, v1.Code_CODE_LOOKUP_FAILED, v1.Code_CODE_JUDGE_UNAVAILABLE, v1.Code_CODE_SESSION_REQUIRED:
			causes = append(causes, engine.CodeName(f.Code))
		default:
			causes = append(causes, cmp.Or(f.ConstraintId, engine.CodeName(f.Code)))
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
		message = fmt.Sprintf("want %s, got %s", engine.VerdictName(t.Want), engine.VerdictName(r.Verdict))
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
func FailingTests(ctx context.Context, p, shared *engine.Policy, others Policies, limits engine.Limits, now time.Time) (problems []*v1.Problem) {
	for i, result := range TestPolicy(ctx, p, shared, others, limits, nil, now) {
		if result.Status != v1.TestStatus_TEST_STATUS_FAILED {
			continue
		}
		problem := &v1.Problem{
			Path: fmt.Sprintf("tests[%d]", i), Check: CheckFailingTest, Subject: result.Name,
			Message: fmt.Sprintf("test %q fails: %.300s", result.Name, result.Message),
		}
		if shared != nil && TestAmong(ctx, p.Under(nil, limits), others, p.Source.Tests[i], nil, now).Status != v1.TestStatus_TEST_STATUS_FAILED {
			problem.Warning = true
			problem.Message = fmt.Sprintf(`test %q fails beside the "*" policy: %.300s`, result.Name, result.Message)
		}
		problems = append(problems, problem)
	}
	return problems
}
