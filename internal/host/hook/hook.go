// Package hook answers the tool hooks of Claude Code, Codex and Gemini CLI, and reads their session files.
// Each event is one run of a process, and several may run at once.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Settings are the same for every event of a session.
type Settings struct {
	// Server tells this hook's calls from those of a hook that asks another server.
	Server  string
	Agent   string
	Session interlock.SessionOptions
	// Wait, if set, is how long to wait for an approver in place of asking Claude Code's user.
	Wait time.Duration
	// HistoryBytes bounds the history that is sent with a call.
	HistoryBytes int
	// StateDir is where a call is kept until its outcome has been reported, and what else one process leaves for the next.
	StateDir string
}

// A Hook answers one event.
type Hook struct {
	Settings
	event  Event
	out    io.Writer
	client *interlock.Client
	// handing has the answers that this process has taken up, so that transcripts which name each other make no loop.
	handing map[answer]bool
	// surroundings is what lookAround has found, or nil.
	surroundings map[string]any
}

// New returns a Hook that writes its answer to out.
func New(s Settings, e Event, out io.Writer) *Hook {
	e.Host = cmp.Or(e.Host, Claude)
	return &Hook{Settings: s, event: e, out: out, handing: map[answer]bool{}}
}

// Answer does what the event calls for. After an error, call [Hook.Fail].
func (h *Hook) Answer(ctx context.Context, client *interlock.Client) error {
	h.client = client
	switch e := h.event; {
	case e.IsProposal():
		return h.decide(ctx)
	case e.isResult():
		return h.report(ctx)
	case e.kind() == sessionEnd:
		defer h.notes().sweep()
		return h.settle(ctx, newConversation())
	}
	return fmt.Errorf("the hook is for %s, %s, %s, %s and %s, not for %.64q",
		preToolUse, preSkillCommand, postToolUse, postToolUseFailure, sessionEnd, h.event.Name)
}

// Fail answers an event that could not be checked: it blocks a call, and withholds a result. The cause
// is shown to the user and not to the model. It is returned if the event has no such answer.
func (h *Hook) Fail(cause error) error {
	switch {
	case h.event.IsProposal():
		r := h.permission("deny", interlock.Feedback(cause))
		r.Notice = "Interlock blocked a call that it could not check: " + cause.Error()
		return h.write(r)
	case h.event.isResult():
		return h.withhold(errors.Join(cause, h.keepReport()))
	}
	return cause
}

func (h *Hook) call() interlock.Call {
	return interlock.Call{Tool: h.event.Tool, Arguments: []byte(h.event.Input), ID: h.event.CallID}
}

// evaluate sends a call with what the server lacks of the conversation before it.
func (h *Hook) evaluate(ctx context.Context, s *interlock.Session, c *conversation, call interlock.Call, o interlock.Options) (*interlock.Decision, error) {
	if err := h.handBackAll(ctx, c); err != nil {
		return nil, err
	}
	defer h.notes().setSent(s)
	o.History = c.latest(h.HistoryBytes)
	return s.Evaluate(ctx, call, o)
}

func (h *Hook) decide(ctx context.Context) error {
	c, err := h.readConversation(ctx)
	if err != nil {
		return err
	}
	if err := h.settle(ctx, c); err != nil {
		return err
	}
	s, err := h.ownSession(ctx)
	if err != nil {
		return err
	}
	hostAsks := h.Wait == 0 && h.event.asksUser()
	d, err := h.evaluate(ctx, s, c, h.call(), interlock.Options{RequestID: h.event.requestID(), Wait: h.Wait, HostAsks: hostAsks})
	if err != nil {
		return err
	}
	asksUser := d.NeedsApproval() && hostAsks && !d.NeedsApprovers
	if !d.Allowed() && !asksUser {
		return h.write(h.permission("deny", d.Feedback))
	}
	if err := h.expectOutcome(s, d); err != nil {
		return errors.Join(err, s.ReportCall(ctx, d.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED, "", 0))
	}
	if asksUser {
		return h.write(h.permission("ask", askLead+d.Reason))
	}
	// No answer leaves the call to Claude Code's own permissions, which "allow" would skip.
	return nil
}

// expectOutcome must succeed before the call may run, since nothing else could report it.
func (h *Hook) expectOutcome(s *interlock.Session, d *interlock.Decision) error {
	e := h.event
	if e.CallID == "" || h.sessionID() == "" || e.kind() == preSkillCommand {
		return nil
	}
	call := openCall{ID: e.CallID, AuditID: d.AuditId, Arguments: fingerprint(e.Input), CheckResult: d.CheckResult, Transcript: e.transcriptOf(e.SubagentID)}
	if e.SubagentID != "" {
		call.Subagent = s.Name()
	}
	return h.ledger().put(call)
}
