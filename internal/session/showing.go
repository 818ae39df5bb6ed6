package session

import (
	"bytes"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// MaxShownBytes bounds the text that a task, or a session in none, remembers.
const MaxShownBytes = 64 << 20

// A Showing is the text of one live request, which its session remembers.
type Showing struct {
	Time time.Time
	// Messages are its history without the turn that proposed the call. They are nil if they are as in the last.
	Messages []*v1.Message
	// Aside is the call that it allowed, or the result that it gave, or nil.
	Aside *v1.Message
}

// ShownBytes returns the size of all that the members have shown.
func (t *Task) ShownBytes() (n int64) {
	for _, m := range t.Members {
		n += m.State.ShownBytes
	}
	return n
}

// ShowCall has the session remember the arguments of a call that may run.
func (c *Change) ShowCall(t *Task, tool, arguments string) {
	if len(arguments) > len("{}") {
		c.showAside(t, len(arguments), &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: tool, Arguments: arguments}}})
	}
}

// ShowResult has the session remember a result that is in no history yet. It can vouch only if it is known to be a success.
func (c *Change) ShowResult(t *Task, tool, result string, succeeded bool) {
	if result != "" {
		c.showAside(t, len(result), &v1.Message{Role: v1.Role_ROLE_TOOL, Tool: tool, Text: result, IsError: !succeeded})
	}
}

// ReportResult is ShowResult for a report. It returns false if that has no result, or the one that the call had last.
func (c *Change) ReportResult(t *Task, call Call, r *v1.CallReport) bool {
	if r.Result == "" {
		return false
	}
	sum := digest.Of(r.Result)
	if bytes.Equal(call.result, sum[:16]) {
		return false
	}
	c.Entry.Result = &storagev1.Result{AuditId: call.AuditID, Digest: sum[:16]}
	c.ShowResult(t, call.Tool, r.Result, call.MayRun() && !call.Reported && r.Outcome == v1.Outcome_OUTCOME_OK)
	return true
}

func (c *Change) showAside(t *Task, size int, m *v1.Message) {
	if t.ShownBytes() <= MaxShownBytes { // Past that, nothing reads it.
		c.Entry.Showing = &storagev1.Showing{Aside: m, Bytes: int64(size)}
	}
}

// An AnswerDigest tells a child's answer.
type AnswerDigest [16]byte

// DigestAnswer takes an answer, or a result that may be one.
func DigestAnswer(text string) AnswerDigest {
	sum := digest.Of(text)
	return AnswerDigest(sum[:16])
}

// Answer notes an answer of the session's agent, which another member may get as a result.
func (c *Change) Answer(d AnswerDigest) {
	if _, isKnown := c.state.answers[d]; !isKnown {
		c.Entry.Answers = append(c.Entry.Answers, d[:])
	}
}

// HasAnswers reports whether a member other than m has given any.
func (t *Task) HasAnswers(m *Member) bool {
	for _, other := range t.Members {
		if other != m && len(other.State.answers) > 0 {
			return true
		}
	}
	return false
}

// Answered returns when a member other than m first gave an answer.
func (t *Task) Answered(m *Member, d AnswerDigest) (first time.Time, found bool) {
	for _, other := range t.Members {
		if at, gave := other.State.answers[d]; gave && other != m && (!found || at.Before(first)) {
			first, found = at, true
		}
	}
	return first, found
}
