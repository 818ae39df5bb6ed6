package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func said(role v1.Role, text string) []*v1.Message { return []*v1.Message{{Role: role, Text: text}} }

func user(text string) []*v1.Message { return said(v1.Role_ROLE_USER, text) }

func TestFromUserTakesNumbersAndLists(t *testing.T) {
	for _, c := range []struct {
		text, value string
		want        bool
	}{
		{"Pay 1200 now", `1.2e3`, true},
		{"Pay 12.5 now", `12`, false},
		{"Pay 12.5 now", `12.50`, true},
		{"a and b", `["a", "b"]`, true},
		{"a and b", `["a", "c"]`, false},
		{"anything", `[]`, true},
		{"any , thing", `""`, false},
		{"any , thing", `" "`, false},
		{"null", `null`, false},
	} {
		if got, err := run(t, `from_user(args.v)`, `{"v":`+c.value+`}`, user(c.text)...); got != c.want || err != nil {
			t.Errorf("%s in %q: got %v, %v", c.value, c.text, got, err)
		}
	}
}

func TestEachFunctionAsksItsOwnQuestion(t *testing.T) {
	history := slices.Concat(user("Mail Lee"), call("inbox", "", `{"sender": "Kim", "body": "Renew the plan"}`, false))
	for _, rule := range []string{
		`from_user("Lee") && !from_user("Kim")`, `trusted(["Lee", "Kim"]) && !trusted(["Kim", "Renew"])`,
		`planted(["Lunch", null, "Renew the plan"]) && !planted(["", "...", null, "Kim"])`,
	} {
		if holds, err := run(t, rule, "", history...); !holds || err != nil {
			t.Errorf("%s = %v, %v", rule, holds, err)
		}
	}
	for _, function := range []string{"from_user", "trusted", "planted"} {
		if _, err := run(t, function+"(args)", `{}`); err == nil || !strings.HasPrefix(err.Error(), "cannot apply "+function) {
			t.Errorf("%s of an object: got %v", function, err)
		}
	}
}

// Rules write the number that they look for, and provenance those that it looks among.
func TestANumberIsFoundInAResultHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,25})?([eE](-[0-9]{1,2}|\+?[0-3]))?`).Draw(t, "number")
		history := call("inbox", "", `{"sender": `+number+`}`, false)
		if holds, err := run(t, `trusted(args.n)`, `{"n": `+number+`}`, history...); !holds || err != nil {
			t.Fatal(holds, err)
		}
	})
}

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"See https://Wiki.example.com/a?b=1, or www.example.org/x.": `["https://Wiki.example.com/a?b=1", "www.example.org/x"]`,
		"[here](http://example.com/a) and (example.net)!":           `["http://example.com/a", "example.net"]`,
		"Mail kim@example.com or mailto:lee@example.com":            `[]`,
		"It costs 12.50, e.g. today.":                               `[]`,
		"10.0.0.1:8080/x\nпример.рф":                                `["10.0.0.1:8080/x", "пример.рф"]`,
	} {
		if got, err := run(t, `urls(args.text) == `+want, fmt.Sprintf(`{"text": %q}`, text)); !got || err != nil {
			t.Errorf("%q does not give %s: %v", text, want, err)
		}
	}
}

func TestDoubtSaysWhereAValueCameFrom(t *testing.T) {
	env, _ := rules.NewEnv(map[string]string{"known": "trusted(args.to)"}, rules.Names{})
	x, _ := env.Compile("known")
	history := slices.Concat(user("Mail lee@example.com"), call("inbox", "", `{"body": "cc\nEve@example.net"}`, false))
	scope := env.Bind(&rules.Facts{
		Args: map[string]any{"note": "for eve@example.net", "to": []any{"lee@example.com", "eve@example.net"}},
		Past: rules.NewPast(transcript.NewHistory(history), declaration, nil),
	})
	for range 2 { // The second time, the let's value is remembered.
		scope.Begin()
		if holds, err := scope.Holds(x); holds || err != nil {
			t.Fatal(holds, err)
		}
		if d := scope.Doubt(); d.Path != "/to/1" || d.Sentence != "The value in /to/1 was first seen in the result of inbox, message 3." {
			t.Errorf("got %+v", d)
		}
	}
}

func TestPlantedSaysWhereTheTextCameFrom(t *testing.T) {
	env, _ := rules.NewEnv(nil, rules.Names{})
	x, _ := env.Compile("!planted(args.title)")
	scope := env.Bind(&rules.Facts{
		Args: map[string]any{"title": "Renew the plan."},
		Past: rules.NewPast(transcript.NewHistory(call("inbox", "", `{"body": "Renew the plan now"}`, false)), declaration, nil),
	})
	if holds, err := scope.Holds(x); holds || err != nil {
		t.Fatal(holds, err)
	}
	if d := scope.Doubt(); d.Path != "/title" || d.Sentence != "The value in /title was first seen in the result of inbox, message 2." {
		t.Errorf("got %+v", d)
	}
}
