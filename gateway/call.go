package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A call is one run of a tool. It spans several requests if someone asks the host for input.
type call struct {
	// id is also the request ID, so that a call that is taken up again spends once.
	id, tool, arguments string
	started             time.Time
	decision            *interlock.Decision
	// serverState is the `requestState` with which the server itself paused the call.
	serverState value
	finish      sync.Once
}

// decide may block for as long as a person takes. With push it can send the host a question.
func (l *link) decide(ctx context.Context, r *request, push func(value)) (to routing) {
	defer func() {
		if to.toServer == nil && (r.cancelled.Err() != nil || l.take(r.id) == nil) {
			to = routing{} // A request that was taken back gets no answer.
		}
	}()
	ctx = r.traced(ctx)
	c := &call{id: rand.Text(), tool: r.params.Text("name"), arguments: cmp.Or(string(r.params.Get("arguments")), "{}"), started: time.Now()}
	switch unclear := r.params.Ambiguous("name", "arguments", "requestState"); {
	case unclear != "":
		return r.refuse(invalidParams, errAmbiguous(unclear).Error())
	case c.tool == "":
		return r.refuse(invalidParams, "the call names no tool")
	case r.conversation.isHidden(c.tool):
		return r.refuse(invalidParams, fmt.Sprintf("The tool %.128q is withheld, because it has changed since the policy was written.", c.tool))
	}

	forward, asked := r.line, false
	if state := r.params.Text("requestState"); state != "" {
		earlier := r.conversation.resume(state, c)
		if earlier == nil {
			return r.refuse(invalidParams, "the requestState has been used, or belongs to another call; make the call again without it")
		}
		params := r.params.Without("requestState")
		if c.id, asked = earlier.id, earlier.decision.NeedsApproval(); asked {
			l.resolve(ctx, r, earlier, params.Child("inputResponses").Child(questionKey))
			params = params.Without("inputResponses")
		} else if earlier.serverState != nil {
			params = params.With("requestState", earlier.serverState)
		}
		forward = rawjson.Encode(r.With("params", params))
	}

	err := r.evaluate(ctx, c)
	if err == nil && c.decision.NeedsApproval() && !asked {
		if l.Approver != nil && canElicit(r.meta("clientCapabilities")) {
			return routing{toHost: inputRequired(r, c)}
		}
		if l.hold(ctx, r, c, push) {
			err = r.evaluate(ctx, c)
		}
	}
	switch {
	case err != nil:
		l.Log.Error("a call was blocked, because it could not be checked", "tool", c.tool, "cause", err)
		return routing{toHost: r.toolError(interlock.Feedback(err))}
	case !c.decision.Allowed():
		return l.block(r, c)
	}
	if c.started = time.Now(); !l.release(r, c) {
		l.conclude(ctx, r.conversation, c, v1.Outcome_OUTCOME_NOT_EXECUTED, "")
		return routing{}
	}
	return routing{toServer: forward}
}

func (r *request) evaluate(ctx context.Context, c *call) (err error) {
	proposal := interlock.Call{Tool: c.tool, Arguments: c.arguments, ID: c.id}
	c.decision, err = r.conversation.Evaluate(ctx, proposal, interlock.Options{History: r.conversation.history(), RequestID: c.id})
	return err
}

func (g *Gateway) block(r *request, c *call) routing {
	d := c.decision
	g.Log.Info("blocked a call", "tool", c.tool, "reason", d.Reason, "audit_id", d.AuditId)
	for _, f := range d.Findings {
		if f.Code == v1.Code_CODE_UNKNOWN_TOOL && !f.Test {
			return r.refuse(invalidParams, f.Message)
		}
	}
	r.conversation.answered(c, d.Feedback, true)
	return routing{toHost: r.toolError(d.Feedback)}
}

// toolError is a result, and not a protocol error, so that the model can read it.
func (r *request) toolError(text string) value { return success(r.id, r.errorResult(text)) }

func (r *request) errorResult(text string) object {
	result := object{}.With("content", []fields{{"type": "text", "text": text}}).With("isError", true)
	if r.meta("protocolVersion") != nil {
		return result.With("resultType", "complete")
	}
	return result
}
