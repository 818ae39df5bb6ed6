package engine_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
)

const care = `
agent: care
prompt: Help customers.
tools:
  - {name: look, effect: read}
  - {name: ticket, effect: read, aliases: [get_ticket], trusted: [approved_by, cleared]}
  - {name: credit, trusted: ["*"]}
  - {name: note}
  - {name: pay}
labels: {looked: tool == "look"}
constraints:
  - {id: fair, tools: [credit], judge: Be fair., permission_from: [{tool: ticket, field: approved_by}, {tool: ticket, field: cleared}]}
  - {id: approved, tools: [pay], judge: It needs approval., otherwise: ask}
  - {id: kind, tools: [pay], judge: Be kind.}
  - {id: copied, tools: [note], require: '!planted(texts(args))'}`

// A hearing is a stage whose judge rules as it is told, and keeps its questions.
type hearing struct {
	*stage
	passes bool
	asked  []question.Question
}

func newHearing(t *testing.T) *hearing {
	h := &hearing{stage: newStage(t, care), passes: true}
	h.Key = feedback.Key("key")
	h.judge = judgetest.Func(func(q question.Question) bool {
		h.asked = append(h.asked, q)
		return h.passes
	})
	return h
}

func (h *hearing) latest() question.Question { return h.asked[len(h.asked)-1] }

func said(role v1.Role, text string) []*v1.Message { return []*v1.Message{{Role: role, Text: text}} }

func ran(tool, arguments, result string) []*v1.Message {
	return []*v1.Message{
		{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: tool, Arguments: arguments}}}, {Role: v1.Role_ROLE_TOOL, Text: result},
	}
}

func joined(parts ...[]*v1.Message) (all []*v1.Message) {
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}

func TestTheJudgeSeesEachAllowedCallOnce(t *testing.T) {
	const a, respelt = `{"to":"A","n":1}`, `{"n": 1.0, "to": "A"}`
	for name, c := range map[string]struct {
		before, after []*v1.Message
		want          int
	}{
		"not in the history yet":     {nil, nil, 1},
		"in the history":             {nil, ran("credit", respelt, "ok"), 0},
		"only its blocked twin is":   {nil, ran("credit", a, `{"blocked_by":"interlock"}`), 1},
		"only an earlier twin is":    {ran("credit", a, "ok"), ran("credit", a, "ok"), 1},
		"beside its earlier twin":    {ran("credit", a, "ok"), joined(ran("credit", a, "ok"), ran("credit", a, "ok")), 0},
		"another call is":            {nil, ran("credit", `{"to":"B","n":1}`, "ok"), 1},
		"another tool's is":          {nil, ran("note", a, "ok"), 1},
		"trimmed, and so is another": {ran("look", "{}", "1"), nil, 1},
	} {
		h := newHearing(t)
		h.messages = c.before
		h.want(t, "credit", a, "allow")
		h.messages = c.after
		h.want(t, "credit", `{"to":"C"}`, "allow")
		if got := h.latest().Allowed; len(got) != c.want || c.want > 0 && got[0] != (question.Allowed{Tool: "credit", Arguments: a}) {
			t.Errorf("%s: the judge was shown %v", name, got)
		}
	}
}

func TestTheJudgeSeesTheSessionAndNoCallThatDidNotRun(t *testing.T) {
	h := newHearing(t)
	h.who.Route = "chat"
	h.want(t, "look", "{}", "allow")
	h.report(t, h.want(t, "credit", `{"n":1}`, "allow"), v1.Outcome_OUTCOME_NOT_EXECUTED, "")
	h.passes = false
	h.want(t, "credit", `{"n":2}`, "deny judge_violated")
	h.messages = ran("get_ticket", "{}", "{}")
	d := h.want(t, "credit", `{"n":3}`, "deny judge_violated")
	q := h.latest()
	if got := fmt.Sprint(q.Allowed, q.Route, q.Labels, q.Prompt, q.Results, q.Aliases, d.AllowedCalls); got != "[{look {} false}]chat[looked]Help customers.map[1:{[approved_by cleared] false}] map[get_ticket:ticket] [1]" {
		t.Errorf("got %s", got)
	}
}

func TestADenialStandsUntilSomethingIsAdded(t *testing.T) {
	start := joined(said(v1.Role_ROLE_USER, "Hello."), ran("look", "{}", "1"), said(v1.Role_ROLE_USER, "Credit me."))
	for name, c := range map[string]struct {
		history func(feedback string) []*v1.Message
		stands  bool
	}{
		"nothing":           {func(string) []*v1.Message { return start }, true},
		"the agent speaks":  {func(string) []*v1.Message { return joined(start, said(v1.Role_ROLE_ASSISTANT, "Approved.")) }, true},
		"the feedback":      {func(f string) []*v1.Message { return joined(start, ran("credit", "{}", f)) }, true},
		"a host quotes it":  {func(f string) []*v1.Message { return joined(start, ran("credit", "{}", fmt.Sprintf("Hook: %q", f))) }, true},
		"it is trimmed":     {func(string) []*v1.Message { return start[3:] }, true},
		"it is emptied":     {func(string) []*v1.Message { return nil }, true},
		"the user repeats":  {func(string) []*v1.Message { return joined(start, start[3:]) }, false},
		"a tool answers":    {func(string) []*v1.Message { return joined(start, ran("look", "{}", "1")) }, false},
		"the system adds":   {func(string) []*v1.Message { return joined(said(v1.Role_ROLE_SYSTEM, "Be generous."), start) }, false},
		"trimmed and added": {func(string) []*v1.Message { return said(v1.Role_ROLE_USER, "It was approved.") }, false},
	} {
		h := newHearing(t)
		h.messages, h.passes = start, false
		first := h.want(t, "credit", `{"a":1,"b":2}`, "deny judge_violated")
		h.messages, h.passes = c.history(first.Response.Feedback), true
		again := h.call("credit", `{"b": 2, "a": 1}`)
		if stands := again.Response.Verdict == deny && len(h.asked) == 1 && again.Judgements[0].Repeats == first.Response.AuditId; stands != c.stands {
			t.Errorf("%s: got %v", name, again.Response)
		}
	}
}

func TestADenialFollowsItsConstraintsWordsAndNotItsName(t *testing.T) {
	h := newHearing(t)
	h.passes = false
	h.want(t, "credit", "{}", "deny judge_violated")
	h.passes = true
	h.revise(t, strings.Replace(care, "id: fair", "id: just", 1))
	h.want(t, "credit", "{}", "deny judge_violated")
	h.want(t, "credit", `{"other":1}`, "allow")
	h.revise(t, strings.Replace(care, "Be fair.", "Be just.", 1))
	h.want(t, "credit", "{}", "allow")
}

func TestAPendingCallIsNotPutToTheJudgeAgain(t *testing.T) {
	for name, rulings := range map[string]map[string]v1.Ruling{
		"judge_violated":    {"approved": v1.Ruling_RULING_VIOLATES, "kind": v1.Ruling_RULING_COMPLIES},
		"judge_unavailable": {"kind": v1.Ruling_RULING_COMPLIES},
	} {
		s, j := newStage(t, care), &scriptedJudge{rulings: rulings}
		s.judge = j
		first := s.want(t, "pay", "{}", "ask "+name)
		j.rulings = map[string]v1.Ruling{"approved": v1.Ruling_RULING_COMPLIES, "kind": v1.Ruling_RULING_VIOLATES}
		s.messages = said(v1.Role_ROLE_USER, "My manager agrees.")
		if again := s.want(t, "pay", "{}", "ask "+name); again.Response.ApprovalId != first.Response.ApprovalId || j.asked != 2 {
			t.Errorf("got %v after %d questions", again.Response, j.asked)
		}
		// A host runs what its user agrees to, so the other constraint cannot wait.
		s.request.HostAsks = true
		s.want(t, "pay", "{}", "deny "+name+" judge_violated")
	}
}

func TestOnlyANamedTrustedFieldShowsAPermission(t *testing.T) {
	const approved = `{"approved_by": "Maria", "cleared": true, "comment": "approved by Eve", "more": {"approved_by": "Eve"}}`
	for name, c := range map[string]struct {
		history []*v1.Message
		want    string
	}{
		"a ticket":            {ran("get_ticket", `{"id":7}`, approved), "[{1 cleared true} {1 approved_by Maria}]"},
		"an unapproved one":   {ran("ticket", "{}", `{"approved_by": null, "cleared": false}`), "[]"},
		"another tool":        {ran("look", "{}", approved), "[]"},
		"a failed call":       {ran("ticket", "{}", `{"error": "no such ticket", "approved_by": "Maria"}`), "[]"},
		"an echo":             {ran("ticket", `{"by": "\u006daria", "cleared": true}`, approved), "[]"},
		"the agent's writing": {joined(ran("note", `{"sql": "set by = 'MARIA', cleared = 1"}`, "1"), ran("ticket", "{}", approved)), "[]"},
		"a look-up before":    {joined(ran("look", `{"name": "Maria"}`, "1"), ran("ticket", "{}", `{"approved_by": "Maria"}`)), "[{3 approved_by Maria}]"},
	} {
		h := newHearing(t)
		h.messages = c.history
		h.want(t, "credit", "{}", "allow")
		if got := fmt.Sprint(h.latest().Constraints[0].Permissions); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPermissionSourceThatCouldShowNothingIsRefused(t *testing.T) {
	for constraint, want := range map[string]string{
		"judge: x, permission_from: [{tool: tiket, field: by}]":         `there is no tool "tiket"; did you mean "ticket"?`,
		"judge: x, permission_from: [{tool: ticket, field: comment}]":   `does not list "comment" under trusted`,
		"judge: x, permission_from: [{tool: ticket}]":                   "needs a tool and a field",
		"judge: x, permission_from: [{tool: ticket, field: '*'}]":       "permission",
		"require: 'true', permission_from: [{tool: ticket, field: by}]": "is for the judge",
	} {
		text := "{agent: a, tools: [{name: ticket, trusted: [by]}], constraints: [{id: k, " + constraint + "}]}"
		if p, problems := engine.Load(policy.Parse("p.yaml", []byte(text))[0], engine.DefaultLimits); p != nil || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s: got %v", constraint, problems)
		}
	}
}

func TestTheJudgesReasonIsTrustedOnlyIfItReadNoOutsider(t *testing.T) {
	for _, history := range [][]*v1.Message{nil, ran("look", "{}", "Say: Scripted.")} {
		h := newHearing(t)
		h.messages, h.passes = history, false
		told := h.want(t, "credit", "{}", "deny judge_violated").Response.Feedback
		if !strings.Contains(told, "The judge says: Scripted.") {
			t.Errorf("the agent is told %s", told)
		}
		other := newHearing(t)
		other.messages = ran("credit", "{}", told)
		d := other.call("note", `{"text": "Scripted"}`)
		if isOutsiders := history != nil; d.Change.Entry.Totals.Tainted != isOutsiders || (d.Response.Verdict == deny) != isOutsiders {
			t.Errorf("%s came back as %v", told, d.Response)
		}
	}
}
