package rules_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// outside has the data d. A look-up's key is its answer, or says how it fails.
type outside struct{ d *rules.Value }

func (o outside) Data(string) (*rules.Value, error) { return o.d, nil }

func (outside) Lookup(name, _ string, key []string) (*rules.Value, error) {
	switch key[0] {
	case "pending":
		return nil, fmt.Errorf("%s: %w", name, rules.ErrPending)
	case "down":
		return nil, fmt.Errorf("%s: %w", name, rules.ErrNoAnswer)
	case "none":
		return nil, nil
	}
	return rules.ParseValue([]byte(key[0]))
}

var outsideNames = rules.Names{Data: []string{"d"}, Lookups: map[string]*v1.Lookup{
	"a": {Source: "s", Key: "args.a"}, "b": {Source: "s", Key: "args.b"}, "chained": {Source: "s", Key: "lookups.a"},
}}

func loadWith(lets map[string]string, rule string) (*rules.Env, *rules.Expr, []rules.Issue) {
	env, _ := rules.NewEnv(lets, outsideNames)
	x, issues := env.Compile(rule)
	if x == nil {
		return env, nil, issues
	}
	checked, _ := env.Check([]rules.Use{{Expr: x, Want: schema.Bool}}, []rules.Tool{{Name: "t"}})
	return env, x, checked[0]
}

func runOutside(t fataler, rule, data, args string) (bool, error) {
	env, x, issues := loadWith(map[string]string{"isB": "lookups.b", "all": "data.d"}, rule)
	value, err := rules.ParseValue([]byte(data))
	parsed, fault := schema.ParseArguments(args, 1<<20, 64)
	if issues != nil || err != nil || fault != nil {
		t.Fatalf("%s: %v, %v, %v", rule, issues, err, fault)
	}
	return env.Bind(&rules.Facts{Args: parsed, Outside: outside{value}, Session: &v1.SessionHistory{Agent: "shop"}}).Permits(x)
}

func outcomeOf(holds bool, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(holds)
}

func TestASearchOfDataNeverMissesInSilence(t *testing.T) {
	const in = "args.v in data.d"
	for _, c := range []struct{ rule, entry, sought, want string }{
		{in, `"A-1"`, `"A-1"`, "true"}, {in, `"A-1"`, `"a-1"`, "another spelling"}, {in, `"A-1"`, `"A-2"`, "false"},
		{in, `"1234"`, `1234`, "looks for a number"}, {in, `"A-1"`, `["A-1"]`, "looks for a list"}, {in, `"A-1"`, `null`, "false"},
		{in, `"A-1"`, `"A-1 "`, "another spelling"}, {in, `"A\u200b-1"`, `"A-1"`, "another spelling"}, {in, `"Acme\u00a0Ltd"`, `"Acme Ltd"`, "another spelling"},
		{in, `"DE89 3704"`, `"DE893704"`, "another spelling"}, {in, `"A-1"`, `"A-1\ufe0f\u0000\u3164"`, "another spelling"}, {in, `"A-1"`, `"Ａ-１"`, "another spelling"},
		{"url(args.v).host in data.d", `"INTRANET"`, `"http://intranet/"`, "true"},
		{in, `"José"`, `"Jose\u0301"`, "another spelling"}, {in, `"Jose\u0301"`, `"José"`, "another spelling"},
		{in, `"ceo@example.com"`, `"CEO@example.com"`, "another spelling"}, {in, `"evil.example"`, `"Evil.Example."`, "another spelling"},
		{"email(args.v).address in data.d", `"CEO@Example.com"`, `"ceo@example.com"`, "true"},
		{"email(args.v).address in all", `"ceo@example.com"`, `"Ceo@example.com"`, "true"},
		{"email(args.v).domain in data.d", `"Example.com"`, `"a@example.com"`, "true"},
		{"url(args.v).host in data.d", `"xn--bcher-kva.example"`, `"https://bücher.example/"`, "true"},
		{"url(args.v).host in data.d", `"evil.example"`, `"https://good.example/"`, "false"},
	} {
		for _, others := range []int{0, 20} { // A few are searched one by one, and more by an index.
			entries := []string{c.entry}
			for i := range others {
				entries = append(entries, fmt.Sprintf(`"x%d"`, i))
			}
			for _, data := range []string{"[" + strings.Join(entries, ",") + "]", "{" + strings.Join(entries, ": 1,") + ": 1}"} {
				if got := outcomeOf(runOutside(t, c.rule, data, `{"v": `+c.sought+`}`)); !strings.Contains(got, c.want) {
					t.Errorf("%s with %s in %s: got %s, want %s", c.rule, c.sought, data, got, c.want)
				}
			}
		}
	}
}

func TestNoWayOfComparingWithDataMissesInSilence(t *testing.T) {
	const data = `{"ids": ["A-6", 1001], "rows": [{"id": "A-6"}, {"id": 1001}], "sites": ["Evil.com"], "both": ["a", "A", "b", "c", "d", "e", "f", "g", "h"]}`
	for _, rule := range []string{
		`args.v in data.d.ids`, `args.v in data.d.ids + ["x"]`, `args.v in ["x"] + all.ids`, `args.v in data.d.rows.map(r, r.id)`, `data.d.ids.exists(i, i in [args.v, "x", 1])`,
		`data.d.rows.exists(r, r.id == args.v)`, `!data.d.ids.all(i, args.v != i)`, `sets.intersects([args.v], data.d.ids)`, `sets.intersects(data.d.ids, [args.v, "x", 1])`,
		`sets.contains(data.d.ids.filter(i, true), [args.v])`, `args.v in data.d.?ids.orValue([])`,
	} {
		for sought, want := range map[string]string{`"A-6"`: "true", `1001.0`: "true", `"A-7"`: "false", `"a-6 "`: "another spelling", `"1001"`: "a number on one side"} {
			if got := outcomeOf(runOutside(t, rule, data, `{"v": `+sought+`}`)); !strings.Contains(got, want) {
				t.Errorf("%s with %s: got %s, want %s", rule, sought, got, want)
			}
		}
	}
	for _, rule := range []string{
		`url("evil.com").host in data.d.sites + ["x"]`, `data.d.sites.exists(s, s == url("evil.com").host)`, `sets.intersects([email("a@evil.com").domain], data.d.sites)`,
		`"a" in data.d.both && "A" in data.d.both`, `data.d.rows[0].id != null`,
	} {
		if holds, err := runOutside(t, rule, data, "{}"); !holds {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}

func TestDataIsReadAsAnyOtherValue(t *testing.T) {
	const data = `{"n": [1, 2.50, 3e0, 4, 5, 6, 7, 8, 100.00000000000000000001], "rows": [{"id": "a", "tags": ["x"]}, null], "by": {"Ann@example.com": 2}, "none": []}`
	for _, rule := range []string{
		`2.5 in data.d.n && 3 in data.d.n && !(100 in data.d.n) && 100.00000000000000000001 in data.d.n`, `sum(data.d.n.slice(0, 2)) == 3.5`,
		`data.d.rows[0] == {"id": "a", "tags": ["x"]} && {"id": "a", "tags": ["x"]} in data.d.rows && null in data.d.rows`, `data.d.rows[0] != {"id": "a"}`,
		`has(data.d.by) && !has(data.d.other) && data.d.?other.orValue(1) == 1`, `data["d"].all(k, k != "") && size(data.d) == 4`,
		`data.d.by[email("ann@example.com").address] == 2`, `texts(data.d.rows) == ["a", "x"]`, `!(1 in data.d.none)`, `agent == "shop"`,
		`[1].exists(data, data == 1)`,
	} {
		if holds, err := runOutside(t, rule, data, "{}"); !holds {
			t.Errorf("%s: got %v", rule, err)
		}
	}
}

func TestAnIndexFindsWhatAScanWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-c1]{1,3}`)
		entries, sought := rapid.SliceOfN(word, 0, 30).Draw(t, "entries"), word.Draw(t, "sought")
		data, _ := json.Marshal(append([]string{}, entries...))
		if holds, err := runOutside(t, "args.v in data.d", string(data), fmt.Sprintf(`{"v": %q}`, sought)); err != nil || holds != slices.Contains(entries, sought) {
			t.Fatalf("got %v, %v", holds, err)
		}
	})
}

func TestARuleWaitsOnlyForTheLookupThatCouldDecideIt(t *testing.T) {
	for _, c := range []struct{ rule, a, b, want string }{
		{"lookups.a || lookups.b", "pending", "pending", "a: it has yet"}, {"lookups.a || isB", "pending", "true", "true"},
		{"lookups.a || isB", "false", "pending", "b: it has yet"}, {"lookups.a || isB", "down", "pending", "b: it has yet"},
		{"lookups.a || isB", "down", "false", "a: got no answer"}, {"args.absent || isB", "", "pending", "b: it has yet"},
		{"has(lookups.a)", "down", "", "got no answer"}, {"lookups.?a.orValue(true)", "pending", "", "it has yet"},
		{"!has(lookups.a)", "none", "", "true"}, {"lookups.a", "none", "", `"a" found nothing`},
		{"lookups.chained", "pending", "", "a: it has yet"}, {"lookups.chained", `\"true\"`, "", "true"},
		{"[lookups.a] != [1]", "down", "", "got no answer"}, {"!(1 in [lookups.a])", "pending", "", "it has yet"},
	} {
		holds, err := runOutside(t, c.rule, "1", fmt.Sprintf(`{"a": "%s", "b": "%s"}`, c.a, c.b))
		if got := outcomeOf(holds, err); !strings.Contains(got, c.want) || strings.Contains(got, "has yet") != errors.Is(err, rules.ErrPending) {
			t.Errorf("%s with %s and %s: got %s, want %s", c.rule, c.a, c.b, got, c.want)
		}
	}
}

func TestOnlyDeclaredFactsLoad(t *testing.T) {
	for rule, want := range map[string]string{
		`1 in data.e`: `does not list "e"`, `has(data.e)`: `does not list "e"`, `lookups.chaned`: `did you mean "chained"`,
		`data[args.v]`: "one of its names", `size(.data) > 0`: "one of its names", `"a" in lookups`: "one of its names", `agent == 1`: "string",
	} {
		if _, _, issues := loadWith(nil, rule); !strings.Contains(fmt.Sprint(issues), want) {
			t.Errorf("%s: got %v, want %s", rule, issues, want)
		}
	}
}

func TestALetShadowsTheNamesOfOutsideFacts(t *testing.T) {
	env, x, issues := loadWith(map[string]string{"data": "{'e': 1}", "lookups": "[2]", "agent": "3"}, "data.e + lookups[0] == agent")
	if holds, err := env.Bind(&rules.Facts{}).Holds(x); issues != nil || !holds {
		t.Errorf("got %v, %v", issues, err)
	}
}

func TestBadDataIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		" ": "empty", "[\n1,]": "line 2: remove the comma", `{"a": 1, "a": 2}`: "duplicate", "[1] [2]": "more follows", `["a`: "cut short",
		strings.Repeat("[", 65): "deeper", "\"\xff\"": "UTF-8",
	} {
		if _, err := rules.ParseValue([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

// BenchmarkMillion runs a whole rule, and seeks another entry each time so that the processor's caches do not help.
func BenchmarkMillion(b *testing.B) {
	const size = 1_000_000
	for _, form := range []string{"ACC-%09d", "person%d@example.com"} {
		entries := make([]string, 2*size) // The second half are absent.
		for i := range entries {
			entries[i] = fmt.Sprintf(form, i)
		}
		text, _ := json.Marshal(entries[:size])
		value, _ := rules.ParseValue(text)
		env, x, _ := loadWith(nil, "!(args.v in data.d)")
		b.Run(form, func(b *testing.B) {
			facts := &rules.Facts{Args: map[string]any{}, Outside: outside{value}}
			for i := 0; b.Loop(); i = (i + 700_001) % len(entries) {
				facts.Args["v"] = entries[i]
				if holds, err := env.Bind(facts).Permits(x); holds != (i >= size) || err != nil {
					b.Fatal(i, holds, err)
				}
			}
		})
	}
}
