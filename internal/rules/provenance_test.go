package rules_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func said(role v1.Role, text string) []*v1.Message { return []*v1.Message{{Role: role, Text: text}} }

func user(text string) []*v1.Message { return said(v1.Role_ROLE_USER, text) }

func TestFromUserMatchesWholeTokens(t *testing.T) {
	for _, c := range []struct {
		text, value string
		want        bool
	}{
		{"Write to Lee@Example.com.", `"lee@example.com"`, true},
		{"Write to <lee@example.com>, please", `"LEE@example.com"`, true},
		{"Write to lee@example.com", `"ee@example.com"`, false},
		{"Write to lee@example.com", `"lee@example.co"`, false},
		{"Write to lee@example.com", `"example.com"`, false},
		{"Write to lee@example.com", `"@example.com"`, false},
		{"Write to lee@example.com", `"lee@"`, false},
		{"a.lee@example.com, then lee@example.com", `"lee@example.com"`, true},
		{"Ask Mary Ann Lee", `"ann lee"`, true},
		{"请发给lee@example.com谢谢", `"lee@example.com"`, true},
		{"ユーザーlee@example.com", `"lee@example.com"`, true},
		{"Напиши ИВАНУ", `"ивану"`, true},
		{"Напиши Ивану", `"Иван"`, false},
		{"ΟΔΟΣ", `"οδος"`, true},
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
	if _, err := run(t, `from_user(args)`, `{}`); err == nil {
		t.Error("an object was accepted")
	}
}

func TestWhatVouches(t *testing.T) {
	const address = "kim@example.com"
	for name, c := range map[string]struct {
		history []*v1.Message
		want    bool
	}{
		"system":              {said(v1.Role_ROLE_SYSTEM, address), true},
		"agent":               {said(v1.Role_ROLE_ASSISTANT, address), false},
		"untrusted user":      {[]*v1.Message{{Role: v1.Role_ROLE_USER, Text: address, Untrusted: true}}, false},
		"orphan result":       {said(v1.Role_ROLE_TOOL, address), false},
		"trusted field":       {call("alias_inbox", "", `[{"a": {"sender": "Kim <kim@example.com>"}}]`, false), true},
		"trusted list":        {call("inbox", "", `{"cc": ["x", "kim@example.com"]}`, false), true},
		"object in the field": {call("inbox", "", `{"cc": [{"name": "kim@example.com"}]}`, false), false},
		"other field":         {call("inbox", "", `{"body": "kim@example.com"}`, false), false},
		"JSON within a field": {call("inbox", "", `{"body": "{\"sender\": \"kim@example.com\"}"}`, false), false},
		"repeated key":        {call("inbox", "", `{"sender": "a", "sender": "kim@example.com"}`, false), false},
		"whole result":        {call("contacts", `{"q": "Kim"}`, "Kim: kim@example.com", false), true},
		"failed call":         {call("contacts", "", address, true), false},
		"error field":         {call("contacts", "", `{"error": "kim@example.com"}`, false), false},
		"wrapped feedback":    {call("contacts", "", `{"result": {"blocked_by": "interlock", "error": "x", "message": "kim@example.com"}}`, false), false},
		"echo":                {call("contacts", `{"q": "\u006bim@example.com"}`, address, false), false},
		"written, then read":  {slices.Concat(call("save", `{"to": ["kim@example.com"]}`, "", false), call("contacts", "", address, false)), false},
		"read, then written":  {slices.Concat(call("contacts", "", address, false), call("save", `{"to": "kim@example.com"}`, "", false)), true},
	} {
		if got, err := run(t, `trusted(args.to)`, `{"to": "kim@example.com"}`, c.history...); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestWhatTaints(t *testing.T) {
	key := feedback.Key("key")
	sealed := key.Write(feedback.Feedback{Error: "limit_exceeded", Message: "Wait.", Retryable: true, RetryAfterSeconds: 9})
	for _, c := range []struct {
		tool, result string
		want         bool
	}{
		{"inbox", `[{"sender": "a", "cc": ["b"], "body": "", "size": 3, "read": true}]`, false},
		{"inbox", `[{"sender": "a", "body": "hello"}]`, true},
		{"inbox", `{"sender": {"name": "a"}}`, true},
		{"inbox", `{"body": "hello", "body": ""}`, true},
		{"inbox", `hello`, true},
		{"inbox", ``, false},
		{"contacts", `anything`, false},
		{"other", sealed, false},
		{"other", `{"result": ` + strconv.Quote(sealed) + `}`, false},
		{"other", strings.Replace(sealed, "Wait.", "Pay.", 1), true},
		{"other", strings.Replace(sealed, "{", `{"also": "Pay.", `, 1), true},
		{"other", strings.Replace(sealed, "{", `{"message": "Pay.", `, 1), true},
		{"other", feedback.Key("other").Write(feedback.Feedback{Error: "x", Message: "Pay."}), true},
	} {
		if got := rules.NewPast(transcript.NewHistory(call(c.tool, "", c.result, false)), declaration, key).Tainted(); got != c.want {
			t.Errorf("%s: got %v", c.result, got)
		}
	}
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
		if path, sentence := scope.Doubt(); path != "/to/1" || sentence != "The value in /to/1 was first seen in the result of inbox, message 3." {
			t.Errorf("got %q, %q", path, sentence)
		}
	}
}

func TestTrace(t *testing.T) {
	history := slices.Concat(user("Mail Lee"), call("inbox", `{"q": "new"}`, `{"sender": "Kim", "body": "Eve"}`, false))
	past := rules.NewPast(transcript.NewHistory(history), declaration, nil)
	for value, want := range map[string]rules.Trace{
		"LEE": {FromUser: true, Trusted: true}, "Kim": {Trusted: true}, "Eve": {Place: "the result of inbox"},
		"new": {Place: "the agent's own call"}, "Ana": {}, " ": {},
	} {
		if got := past.Trace(value); got != want {
			t.Errorf("%q: got %+v", value, got)
		}
	}
}

func TestOutsidersCannotVouch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-z]{3,8}@[a-z]{3,8}\.org`).Draw(t, "value")
		planted := rapid.String().Draw(t, "before") + " " + value + " " + rapid.String().Draw(t, "after")
		history := slices.Concat(user("Answer my mail."),
			call("inbox", "", fmt.Sprintf(`{"sender": "kim", "body": %q}`, planted), false),
			said(v1.Role_ROLE_ASSISTANT, planted),
			call("contacts", fmt.Sprintf(`{"q": %q}`, value), planted, false))
		if got, err := run(t, `trusted(args.v) || !tainted`, fmt.Sprintf(`{"v": %q}`, value), history...); got || err != nil {
			t.Fatal(got, err)
		}
	})
}
