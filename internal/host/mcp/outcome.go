package mcp

import (
	"context"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/mcpresult"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// returned takes the server's response to a call or a read.
func (g *Gateway) returned(ctx context.Context, r *request, m message) value {
	c, in, result := r.call, r.conversation, m.Child("result")
	isPaused, task := result.Text("resultType") == "input_required", taskID(result)
	if hasContent(result) || !isPaused && task == "" {
		return g.finished(ctx, r, c, m.Object, m.line)
	}
	if err := g.note(ctx, in, otherText, r.method, interimText(result)); err != nil {
		g.abandon(r, false)
		return r.tell(c, interlock.Withheld)
	}
	if isPaused {
		c.serverState = result.Get("requestState")
		return m.withResult(result.With("requestState", in.pause(c)))
	}
	in.keep(in.tasks, task, c)
	return m.line
}

// hasContent reports whether a host could take a result for a finished one, whatever its type says.
func hasContent(result object) bool {
	return len(result.List("content"))+len(result.List("contents"))+len(result.List("messages")) > 0 ||
		result.Get("structuredContent") != nil || result.Get("result") != nil || result.Get("error") != nil
}

// finished takes an object with a call's `result` or `error`, and its text. It returns the text for the host.
func (g *Gateway) finished(ctx context.Context, r *request, c *call, response object, text value) value {
	var unredacted error
	if result := response.Child("result"); c.isRead() && (result.Get("ttlMs") != nil || result.Get("cacheScope") != nil) {
		response = response.With("result", uncached(result))
		text = rawjson.Encode(response)
	}
	if c.decision.CheckResult {
		var redacted object
		redacted, unredacted = redact(ctx, r.conversation, c, response)
		if unredacted == nil {
			response, text = redacted, rawjson.Encode(redacted)
		}
	}
	outcome, result := c.outcomeOf(response)
	unreported := g.conclude(ctx, r.conversation, c, outcome, result)
	switch {
	case unredacted != nil:
		g.Log.Error("a result was withheld, because it could not be redacted", "tool", c.tool, "cause", unredacted)
	case unreported != nil:
		g.Log.Error("a result was withheld, because it could not be reported", "tool", c.tool, "cause", unreported)
	default:
		return text
	}
	return rawjson.Encode(r.withText(response, c, interlock.Withheld))
}

// outcomeOf also returns the result as rules read it.
func (c *call) outcomeOf(response object) (v1.Outcome, string) {
	switch result := response.Child("result"); {
	case response.Get("error") != nil:
		return v1.Outcome_OUTCOME_ERROR, errorText(response.Get("error"))
	case result == nil:
		return v1.Outcome_OUTCOME_ERROR, string(response.Get("result"))
	case c.isUndeclaredRead():
		return v1.Outcome_OUTCOME_OK, string(response.Get("result"))
	case c.isRead():
		return v1.Outcome_OUTCOME_OK, mcpresult.Text(asToolResult(result))
	case result.IsTrue("isError"):
		return v1.Outcome_OUTCOME_ERROR, mcpresult.Text(result)
	default:
		return v1.Outcome_OUTCOME_OK, mcpresult.Text(result)
	}
}

// asToolResult gives a resource's or a prompt's content the form of a tool's, so that `trusted` can name its fields.
func asToolResult(result object) object {
	blocks := result.List("content")
	for _, resource := range result.List("contents") {
		blocks = append(blocks, rawjson.Encode(fields{"type": "resource", "resource": resource}))
	}
	for _, m := range result.List("messages") {
		if said := rawjson.Parse(m); said.Ambiguous("content") == "" && said.Get("content") != nil {
			m = said.Get("content")
		}
		blocks = append(blocks, m)
	}
	return result.Without("contents").Without("messages").Without("ttlMs").Without("cacheScope").With("content", blocks)
}

// abandon takes a request that will get no answer, or nil. unsent means that the server cannot have run it.
func (g *Gateway) abandon(r *request, unsent bool) {
	switch {
	case r == nil || r.call == nil:
	case unsent:
		g.concludeLater(r.traced(context.Background()), r.conversation, r.call, v1.Outcome_OUTCOME_NOT_EXECUTED)
	default:
		g.concludeLater(r.traced(context.Background()), r.conversation, r.call, v1.Outcome_OUTCOME_ERROR)
	}
}

// signInTime is how long a host has to refresh its token and make a refused call again.
const signInTime = time.Minute

// refusedToken takes a call that the server turned away for its credential. A refund would leave
// its approval used, so one that a person has answered keeps its allow for the host's next try.
func (g *Gateway) refusedToken(r *request) {
	if r == nil || r.call == nil || !r.call.wasAsked && r.call.resumes == nil {
		g.abandon(r, true)
		return
	}
	c, in := r.call, r.conversation
	if c.resumes != nil {
		in.keep(in.paused, c.state, c.resumes)
	}
	in.keep(in.refused, c.attempt(), c)
	time.AfterFunc(signInTime, func() {
		if in.drop(in.refused, c.attempt(), c) {
			g.abandon(r, c.resumes == nil || c.answersQuestion())
		}
	})
}
