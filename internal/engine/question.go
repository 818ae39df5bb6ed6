package engine

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// prepare returns the need that puts constraints to the judge. It returns nil if it has added a need that comes first.
func (d *decision) prepare(constraints []*constraint) *JudgeNeed {
	words, err := d.past.WordsOfOthers()
	if errors.Is(err, provenance.ErrNotRecalled) {
		return nil
	}
	unshown := d.unshownCalls()
	if need := d.needToRead(unshown); need != nil {
		d.Needs = append(d.Needs, need)
		return nil
	}
	own := d.agent.Own
	q := question.Question{
		Agent: d.who.GetAgent(), Prompt: own.Source.Prompt, Tool: d.tool.Tool, Proposal: d.Proposal,
		Words: words, Delegated: d.isChild(), History: d.history, Aliases: map[string]string{}, Results: map[int]question.Result{},
		Principal: d.who.GetPrincipal(), Attributes: d.who.GetAttributes(), Route: d.facts.Route, Labels: d.facts.Labels, Now: d.Now,
	}
	for _, call := range d.history.Calls {
		if t := own.tool(call.Proposal.Tool); t.Name != call.Proposal.Tool {
			q.Aliases[call.Proposal.Tool] = t.Name
		}
	}
	for i := range d.history.Messages {
		switch call, isResult := d.history.CallOf(i); {
		case !isResult || d.history.Untrusted(i):
		case d.past.IsFeedback(i):
			q.Results[i] = question.Result{Blocked: true}
		case d.mayVouch(i):
			q.Results[i] = question.Result{Trusted: own.tool(call.Proposal.Tool).Trusted}
		}
	}
	for _, a := range unshown {
		if a.Agent == "" {
			a.Tool = own.tool(a.Tool).Name
		}
		q.Allowed = append(q.Allowed, question.Allowed{Tool: a.Tool, Arguments: a.Proposal.GetArguments(), Unread: a.Proposal == nil})
	}
	for _, k := range constraints {
		q.Constraints = append(q.Constraints, question.Constraint{ID: k.Id, Text: k.Judge, Intent: k.Intent, Permissions: d.permissions(k, unshown)})
	}
	if err != nil {
		q.Unanswerable = err.Error()
	}
	need := &JudgeNeed{Question: q, constraints: constraints, known: map[session.Name]int{}, ahead: slices.Clone(d.Ahead), shown: unshown}
	for _, m := range d.task.Members {
		need.known[m.Name] = len(m.State.Allowed())
	}
	return need
}

// holds reports whether the judge's answers still fit the session. Other calls go on while it thinks.
//
// They do not if the judge was shown a call that was then not allowed. Nor does a pass if the judge
// missed a call that was itself judged: each might pass alone, and not both. A call that was not
// judged could as well have come after this one.
func (n *JudgeNeed) holds(d *decision) bool {
	if d.tool == answering || !slices.ContainsFunc(n.answers, func(j *v1.Judgement) bool { return j.Error == "" }) {
		return true
	}
	if n.known[d.task.Self.Name] > len(d.state.Allowed()) { // The session was erased, or the database restored.
		return false
	}
	missed := n.since(d)
	for _, assumed := range n.ahead {
		i := indexOfCall(missed, assumed)
		if i < 0 {
			return false
		}
		missed = slices.Delete(missed, i, i+1)
	}
	return n.denies() || !slices.ContainsFunc(missed, session.Allowed.GetJudged)
}

// since returns the calls that come before d's, and that the task did not have when the judge was asked.
func (n *JudgeNeed) since(d *decision) (calls []session.Allowed) {
	for _, m := range d.task.Members {
		allowed := m.State.Allowed()
		calls = append(calls, allowed[min(n.known[m.Name], len(allowed)):]...)
	}
	return append(calls, d.Ahead...)
}

// denies reports whether one of the answers denies the call outright.
func (n *JudgeNeed) denies() bool {
	for i, k := range n.constraints {
		if isDenial(n.answers[i]) && k.otherwise() == deny && !k.inTest() {
			return true
		}
	}
	return false
}

// shownIDs returns the audit IDs of the allowed calls that the judge was shown. One that was only
// expected then has got its ID since.
func (n *JudgeNeed) shownIDs(d *decision) (ids []string) {
	since := n.since(d)
	for _, a := range n.shown[max(len(n.shown)-mostAllowedRead, 0):] {
		if _, isKnown := d.task.Call(a.AuditID); !isKnown {
			if i := indexOfCall(since, a); i >= 0 {
				a = since[i]
			}
		}
		ids = append(ids, a.AuditID)
	}
	return ids
}

// Briefing is the same under two revisions if they tell the judge the same about a call, apart from its constraints.
func (a Agent) Briefing(tool string, history *transcript.History) digest.Sum {
	t := a.Own.tool(tool)
	server, _ := proto.MarshalOptions{Deterministic: true}.Marshal(t.GetServer()) // A policy that has loaded always encodes.
	parts := []string{t.Name, t.Description, t.Parameters, string(server)}
	for _, p := range a.Policies() {
		for _, name := range slices.Sorted(maps.Keys(p.Source.Labels)) {
			parts = append(parts, name, p.Source.Labels[name])
		}
	}
	if a.Own != nil {
		parts = append(parts, a.Own.Source.Prompt)
	}
	for _, call := range history.Calls {
		trusted := a.Own.tool(call.Proposal.Tool).Trusted
		parts = append(append(parts, strconv.Itoa(len(trusted))), trusted...)
	}
	return digest.Of(parts...)
}
