// Package hook answers Claude Code's tool hooks. Each event is one run of a process, and several may run at once.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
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
	// StateDir is where a call is kept until its outcome has been reported.
	StateDir string
}

// A Hook answers one event.
type Hook struct {
	Settings
	event Event
	out   io.Writer
}

// New returns a Hook that writes its answer to out.
func New(s Settings, e Event, out io.Writer) *Hook { return &Hook{Settings: s, event: e, out: out} }

// Answer does what the event calls for. After an error, call [Hook.Fail].
func (h *Hook) Answer(ctx context.Context, client *interlock.Client) error {
	switch e := h.event; {
	case e.IsProposal():
		return h.decide(ctx, h.session(client))
	case e.isResult():
		return h.report(ctx, h.session(client))
	case e.kind() == sessionEnd:
		return h.settle(ctx, h.session(client), newConversation())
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

// sessionID is that of the conversation's start, so that a fork sheds no label and refills no limit.
func (h *Hook) sessionID() string {
	if h.Session.ID == "" {
		h.Session.ID = cmp.Or(forkedFrom(h.event.TranscriptPath), h.event.SessionID)
	}
	return h.Session.ID
}

func (h *Hook) session(client *interlock.Client) *interlock.Session {
	o, e := h.Session, h.event
	o.ID = h.sessionID()
	o.Attributes = map[string]any{
		"cwd": e.Cwd, "project_dir": cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Cwd), "permission_mode": e.PermissionMode, "subagent": e.Subagent,
	}
	return client.Session(h.Agent, o)
}

func (h *Hook) call() interlock.Call {
	return interlock.Call{Tool: h.event.Tool, Arguments: []byte(h.event.Input), ID: h.event.CallID}
}

func (h *Hook) decide(ctx context.Context, s *interlock.Session) error {
	c, err := h.readConversation(ctx)
	if err != nil {
		return err
	}
	if err := h.settle(ctx, s, c); err != nil {
		return err
	}
	// Claude Code has no prompt for a skill's command.
	hostAsks := h.Wait == 0 && h.event.kind() == preToolUse
	d, err := s.Evaluate(ctx, h.call(), interlock.Options{History: c.latest(h.HistoryBytes), RequestID: h.event.CallID, Wait: h.Wait, HostAsks: hostAsks})
	if err != nil {
		return err
	}
	asksUser := d.NeedsApproval() && hostAsks
	if !d.Allowed() && !asksUser {
		return h.write(h.permission("deny", d.Feedback))
	}
	if err := h.expectOutcome(d); err != nil {
		return errors.Join(err, s.ReportCall(ctx, d.AuditId, v1.Outcome_OUTCOME_NOT_EXECUTED, "", 0))
	}
	if asksUser {
		return h.write(h.permission("ask", askLead+d.Reason))
	}
	// No answer leaves the call to Claude Code's own permissions, which "allow" would skip.
	return nil
}

// expectOutcome must succeed before the call may run, since nothing else could report it.
func (h *Hook) expectOutcome(d *interlock.Decision) error {
	e := h.event
	if e.CallID == "" || h.sessionID() == "" || e.kind() == preSkillCommand {
		return nil
	}
	return h.ledger().put(openCall{
		ID: e.CallID, AuditID: d.AuditId, Arguments: fingerprint(e.Input), CheckResult: d.CheckResult, Transcript: e.ownTranscript(),
	})
}
