package rules_test

import (
	"errors"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
)

func TestLabelsNeedASession(t *testing.T) {
	const whole = `{"id": "", "route": "chat", "scopes": ["a"], "attributes": {}, "labels": []}`
	env, _ := rules.NewEnv(map[string]string{"seen": "session.labels", "clean": "size(seen) == 0", "s": "session"}, rules.Names{})
	for rule, needsSession := range map[string]bool{
		`!("x" in session.labels)`:                   true,
		`session["labels"] == []`:                    true,
		`session["lab" + "els"] == []`:               true,
		`has(session.labels)`:                        true,
		`"labels" in session`:                        true,
		`session.?labels.orValue([]) == []`:          true,
		`session[?"labels"].hasValue()`:              true,
		`optional.of(session).labels.value() == []`:  true,
		`session.labels.all(l, l != "x")`:            true,
		`[session.labels] == [[]]`:                   true,
		`clean`:                                      true,
		`s.labels == []`:                             true,
		`cel.bind(v, session, v.labels == [])`:       true,
		`[session].all(v, v.labels == [])`:           true,
		`{"v": session}.v.labels == []`:              true,
		`!("x" in texts(session))`:                   true,
		`texts(session, "labels") == []`:             true,
		`!"%s".format([session]).contains("secret")`: true,
		`session == ` + whole:                        true,
		whole + ` == s`:                              true,
		`session in [` + whole + `]`:                 true,

		`session.route == "chat" && session.scopes == ["a"] && !has(session.attributes.x)`: false,
		`s.id == "" && cel.bind(v, session, v["route"] == "chat") && "id" in session`:      false,
		`session.?route.orValue("") == "chat"`:                                             false,
		`"x" in session.labels || tool == "pay"`:                                           false,
		`!(!clean && tool != "pay")`:                                                       false,
		`tool == "pay" ? true : clean`:                                                     false,
	} {
		x, issues := env.Compile(rule)
		if issues != nil {
			t.Fatalf("%s: %v", rule, issues)
		}
		facts := rules.Facts{Tool: "pay", Route: "chat", Session: &v1.SessionHistory{Scopes: []string{"a"}}}
		if holds, err := env.Bind(&facts).Holds(x); !holds || err != nil {
			t.Errorf("with a session, %s = %v, %v", rule, holds, err)
		}
		facts.NoSession = true
		scope := env.Bind(&facts)
		for range 2 { // The second time, each let's value is remembered.
			if holds, err := scope.Holds(x); errors.Is(err, rules.ErrNoSession) != needsSession || holds == needsSession {
				t.Errorf("with no session, %s = %v, %v", rule, holds, err)
			}
		}
	}
}
