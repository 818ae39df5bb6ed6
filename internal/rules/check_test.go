package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

func tool(t *testing.T, name, parameters string) rules.Tool {
	s, faults, _ := schema.Compile(parameters)
	if faults != nil {
		t.Fatal(faults)
	}
	return rules.Tool{Name: name, Args: s.Shape()}
}

func describe(issues ...[]rules.Issue) string {
	var lines []string
	for _, list := range issues {
		for _, issue := range list {
			lines = append(lines, fmt.Sprintf("%d%s %s", issue.Offset, map[bool]string{true: " warning"}[issue.Warning], issue.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func TestCheck(t *testing.T) {
	pay := tool(t, "pay", `{"properties": {
		"amount": {"type": "number"}, "note": {"type": "string"}, "dry-run": {"type": "boolean"}, "kind": {"enum": ["card", "wire"]},
		"to": {"type": "array", "items": {"type": "string"}}, "tags": {"type": "object", "additionalProperties": {"type": "string"}},
		"lines": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/line"}}, {"type": "null"}]}},
		"$defs": {"line": {"type": "object", "properties": {"price": {"type": "number"}, "parts": {"type": "array", "items": {"$ref": "#/$defs/line"}}}}}}`)
	tip := tool(t, "tip", `{"properties": {"amount": {"type": "integer"}}}`)
	one, both := []rules.Tool{pay}, []rules.Tool{pay, tip}

	for _, c := range []struct {
		tools         []rules.Tool
		when, require string
		want          string
	}{
		{both, "", `args.amount * 1.5 <= 100 && args.amount != 13`, ""},
		{one, "", `args["dry-run"] && args.note != null && args.lines != null && args.tags.team == "a"`, ""},
		{one, "", `args.all(k, k != "x") && size(args) < 3 && "note" in args && args.tags == {}`, ""},
		{one, "", `sum(args.lines.map(l, l.price)) < 5 && args.lines[0].parts[0].price > 0`, ""},
		{one, "", `[1].all(args, args > 0) && calls.exists(c, c.result.anything == 1 && c.args.anything)`, ""},
		{both, `has(args.note)`, `args.note != ""`, ""},
		{both, "", `[args.?note].all(v, v.orValue("") != "x") && [?args.?note].all(v, v != "x")`, ""},
		{both, "", `args.?note.orValue("") == "" && args.?lines.orValue([]).all(l, l.price > 0)`, ""},
		{both, `"dry-run" in args`, `args["dry-run"]`, ""},
		{[]rules.Tool{{Name: "free"}}, "", `args.anything.at.all`, ""},

		{one, `"saw_orders" in session.labels`, `trusted(args.to) && from_user(urls(args.note)) && !tainted`, ""},

		{one, "", `"saw_order" in session.labels`, `0 this policy has no label "saw_order"; did you mean "saw_orders"?`},
		{one, "", `"other" in session.labels`, `warning this policy has no label "other"`},
		{both, "", `trusted(texts([args.?to, args.?note])) && trusted(texts(args.?lines, "price")) && texts(args, "x") == []`, ""},
		{one, "", `trusted(texts(args.lines, "prise"))`, `there is no field "prise" at any depth`},
		{one, "", `trusted(texts(args.?too))`, `no parameter "too"`},
		{one, "", `trusted(args.too)`, `no parameter "too"`},
		{one, "", `trustde(args.to)`, `unknown name "trustde"; did you mean "trusted"?`},
		{one, "", `trusted(args.to, args.note)`, `cannot use 'trusted' with`},
		{one, "", `args.amuont < 1`, `the tool "pay" has no parameter "amuont"; did you mean "amount"?`},
		{one, "", `args["dry_run"]`, `no parameter "dry_run"; did you mean "dry-run"?`},
		{one, "", `args["extra"] == 1`, `warning the tool "pay" does not declare the parameter "extra"`},
		{both, "", `args.note != ""`, `the tool "tip" has no parameter "note"; to cover`},
		{both, `has(args.ntoe)`, `true`, `no parameter "ntoe"`},
		{both, "", `args.?lines.orValue([]).all(l, l.prise > 0)`, `no parameter "prise"`},
		{one, "", `args.lines.filter(l, l.price > 1)[0].parts.all(p, p.cost > 0)`, `no parameter "cost"`},
		{one, "", `cel.bind(l, args.lines[0], l.cost > 0)`, `no parameter "cost"`},
		{one, "", `args.amount != "13"`, `12 cannot use '!=' with '(number, string)' for the tool "pay"`},
		{one, "", `args.to != "a@example.com"`, `cannot use '!=' with '(list, string)'`},
		{one, "", `args.amount`, `the result must be true or false, but is a number`},
		{one, "", `args.?note`, `the result must be true or false`},
		{one, `now`, `true`, `the result must be true or false`},
		{one, "", `args.kind != "cash"`, `13 warning this is never "cash"`},
		{one, "", `1 < 2 && fee > 1`, `9 in let fee: the tool "pay" has no parameter "fee"`},
		{one, "", `orders.all(o, o.okay)`, `there is no field "okay"`},
		{one, "", `count`, `but is a number`},
		{one, "", `principal.role == "a"`, `there is no field "role"; did you mean "roles"?`},
		{one, "", `url(args.note).hots == "a"`, `did you mean "host"?`},
		{one, "", `!shell(args.note).programs.exists(p, p in ["rm", "gh pr merge", "kubectl delete", "yarn publish"]) && inside(shell(args.note).reads, "/a")`, ""},
		{one, "", `!("/bin/rm" in shell(args.note).programs)`, `write "rm"`},
		{one, "", `!("git push --force" in shell(args.note).programs)`, `write "git push"`},
		{one, "", `!shell(args.note).programs.exists(p, p in ["ls", "rm -rf"])`, `write "rm"`},
		{one, "", `!("publish" in shell(args.note).does)`, `never "publish"; did you mean "publishes"?`},
		{one, "", `!shell(args.note).reads.exists(p, p.endsWith(".env"))`, `warning a path here may be a glob`},
		{one, "", `sql(args.note).statements.all(s, s in ["select", "create_table", "truncate"]) && !sql(args.note).reads.exists(t, t.startsWith("pg_"))`, ""},
		{one, "", `!("drop_table" in sql(args.note).statements)`, `did you mean "drop"?`},
		{one, "", `sql(args.note).statements != ["DELETE"]`, `did you mean "delete"?`},
		{one, "", `!("public.users" in sql(args.note).reads)`, `write "users"`},
		{one, "", `!("PG_SLEEP" in sql(args.note).functions)`, `warning "PG_SLEEP" matches only a name that the query puts in quotes`},
		{one, "", `in_cidr(args.note, ["10.0.0.0/33"])`, `is not a range`},
		{one, "", `effect in ["read", "reed"]`, `19 this is never "reed"`},
		{one, "", `messages.exists(m, m.role == "User")`, `this is never "User"`},
		{one, "", `calls.exists(c, c.tool == "pya")`, `warning "pya" is not the declared name of a tool; did you mean "pay"?`},
		{one, "", `path_within(args.note, "work")`, `needs an absolute directory`},
		{one, "", `now.getHours("Europe/Lisboa") > 9`, `not a time zone`},
		{one, "", `time(args.note, "Local") > now`, `not a time zone`},
		{one, "", "true &&\n  princpal.id == ''", `10 unknown name "princpal"; did you mean "principal"?`},
		{one, "", `now - duration("5d") > now`, `invalid duration`},
		{one, "", `args.note.matches("(")`, `invalid matches argument`},
		{one, "", `args.amount < 1e30`, `14 a whole number does not fit in 64 bits`},
		{one, "", `args.amount <`, `Syntax error`},
	} {
		env, letIssues := rules.NewEnv(map[string]string{"fee": "args.fee", "orders": "calls.filter(c, c.ok)", "count": "size(orders)"},
			rules.Names{Tools: map[string]bool{"pay": true, "tip": true}, Labels: map[string]bool{"saw_orders": true}})
		got := describe(letIssues["fee"], letIssues["orders"], letIssues["count"])
		var uses []rules.Use
		for _, source := range []string{c.when, c.require} {
			if source == "" {
				continue
			}
			x, issues := env.Compile(source)
			if got += describe(issues); x != nil {
				uses = append(uses, rules.Use{Expr: x, Want: schema.Bool})
			}
		}
		issues, _ := env.Check(uses, c.tools)
		got += describe(issues...)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" || strings.Contains(got, "warning") != strings.Contains(c.want, "warning") {
			t.Errorf("when %s, require %s:\n got %s\nwant %s", c.when, c.require, got, c.want)
		}
	}
}

func TestLetIssuesAreReportedOnce(t *testing.T) {
	env, issues := rules.NewEnv(map[string]string{"a": "b + 1", "b": "a + 1", "tool": "1", "x-y": "1", "who": "principal.name", "cut": "1 +"}, rules.Names{})
	for name, want := range map[string]string{
		"b": "in terms of itself", "tool": "built in", "x-y": "not a name", "who": `no field "name"`, "cut": "Syntax error",
	} {
		if got := describe(issues[name]); !strings.Contains(got, want) {
			t.Errorf("let %s: got %q, want %q", name, got, want)
		}
	}
	x, _ := env.Compile(`who == "" && cut`)
	if again, _ := env.Check([]rules.Use{{Expr: x, Want: schema.Bool}}, []rules.Tool{{}}); describe(again...) != "" {
		t.Errorf("reported again at the use: %s", describe(again...))
	}
}
