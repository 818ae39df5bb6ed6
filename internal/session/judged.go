package session

import (
	"bytes"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// An Allowed is a call that was let run, or is expected to be.
type Allowed struct {
	// Allowed is nil if the call's policies had no work for the judge.
	*storagev1.Allowed
	AuditID, Tool string
	// Agent is set if another session made it.
	Agent string
	// Time is zero until it is allowed.
	Time time.Time
	// Proposal is nil where only the call's audit record has it.
	Proposal *v1.ToolCallProposal
}

// Allowed returns the session's allowed calls, oldest first. The list only grows: see Refunded.
func (s *State) Allowed() []Allowed { return s.allowed[:len(s.allowed):len(s.allowed)] }

// Refunded reports whether a call is known not to have run.
func (s *State) Refunded(auditID string) bool { return s.calls[auditID].refunded }

// KeepProposal is for a state that has no audit records. It follows the entry that allowed the call.
func (s *State) KeepProposal(auditID string, p *v1.ToolCallProposal) {
	if last := len(s.allowed) - 1; last >= 0 && s.allowed[last].AuditID == auditID {
		s.allowed[last].Proposal = p
	}
}

// Denial returns the judge's latest denial of a subject, or nil.
func (s *State) Denial(subject []byte) *storagev1.Denial { return s.denials[string(subject)] }

// Deny records what the judge did not pass in one decision.
func (c *Change) Deny(auditID string, denials []*storagev1.Denial) {
	for _, denial := range denials {
		denial.Judgement.Repeats = auditID
	}
	c.Entry.Denials = denials
}

// AddsNothing reports whether a history says no more than an earlier one: it is the same, or has only lost some of its start.
func AddsNothing(earlier, now *storagev1.Heard) bool {
	isShorter := now.Messages < earlier.Messages && (now.Messages == 0 || bytes.Equal(now.Last, earlier.Last))
	return isShorter || bytes.Equal(now.All, earlier.All)
}
