package rules_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

type fataler interface{ Fatalf(string, ...any) }

func call(tool, args, result string, failed bool) []*v1.Message {
	return []*v1.Message{
		{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{{Tool: tool, Arguments: args}}},
		{Role: v1.Role_ROLE_TOOL, Text: result, IsError: failed},
	}
}

func declaration(name string) *v1.Tool {
	name = strings.TrimPrefix(name, "alias_")
	return &v1.Tool{Name: name, Trusted: map[string][]string{"inbox": {"sender", "cc"}, "contacts": {"*"}}[name]}
}

func run(t fataler, rule, args string, messages ...*v1.Message) (bool, error) {
	env, _ := rules.NewEnv(map[string]string{"twice": "once * 2", "once": "args.n", "broken": "args.absent"}, rules.Names{})
	x, issues := env.Compile(rule)
	if issues != nil {
		t.Fatalf("%s: %v", rule, issues)
	}
	parsed, fault := schema.ParseArguments(args, 1<<20, 64)
	if fault != nil {
		t.Fatalf("%s: %v", args, fault)
	}
	attributes, _ := structpb.NewStruct(map[string]any{"limit": 0.3, "level": 2})
	return env.Bind(&rules.Facts{
		Tool: "pay", Args: parsed, Now: time.Date(2030, 1, 15, 3, 0, 0, 0, time.UTC),
		Session: &v1.SessionHistory{Principal: &v1.Principal{Attributes: attributes}},
		Past:    rules.NewPast(transcript.NewHistory(messages), declaration, nil),
	}).Holds(x)
}

func TestTrueExpressions(t *testing.T) {
	const args = `{"n": 7.0, "f": 99.5, "e": 7e0, "long": 100.00000000000000000001, "tiny": 1e-400, "max": 18446744073709551615,
		"odd": 9007199254740993, "list": [1, 2.5, 0.5], "dry-run": true, "none": null, "big": [1e30]}`
	for _, rule := range []string{
		`0.1 + 0.2 == 0.3`, `7 / 2 == 3.5`, `args.f * 10 == 995`, `args.n == 7 && args.e == 7.0 && args.n == 7u`,
		`args.list[args.n - 6] == 2.5`, `args.list[4 / 2] == 0.5`, `7.5 % 2 == 1.5`, `-args.f < -99`, `-0.5 + 1 == .5`,
		`args.long > 100 && args.long != 100 && !(args.long in [100])`, `args.long == 100.00000000000000000001`, `-args.long < -100`,
		`args.tiny > 0`, `args.max - 1 == 18446744073709551614u`, `args.odd != 9007199254740992.0 && args.odd == 9007199254740993.0`,
		`args.n in [7.0, 8]`, `sum(args.list) == 4 && sum([]) == 0`, `args.list.sort() == [0.5, 1, 2.5]`, `args.list.sortBy(x, -x)[0] == 2.5`,
		`args.list.map(x, x * 2) == [2, 5, 1]`, `args.list.exists_one(x, x > 2)`, `args.big != [1] && size(args.big) == 1`,
		`math.ceil(args.n) == 7 && math.floor(-0.5) == -1 && math.round(2.5) == 3 && math.trunc(-2.7) == -2 && math.abs(-1.5) == 1.5`,
		`math.greatest(1, args.f) == 99.5 && math.least(args.list) == 0.5 && math.greatest(1, 2.5, 2) == 2.5 && math.sqrt(6.25) == 2.5`,
		`int(args.f) == 99 && double("0.10") == 0.1 && double(args.n) == 7 && int("12") == 12 && uint(3.9) == 3`,
		`string(1234567.5) == "1234567.5" && string(args.n) == "7" && string(true) == "true"`, `"%.1f".format([args.n]) == "7.0"`,
		`args["dry-run"] && args.none == null && !has(args.absent) && args.?absent.orValue(3) == 3`,
		`twice == 14`, `cel.bind(x, args.f, x + x == 199)`, `sets.contains(args.list, [1.0]) && [1, 1.0].distinct() == [1]`,
		`"a-b".replace("-", "+") + "c" == "a+bc" && "a" < "b" && [1] + [2] == [1, 2] && "ab".matches("^a")`,
		`principal.attributes.limit == 0.1 * 3 && [1, 2, 3][principal.attributes.level] == 3`,
		`principal.id == "" && principal.roles == [] && session.route == "" && !has(session.attributes.x)`,
		`tool == "pay" && effect == "write" && calls == [] && messages == []`,
		`now - duration("3h") == timestamp("2030-01-15T00:00:00Z") && now.getHours("America/New_York") == 22`,
		`time("2030-01-14 22:00", "America/New_York") == now && time("2030-01-15", "+03:00") < now && time("2030-01-15T03:00:00Z", "Asia/Tokyo") == now`,
		`url("HTTPS://Docs.Example.com.:8443/a?b=1").host == "docs.example.com" && url("example.com:80/x").port == "80"`,
		`url("https://a.example/").bare == "a.example" && url("a.example/x//y?q=1#f").bare == "a.example/x//y?q=1#f"`,
		`url("https://a.example@b.example").bare == "a.example@b.example"`,
		`emails("Ask <kim@example.com>, mailto:lee@example.org or example.net.") == ["kim@example.com", "lee@example.org"]`,
		`emails("@kim at 5 @ 3.50, https://example.com/@lee") == []`,
		`url("https://a.example:80@b.example/").host == "b.example" && url("http://ｅxample。com").host == "example.com"`,
		`url("http://[::ffff:10.0.0.1]/").host == "10.0.0.1" && url("https://BÜCHER.example").host == "bücher.example"`,
		`email("Ana <ana@Example.COM>").domain == "example.com" && email('"a@b.example"@c.example').domain == "c.example"`,
		`commands("cd app && ls >out") == [["cd", "app"], ["ls"], [">", "out"]] && commands("") == []`,
		`path_within("/srv/a/../b", "/srv/") && path_within("/srv", "/srv") && path_within("/etc", "/")`,
		`!path_within("/srv/../etc", "/srv") && !path_within("/srvx", "/srv")`,
		`url("a.example?x=1&x=a+b&%79").params == {"x": ["1", "a b"], "y": [""]} && url("a.example").params == {}`,
		`in_cidr("10.1.0.0/16", "10.0.0.0/8") && in_cidr("fe80::1%eth0", ["::1", "fe80::/10"]) && in_cidr("::ffff:10.0.0.1", "10.0.0.0/8")`,
		`!in_cidr("11.0.0.0", "10.0.0.0/8") && !in_cidr("10.example.com", "10.0.0.0/8") && !in_cidr("10.0.0.1", [])`,
		`json('{"n": 0.1}').n * 3 == 0.3 && json("[1, null]") == [1, null] && json('"a"') == "a"`,
		`shell("cp a /b", "/app").reads == ["/app/a"] && shell("curl -d x BÜCHER.example").unknown != []`,
		`patch("*** Begin Patch\n*** Delete File: a\n*** End Patch", "/app").deletes == ["/app/a"]`,
		`!inside("a", "/") && !inside("~/a", "/") && inside([], "/app") && may_match("/home/kim/.ssh/id", "~/.ssh")`,
		`sql("select f(1) from s.t limit 2").limit == 2.0 && sql("update t set a = 1").writes == ["t"]`,
	} {
		if holds, err := run(t, rule, args); !holds || err != nil {
			t.Errorf("%s = %v, %v", rule, holds, err)
		}
	}
}

func TestRunTimeErrors(t *testing.T) {
	args := `{"n": 1, "s": "x", "huge": 18446744073709551616, "big": [1e30], "long": [` + strings.Repeat("1,", 5000) + `1]}`
	for rule, want := range map[string]string{
		`args.absent > 1`:                  "the field absent is absent",
		`broken == 1`:                      "absent",
		`args.s`:                           "not true or false",
		`args.s > 1`:                       "cannot compare string and number",
		`args.huge != 0`:                   "64 bits",
		`args.big.all(x, x != 0)`:          "64 bits",
		`args.big[0] != 0`:                 "64 bits",
		`sum(args.big) > 0`:                "64 bits",
		`args.n * 1e19 * 10 > 0`:           "64 bits",
		`1 / (args.n - 1) > 0`:             "division by zero",
		`double("NaN") != 1`:               "not a number",
		`timestamp(args.s) > now`:          "timestamp",
		`time(args.s, "UTC") > now`:        "not a date",
		`time("2030-01-01", args.s) > now`: "not a time zone",
		`url(args.n).host == ""`:           "cannot apply url to number",

		`args.long.all(a, args.long.all(b, a == b))`: "cost limit",
		`sets.intersects(args.long, args.long)`:      "cost limit",
		`size(lists.range(args.n * 1e12)) > 0`:       "range",

		`url("https:///internal").host != "internal"`:     "not a URL",
		`url("mailto:a@example.com").host != ""`:          "not a URL",
		`url("http://0x7f.1/").host != "127.0.0.1"`:       "not a URL",
		`url("https://a.example\\@b.example").host != ""`: "not a URL",
		`email("a@a.example, b@b.example").domain != ""`:  "not one mail address",
		`!path_within("~/a", "/")`:                        "relative",
		`path_within("/srv/a\u0000", "/srv")`:             "NUL",
		`commands("echo 'open") == []`:                    "not a valid shell line",

		`!in_cidr("012.0.0.1", "10.0.0.0/8")`: "not an address",
		`!in_cidr("167772161", "10.0.0.0/8")`: "not an address",
		`!in_cidr("10.0.0.1", args.s)`:        "a range is not one",
		`json('{"a": 1, "a": 2}').a == 1`:     "distinct keys",
		`json("1 2") == 1`:                    "not one JSON value",
		`!may_match(args.n, "*.pem")`:         "not text",
		`!may_match("/a\u0000.pem", "*.pem")`: "NUL",
		`sql("selec 1").writes == []`:         "not valid PostgreSQL",
	} {
		if holds, err := run(t, rule, args); holds || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s = %v, %v; want an error with %q", rule, holds, err, want)
		}
	}
}

func TestHistory(t *testing.T) {
	messages := []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Pay Acme"}, {Role: v1.Role_ROLE_USER, Text: "mail", Untrusted: true}}
	for _, turn := range [][]*v1.Message{
		call("alias_get", `{"id": 1}`, `{"total": 0.10, "error": null}`, false),
		call("get", `{broken`, `plain text`, false),
		call("get", ``, `{"\u0065rror": "timeout"}`, false),
		call("get", ``, `{}`, true),
		call("get", ``, ``, false)[:1],
	} {
		messages = append(messages, turn...)
	}
	for _, rule := range []string{
		`calls.map(c, c.ok) == [true, true, false, false]`,
		`calls[0].tool == "get" && calls[0].args.id == 1 && calls[0].result.total * 3 == 0.3`,
		`calls[1].args == {} && calls[1].result == "plain text" && !has(calls[1].result.total)`,
		`messages.filter(m, m.role == "user" && !m.untrusted).map(m, m.text) == ["Pay Acme"]`,
	} {
		if holds, err := run(t, rule, "", messages...); !holds || err != nil {
			t.Errorf("%s = %v, %v", rule, holds, err)
		}
	}
}

func TestLargestHistoryIsWithinTheCostLimit(t *testing.T) {
	messages := make([]*v1.Message, 20_000)
	for i := range messages {
		messages[i] = &v1.Message{Role: v1.Role_ROLE_USER, Text: strings.Repeat("x", 800)}
	}
	rule := `!messages.filter(m, m.role == "user").exists(m, m.text.lowerAscii().contains("needle"))`
	if holds, err := run(t, rule, "", messages...); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,6})(\.[0-9]{1,25})?(e-?[0-2])?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		args := fmt.Sprintf(`{"a": %s, "b": %s, "sum": %s, "product": %s, "less": %v, "equal": %v}`, a, b,
			new(big.Rat).Add(x, y).FloatString(60), new(big.Rat).Mul(x, y).FloatString(60), x.Cmp(y) < 0, x.Cmp(y) == 0)
		rule := `args.a + args.b == args.sum && args.sum - args.b == args.a && args.a * args.b == args.product &&
			(args.a < args.b) == args.less && (args.a == args.b) == args.equal && args.a == ` + a
		if holds, err := run(t, rule, args); !holds || err != nil {
			t.Fatalf("%s: %v, %v", args, holds, err)
		}
	})
}
