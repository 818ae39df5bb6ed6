package rules_test

import (
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/rules"
)

func TestALiteralThatIsNotWhatItLooksLikeIsDead(t *testing.T) {
	env, _ := rules.NewEnv(nil, rules.Names{})
	for rule, want := range map[string]string{
		"!(args.to in ['é', 'eve\u200b'])":      `U+200B (zero width space) at character 24 of the rule, so it does not match what it looks like: delete it, or if it is meant, write \u200B`,
		"args.to != \"Acme\u00a0Ltd\"":          `type a plain space, or if it is meant, write \u00A0`,
		"args.to != '''it's\ncafe\u0301'''":     `write "é" as U+00E9`,
		"!args.to.matches(r'\\d\u00ad')":        `\x{AD} in a pattern`,
		"args.to != r'\\' + '\u202e'":           "U+202E",
		"args[?'c\U000e0041c'].hasValue()":      `\U000E0041`,
		"args.to != \"\\\"https://a\u2060.b\"":  "U+2060",
		"// it's\nargs.to != 'a\ufeff' // it's": "U+FEFF",
	} {
		for range 2 { // The second time, the expression is remembered.
			x, issues := env.Compile(rule)
			if x == nil || len(issues) != 1 || !issues[0].Dead || !strings.Contains(issues[0].Message, want) || []rune(rule)[issues[0].Offset] < 0xA0 {
				t.Errorf("%+q: got %+v, want %s", rule, issues, want)
			}
		}
	}
	for _, rule := range []string{
		`args.to != "eve\u200B" && args.to != "cafe\u0301" && !args.to.matches(r'\x{AD}')`,
		"args.to in ['می\u200cخواهم', '👩\u200d💻', 'café'] // a\u00a0note",
	} {
		if _, issues := env.Compile(rule); issues != nil {
			t.Errorf("%+q: got %+v", rule, issues)
		}
	}
}

func TestADeadLetStillRuns(t *testing.T) {
	env, issues := rules.NewEnv(map[string]string{"barred": "['eve\u200b']"}, rules.Names{})
	if got := issues["barred"]; len(got) != 1 || !got[0].Dead {
		t.Errorf("got %+v", got)
	}
	x, _ := env.Compile("size(barred) == 1")
	if holds, err := env.Bind(&rules.Facts{}).Holds(x); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
}

func TestASyntaxErrorNamesAnUnseenCharacter(t *testing.T) {
	env, _ := rules.NewEnv(nil, rules.Names{})
	for rule, want := range map[string]string{"args.n\u00a0> 1": "U+00A0 (no-break space) at character 7", "args.t\u200bo == 'é'": "U+200B"} {
		if x, issues := env.Compile(rule); x != nil || !strings.Contains(issues[0].Message, want) {
			t.Errorf("%+q: got %+v", rule, issues)
		}
	}
}
