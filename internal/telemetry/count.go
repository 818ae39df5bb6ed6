package telemetry

import (
	"cmp"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// count leaves out requests in test mode, except for the judge's work.
func (m *metrics) count(e *Event) {
	n := m.namesOf(e.Agent)
	if d := e.Decision; d != nil && !d.TestMode {
		m.countDecision(n, d)
	}
	m.countFindings(n, e.Late.GetFindings())
	for _, j := range e.judgements() {
		m.countJudgement(j)
	}
	for _, a := range e.Approvals {
		m.approvals.WithLabelValues(n.agent, phrase.Word(a.Status)).Inc()
	}
	if call := e.Report.GetCall(); call != nil {
		m.countCall(n, e.Tool, call)
	}
	if r := e.Report.GetModel(); r != nil {
		model := n.models.admit(cmp.Or(r.Model, r.RequestModel))
		m.modelTokens.WithLabelValues(n.agent, model, "input").Add(float64(r.InputTokens))
		m.modelTokens.WithLabelValues(n.agent, model, "output").Add(float64(r.OutputTokens))
		if r.Latency != nil {
			m.modelTime.WithLabelValues(n.agent, model).Observe(r.Latency.AsDuration().Seconds())
		}
	}
	if c, end := e.Change, e.Report.GetEnd(); c != nil && (c.FirstCall || c.BudgetHit != "" || end != nil) {
		m.countSession(n, c, end)
	}
}

func (m *metrics) countDecision(n *names, d *v1.Decision) {
	switch verdict := phrase.Word(d.Response.Verdict); {
	case d.Proposal != nil:
		m.decisions.WithLabelValues(n.agent, n.tools.label(d.Tool), verdict).Inc()
	case d.Output != nil:
		m.outputs.WithLabelValues(n.agent, verdict).Inc()
	}
	for _, tool := range d.ChangedTools {
		m.changedTools.WithLabelValues(n.agent, n.tools.label(tool)).Inc()
	}
	m.countFindings(n, d.Response.Findings)
}

func (m *metrics) countFindings(n *names, findings []*v1.Finding) {
	for _, f := range findings {
		mode := "enforce"
		if f.Test {
			mode = "test"
		}
		m.findings.WithLabelValues(n.agent, phrase.Word(f.Code), f.ConstraintId, mode).Inc()
	}
}

// judgements leaves out those that only repeat an earlier one.
func (e *Event) judgements() []*v1.Judgement {
	all := slices.Concat(e.Decision.GetUnusedJudgements(), e.Decision.GetJudgements(), e.Late.GetJudgements())
	return slices.DeleteFunc(all, func(j *v1.Judgement) bool { return j.Repeats != "" })
}

func (m *metrics) countJudgement(j *v1.Judgement) {
	m.judgements.WithLabelValues(rulingOf(j)).Inc()
	m.judgeTokens.WithLabelValues("input").Add(float64(max(0, j.InputTokens)))
	m.judgeCache.WithLabelValues().Add(float64(max(0, j.CachedInputTokens)))
	m.judgeTokens.WithLabelValues("output").Add(float64(max(0, j.OutputTokens)))
	if j.Latency != nil && !j.Grouped {
		m.judgeTime.WithLabelValues().Observe(j.Latency.AsDuration().Seconds())
	}
}

func rulingOf(j *v1.Judgement) string {
	if j.Error != "" {
		return "error"
	}
	return phrase.Word(j.Ruling)
}

// countCall gives an undeclared tool a label once it has succeeded, which one that a model made up never does.
func (m *metrics) countCall(n *names, name string, call *v1.CallReport) {
	tool := n.tools.label(name)
	if tool == other {
		if call.Outcome == v1.Outcome_OUTCOME_OK {
			tool = n.tools.admit(name)
		}
		m.startTool(n.agent, tool)
	}
	m.toolCalls.WithLabelValues(n.agent, tool, phrase.Word(call.Outcome)).Inc()
	if call.Latency != nil && call.Outcome != v1.Outcome_OUTCOME_NOT_EXECUTED {
		m.toolTime.WithLabelValues(n.agent, tool).Observe(call.Latency.AsDuration().Seconds())
	}
}

func (m *metrics) countSession(n *names, c *Change, end *v1.EndReport) {
	route := n.routes.label(c.Route)
	if route == other {
		route = n.routes.admit(c.Route)
		m.startRoute(n.agent, route)
	}
	if c.FirstCall {
		m.sessionsStarted.WithLabelValues(n.agent, route).Inc()
	}
	if c.BudgetHit != "" {
		m.budgetHits.WithLabelValues(n.agent, route, c.BudgetHit).Inc()
	}
	if end != nil {
		m.sessionsEnded.WithLabelValues(n.agent, route, phrase.Word(end.State), result(end.State)).Inc()
		m.sessionTime.WithLabelValues(n.agent, route).Observe(c.Active.Seconds())
	}
}
