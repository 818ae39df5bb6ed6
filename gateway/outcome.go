package gateway

import (
	"cmp"
	"context"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/mcpresult"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// returned takes the server's response to a tool call.
func (g *Gateway) returned(ctx context.Context, r *request, m message) value {
	c, result := r.call, m.Child("result")
	switch kind, task := result.Text("resultType"), cmp.Or(result.Child("task").Text("taskId"), result.Text("taskId")); {
	case len(result.List("content")) > 0, result.Get("structuredContent") != nil:
	case kind == "input_required":
		c.serverState = result.Get("requestState")
		return rawjson.Encode(m.With("result", result.With("requestState", r.conversation.pause(c))))
	case task != "" && result.Get("result") == nil:
		r.conversation.keep(r.conversation.tasks, task, c)
		return m.line
	}
	return g.finished(ctx, r, c, m.Object, m.line)
}

// polled takes the server's response about a task, which is a call whose result is fetched later.
func (g *Gateway) polled(ctx context.Context, r *request, m message) value {
	c, status := r.conversation.task(r.params.Text("taskId")), m.Child("result")
	switch {
	case r.method == "tasks/get" && status.Get("result") == nil && status.Get("error") == nil:
		return m.line
	case c == nil && status == nil:
		return m.line
	case c == nil:
		return failure(r.id, invalidParams, "the task's result was withheld: it was not started in this session")
	case r.method == "tasks/get":
		return rawjson.Encode(m.With("result", g.finished(ctx, r, c, status, m.Get("result"))))
	}
	return g.finished(ctx, r, c, m.Object, m.line)
}

// finished takes an object with a call's `result` or `error`, and its text. It returns the text for the host.
func (g *Gateway) finished(ctx context.Context, r *request, c *call, response object, text value) value {
	if c.decision.CheckResult {
		redacted, err := redact(ctx, r.conversation, c, response)
		if err != nil {
			g.Log.Error("a result was withheld, because it could not be redacted", "tool", c.tool, "cause", err)
			redacted = response.Without("error").With("result", r.errorResult(interlock.Withheld))
		}
		response, text = redacted, rawjson.Encode(redacted)
	}
	outcome, result := v1.Outcome_OUTCOME_OK, response.Child("result")
	if result == nil {
		g.conclude(ctx, r.conversation, c, v1.Outcome_OUTCOME_ERROR, response.Child("error").Text("message"))
		return text
	} else if result.IsTrue("isError") {
		outcome = v1.Outcome_OUTCOME_ERROR
	}
	g.conclude(ctx, r.conversation, c, outcome, mcpresult.Text(result))
	return text
}

// abandon takes a request that will get no answer, or nil. unsent means that the server cannot have run it.
func (g *Gateway) abandon(r *request, unsent bool) {
	switch {
	case r == nil || r.call == nil:
	case unsent:
		g.conclude(r.traced(context.Background()), r.conversation, r.call, v1.Outcome_OUTCOME_NOT_EXECUTED, "")
	default:
		g.conclude(r.traced(context.Background()), r.conversation, r.call, v1.Outcome_OUTCOME_ERROR, "")
	}
}

// conclude adds a call to the history at once, and reports it without keeping the host waiting.
func (g *Gateway) conclude(ctx context.Context, in *conversation, c *call, outcome v1.Outcome, result string) {
	c.finish.Do(func() {
		latency := time.Since(c.started)
		if outcome != v1.Outcome_OUTCOME_NOT_EXECUTED {
			in.answered(c, result, outcome != v1.Outcome_OUTCOME_OK)
		}
		g.reports.Go(func() {
			if err := in.ReportCall(context.WithoutCancel(ctx), c.decision.AuditId, outcome, result, latency); err != nil {
				g.Log.Warn("an outcome could not be reported", "audit_id", c.decision.AuditId, "cause", err)
			}
		})
	})
}
