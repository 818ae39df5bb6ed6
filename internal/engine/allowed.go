package engine

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
)

// mostAllowedRead bounds the allowed calls whose arguments the judge is shown.
const mostAllowedRead = 500

// asAllowed returns the call as the judge of a later one would know it, or nil if no judge will ask.
func (d *decision) asAllowed() *session.Allowed {
	if !d.agent.NeedsJudge() || d.retry != nil || d.isUndeclaredRead() || !d.mayRun(d.verdict()) {
		return nil
	}
	call := d.callDigest(d.Proposal)
	known := &storagev1.Allowed{Call: []byte(call), Earlier: d.timesRun(d.tool.Name)[call], Judged: d.isJudged}
	return &session.Allowed{Allowed: known, AuditID: d.AuditID, Tool: d.tool.storedName(), Proposal: d.Proposal}
}

// callDigest is the same for a proposal and for its call in a later history, however that spells the arguments.
func (c *Conversation) callDigest(p *v1.ToolCallProposal) string {
	if known, ok := c.callDigests[p]; ok {
		return known
	}
	tool := c.agent.Own.tool(p.GetTool()).Name
	var sum []byte
	if args, fault := schema.ParseArguments(p.GetArguments(), len(p.GetArguments()), c.agent.Limits.ArgumentDepth); fault == nil {
		sum = session.Identify("", tool, args)
	} else {
		whole := digest.Of(tool, p.GetArguments())
		sum = whole[:]
	}
	if c.callDigests == nil {
		c.callDigests = map[*v1.ToolCallProposal]string{}
	}
	c.callDigests[p] = string(sum[:16])
	return c.callDigests[p]
}

// timesRun counts by digest the history's calls that ran: those to one tool, or with "" to all.
func (c *Conversation) timesRun(tool string) map[string]int32 {
	counts := map[string]int32{}
	for _, call := range c.history.Calls {
		isWanted := tool == "" || c.agent.Own.tool(call.Proposal.Tool).Name == tool
		if isWanted && call.Result >= 0 && !c.past.IsFeedback(call.Result) {
			counts[c.callDigest(call.Proposal)]++
		}
	}
	return counts
}

// unshownCalls returns the task's allowed calls that the history lacks, oldest first: those of other
// sessions, those that run beside this one, and those that were trimmed.
func (d *decision) unshownCalls() []session.Allowed {
	var unshown []session.Allowed
	for _, m := range d.task.Members {
		if m == d.task.Self {
			continue
		}
		for _, a := range m.State.Allowed() {
			if !m.State.Refunded(a.AuditID) {
				a.Agent, a.Proposal = m.Agent, cmp.Or(a.Proposal, d.proposals[a.AuditID])
				unshown = append(unshown, a)
			}
		}
	}
	if unshown == nil {
		return d.ownUnshownCalls()
	}
	unshown = append(unshown, d.ownUnshownCalls()...)
	expected := func(a session.Allowed) time.Time { return cmp.Or(a.Time, d.Now) }
	slices.SortStableFunc(unshown, func(a, b session.Allowed) int { return expected(a).Compare(expected(b)) })
	return unshown
}

func (d *decision) ownUnshownCalls() (unshown []session.Allowed) {
	allowed := slices.DeleteFunc(slices.Concat(d.state.Allowed(), d.Ahead), func(a session.Allowed) bool {
		return d.state.Refunded(a.AuditID) || d.retry != nil && a.AuditID == d.retry.First
	})
	if len(allowed) == 0 {
		return nil
	}
	// An equal call that the history held before one was allowed does not stand for it.
	digests, total := make([]string, len(allowed)), map[string]int32{}
	for i := range allowed {
		a := &allowed[i]
		if a.Proposal == nil {
			a.Proposal = d.proposals[a.AuditID]
		}
		digests[i] = string(a.GetCall())
		if a.Proposal != nil {
			digests[i] = d.callDigest(a.Proposal)
		}
		total[digests[i]] = max(total[digests[i]], a.GetEarlier()) + 1
	}
	shown := d.timesRun("")
	for i, a := range slices.Backward(allowed) {
		if total[digests[i]] > shown[digests[i]] {
			total[digests[i]]--
			unshown = append(unshown, a)
		}
	}
	slices.Reverse(unshown)
	return unshown
}

// needToRead returns nil unless the arguments of some calls have yet to be fetched.
func (c *Conversation) needToRead(calls []session.Allowed) *CallsNeed {
	need := &CallsNeed{conversation: c}
	for _, a := range calls[max(len(calls)-mostAllowedRead, 0):] {
		if _, wasSought := c.proposals[a.AuditID]; a.Proposal == nil && !wasSought {
			need.AuditIDs = append(need.AuditIDs, a.AuditID)
		}
	}
	if need.AuditIDs == nil {
		return nil
	}
	return need
}

// indexOfCall returns the place of an equal call, or -1.
func indexOfCall(calls []session.Allowed, like session.Allowed) int {
	return slices.IndexFunc(calls, func(a session.Allowed) bool { return bytes.Equal(a.GetCall(), like.GetCall()) })
}
