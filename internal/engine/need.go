package engine

import (
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/session"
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

// Give holds until [Call.Forget].
func (n *CounterNeed) Give(u session.Usage) {
	if n.call.counters == nil {
		n.call.counters = map[string]session.Usage{}
	}
	n.call.counters[string(n.Claim.Counter)] = u
}

// A CallsNeed asks what some allowed calls of the task were, which only their records say.
type CallsNeed struct {
	// AuditIDs has the oldest first.
	AuditIDs []string

	conversation *Conversation
}

// Slow is false: they are one query.
func (*CallsNeed) Slow() bool { return false }

// Give takes the proposals by audit ID. The judge is told of any that is missing.
func (n *CallsNeed) Give(proposals map[string]*v1.ToolCallProposal) {
	if n.conversation.proposals == nil {
		n.conversation.proposals = map[string]*v1.ToolCallProposal{}
	}
	for _, id := range n.AuditIDs {
		n.conversation.proposals[id] = proposals[id]
	}
}

// A JudgeNeed asks the judge to rule on constraints in plain language.
type JudgeNeed struct {
	Question question.Question

	constraints []*constraint
	answers     []*v1.Judgement
	// The question was put when each member had allowed known calls, and took those ahead for allowed too.
	// shown has those of either kind that the history lacked.
	known        map[session.Name]int
	ahead, shown []session.Allowed
}

// Slow is true: a model answers.
func (*JudgeNeed) Slow() bool { return true }

// Give takes a ruling or an error for each constraint, in order. Needs may be given theirs in parallel.
func (n *JudgeNeed) Give(answers []*v1.Judgement) { n.answers = answers }

// QuickFirst leaves out the slow needs if there is a quick one, whose fact may make them needless.
func QuickFirst(needs []Need) []Need {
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
