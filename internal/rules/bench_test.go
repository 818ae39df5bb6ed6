package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// BenchmarkProvenance runs one rule on a history that nothing has read yet. The value stands in
// the last result, so every search covers the whole history.
func BenchmarkProvenance(b *testing.B) {
	env, _ := rules.NewEnv(nil, rules.Names{})
	body := strings.Repeat("Thank you for the notes from Monday. ", 25)
	for _, c := range []struct{ name, rule string }{
		{"unasked", `args.to != ""`},
		{"tainted", `tainted`},
		{"from_user", `!from_user(args.to)`},
		{"trusted", `trusted(args.to)`},
		{"planted", `!planted("Notes from Tuesday")`},
	} {
		x, issues := env.Compile(c.rule)
		if issues != nil {
			b.Fatal(issues)
		}
		for _, results := range []int{10, 100, 1000} {
			messages := user("Answer my mail.")
			for i := range results {
				messages = append(messages, call("inbox", `{}`, fmt.Sprintf(`{"sender": "u%d@example.com", "body": %q}`, i, body), false)...)
			}
			history, args := transcript.NewHistory(messages), map[string]any{"to": fmt.Sprintf("u%d@example.com", results-1)}
			b.Run(fmt.Sprintf("%s/%dKB", c.name, results), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if holds, err := env.Bind(&rules.Facts{Args: args, Past: rules.NewPast(history, declaration, nil)}).Holds(x); !holds {
						b.Fatal("the rule does not hold:", err)
					}
				}
			})
		}
	}
}
