package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
)

func (c *compiler) checkTests() {
	c.checkTestFacts("test_facts", c.Source.TestFacts)
	names := map[string]bool{}
	for i, t := range c.Source.Tests {
		path := fmt.Sprintf("tests[%d]", i)
		if c.checkName(path+".name", "a test's name", strings.TrimSpace(t.Name)) && names[t.Name] {
			c.errorf(path+".name", "there is already a test %q", t.Name)
		}
		names[t.Name] = true
		if err := cmp.Or(CheckAttributes(t.Principal.GetAttributes()), CheckAttributes(t.Session.GetAttributes())); err != nil {
			c.errorf(path, "test %q: %v", t.Name, err)
		}
		switch {
		case (t.Tool == "") == (t.Answer == ""):
			c.errorf(path+".tool", "test %q needs a tool or an answer, and not both", t.Name)
		case t.Tool != "" && t.Shows != "" || t.Answer != "" && t.Args != "":
			c.errorf(path, "test %q: args belongs with a tool, and shows with an answer", t.Name)
		case t.Answer != "" && len(t.Only) > 0:
			c.errorf(path+".only", "test %q: only belongs with a tool", t.Name)
		}
		if t.Want == v1.Verdict_VERDICT_UNSPECIFIED {
			c.errorf(path+".want", "test %q needs want: allow, ask or deny", t.Name)
		}
		c.checkTestFacts(path, t)
		c.checkTurns(path, t, t.History)
		if t.Parent != nil {
			c.checkMember(path+".parent", t, t.Parent)
		}
		if t.Parent.GetChild() {
			c.errorf(path+".parent.child", "test %q: child is only for others", t.Name)
		}
		for j, member := range t.Others {
			c.checkMember(fmt.Sprintf("%s.others[%d]", path, j), t, member)
		}
	}
}

// TestFacts are a policy's, or one test's own.
type TestFacts interface {
	GetData() map[string]string
	GetLookups() map[string]string
}

func (c *compiler) checkTestFacts(path string, facts TestFacts) {
	for _, name := range slices.Sorted(maps.Keys(facts.GetData())) {
		if _, err := rules.ParseValue([]byte(facts.GetData()[name])); err != nil {
			c.errorf(path+".data."+name, "the data %q: %v; a text is read as JSON, so put one in two kinds of quotes", name, err)
		}
	}
	for _, source := range slices.Sorted(maps.Keys(facts.GetLookups())) {
		answers := facts.GetLookups()[source]
		if _, err := rules.ParseValue([]byte(answers)); err != nil || !strings.HasPrefix(strings.TrimSpace(answers), "{") {
			c.errorf(path+".lookups."+source, "the source %q needs a mapping from each key to its answer", source)
		}
	}
}

func (c *compiler) checkMember(path string, t *v1.PolicyTest, m *v1.TestMember) {
	if err := CheckAttributes(m.Session.GetAttributes()); err != nil {
		c.errorf(path, "test %q: %v", t.Name, err)
	}
	c.checkTurns(path, t, m.History)
}

func (c *compiler) checkTurns(path string, t *v1.PolicyTest, history []*v1.TestTurn) {
	for j, turn := range history {
		kinds := slices.DeleteFunc([]string{turn.System, turn.User, turn.Assistant, turn.Tool}, func(s string) bool { return s == "" })
		switch at := fmt.Sprintf("%s.history[%d]", path, j); {
		case len(kinds) != 1:
			c.errorf(at, "test %q: a turn needs exactly one of system, user, assistant and tool", t.Name)
		case turn.Tool == "" && (turn.Args != "" || turn.Result != "" || turn.Error):
			c.errorf(at, "test %q: args, result and error belong to a turn with a tool", t.Name)
		}
	}
}

// anyAgent stands in for an agent while the shared policy is tested by itself.
var anyAgent = sync.OnceValue(func() *Policy {
	p, _ := Compile(&v1.Policy{Agent: "any", UndeclaredTools: v1.UndeclaredTools_UNDECLARED_TOOLS_ALLOW}, AnyPolicy)
	return p
})

// Selecting returns a with only these constraints of the policy that is being tested. It fails if that lacks one.
func (a Agent) Selecting(ids []string) (Agent, error) {
	a.Only = ids
	for _, id := range ids {
		if !slices.ContainsFunc(a.Tested.Source.Constraints, func(k *v1.Constraint) bool { return k.Id == id }) {
			return a, fmt.Errorf("it is only for the constraint %q, which the policy does not have", id)
		}
	}
	return a, nil
}

// Under returns the agent that p's tests are run as. shared may be nil.
func (p *Policy) Under(shared *Policy, limits Limits) Agent {
	if p.Source.Agent == Everyone {
		return Agent{Own: anyAgent(), Shared: p, Tested: p, Limits: limits}
	}
	return Agent{Own: p, Shared: shared, Tested: p, Limits: limits}
}
