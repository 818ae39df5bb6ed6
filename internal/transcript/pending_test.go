package transcript

import (
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestWithoutPending(t *testing.T) {
	ask, pay, look := says(user, "Pay."), call("1", "pay", `{"to":"A","sum":5}`), call("2", "look", "{}")
	prose := &v1.Message{Role: assistant, Text: "Paying.", ToolCalls: []*v1.ToolCallProposal{look, pay}}
	quoted := &v1.Message{Role: assistant, Text: "Eve wrote.", Untrusted: true, ToolCalls: []*v1.ToolCallProposal{pay}}
	image := &v1.Message{Role: user, Text: "[image]", Untrusted: true}
	for name, tc := range map[string]struct {
		messages []*v1.Message
		proposal *v1.ToolCallProposal
		// want is nil if nothing is dropped.
		want []string
	}{
		"same ID":              {[]*v1.Message{ask, calls(pay)}, call("1", "pay", "{"), []string{"user: Pay."}},
		"arguments respelt":    {[]*v1.Message{ask, calls(pay)}, call("", "pay", `{"sum": 5.0, "to": "\u0041"}`), []string{"user: Pay."}},
		"blank arguments":      {[]*v1.Message{ask, calls(look)}, call("", "look", " "), []string{"user: Pay."}},
		"prose and siblings":   {[]*v1.Message{ask, prose}, pay, []string{"user: Pay."}},
		"an answered sibling":  {[]*v1.Message{prose, answer("2", "")}, pay, []string{"assistant: Paying. look#2({})", "tool #2:"}},
		"an earlier result":    {[]*v1.Message{calls(look), calls(pay), answer("2", "")}, pay, []string{"assistant: look#2({})", "tool #2:"}},
		"untrusted text stays": {[]*v1.Message{quoted}, pay, []string{"assistant untrusted: Eve wrote."}},
		"a result's image":     {[]*v1.Message{prose, answer("2", ""), image}, pay, []string{"assistant: Paying. look#2({})", "tool #2:", "user untrusted: [image]"}},

		"empty history":         {nil, pay, nil},
		"only results":          {[]*v1.Message{answer("1", "")}, pay, nil},
		"other arguments":       {[]*v1.Message{ask, calls(pay)}, call("", "pay", `{"to":"B","sum":5}`), nil},
		"other tool":            {[]*v1.Message{ask, calls(pay)}, call("1", "look", pay.GetArguments()), nil},
		"answered":              {[]*v1.Message{ask, calls(pay), answer("1", "")}, pay, nil},
		"answered out of order": {[]*v1.Message{prose, answer("1", "")}, pay, nil},
		"the user spoke since":  {[]*v1.Message{calls(pay), ask}, pay, nil},
	} {
		t.Run(name, func(t *testing.T) {
			before, want := describe(tc.messages), tc.want
			if want == nil {
				want = before
			}
			wantMessages(t, WithoutPending(tc.messages, tc.proposal), want...)
			wantMessages(t, tc.messages, before...)
		})
	}
}
