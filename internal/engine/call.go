package engine

import (
	"cmp"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// An Agent is all that governs one agent's calls.
type Agent struct {
	// Own is nil for an unknown agent, and Shared if there is no policy for Everyone.
	Own, Shared                 *Policy
	OwnRevision, SharedRevision int32
	// OwnCounters and SharedCounters may be nil, where no stored count matters.
	OwnCounters, SharedCounters Counters
	Limits                      Limits
	// Data may be nil.
	Data Data
	// Key seals feedback. It may be nil.
	Key feedback.Key
	// In a policy test, Tested is the policy that has it. Only, if set, has the IDs of those of its constraints that alone take part.
	Tested *Policy
	Only   []string
}

// Policies returns the agent's own and the shared one, as far as they exist.
func (a Agent) Policies() []*Policy {
	switch {
	case a.Own != nil && a.Shared != nil:
		return []*Policy{a.Own, a.Shared}
	case a.Own != nil || a.Shared != nil:
		return []*Policy{cmp.Or(a.Own, a.Shared)}
	}
	return nil
}

// NeedsJudge reports whether either policy has work for the judge.
func (a Agent) NeedsJudge() bool {
	return a.Own != nil && a.Own.NeedsJudge() || a.Shared != nil && a.Shared.NeedsJudge()
}

func (a Agent) readsHistory() bool {
	return a.Own != nil && a.Own.readsHistory || a.Shared != nil && a.Shared.readsHistory
}

// Recalls reports whether a decision may need what a session has shown.
func (a Agent) Recalls() bool { return a.readsHistory() || a.NeedsJudge() }

func (a Agent) revisions() session.Revisions {
	return session.Revisions{Own: a.OwnRevision, Shared: a.SharedRevision, Data: a.dataVersions()}
}

// A Conversation is a history in which calls are proposed. It is not safe for concurrent use.
type Conversation struct {
	agent     Agent
	who       *v1.SessionHistory
	history   *transcript.History
	past      *rules.Past
	sensitive *sensitiveSearch
	// proposals has what each CallsNeed was given.
	proposals   map[string]*v1.ToolCallProposal
	callDigests map[*v1.ToolCallProposal]string
}

// Converse starts a conversation. It takes the messages from history, which may grow between
// calls, and all else from who.
func (a Agent) Converse(who *v1.SessionHistory, history *transcript.History) *Conversation {
	return &Conversation{agent: a, who: who, history: history, past: a.newPast(history), sensitive: &sensitiveSearch{}}
}

func (a Agent) newPast(history *transcript.History) *rules.Past {
	past := rules.NewPast(history, a.Own.Tool, a.Key)
	past.WithDefaults, past.Declares = a.Own.withDefaults, a.Own.declares
	return past
}

func (p *Policy) withDefaults(tool string, args map[string]any) map[string]any {
	return p.tool(tool).schema.WithDefaults(args)
}

// A Request is a proposed call and how to treat it.
type Request struct {
	Proposal *v1.ToolCallProposal
	Now      time.Time
	// AuditID names the decision, and ApprovalID is asked for the name of an approval that it opens.
	// With no ApprovalID none is opened.
	AuditID    string
	ApprovalID func() string
	// RequestID and Duplicates, the number of identical calls before it in its batch, tell a retry.
	RequestID  string
	Duplicates int32
	// ShowsMore, if set, tells whether the history has text that no live request of the session has shown.
	ShowsMore func() bool
	// HostAsks and HostRead are those of an EvaluateRequest.
	HostAsks, HostRead bool
	// Requester is the person whose key or token asks, if it names one.
	Requester string
	// Stops are those in force. It may be nil.
	Stops *Stops
	// Judging says which questions must be answered before the decision stands.
	Judging Judging
	// Ahead has the calls that come before this one and that the session's state lacks. The judge is shown
	// them as allowed. The caller must not let the decision stand while any of them is only expected.
	Ahead []session.Allowed
	// CheckedAtCommit means that the commit fails if a claim does not fit, so that an allowed
	// call need not read its counters first.
	CheckedAtCommit bool
}

// A Call is a request and what has been learnt for it, which spares work when it is decided again.
type Call struct {
	Request
	*Conversation

	tool    *tool
	covered []*constraint
	args    map[string]any // nil if they do not parse
	faults  []schema.Fault
	checked bool // args have met the schema
	// revisions are taken before any rule runs, so that a retry never stands on newer data than was read.
	revisions session.Revisions

	counters map[string]session.Usage
	// asked has what has been put to the judge.
	asked []*JudgeNeed
	// These have what its rules have read from outside, or have tried to.
	data    []*DataNeed
	lookups []*LookupNeed
}

// Propose prepares a call for Decide.
func (c *Conversation) Propose(r Request) *Call {
	call := &Call{Request: r, Conversation: c, tool: c.agent.Own.tool(r.Proposal.GetTool())}
	if c.agent.Own == nil {
		return call
	}
	call.covered, call.revisions = call.constraintsOf(c.agent), c.agent.revisions()
	args, fault := schema.ParseArguments(r.Proposal.GetArguments(), c.agent.Limits.ArgumentBytes, c.agent.Limits.ArgumentDepth)
	if fault != nil {
		call.faults, call.checked = []schema.Fault{*fault}, true
	}
	call.args = call.tool.schema.WithDefaults(args)
	return call
}

// Forget drops the counters and the data that it has read, once those may be stale.
func (c *Call) Forget() { c.counters, c.data, c.revisions = nil, nil, c.agent.revisions() }

// Identity is the digest of the principal, the tool and the arguments.
func (c *Call) Identity() []byte { return c.identityAs(c.tool.Name) }

func (c *Call) identityAs(tool string) []byte {
	if c.args == nil {
		sum := digest.Of(c.who.GetPrincipal().GetId(), tool, c.Proposal.GetArguments())
		return sum[:]
	}
	return session.Identify(c.who.GetPrincipal().GetId(), tool, c.args)
}

// retryKey is nil for a call that cannot be told to be a retry. It has the tool's name as it was
// sent, which no revision changes.
func (c *Call) retryKey() []byte {
	if c.RequestID == "" {
		return nil
	}
	sum := digest.Of(c.RequestID, strconv.Itoa(int(c.Duplicates)), string(c.identityAs(c.Proposal.GetTool())))
	return sum[:16]
}
