package engine

import (
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Need is a fact that a decision lacks. The engine does no I/O, so its caller fetches the fact,
// gives it to the need, and decides again. A need that is given nothing comes back.
type Need interface {
	// Slow reports whether the fact may take seconds, so that no lock may be held meanwhile.
	Slow() bool
}

// A CounterNeed asks how the counter of a limit with a window stands.
type CounterNeed struct {
	Claim session.Claim
	Now   time.Time

	call *Call
}

// Slow is false: a counter is one query.
func (*CounterNeed) Slow() bool { return false }

// Give holds until [Call.ForgetCounters].
func (n *CounterNeed) Give(u session.Usage) {
	if n.call.counters == nil {
		n.call.counters = map[string]session.Usage{}
	}
	n.call.counters[string(n.Claim.Counter)] = u
}

// A JudgeNeed asks the judge to rule on a constraint in plain language.
type JudgeNeed struct {
	Question Question

	constraint *constraint
	answer     *v1.Judgement
}

// A Question has the fields of the judge's own, which the engine does not import.
type Question struct {
	Constraint *v1.Constraint
	Tool       *v1.Tool
	Proposal   *v1.ToolCallProposal
	History    *transcript.History
	Principal  *v1.Principal
	Now        time.Time
}

// Slow is true: a model answers.
func (*JudgeNeed) Slow() bool { return true }

// Give takes a ruling or an error. The needs of one decision may be given theirs in parallel.
func (n *JudgeNeed) Give(answer *v1.Judgement) { n.answer = answer }

// quickFirst leaves out the slow needs if there is a quick one, whose fact may make them needless.
func quickFirst(needs []Need) []Need {
	if quick := slices.DeleteFunc(slices.Clone(needs), Need.Slow); len(quick) > 0 {
		return quick
	}
	return needs
}

// Late is what the reply did not wait for: the judge's rulings on constraints in test mode.
type Late struct {
	// Needs may be fetched beside later calls of the conversation.
	Needs []Need
	// Finish is called once, when each need has its fact.
	Finish func() *v1.LateJudgements
}
