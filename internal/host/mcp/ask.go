package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// questionKey names the gateway's question among a result's input requests, and starts the ID of its own requests.
const questionKey = "interlock-approval"

// canElicit reports whether a host's capabilities include asking its user to fill in a form.
func canElicit(capabilities value) bool {
	elicitation := rawjson.Parse(capabilities).Child("elicitation")
	return elicitation != nil && (elicitation.Get("form") != nil || elicitation.Get("url") == nil)
}

// question has a field to set, since some hosts accept an empty form unseen.
func (g *Gateway) question(c *call) fields {
	text := fmt.Sprintf("Allow this call?\n\n%s\n\n%s", phrase.Visible(g.prefix+c.tool+" "+c.arguments), phrase.Visible(c.decision.Reason))
	return fields{"method": "elicitation/create", "params": fields{"message": text, "requestedSchema": fields{
		"type": "object", "required": []string{"approve"}, "properties": fields{"approve": fields{"type": "boolean", "title": "Approve"}},
	}}}
}

// inputRequired asks in the way of the revisions without `initialize`: the host calls again with the answer.
func (g *Gateway) inputRequired(r *request, c *call) value {
	return success(r.id, fields{"resultType": "input_required", "inputRequests": fields{questionKey: g.question(c)}, "requestState": r.conversation.pause(c)})
}

// hold waits for a person, and reports whether one has answered.
func (l *link) hold(ctx context.Context, r *request, c *call, push func(value)) bool {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-l.hungUp:
		case <-r.cancelled.Done():
		case <-waiting.Done():
		}
		stop()
	}()
	if l.Approver != nil && l.elicits.Load() && !c.decision.NeedsApprovers {
		return l.resolve(ctx, r, c, l.elicit(waiting, c, push))
	}
	l.Log.Info("a call waits for approval", "tool", c.tool, "reason", c.decision.Reason, "approval_id", c.decision.ApprovalId)
	approval, _ := l.Client.WaitForApproval(waiting, c.decision.ApprovalId, l.Wait) // After an error the call is still held.
	return approval.GetStatus() == v1.ApprovalStatus_APPROVAL_STATUS_APPROVED || approval.GetStatus() == v1.ApprovalStatus_APPROVAL_STATUS_REJECTED
}

// elicit asks in the way of the older revisions: with a request to the host.
func (l *link) elicit(ctx context.Context, c *call, push func(value)) object {
	id, answer, q := newID(questionKey), make(chan object, 1), l.question(c)
	l.questions.Store(id, answer)
	defer l.questions.Delete(id)
	q["jsonrpc"], q["id"] = "2.0", id
	push(rawjson.Encode(q))
	select {
	case reply := <-answer:
		return reply
	case <-ctx.Done():
		return nil
	}
}

// isQuestion reports whether a response with this ID is meant for the gateway.
func isQuestion(id value) bool { return strings.HasPrefix(string(id), `"`+questionKey) }

func (l *link) answerQuestion(m message) {
	if answer, ok := l.questions.LoadAndDelete(m.Text("id")); ok {
		answer.(chan object) <- m.Child("result")
	}
}

// resolve records what the host's user said, and reports whether it was an answer. A question that
// was only dismissed leaves the approval open.
func (g *Gateway) resolve(ctx context.Context, r *request, c *call, reply object) bool {
	action := reply.Text("action")
	if action != "accept" && action != "decline" {
		return false
	}
	if _, err := g.Approver.ResolveApproval(ctx, &v1.ResolveApprovalRequest{
		ApprovalId: c.decision.ApprovalId, Approve: action == "accept" && reply.Child("content").IsTrue("approve"),
		Approver: cmp.Or(r.conversation.principal, "the MCP host's user"),
	}); err != nil {
		g.Log.Error("the user's answer could not be recorded", "approval_id", c.decision.ApprovalId, "cause", err)
		return false
	}
	return true
}
