package review

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Case is what a test is made from.
type Case struct {
	// Decision has its messages, and is of a call or an answer.
	Decision *v1.Decision
	// Mark may be nil.
	Mark *v1.Mark
	// Allowed has the decision's allowed_calls, by audit ID.
	Allowed map[string]*v1.ToolCallProposal
	// Agent made the decision. It is nil if its policies no longer load.
	Agent *engine.Agent
	// Patterns finds the policies' own kinds of data.
	Patterns guard.Redactor
}

// Test returns the decision as a redacted test that wants what the mark says.
func (c Case) Test() *v1.PolicyTest {
	d, who := c.Decision, c.Decision.History
	t := &v1.PolicyTest{
		Name: "decision " + d.AuditId, Tool: d.Proposal.GetTool(), Args: d.Proposal.GetArguments(), Answer: d.Output.GetText(),
		History: c.turns(), Now: d.Now, Want: wanted(c.Mark, d, c.Agent),
	}
	if proto.Size(who.Principal) > 0 {
		t.Principal = proto.CloneOf(who.Principal)
	}
	session := &v1.TestSession{Route: who.Route, Scopes: who.Scopes, Attributes: proto.CloneOf(who.Attributes), TokensUsed: who.TokensUsed}
	if proto.Size(session) > 0 {
		t.Session = session
	}
	if who.Parent != nil { // So that its instructions are not taken for the user's.
		t.Parent = &v1.TestMember{History: []*v1.TestTurn{{Assistant: "(The parent's history is left out.)"}}}
	}
	t.Lookups = answersOf(d.Lookups)
	redact(t, c.Patterns, policiesOf(c.Agent))
	return t
}

// answersOf leaves out a source that failed, which is how a test makes it fail.
func answersOf(lookups []*v1.LookupAnswer) map[string]string {
	bySource := map[string]map[string]json.RawMessage{}
	for _, l := range lookups {
		if l.Error == "" && bySource[l.Source] == nil {
			bySource[l.Source] = map[string]json.RawMessage{}
		}
		if l.Json != "" {
			bySource[l.Source][strings.Join(l.Key, "/")] = json.RawMessage(l.Json)
		}
	}
	texts := map[string]string{}
	for source, answers := range bySource {
		texts[source] = string(rawjson.Encode(answers))
	}
	return texts
}

// turns leaves out the calls that did not run, since a test's history has only those that did.
func (c Case) turns() (turns []*v1.TestTurn) {
	messages := c.Decision.History.Messages
	if c.Decision.Proposal != nil {
		messages = transcript.WithoutPending(messages, c.Decision.Proposal)
	}
	history := transcript.NewHistory(messages)
	for i, m := range messages {
		turn := &v1.TestTurn{Untrusted: history.Untrusted(i)}
		switch call, isResult := history.CallOf(i); {
		case isResult && isFeedback(m.Text), !isResult && m.Text == "":
			continue
		case isResult:
			turn.Tool, turn.Args, turn.Result, turn.Error = call.Proposal.Tool, call.Proposal.Arguments, m.Text, m.IsError
		case m.Role == v1.Role_ROLE_SYSTEM:
			turn.System = m.Text
		case m.Role == v1.Role_ROLE_ASSISTANT:
			turn.Assistant = m.Text
		default:
			turn.User = m.Text
		}
		turns = append(turns, turn)
	}
	for _, id := range c.Decision.AllowedCalls {
		if call := c.Allowed[id]; call != nil {
			turns = append(turns, &v1.TestTurn{Tool: call.Tool, Args: call.Arguments})
		}
	}
	return turns
}

func isFeedback(result string) bool {
	value, _ := schema.ParseValue(result)
	return feedback.Is(value)
}

// Warning says how rules treat a test otherwise than they did its decision, or is "".
func (c Case) Warning(ctx context.Context, t *v1.PolicyTest) string {
	if c.Agent == nil || c.Agent.Own == nil {
		return "The policy that decided cannot be loaded, so the test was not tried."
	}
	then := byRules(findingsOf(c.Decision))
	now := byRules(dryrun.Test(ctx, *c.Agent, t, nil, t.Now.AsTime()).Findings)
	if then == now {
		return ""
	}
	return fmt.Sprintf("Rules found %s in the decision, and find %s in the test. It lacks counters, data, approvals, trimmed history and the rest of its task, and has made-up personal data.", then, now)
}

func byRules(findings []*v1.Finding) string {
	ofJudge := []v1.Code{v1.Code_CODE_JUDGE_VIOLATED, v1.Code_CODE_JUDGE_UNCERTAIN, v1.Code_CODE_JUDGE_UNAVAILABLE}
	causes := dryrun.Causes(slices.DeleteFunc(findings, func(f *v1.Finding) bool { return slices.Contains(ofJudge, f.Code) }))
	if len(causes) == 0 {
		return "nothing"
	}
	return strings.Join(causes, ", ")
}
