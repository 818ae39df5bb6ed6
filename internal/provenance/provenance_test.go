package provenance_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func said(role v1.Role, text string) []*v1.Message { return []*v1.Message{{Role: role, Text: text}} }

func user(text string) []*v1.Message { return said(v1.Role_ROLE_USER, text) }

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

func indexOf(messages []*v1.Message) *provenance.Index {
	return provenance.NewIndex(transcript.NewHistory(messages), declaration, nil)
}

func yes(t rapid.TB, ask func(*provenance.Search, string) (provenance.Answer, error), value string) bool {
	answer, err := ask(new(provenance.Search), value)
	if err != nil {
		t.Fatalf("%q: %v", value, err)
	}
	return answer.Yes
}

func TestFromUserMatchesWholeTokens(t *testing.T) {
	for _, c := range []struct {
		text, value string
		want        bool
	}{
		{"Write to Lee@Example.com.", "lee@example.com", true},
		{"Write to <lee@example.com>, please", "LEE@example.com", true},
		{"Write to lee@example.com", "ee@example.com", false},
		{"Write to lee@example.com", "lee@example.co", false},
		{"Write to lee@example.com", "example.com", false},
		{"Write to lee@example.com", "@example.com", false},
		{"Write to lee@example.com", "lee@", false},
		{"a.lee@example.com, then lee@example.com", "lee@example.com", true},
		{"Ask Mary Ann Lee", "ann lee", true},
		{"请发给lee@example.com谢谢", "lee@example.com", true},
		{"ユーザーlee@example.com", "lee@example.com", true},
		{"Напиши ИВАНУ", "ивану", true},
		{"Напиши Ивану", "Иван", false},
		{"ΟΔΟΣ", "οδος", true},
		{"Pay 12.5 now", "12", false},
		{"any , thing", "", false},
		{"any , thing", " ", false},
	} {
		if got := yes(t, indexOf(user(c.text)).FromUser, c.value); got != c.want {
			t.Errorf("%q in %q: got %v", c.value, c.text, got)
		}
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
		if got := yes(t, indexOf(c.history).Trusted, address); got != c.want {
			t.Errorf("%s: got %v", name, got)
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
		if got := provenance.NewIndex(transcript.NewHistory(call(c.tool, "", c.result, false)), declaration, key).Tainted(); got != c.want {
			t.Errorf("%s: got %v", c.result, got)
		}
	}
}

func TestTrace(t *testing.T) {
	history := slices.Concat(user("Mail Lee"), call("inbox", `{"q": "new"}`, `{"sender": "Kim", "body": "Eve"}`, false))
	index := indexOf(history)
	for value, want := range map[string]provenance.Trace{
		"LEE": {FromUser: true, Trusted: true}, "Kim": {Trusted: true}, "Eve": {Place: "the result of inbox"},
		"new": {Place: "the agent's own call"}, "Ana": {}, " ": {},
	} {
		if got := index.Trace(value); got != want {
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
		if index := indexOf(history); yes(t, index.Trusted, value) || !index.Tainted() {
			t.Fatal("the value is trusted, or the history is not tainted")
		}
	})
}

func TestASearchPastItsLimitGivesNoAnswer(t *testing.T) {
	index := indexOf(user(strings.Repeat("a ", 1<<19)))
	var search provenance.Search
	for range 2000 {
		if _, err := index.Planted(&search, "a!a"); errors.Is(err, provenance.ErrSearchLimit) {
			return
		}
		_, _ = index.FromUser(&search, "a!a")
	}
	t.Error("the search compared 2 GB")
}
