package rules_test

import (
	"testing"

	"github.com/interlock-pdp/interlock/internal/rules"
)

func TestMayReadLabel(t *testing.T) {
	env, _ := rules.NewEnv(map[string]string{"seen": `"large" in session.labels`, "clean": "!seen", "s": "session", "cycle": "cycle"}, rules.Names{})
	for rule, want := range map[string]bool{
		`"large" in session.labels`:                              true,
		`"l\x61rge" in session.labels`:                           true,
		`"lar" + "ge" in session.labels`:                         true,
		`"other" in session.labels + [session.labels[0] + "x"]`:  true,
		`"other" in session.labels || size(session.labels) > 0`:  true,
		`"large" in .session.labels`:                             true,
		`"other" in session.scopes && "large" in session.labels`: true,
		`session["lab" + "els"] == []`:                           true,
		`session.?labels.orValue([]) == []`:                      true,
		`"large" in texts(session)`:                              true,
		`[1].all(i, {"v": session}.v.labels == [])`:              true,
		`clean`:          true,
		`s.labels == []`: true,
		`"other" in session.labels && "x" in session["labels"]`:    false,
		`session.route == session["id"] && session.?id.hasValue()`: false,
		`"large" in args.labels && cycle`:                          false,
	} {
		x, issues := env.Compile(rule)
		if issues != nil {
			t.Fatalf("%s: %v", rule, issues)
		}
		if got := env.MayReadLabel(x, "large"); got != want {
			t.Errorf("%s: got %v", rule, got)
		}
	}
}
