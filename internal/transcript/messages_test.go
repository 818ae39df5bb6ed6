package transcript

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const gemini = v1.Format_FORMAT_GEMINI

func says(role v1.Role, text string) *v1.Message { return &v1.Message{Role: role, Text: text} }

func calls(proposals ...*v1.ToolCallProposal) *v1.Message {
	return &v1.Message{Role: assistant, ToolCalls: proposals}
}

func call(id, name, arguments string) *v1.ToolCallProposal {
	return &v1.ToolCallProposal{CallId: id, Tool: name, Arguments: arguments}
}

func answer(id, name string) *v1.Message { return &v1.Message{Role: tool, CallId: id, Tool: name} }

// describe gives a line for each message, with every field that is set:
//
//	assistant: text name#id(arguments)
//	tool name#id failed untrusted: text
func describe(messages []*v1.Message) []string {
	label := func(name, id string) string { return strings.TrimSuffix(name+"#"+id, "#") }
	join := func(words ...string) string {
		return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
	}
	var lines []string
	for _, m := range messages {
		line := join(strings.ToLower(strings.TrimPrefix(m.GetRole().String(), "ROLE_")), label(m.GetTool(), m.GetCallId()))
		if m.GetRunning() {
			line += " running"
		} else if m.GetIsError() {
			line += " failed"
		}
		if m.GetUntrusted() {
			line += " untrusted"
		}
		line = join(line+":", m.GetText())
		for _, c := range m.GetToolCalls() {
			line += fmt.Sprintf(" %s(%s)", label(c.GetTool(), c.GetCallId()), c.GetArguments())
		}
		lines = append(lines, line)
	}
	return lines
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func wantMessages(t fataler, got []*v1.Message, want ...string) {
	t.Helper()
	if lines := describe(got); !slices.Equal(lines, want) {
		t.Fatalf("got\n\t%s\nwant\n\t%s", strings.Join(lines, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func mustConvert(t fataler, format v1.Format, data string) []*v1.Message {
	t.Helper()
	messages, err := Convert(format, []byte(data))
	if err == nil {
		err = Validate(messages)
	}
	if err != nil {
		t.Fatalf("%s: %v", format, err)
	}
	return messages
}

// sample returns one conversation, which testdata holds in every format.
func sample(t testing.TB, d dialect) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + d.name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A conversion holds the elements of a vendor's array, and the messages that they become.
type conversion struct {
	name, elements string
	want           []string
}

func testConversions(t *testing.T, format v1.Format, cases []conversion) {
	t.Helper()
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) {
			wantMessages(t, mustConvert(t, format, "["+tc.elements+"]"), tc.want...)
		})
	}
}
