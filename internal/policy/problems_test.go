package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestProblems(t *testing.T) {
	const rule = "constraints:\n- require: "
	tests := []struct{ text, at, path, says string }{
		{"agent: a\nconstrains: []", "2:1", "constrains", `unknown key "constrains"; did you mean "constraints"?`},
		{"undeclaredTools: allow", "1:1", "undeclaredTools", `did you mean "undeclared_tools"?`},
		{"tool_from: [a]", "1:1", "tool_from", `did you mean "tools_from"?`},
		{"tools: [{server: {zzz: 1}}]", "1:19", "tools[0].server.zzz", "the keys here are name, description"},
		{"constraints: [{message: No, not that}]", "1:29", "constraints[0].not that", "contains a comma"},
		{"agent: a\nagent: b", "2:1", "agent", "repeated; it is first on line 1"},
		{"tools:\n- parameters: {anyOf: [{a: 1, a: 2}]}", "2:31", "tools[0].parameters.anyOf.0.a", "repeated"},
		{"{\"let\": {\"é\": \"1\",\n \"é\": \"2\"}}", "2:2", "let.é", "repeated"},
		{"tools: [{parameters: {maximum: .inf}}]", "1:32", "tools[0].parameters.maximum", "not a finite number"},
		{"tools: [{effect: Read}]", "1:18", "tools[0].effect", "one of read, write, destructive"},
		{"mode: unspecified", "1:7", "mode", "one of enforce, test"},
		{"permissions: x", "1:14", "permissions", `must be a list; write ["x"]`},
		{"permissions: [a, [b]]", "1:18", "permissions[1]", `an item of "permissions" must be text`},
		{"tools: {a: 1}", "1:8", "tools", "must be a list, not a mapping"},
		{"tools: [a]", "1:9", "tools[0]", "must be a mapping"},
		{"constraints: [{invariant: yes}]", "1:27", "constraints[0].invariant", "true or false"},
		{"tests: [{now: 2030-01-01}]", "1:15", "tests[0].now", "a time with an offset"},
		{"tests: [{session: {attributes: {a: 1e999}}}]", "1:32", "tests[0].session.attributes", "too large"},
		{"- agent: a", "1:1", "", "a policy must be a mapping"},
		{"? [a]\n: b", "1:3", "", "a key must be text"},
		{"<<: 1", "1:5", "", "takes a mapping"},
		{"<<: {}\n<<: {}", "2:1", "", "repeated"},
		{"tools_from: [a.json]\ntools: [{name: 'a*'}]", "1:1", "tools_from", "inlines them"},

		// An empty value must not widen anything.
		{"roles: {}", "1:8", "roles", "is empty"},
		{"roles:", "1:7", "roles", "is empty"},
		{"constraints: [{tools: []}]", "1:23", "constraints[0].tools", "is empty"},
		{"constraints:\n- tools:", "2:9", "constraints[0].tools", "is empty"},
		{"constraints: [{when: ' '}]", "1:22", "constraints[0].when", "is empty"},
		{"constraints: [{judge: ~}]", "1:23", "constraints[0].judge", "is empty"},
		{rule + "# later", "2:11", "constraints[0].require", "is empty"},
		{"tools: [{parameters: null}]", "1:22", "tools[0].parameters", "is empty"},
		{"tools: [{needs: null}]", "1:17", "tools[0].needs", "has no value"},
		{"tools: [{effect: null}]", "1:18", "tools[0].effect", "has no value"},

		// A negation must never be lost.
		{rule + "!tainted", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "!(a)", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "! x", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "!!x", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "!a && b", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "! 'a'", "2:12", "constraints[0].require", "must be put in quotes"},
		{rule + "!a || b", "2:16", "", "must be put in quotes"},
		{rule + `!args["x"]`, "2:17", "", "must be put in quotes"},
		{"let: {a: ! b}", "1:10", "let.a", "must be put in quotes"},

		{"agent: *", "1:9", "", "put it in quotes"},
		{"roles: {a: [*_x]}", "1:13", "", "put it in quotes"},
		{rule + "a ? b : c", "2:18", "", `contains ": " in quotes`},
		{rule + `"x" in roles`, "2:16", "", "in quotes as a whole"},
		{`prompt: "\d"`, "1:10", "", "use single quotes"},
		{"let:\n\ta: b", "2:1", "", "not tabs"},
		{"```yaml\nagent: a\n```", "1:1", "", "Markdown fence"},
		{"agent:\u00a0a\nmode: test", "1:7", "", "no-break space"},
		{"let: {a: b\n\nagent: c", "3:6", "", "starts on line 1"},
		{"agent: a\nprompt: caf\xe9", "2:12", "", "not valid UTF-8"},
		{"a\x00g\x00", "1:2", "", "plain UTF-8"},
		{"agent: a # note\u2028mode: test", "1:16", "", "invisible line break"},
		{"# nothing\n---\n", "1:1", "", "no policy here"},
		{"tools: &a [*a]", "1:12", "", "inside the value that it names"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "1:258", "", "levels deep"},
	}
	for _, tt := range tests {
		t.Run(clip(tt.text, 40), func(t *testing.T) {
			docs := Parse("", []byte(tt.text))
			if len(docs) != 1 || len(docs[0].Problems) != 1 {
				t.Fatalf("want one problem, got:\n%s", describeAll(docs...))
			}
			p := docs[0].Problems[0]
			if got := Describe(p); !strings.HasPrefix(got, tt.at+": ") || !strings.Contains(got, tt.says) || p.Path != tt.path || p.Warning {
				t.Errorf("got %s (%s)\nwant %s: …%s… (%s)", got, p.Path, tt.at, tt.says, tt.path)
			}
		})
	}
}

func TestAllProblemsAtOnceAndFaultyItemsKeepTheirSlots(t *testing.T) {
	doc := Parse("", []byte("mode: x\ntools: [7, {name: b}]\nconstraints: [[], {id: c, tools: [{}, d]}]"))[0]
	var paths []string
	for _, p := range doc.Problems {
		paths = append(paths, p.Path)
	}
	if got, want := strings.Join(paths, " "), "mode tools[0] constraints[0] constraints[1].tools[0]"; got != want {
		t.Errorf("got problems at %s, want %s", got, want)
	}
	assertPolicy(t, doc.Policy, `tools {} tools {name: "b"} constraints {} constraints {id: "c" tools: ["", "d"]}`)
}

func TestACommentThatCutsAJudgeTextShortIsAWarning(t *testing.T) {
	got := describeAll(Parse("", []byte("constraints:\n- judge: Post only in #general.\n- judge: Be kind. # why\n"))...)
	if !strings.HasPrefix(got, "2:10: warning: ") || strings.Contains(got, "\n") {
		t.Errorf("got %s", got)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	bomb := "let:\n  a0: &a0 [x, x]\n"
	for i := 1; i < 100; i++ {
		bomb += fmt.Sprintf("  a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	var many strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&many, "- name: t%d\n", i)
	}
	for says, text := range map[string]string{
		"aliases expand to more than":      bomb,
		"glob entries expand to more than": "tools:\n" + many.String() + "- {name: '*', description: " + strings.Repeat("x", 10_000) + "}",
		"too many glob entries":            "tools:\n" + many.String() + strings.Repeat("- name: t0*\n", 1700),
		"only the first 1000 are listed":   "tools:\n" + strings.Repeat("- 1\n", 1500),
	} {
		if got := describeAll(Parse("", []byte(text))...); !strings.Contains(got, says) {
			t.Errorf("want %q, got %.200s", says, got)
		}
	}
}
