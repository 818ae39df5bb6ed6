package telemetry

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

type metrics struct {
	registry *prometheus.Registry
	// agents has the *names of each agent with a policy, and unknownAgents those of all others.
	agents        sync.Map
	unknownAgents names
	agentCount    atomic.Int64

	requests, decisions, outputs, findings, approvals, changedTools        *prometheus.CounterVec
	toolCalls, modelTokens, judgements, judgeTokens, judgeCache, judgeCaps *prometheus.CounterVec
	sessionsStarted, sessionsEnded, budgetHits, repeatHits                 *prometheus.CounterVec

	requestTime, toolTime, modelTime, judgeTime, sessionTime *prometheus.HistogramVec
	commitTime                                               prometheus.Observer
}

func newMetrics(isReady func() bool) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), unknownAgents: names{agent: other}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(m.registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: "interlock_" + name + "_total", Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: "interlock_" + name + "_duration_seconds", Help: help, Buckets: buckets}, labels)
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "interlock_database_up", Help: "1 if Postgres can be read, and takes commits."}, func() float64 {
		if isReady() {
			return 1
		}
		return 0
	})
	quick := []float64{.001, .0025, .005, .01, .025, .05, .1, .25, 1, 5, 30}
	slow := []float64{.05, .25, 1, 2.5, 5, 10, 30, 120}

	m.requests = counter("requests", "RPCs over either transport, by their gRPC code.", "method", "code")
	m.requestTime = histogram("request", "Time to answer an RPC.", quick, "method")
	m.commitTime = histogram("commit", "Time to make a record durable, with its wait in the queue.", quick).WithLabelValues()
	m.decisions = counter("decisions", "Live decisions on tool calls.", "agent", "tool", "verdict")
	m.outputs = counter("outputs", "Live checks of answers and results.", "agent", "verdict")
	m.findings = counter("findings", "Findings of live decisions and checks.", "agent", "code", "constraint", "mode")
	m.approvals = counter("approvals", "Approvals that were opened (pending), answered or used.", "agent", "status")
	m.changedTools = counter("changed_tools", "Times that a host offered a tool that differs from the policy's.", "agent", "tool")
	m.toolCalls = counter("tool_calls", "Reported outcomes of tool calls.", "agent", "tool", "outcome")
	m.toolTime = histogram("tool", "Reported time of tool calls.", slow, "agent", "tool")
	m.modelTokens = counter("model_tokens", "Reported tokens of the agents' models.", "agent", "model", "type")
	m.modelTime = histogram("model", "Reported time of the agents' model calls.", slow, "agent", "model")
	m.judgements = counter("judgements", "Constraints put to the judge, by its ruling or else error.", "ruling")
	m.judgeTokens = counter("judge_tokens", "Tokens of the judge.", "type")
	m.judgeCache = counter("judge_cached_tokens", "Input tokens of the judge that its provider read from a cache.")
	m.judgeCaps = counter("judge_cap_refusals", "Requests to the judge that an agent's cap on tokens refused.", "agent")
	m.judgeTime = histogram("judge", "Time that the judge took for one request.", slow)
	m.sessionsStarted = counter("sessions_started", "Sessions that made their first live call.", "agent", "route")
	m.sessionsEnded = counter("sessions_ended", "Sessions that ended. Completed and declined ones have the result success.", "agent", "route", "state", "result")
	m.sessionTime = histogram("session", "Age of a session at its end, less time spent waiting for approvals.",
		[]float64{1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 14400}, "agent", "route")
	m.budgetHits = counter("budget_hits", "Sessions that went over a budget.", "agent", "route", "budget")
	m.repeatHits = counter("repeated_budget_hits", "Budget hits by a principal who has had several of late.", "agent")
	m.judgements.WithLabelValues("error")
	m.judgeTime.WithLabelValues()
	m.judgeCache.WithLabelValues()
	return m
}

// Handler serves the metrics to Prometheus.
func (m *metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// startedAtOnce is how many agents get their series before their first request.
const startedAtOnce = 100

// Declare gives a policy's names their labels.
func (m *metrics) Declare(p *v1.Policy) {
	entry, isKnown := m.agents.LoadOrStore(p.Agent, &names{agent: p.Agent})
	n := entry.(*names)
	for _, tool := range p.Tools {
		n.tools.declare(tool.Name)
	}
	n.routes.declare("")
	for _, budget := range p.Budgets {
		n.routes.declare(budget.Route)
	}
	if !isKnown && m.agentCount.Add(1) <= startedAtOnce {
		n.isStarted.Store(true)
	}
	if n.isStarted.Load() {
		m.start(n)
	}
}

// start sets to zero the series that alerts read, since Prometheus does not see an increase in a series' first sample.
func (m *metrics) start(n *names) {
	m.repeatHits.WithLabelValues(n.agent)
	m.judgeCaps.WithLabelValues(n.agent)
	for _, tool := range n.tools.all() {
		m.startTool(n.agent, tool)
	}
	for _, route := range n.routes.all() {
		m.startRoute(n.agent, route)
	}
}

func (m *metrics) startTool(agent, tool string) {
	m.toolCalls.WithLabelValues(agent, tool, "ok")
	m.toolCalls.WithLabelValues(agent, tool, "error")
}

func (m *metrics) startRoute(agent, route string) {
	m.sessionsStarted.WithLabelValues(agent, route)
	m.sessionTime.WithLabelValues(agent, route)
	for _, budget := range []string{"tool_calls", "tokens", "wall_clock", "denials", OwnBudget} {
		m.budgetHits.WithLabelValues(agent, route, budget)
	}
}

// OwnBudget is the hit of a session that its orchestrator ended for a budget of its own.
const OwnBudget = "reported"

// namesOf is for an agent that is in use.
func (m *metrics) namesOf(agent string) *names {
	entry, isKnown := m.agents.Load(agent)
	if !isKnown {
		return &m.unknownAgents
	}
	n := entry.(*names)
	if !n.isStarted.Load() && !n.isStarted.Swap(true) {
		m.start(n)
	}
	return n
}

// Committed notes the time that a commit took.
func (m *metrics) Committed(took time.Duration) {
	m.commitTime.Observe(took.Seconds())
}

// RepeatedHit counts a budget hit by a principal who has had several. No label names them.
func (m *metrics) RepeatedHit(agent string) {
	m.repeatHits.WithLabelValues(m.namesOf(agent).agent).Inc()
}

// JudgeCapReached counts a request to the judge that an agent's cap refused.
func (m *metrics) JudgeCapReached(agent string) {
	m.judgeCaps.WithLabelValues(m.namesOf(agent).agent).Inc()
}
