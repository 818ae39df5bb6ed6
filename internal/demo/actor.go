package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// An actor plays one session as an orchestrator would. After an error it does nothing more.
type actor struct {
	ctx      context.Context
	client   *pdp.Client
	session  *pdp.Session
	say      func(format string, args ...any)
	messages []*v1.Message
	// held is the latest call if it waits for a person, under the ID approval.
	held     *v1.ToolCallProposal
	approval string
	err      error
}

func (d *Demo) cast(ctx context.Context, agent, id, principal string, say func(string, ...any)) *actor {
	a := &actor{ctx: ctx, client: d.Client, say: say, session: d.Client.Session(agent, pdp.SessionOptions{ID: id, Principal: pdp.Principal{ID: principal}})}
	_, a.err = a.session.Tools(ctx, v1.ToolFormat_TOOL_FORMAT_UNSPECIFIED)
	return a
}

func (a *actor) hear(text string) {
	a.messages = append(a.messages, &v1.Message{Role: v1.Role_ROLE_USER, Text: text})
}

// think stands for a request to a model, whose prompt grows with the conversation.
func (a *actor) think(words string, calls ...*v1.ToolCallProposal) {
	if a.err == nil {
		a.err = a.session.ReportModel(a.ctx, pdp.Usage{Model: "scripted", InputTokens: int64(400 + 180*len(a.messages)), OutputTokens: 60})
	}
	a.messages = append(a.messages, &v1.Message{Role: v1.Role_ROLE_ASSISTANT, Text: words, ToolCalls: calls})
}

// call proposes a call whose result, if it is allowed, is text or a *pdp.ToolError.
func (a *actor) call(words, tool, arguments string, result any) *pdp.Decision {
	call := &v1.ToolCallProposal{Tool: tool, Arguments: arguments, CallId: fmt.Sprint("c", len(a.messages))}
	a.think(words, call)
	return a.run(call, result)
}

func (a *actor) run(call *v1.ToolCallProposal, result any) *pdp.Decision {
	a.held = nil
	if a.err != nil {
		return nil
	}
	tool := pdp.Tool{Name: call.Tool, Attempts: 1, Run: func(context.Context, string) (any, error) {
		if failure, failed := result.(error); failed {
			return nil, failure
		}
		return result, nil
	}}
	r := a.session.Run(a.ctx, tool, pdp.Call{Arguments: call.Arguments, ID: call.CallId}, pdp.Options{History: pdp.Messages(a.messages...)})
	if r.Decision == nil {
		a.err = r.Err
		return nil
	}
	a.say("  %-5s  %-11s  %s", strings.ToUpper(phrase.Word(r.Decision.Verdict)), call.Tool, r.Decision.Reason)
	if r.Decision.NeedsApproval() {
		a.held, a.approval = call, r.Decision.ApprovalId
	} else {
		a.messages = append(a.messages, &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: call.CallId, Text: r.Text, IsError: !r.OK})
	}
	return r.Decision
}

// await waits for a person to answer the held call, makes it again, and reports whether it ran.
func (a *actor) await(result any) bool {
	if a.held == nil {
		return false
	}
	approval, err := a.client.WaitForApproval(a.ctx, a.approval, time.Hour)
	a.err = err
	if approval.GetStatus() == v1.ApprovalStatus_APPROVAL_STATUS_EXPIRED {
		return false
	}
	return a.run(a.held, result).Allowed()
}

// answer has the last words checked, and ends the session.
func (a *actor) answer(words string, end v1.EndState) {
	a.think(words)
	if a.err == nil {
		_, a.err = a.session.CheckOutput(a.ctx, words, pdp.Messages(a.messages...))
	}
	if a.err == nil {
		a.err = a.session.End(a.ctx, end)
	}
}
