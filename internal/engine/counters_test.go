package engine_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

const twoPayTools = `
agent: a
tools:
  - {name: pay, aliases: [settle], parameters: &amount {type: object, properties: {amount: {type: number}, to: {type: string}}}}
  - {name: pay_back, parameters: *amount}
constraints:
`

func TestALimitKeepsItsCountWhileItCountsTheSameThing(t *testing.T) {
	const (
		limit    = "limit: {sum: args.amount, max: 50}"
		original = "- {id: cap, tools: [pay], " + limit + "}\n"
		renamed  = "- {id: new, tools: [pay], " + limit + "}\n"
		other    = "- {id: other, require: 'true'}\n"
		loose    = "- {id: loose, tools: [pay], limit: {sum: args.amount, max: 99}}\n"
		kept     = 20
		fresh    = 50
	)
	restarted := func(id, label string) string {
		return fmt.Sprintf("- {id: %s, tools: [pay], limit: {sum: args.amount, max: 50, restart: %s}}\n", id, label)
	}
	for name, c := range map[string]struct {
		revisions []string
		left      int
	}{
		"renamed":                              {[]string{renamed}, kept},
		"renamed there and back":               {[]string{renamed, original}, kept},
		"renamed and spaced":                   {[]string{"- {id: new, tools: [pay], limit: {sum: ' args . amount', max: 50}}"}, kept},
		"renamed and raised":                   {[]string{"- {id: new, tools: [pay], limit: {sum: args.amount, max: 60}}"}, 30},
		"renamed, by an alias":                 {[]string{"- {id: new, tools: [settle], " + limit + "}"}, kept},
		"renamed and widened":                  {[]string{"- {id: new, tools: [pay*], " + limit + "}"}, kept},
		"renamed, for all tools":               {[]string{"- {id: new, " + limit + "}"}, kept},
		"deleted and made again":               {[]string{other, renamed}, kept},
		"copied and then deleted":              {[]string{original + renamed, original + renamed + other, renamed}, kept},
		"its sum changed":                      {[]string{"- {id: cap, tools: [pay], limit: {sum: args.amount * 1, max: 50}}"}, kept},
		"its ID given to another":              {[]string{renamed + "- {id: cap, tools: [pay], limit: {max: 2}}"}, kept},
		"its ID later reused":                  {[]string{renamed, renamed + "- {id: cap, tools: [pay], limit: {max: 2}}"}, kept},
		"widened, beside a newcomer":           {[]string{"- {id: new, tools: [pay], limit: {sum: args.amount, max: 99}}\n- {id: cap, " + limit + "}"}, kept},
		"renamed and respelt":                  {[]string{`- {id: new, tools: [pay], limit: {sum: 'args["amount"]', max: 50}}`}, kept},
		"renamed, after one like it":           {[]string{loose + renamed}, kept},
		"renamed, after one in test mode":      {[]string{"- {id: trial, mode: test, tools: [pay], limit: {sum: args.amount, max: 99}}\n" + renamed}, kept},
		"raised, beside a newcomer":            {[]string{"- {id: cap, tools: [pay], limit: {sum: args.amount, max: 99}}\n" + renamed}, kept},
		"divided and then renamed":             {[]string{loose + renamed, loose + original, other, original}, kept},
		"widened, and its ID given to a count": {[]string{"- {id: cap, limit: {max: 2}}\n- {id: new, " + limit + "}"}, kept},

		"renamed with another sum": {[]string{"- {id: new, tools: [pay], limit: {sum: args.amount * 1, max: 50}}"}, fresh},
		"renamed and narrowed":     {[]string{"- {id: new, tools: [pay], when: args.amount > 0, " + limit + "}"}, fresh},
		"restarted":                {[]string{restarted("cap", "a")}, fresh},
		"renamed and restarted":    {[]string{restarted("new", "a")}, fresh},
		"restarted, then renamed":  {[]string{restarted("cap", "a"), renamed, original}, fresh},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, twoPayTools+original)
			s.want(t, "pay", `{"amount": 30}`, "allow")
			for _, constraints := range c.revisions {
				s.revise(t, twoPayTools+constraints)
			}
			s.wantLeft(t, c.left)
		})
	}

	t.Run("a restart happens once", func(t *testing.T) {
		s := newStage(t, twoPayTools+original)
		s.revise(t, twoPayTools+restarted("cap", "a"))
		s.revise(t, twoPayTools+restarted("cap", "b"))
		s.want(t, "pay", `{"amount": 30}`, "allow")
		for _, constraints := range []string{restarted("new", "b"), original, restarted("cap", "a")} {
			s.revise(t, twoPayTools+constraints)
		}
		s.wantLeft(t, kept)
	})

	t.Run("a limit on other tools takes no count", func(t *testing.T) {
		s := newStage(t, twoPayTools+"- {id: back, tools: [pay_back], "+limit+"}")
		s.want(t, "pay_back", `{"amount": 30}`, "allow")
		s.revise(t, twoPayTools+renamed)
		s.wantLeft(t, fresh)
	})
}

// However limits that count different things trade their IDs, each keeps its own count.
func TestNoNamingOfLimitsChangesTheirCounts(t *testing.T) {
	things := []string{"tools: [pay], limit: {max: 3}", "tools: [pay_back], limit: {max: 2}", "tools: [pay], limit: {sum: args.amount, max: 5, window: 1h}"}
	rapid.Check(t, func(rt *rapid.T) {
		policy := func() string {
			text := twoPayTools
			ids := rapid.Permutation([]string{"a", "b", "c", "d", "e"}).Draw(rt, "ids")
			for i, thing := range rapid.Permutation(things).Draw(rt, "order") {
				text += fmt.Sprintf("- {id: %s, %s}\n", ids[i], thing)
			}
			return text
		}
		renamed, constant := newStage(t, policy()), newStage(t, policy())
		for range 8 {
			renamed.revise(t, policy())
			tool := rapid.SampledFrom([]string{"pay", "pay_back"}).Draw(rt, "tool")
			args := fmt.Sprintf(`{"amount": %d}`, rapid.IntRange(0, 3).Draw(rt, "amount"))
			if got, want := renamed.call(tool, args).Response, constant.call(tool, args).Response; got.Verdict != want.Verdict {
				rt.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}
