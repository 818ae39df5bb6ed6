package rules_test

import (
	"testing"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func TestACallInAGroupCountsHoweverARuleReachesCalls(t *testing.T) {
	const mailed = `calls.filter(c, c.tool == "send").map(c, c.args.to)`
	env, _ := rules.NewEnv(map[string]string{"mailed": mailed, "emails": mailed}, rules.Names{})
	past := rules.NewPast(transcript.NewHistory(call("mail.send", `{"to": "kim@example.com"}`, "{}", false)), declaration, nil)
	past.Declares = func(tool string) bool { return tool == "send" }

	for _, list := range []string{mailed, "." + mailed, "mailed", ".mailed", "emails"} {
		rule := `!emails(args.to).exists(e, e in ` + list + `)`
		x, issues := env.Compile(rule)
		if issues != nil {
			t.Fatalf("%s: %v", rule, issues)
		}
		facts := &rules.Facts{Tool: "send", Args: map[string]any{"to": "kim@example.com"}, Past: past}
		if permits, err := env.Bind(facts).Permits(x); permits || err != nil {
			t.Errorf("%s = %v, %v", rule, permits, err)
		}
	}
}
