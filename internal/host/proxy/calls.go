package proxy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A call is one of a reply, with its verdict.
type call struct {
	*wire.Part
	decision *interlock.Decision
}

// mostInBatch is within what a server takes by default.
const mostInBatch = 32

// decide gets a verdict on each call of a reply, and waits for any that a person must give.
func (x *exchange) decide(ctx context.Context, a *attempt) error {
	for _, tried := range x.reporting {
		<-tried
	}
	// What a vendor's tool found may have prompted the calls, and a client may never send it back.
	var found []*v1.Message
	if readsOutside(a.messages) {
		found = a.messages
	}
	parts := a.Calls()
	if len(parts) == 0 {
		if found == nil {
			return nil
		}
		_, err := x.beforeModel(ctx, nil, found)
		return err
	}
	x.out.hold()
	input, output := x.tokensOf(a)
	options := interlock.Options{History: x.historyWith(found), TokensUsed: x.offer.TokensUsed + input + output}
	for batch := range slices.Chunk(parts, mostInBatch) {
		proposals := make([]interlock.Call, len(batch))
		for i, part := range batch {
			proposals[i] = x.proposalOf(part)
		}
		decisions, err := x.session.EvaluateBatch(ctx, proposals, options)
		if err != nil {
			return err
		}
		for i, d := range decisions {
			a.calls = append(a.calls, &call{batch[i], d})
		}
	}
	if err := x.awaitApprovals(ctx, a, options); err != nil {
		return err
	}
	for _, c := range a.calls {
		if !c.decision.Allowed() {
			x.Log.Info("withheld a call", "session", x.session.ID(), "tool", c.decision.Tool, "reason", c.decision.Reason, "audit_id", c.decision.AuditId)
		}
	}
	return nil
}

func (x *exchange) proposalOf(part *wire.Part) interlock.Call {
	p := part.Proposal
	if x.request.API == wire.Responses {
		return interlock.Call{Tool: wire.WithoutDefaultNamespace(p.Tool), Arguments: p.Arguments, ID: p.CallId}
	}
	return interlock.Call{Tool: p.Tool, Arguments: strings.ToValidUTF8(p.Arguments, "\ufffd"), ID: p.CallId}
}

// awaitApprovals gives all of a reply's calls one wait together.
func (x *exchange) awaitApprovals(ctx context.Context, a *attempt, options interlock.Options) error {
	isWaiting := func(c *call) bool { return c.decision.NeedsApproval() && c.decision.ApprovalId != "" }
	for _, c := range a.calls {
		if isWaiting(c) {
			x.Log.Info("a call waits for approval", "session", x.session.ID(), "tool", c.decision.Tool, "reason", c.decision.Reason, "approval_id", c.decision.ApprovalId)
		}
	}
	until := time.Now().Add(x.Wait)
	for _, c := range a.calls {
		if !isWaiting(c) {
			continue
		}
		approval, _ := x.Client.WaitForApproval(ctx, c.decision.ApprovalId, time.Until(until)) // After an error the call is still held.
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if status := approval.GetStatus(); status != v1.ApprovalStatus_APPROVAL_STATUS_APPROVED && status != v1.ApprovalStatus_APPROVAL_STATUS_REJECTED {
			continue
		}
		options.Wait = time.Until(until)
		decision, err := x.session.Evaluate(ctx, x.proposalOf(c.Part), options)
		if err != nil {
			return err
		}
		c.decision = decision
	}
	return nil
}

func (a *attempt) allowed() []*call {
	return slices.DeleteFunc(slices.Clone(a.calls), func(c *call) bool { return !c.decision.Allowed() })
}

func (a *attempt) isAllDenied() bool {
	return a.calls != nil && !slices.ContainsFunc(a.calls, func(c *call) bool { return c.decision.Allowed() || c.decision.NeedsApproval() })
}

// refusals returns a result for each call that is withheld.
func (a *attempt) refusals() (results []wire.Result) {
	for i, c := range a.calls {
		if !c.decision.Allowed() {
			results = append(results, c.Refusing(i, c.decision.Feedback))
		}
	}
	return results
}

// notice is what the client is told of withheld calls, or "" if the model will tell it. It has only the words that the model may read too.
func (a *attempt) notice() string {
	goesOn := len(a.allowed()) > 0
	var lines []string
	for _, c := range a.calls {
		switch d := c.decision; {
		case d.NeedsApproval():
			lines = append(lines, fmt.Sprintf("The call to %.128q awaits approval, and has not run. Ask again once it is granted. (Interlock approval %s)", d.Tool, d.ApprovalId))
		case !d.Allowed() && !goesOn:
			lines = append(lines, fmt.Sprintf("Interlock blocked the call to %.128q. %s", d.Tool, rawjson.Parse(wire.Value(d.Feedback)).Text("message")))
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}
