package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

const (
	mailer = "---\nagent: mailer\ntools: [{name: send_email, aliases: [mcp__mail__post]}]\n"
	payer  = "---\nagent: payer\ntools: [{name: wire_money}]\n"
	open   = "---\nagent: open\nundeclared_tools: allow\n"
)

// unknownTools returns the warnings for one of the policies in a text.
func unknownTools(t *testing.T, index int, text string) string {
	all := drafts(t, text)
	var policies []*engine.Policy
	for _, d := range all {
		policies = append(policies, d.Policy)
	}
	var lines []string
	for _, p := range all[index].UnknownTools(policies) {
		lines = append(lines, policy.Describe(p))
	}
	return strings.Join(lines, "\n")
}

func TestAMisspeltToolIsNamedAnywhereInTheSharedPolicy(t *testing.T) {
	for _, place := range []string{
		"constraints: [{id: k, tools: [%s], intent: true}]",
		"constraints: [{id: k, except: [%s], intent: true}]",
		"constraints: [{id: k, when: '\"%s\" == tool', intent: true}]",
		"constraints: [{id: k, require: '!(tool in [\"wire_money\", \"%s\"])'}]",
		"constraints: [{id: k, limit: {sum: 'tool == \"%s\" ? 2 : 1', max: 5}}]",
		"let: {risky: '[\"%s\"]'}\nconstraints: [{id: k, when: tool in risky, require: 'tool in risky'}]",
		"let: {done: 'calls.filter(c, c.ok)'}\nlabels: {sent: 'done.exists(d, d.tool == \"%s\")'}",
		"output: {redact: [email], results: [%s]}",
		"output: {sensitive: [{tools: [%s], fields: [a]}]}",
		"output: {false_success: {claims: [{tools: [%s], phrases: [sent]}]}}",
		"output: {constraints: [{id: k, require: 'calls.all(c, c.tool != \"%s\")'}]}",
	} {
		text := "agent: '*'\n" + place + "\n" + mailer + payer
		if got := unknownTools(t, 0, fmt.Sprintf(text, "send_email")); got != "" {
			t.Errorf("%s: a known tool draws %s", place, got)
		}
		got := unknownTools(t, 0, fmt.Sprintf(text, "send_emial"))
		if !strings.HasPrefix(got, "p.yaml:") || !strings.HasSuffix(got, `"send_emial" matches no declared tool; write "send_email" if that is meant [unknown-tool]`) || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q", place, got)
		}
	}
}

func TestWhichUnknownToolsAreNamed(t *testing.T) {
	for _, c := range []struct{ entry, agents, want string }{
		{"tools: [drop_table]", mailer, "matches no tool of any agent"},
		{"tools: [drop_*]", mailer, "matches no tool of any agent"},
		{"tools: [drop_table, drop_*]", mailer + open, ""},
		{"tools: [send_emial]", "", ""},
		{"tools: [Send_Email]", mailer + open, `write "send_email"`},
		{"tools: [sned_*]", mailer + open, `write "send_*"`},
		{"tools: ['*_emial']", mailer + open, `write "*_email"`},
		{`when: tool.startsWith("sned_")`, mailer + open, `write "send_*"`},
		{"tools: [mcp__mail__*, '*']", mailer, ""},
		{"except: [mcp__mail__post]", mailer, `only an alias, and here a tool goes by its declared name; write "send_email"`},
	} {
		got := unknownTools(t, 0, "agent: '*'\nconstraints: [{id: k, intent: true, "+c.entry+"}]\n"+c.agents)
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.entry, got, c.want)
		}
	}
}

func TestAnAgentIsToldOnlyOfWhatWasMeantForItsTools(t *testing.T) {
	const shared = "agent: '*'\nconstraints: [{id: k, intent: true, tools: [send_emial, wire_mony, drop_table]}]\n"
	const want = `p.yaml:5:16: warning: in the "*" policy, "send_emial" at constraints[0].tools[0] matches no declared tool; write "send_email" if that is meant there [unknown-tool]`
	if got := unknownTools(t, 1, shared+mailer+payer); got != want {
		t.Errorf("got %s", got)
	}
	if got := unknownTools(t, 1, shared+mailer+"---\nagent: other\ntools: [{name: send_emial}]\n"); got != "" {
		t.Errorf("another agent has the tool, and yet: %s", got)
	}
}

func TestAMisspeltLabelIsNamedInTheSharedPolicy(t *testing.T) {
	const agent = "---\nagent: hr\nlabels: {saw_salary: 'true'}\n"
	for _, rule := range []string{
		`!("%s" in session.labels)`, `session.labels.all(l, l != "%s")`, `!sets.intersects(session.?labels.orValue([]), ["own", "%s"])`,
	} {
		text := "agent: '*'\nlabels: {own: 'true'}\nconstraints: [{id: k, require: '" + rule + "'}]\n"
		for index := range 2 {
			if got := unknownTools(t, index, fmt.Sprintf(text, "saw_salary")+agent); got != "" {
				t.Errorf("%s: a known label draws %s", rule, got)
			}
			if got := unknownTools(t, index, fmt.Sprintf(text, "saw_salry")+agent); !strings.Contains(got, `write "saw_salary"`) || !strings.HasSuffix(got, "[unknown-label]") {
				t.Errorf("%s: policy %d got %q", rule, index, got)
			}
		}
		if got := unknownTools(t, 0, fmt.Sprintf(text, "saw_salry")); got != "" {
			t.Errorf("%s: no agent is known, and yet: %s", rule, got)
		}
	}
}

func TestTooManyToolsForOneRequest(t *testing.T) {
	for count, want := range map[int]string{maxOpenAITools: "", maxOpenAITools + 1: "2:1 refused-declaration tools"} {
		text := "agent: a\ntools:\n"
		for i := range count {
			text += fmt.Sprintf("- {name: t%d, description: Do one thing.}\n", i)
		}
		if got := describe(drafts(t, text)[0].Remarks()); got != want {
			t.Errorf("%d tools: got %q, want %q", count, got, want)
		}
	}
}
