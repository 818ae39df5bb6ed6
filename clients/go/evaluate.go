package interlock

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Call is a tool call that a model has proposed.
type Call struct {
	Tool string
	// Arguments is JSON text as the model wrote it, or a value that marshals to a JSON object.
	Arguments any
	// ID is the model's own ID for the call.
	ID string
}

// Options go with an evaluation. All are optional.
type Options struct {
	History    History
	TokensUsed int64
	// Wait is how long to wait for a person if the verdict is ask. Their answer is then evaluated.
	Wait time.Duration
	// RequestID makes your own retries safe, as the client's always are. One ID must stand for one run of the tool.
	RequestID string
	// TestMode changes nothing on the server. Such a verdict does not permit a run.
	TestMode bool
	// HostAsks means that your own user answers an ask, and the call then runs with no second evaluation. That does not hold if the decision has NeedsApprovers.
	// The ask spends at once, so report what became of it. It is for Evaluate alone, as HostRead is.
	HostAsks bool
	// HostRead means that the call is a read by the host, which passes unless the policy names it.
	HostRead bool
}

// A Decision is the server's answer about one call.
type Decision struct {
	*v1.EvaluateResponse
	// Tool is the call's.
	Tool string
}

// Allowed reports whether the tool may run. It is false for a nil Decision.
func (d *Decision) Allowed() bool { return d != nil && d.GetVerdict() == v1.Verdict_VERDICT_ALLOW }

// NeedsApproval reports whether a person must answer the decision's ApprovalId first.
func (d *Decision) NeedsApproval() bool { return d != nil && d.GetVerdict() == v1.Verdict_VERDICT_ASK }

// decision makes sure that a model can be told something, whatever the verdict.
func decision(r *v1.EvaluateResponse, tool string) *Decision {
	d := &Decision{r, tool}
	if !d.Allowed() && d.Feedback == "" {
		d.Feedback = Feedback(nil)
	}
	return d
}

func (c Call) proposal() (*v1.ToolCallProposal, error) {
	arguments, err := asText("the arguments", c.Arguments)
	return &v1.ToolCallProposal{Tool: c.Tool, Arguments: arguments, CallId: c.ID}, err
}

func (s *Session) context(o Options) (*v1.SessionHistory, error) {
	who, err := s.who(o.History)
	if err != nil {
		return nil, err
	}
	who.TokensUsed = o.TokensUsed
	return who, nil
}

// Evaluate decides one call. Run the tool only if the decision is Allowed. Otherwise give the model
// its Feedback as the result, or after an error the [Feedback] of that.
func (s *Session) Evaluate(ctx context.Context, call Call, o Options) (_ *Decision, err error) {
	r := &v1.EvaluateRequest{RequestId: cmp.Or(o.RequestID, rand.Text()), TestMode: o.TestMode, HostAsks: o.HostAsks, HostRead: o.HostRead}
	if r.Proposal, err = call.proposal(); err != nil {
		return nil, err
	}
	if r.History, err = s.context(o); err != nil {
		return nil, err
	}
	for until := time.Now().Add(o.Wait); ; {
		reply, err := sendHistory(ctx, s, s.client.decisions.Evaluate, r, &r.History)
		if err != nil {
			return nil, err
		}
		d := decision(reply, call.Tool)
		if !d.NeedsApproval() || d.ApprovalId == "" || !time.Now().Before(until) {
			return d, nil
		}
		approval, err := s.client.WaitForApproval(ctx, d.ApprovalId, time.Until(until))
		if err != nil {
			return nil, err
		}
		if approval.Status == v1.ApprovalStatus_APPROVAL_STATUS_PENDING || approval.Status == v1.ApprovalStatus_APPROVAL_STATUS_EXPIRED {
			return d, nil
		}
	}
}

// EvaluateBatch decides the parallel calls of one model turn, in order. It does not wait for approvals.
func (s *Session) EvaluateBatch(ctx context.Context, calls []Call, o Options) (_ []*Decision, err error) {
	if o.HostAsks || o.HostRead {
		return nil, errors.New("interlock: HostAsks and HostRead do not apply to a batch")
	}
	r := &v1.EvaluateBatchRequest{RequestId: cmp.Or(o.RequestID, rand.Text()), TestMode: o.TestMode, Proposals: make([]*v1.ToolCallProposal, len(calls))}
	for i, call := range calls {
		if r.Proposals[i], err = call.proposal(); err != nil {
			return nil, err
		}
	}
	if r.History, err = s.context(o); err != nil {
		return nil, err
	}
	reply, err := sendHistory(ctx, s, s.client.decisions.EvaluateBatch, r, &r.History)
	if err != nil {
		return nil, err
	}
	if len(reply.Decisions) != len(calls) {
		return nil, fmt.Errorf("interlock: the server decided %d calls of %d", len(reply.Decisions), len(calls))
	}
	decisions := make([]*Decision, len(calls))
	for i, d := range reply.Decisions {
		decisions[i] = decision(d, calls[i].Tool)
	}
	return decisions, nil
}

// longestHold keeps a waiting request within what proxies leave open.
const longestHold = 30 * time.Second

// WaitForApproval returns the approval once it is no longer pending, or as it stands after wait.
// It outlasts a restart of the server. Evaluate an approved call again before you run it.
func (c *Client) WaitForApproval(ctx context.Context, id string, wait time.Duration) (*v1.Approval, error) {
	for until := time.Now().Add(wait); ; {
		hold := max(0, min(time.Until(until), longestHold))
		reply, err := send(ctx, c, hold, c.approvals.GetApproval, &v1.GetApprovalRequest{ApprovalId: id, Wait: durationpb.New(hold)})
		again := reply.GetApproval().GetStatus() == v1.ApprovalStatus_APPROVAL_STATUS_PENDING
		if e, ok := errors.AsType[*Error](err); ok {
			again = e.Retryable() && sleep(ctx, firstPause)
		}
		if !again || !time.Now().Before(until) {
			return reply.GetApproval(), err
		}
	}
}

// ResolveApproval answers an approval for a person. It needs a key with the approve scope, which
// the agent's own client should not have. It is not retried.
func (c *Client) ResolveApproval(ctx context.Context, r *v1.ResolveApprovalRequest) (*v1.Approval, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	reply, err := c.approvals.ResolveApproval(ctx, r)
	return reply.GetApproval(), c.failure(err)
}
