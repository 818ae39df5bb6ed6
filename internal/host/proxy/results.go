package proxy

import (
	"context"
	"slices"
	"strconv"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// reportResults tells Interlock what became of the calls of the latest reply. The session has their results
// already, from the history, so the model need not wait.
func (x *exchange) reportResults(ctx context.Context) {
	reply, messages := x.latestReply()
	if reply == nil || reply.session != x.session.ID() || reply.isReported.Swap(true) {
		return
	}
	// A client may have given the calls IDs of its own.
	calls := transcript.NewHistory(messages).Calls
	calls = calls[max(0, len(calls)-len(reply.Calls)):]
	ctx, latency := context.WithoutCancel(ctx), max(0, time.Since(reply.Time))
	for i, allowed := range reply.Calls {
		x.delegations.Remove(allowed.AuditID)
		at := slices.IndexFunc(calls, func(c transcript.Call) bool { return allowed.CallID != "" && c.Proposal.CallId == allowed.CallID })
		if at < 0 && len(calls) == len(reply.Calls) {
			at = i
		}
		if at < 0 || calls[at].Result < 0 || messages[calls[at].Result].Running {
			continue
		}
		result, outcome := messages[calls[at].Result], v1.Outcome_OUTCOME_OK
		if result.IsError {
			outcome = v1.Outcome_OUTCOME_ERROR
		}
		tried := x.reports.Deliver(x.Log, allowed.AuditID, func() error { return x.session.ReportCall(ctx, allowed.AuditID, outcome, result.Text, latency) })
		x.reporting = append(x.reporting, tried)
	}
}

// latestReply returns nil if it is not known, and otherwise also the client's messages from it on.
func (x *exchange) latestReply() (*relayed, []*v1.Message) {
	c := x.conversation
	if turns := c.answered(); len(turns) > 0 {
		last := turns[len(turns)-1]
		return x.ownReply(last), c.messages[last.message:]
	}
	if x.previous == nil {
		return nil, nil
	}
	given := &v1.Message{Role: v1.Role_ROLE_ASSISTANT}
	for _, allowed := range x.previous.Calls {
		given.ToolCalls = append(given.ToolCalls, &v1.ToolCallProposal{CallId: allowed.CallID})
	}
	return x.previous, slices.Concat([]*v1.Message{given}, c.messages)
}

// redactResults changes each result that the policy asks for, as often as the client sends it, and always in the same way.
func (x *exchange) redactResults(ctx context.Context, matches map[string]*v1.ToolMatch) (err error) {
	names := x.toolNames()
	at := slices.IndexFunc(names, func(name string) bool { return matches[name].GetCheckResult() })
	if at < 0 {
		return nil
	}
	// A result whose tool is not known may be of one that is redacted, as may one whose ID two calls have.
	anyRedacted, toolOf := names[at], map[string]string{}
	for _, m := range x.history {
		for _, c := range m.ToolCalls {
			if !matches[toolOf[c.CallId]].GetCheckResult() {
				toolOf[c.CallId] = c.Tool
			}
		}
	}
	x.request.EditResults(func(callID, tool, text string) string {
		if matches[tool] == nil {
			tool = toolOf[callID]
		}
		if matches[tool] == nil {
			tool = anyRedacted
		}
		if err != nil || !matches[tool].CheckResult {
			return text
		}
		text, err = x.redact(ctx, tool, text)
		return text
	})
	return err
}

func (x *exchange) redact(ctx context.Context, tool, text string) (string, error) {
	key := digest.Of(x.session.ID(), strconv.Itoa(int(x.offer.PolicyRevision)), tool, text)
	if redacted, isKnown := x.redacted.get(key); isKnown {
		return redacted, nil
	}
	redacted, err := x.session.CheckResult(ctx, &interlock.Decision{EvaluateResponse: &v1.EvaluateResponse{CheckResult: true}, Tool: tool}, text)
	if err == nil {
		x.redacted.put(key, redacted)
	}
	return redacted, err
}

func resultMessages(results []wire.Result) []*v1.Message {
	messages := make([]*v1.Message, len(results))
	for i, r := range results {
		messages[i] = &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: r.CallID, Text: r.Text, IsError: true}
	}
	return messages
}
