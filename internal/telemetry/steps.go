package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// A step is something that has happened. It becomes a span and a log line, with the same attributes.
// Where OpenTelemetry's GenAI conventions have a name for something, it has that name.
type step struct {
	operation, subject string
	kind               trace.SpanKind
	start, end         time.Time
	// failure is its error.type, if it failed.
	failure    string
	attributes []attribute.KeyValue
	// content has the attributes that are sent only on request.
	content []attribute.KeyValue
	level   slog.Level
}

const (
	// longestShown bounds a text attribute. Far more is redacted, so that the cut does not show half a secret.
	longestShown    = 4 << 10
	longestRedacted = 64 << 10
)

func (e *Event) show(key, text string) attribute.KeyValue {
	text = e.Redact(text[:min(len(text), longestRedacted)])
	return attribute.String(key, strings.ToValidUTF8(text[:min(len(text), longestShown)], ""))
}

// showTool trusts a name that a policy declares. Any other is the model's invention.
func (e *Event) showTool(name string, n *names) attribute.KeyValue {
	if n.tools.label(name) == other {
		name = asName(name)
	}
	return e.show("gen_ai.tool.name", name)
}

func (e *Event) showTask() (attributes []attribute.KeyValue) {
	if e.Task == nil {
		return nil
	}
	if id := e.Task.Name.ID; id != "" {
		attributes = append(attributes, e.show("interlock.task_id", id))
	}
	if parent := e.Task.Self.Parent; parent != nil {
		attributes = append(attributes, e.show("interlock.parent.agent", parent.Agent), e.show("interlock.parent.session_id", parent.ID))
	}
	return attributes
}

// showTrail gives the first path that a finding has, as "AGENT read TOOL" and "AGENT called TOOL".
func (e *Event) showTrail() []attribute.KeyValue {
	for _, f := range e.Decision.Response.Findings {
		var hops []string
		for _, hop := range f.Trail {
			verb := " read "
			if hop.Passed {
				verb = " called "
			}
			hops = append(hops, e.Redact(hop.Session.GetAgent()+verb+cmp.Or(asName(hop.Tool), "a message")))
		}
		if hops != nil {
			return []attribute.KeyValue{attribute.StringSlice("interlock.trail", hops)}
		}
	}
	return nil
}

func (t *Telemetry) traceAndLog(ctx context.Context, e *Event) {
	n := t.namesOf(e.Agent)
	now := time.Now()
	s := step{start: e.Began, end: now, level: slog.LevelDebug}
	switch call := e.Report.GetCall(); {
	case e.Decision != nil:
		s.describeDecision(e, n)
		if t.capture.spans || t.capture.logs {
			s.content = contentOf(e)
		}
	case call != nil:
		s.operation = "execute_tool"
		s.subject = n.tools.label(e.Tool)
		s.start = now.Add(-call.Latency.AsDuration())
		s.add(operation("execute_tool"), e.showTool(e.Tool, n), attribute.String("interlock.audit_id", call.AuditId), word("interlock.outcome", call.Outcome))
		if call.Outcome == v1.Outcome_OUTCOME_ERROR {
			s.failure = "tool_error"
		}
	case e.Report.GetModel() != nil:
		s.describeModel(e)
	case e.Report != nil:
		s.describeSession(e, n)
	}
	ctx = t.withinSession(ctx, e, s.operation == invokeAgent)
	session := []attribute.KeyValue{e.show("gen_ai.agent.name", e.Agent), e.show("gen_ai.conversation.id", e.SessionID)}
	session = append(session, e.showTask()...)
	if s.operation != "" {
		s.add(session...)
		ctx = t.emit(ctx, s)
	}
	for _, answers := range byRequest(e.judgements()) {
		asking := judging(answers, s.start)
		asking.add(session...)
		t.emit(ctx, asking)
	}
}

func (s *step) add(attributes ...attribute.KeyValue) {
	s.attributes = append(s.attributes, attributes...)
}

func (s *step) describeDecision(e *Event, n *names) {
	d := e.Decision
	reply := e.Decision.Response
	s.kind = trace.SpanKindServer
	s.add(attribute.String("interlock.audit_id", d.AuditId), attribute.Int("interlock.policy_revision", int(reply.PolicyRevision)),
		e.show("user.id", d.History.Principal.GetId()), e.show("interlock.route", d.History.Route))
	switch {
	case d.Proposal != nil:
		s.operation = "evaluate"
		s.subject = n.tools.label(d.Tool)
		s.add(e.showTool(d.Tool, n), e.show("gen_ai.tool.call.id", asName(d.Proposal.CallId)))
	case d.Output != nil:
		s.operation = "check_output"
	default:
		s.operation = "resolve_tools"
		s.add(attribute.StringSlice("interlock.tools", d.OfferedTools), attribute.StringSlice("interlock.changed_tools", d.ChangedTools))
		return
	}
	var findings []string
	for _, f := range reply.Findings {
		findings = append(findings, strings.TrimSpace(phrase.Word(f.Code)+" "+f.ConstraintId))
	}
	s.add(word("interlock.verdict", reply.Verdict), word("interlock.test_verdict", reply.TestVerdict), attribute.Bool("interlock.test_mode", d.TestMode),
		attribute.StringSlice("interlock.findings", slices.Compact(findings)))
	s.add(e.showTrail()...)
}

// contentOf has a decision's arguments, and its reason, which may quote them, the judge or an approver.
func contentOf(e *Event) (content []attribute.KeyValue) {
	d := e.Decision
	if d.Proposal != nil {
		content = append(content, e.show("gen_ai.tool.call.arguments", d.Proposal.Arguments))
	}
	if d.Response.Reason != "" {
		content = append(content, e.show("interlock.reason", d.Response.Reason))
	}
	return content
}

func (s *step) describeModel(e *Event) {
	r := e.Report.GetModel()
	requested := cmp.Or(r.RequestModel, r.Model)
	s.operation = "chat"
	s.kind = trace.SpanKindClient
	s.start = s.end.Add(-r.Latency.AsDuration())
	if plain.MatchString(requested) {
		s.subject = requested
	}
	s.add(operation("chat"), e.show("gen_ai.provider.name", providerName(r.Provider, requested)), e.show("gen_ai.response.id", r.Id))
	if requested != "" {
		s.add(e.show("gen_ai.request.model", requested))
	}
	if r.Model != "" {
		s.add(e.show("gen_ai.response.model", r.Model))
	}
	s.add(usage(r.InputTokens, r.OutputTokens)...)
}

const invokeAgent = "invoke_agent"

func (s *step) describeSession(e *Event, n *names) {
	c := e.Change
	state := e.Report.GetEnd().GetState()
	s.operation = invokeAgent
	s.subject = n.agent
	s.start = c.Start
	s.level = slog.LevelInfo
	if state == v1.EndState_END_STATE_ABANDONED {
		s.end = c.Start.Add(c.Active)
	}
	if result(state) == "failure" {
		s.failure = phrase.Word(state)
	}
	s.add(operation(invokeAgent), e.show("user.id", c.Principal), e.show("interlock.route", c.Route), attribute.StringSlice("interlock.tools", c.Offered),
		word("interlock.end_state", state), attribute.String("interlock.result", result(state)), attribute.String("interlock.exceeded_budget", c.Totals.ExceededBudget),
		attribute.Int64("interlock.tool_calls", c.Totals.ToolCalls), attribute.Int64("interlock.denials", c.Totals.Denials), attribute.Bool("interlock.tainted", c.Totals.Tainted))
	s.add(usage(c.Totals.InputTokens, c.Totals.OutputTokens)...)
}

func byRequest(judgements []*v1.Judgement) (requests [][]*v1.Judgement) {
	for _, j := range judgements {
		if !j.Grouped || requests == nil {
			requests = append(requests, nil)
		}
		requests[len(requests)-1] = append(requests[len(requests)-1], j)
	}
	return requests
}

// judging is one request to the judge, and starts with its decision. It names the first constraint that did not pass, or else the first.
func judging(answers []*v1.Judgement, start time.Time) step {
	first := answers[0]
	named := answers[max(slices.IndexFunc(answers, func(j *v1.Judgement) bool { return j.Ruling != v1.Ruling_RULING_COMPLIES }), 0)]
	provider, model, _ := strings.Cut(first.Model, ":")
	s := step{operation: "chat", subject: model, kind: trace.SpanKindClient, start: start, end: start.Add(first.Latency.AsDuration()), level: slog.LevelDebug}
	s.add(operation("chat"), attribute.String("gen_ai.provider.name", providerName(provider, model)), attribute.String("gen_ai.request.model", model),
		attribute.String("interlock.constraint_id", named.ConstraintId), attribute.String("interlock.ruling", rulingOf(named)), attribute.Int("interlock.constraints", len(answers)))
	if first.ResponseModel != "" {
		s.add(attribute.String("gen_ai.response.model", first.ResponseModel))
	}
	s.add(usage(first.InputTokens, first.OutputTokens)...)
	s.add(attribute.Int64("gen_ai.usage.cache_read.input_tokens", first.CachedInputTokens))
	if first.Error != "" {
		s.failure = "judge_unavailable"
	}
	return s
}

func operation(name string) attribute.KeyValue {
	return attribute.String("gen_ai.operation.name", name)
}

func usage(input, output int64) []attribute.KeyValue {
	return []attribute.KeyValue{attribute.Int64("gen_ai.usage.input_tokens", input), attribute.Int64("gen_ai.usage.output_tokens", output)}
}
