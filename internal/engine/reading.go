package engine

import (
	"slices"
	"strings"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A sensitiveGuard hides the values that the results of some tools hold in some fields.
type sensitiveGuard struct {
	// tools is empty if it covers all.
	tools  []string
	fields *guard.Fields
}

// covers takes "" for a tool that is not known, and may be any.
func (g sensitiveGuard) covers(own *Policy, tool string) bool {
	return tool == "" || len(g.tools) == 0 || own.mayMatch(tool, g.tools)
}

// find returns a finder of the guard's values among those that an answer's session has read.
func (g sensitiveGuard) find(a *ProposedAnswer) guard.Finder {
	var values []string
	for _, v := range a.remembered {
		// A tool that the policy no longer declares may have been renamed.
		if g.fields.Has(v.Field) && (g.covers(a.agent.Own, v.Tool) || !a.agent.Own.tool(v.Tool).declared) {
			values = append(values, v.Value)
		}
	}
	for _, v := range a.sensitiveValues() {
		if g.fields.Has(v.Field) && g.covers(a.agent.Own, v.Tool) {
			values = append(values, v.Value)
		}
	}
	return guard.Sensitive(values)
}

// storedName is a tool's declared name, or "" if it is too long to keep: a session is held in
// memory, and a model can make up any name.
func (t *tool) storedName() string {
	if !t.declared && len(t.Name) > 128 {
		return ""
	}
	return t.Name
}

// sensitiveIn returns the values in a result that any guard of the agent hides, from whomever.
func (a Agent) sensitiveIn(tool, result string) (values []*storagev1.SensitiveValue) {
	for _, p := range a.Policies() {
		for _, g := range p.sensitive {
			if !g.covers(a.Own, tool) {
				continue
			}
			g.fields.Each(result, func(field, value string) {
				value = strings.Clone(strings.ToValidUTF8(value, "")) // It outlives the request.
				values = append(values, &storagev1.SensitiveValue{Tool: tool, Field: field, Value: value})
			})
		}
	}
	return values
}

func (a Agent) hidesValues() bool {
	return slices.ContainsFunc(a.Policies(), func(p *Policy) bool { return len(p.sensitive) > 0 })
}

// A sensitiveSearch has the values in the results of a history, as two policies read them.
type sensitiveSearch struct {
	own, shared *Policy
	searched    []*v1.Message
	values      []*storagev1.SensitiveValue
}

// sensitiveValues reads each result of the history once, even if the history grows.
func (c *Conversation) sensitiveValues() []*storagev1.SensitiveValue {
	if !c.agent.hidesValues() {
		return nil
	}
	s, messages := c.sensitive, c.history.Messages
	if s.own != c.agent.Own || s.shared != c.agent.Shared || transcript.CommonStart(s.searched, messages) < len(s.searched) {
		*s = sensitiveSearch{own: c.agent.Own, shared: c.agent.Shared}
	}
	for i := len(s.searched); i < len(messages); i++ {
		if messages[i].Role != v1.Role_ROLE_TOOL {
			continue
		}
		tool := ""
		if call, answers := c.history.CallOf(i); answers {
			tool = c.agent.Own.tool(call.Proposal.Tool).storedName()
		}
		s.values = append(s.values, c.agent.sensitiveIn(tool, messages[i].Text)...)
	}
	s.searched = messages
	return slices.Clip(s.values)
}

// reading is what the history shows. It looks for taint even if no rule does, since one that is
// added in an incident must find it.
func (c *Conversation) reading(t *Task) session.Reading {
	return session.Reading{Tainted: t.Tainted() || c.past.Tainted(), Sensitive: c.sensitiveValues()}
}

// ResultTaints reports whether outsiders may have written a result of a tool, going by the result alone.
func (a Agent) ResultTaints(tool, result string) bool {
	return provenance.Taints(a.Own.Tool(tool), result, a.Key)
}

// readResult adds to a reading a result that is not in a history.
func (a Agent) readResult(t *Task, r session.Reading, tool, result string) session.Reading {
	if result != "" {
		r.Tainted = r.Tainted || a.ResultTaints(tool, result) && !provenance.IsAnswer(t.Task, result)
		r.Sensitive = append(r.Sensitive, a.sensitiveIn(tool, result)...)
	}
	return r
}

// Read returns what a live check of an answer or a result does to its session, or nil if the agent is unknown.
// shown is the text that the guards left.
func (c *Conversation) Read(a Answer, shown string, t *Task, now time.Time) *session.Change {
	if c.agent.Own == nil {
		return nil
	}
	c.enter(t, new([]Need))
	change, reading := t.State().Change(c.who, now), c.reading(t)
	switch {
	case a.ResultOf != "":
		tool := c.agent.Own.tool(a.ResultOf).storedName()
		reading = c.agent.readResult(t, reading, tool, a.Text)
		change.ShowResult(t.Task, tool, a.Text, false)
	case t.Self.Parent != nil:
		for _, text := range slices.Compact([]string{a.Text, shown}) {
			change.Answer(provenance.DigestAnswer(text))
		}
	}
	change.Remember(reading)
	return change
}
