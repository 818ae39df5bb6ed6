package transcript

import (
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestValidate(t *testing.T) {
	valid := []*v1.Message{
		says(system, ""),
		{Role: user, Untrusted: true},
		calls(call("1", "f", "not JSON")),
		{Role: tool, CallId: "1", Tool: "f", IsError: true},
	}
	if err := Validate(valid); err != nil {
		t.Fatal(err)
	}
	for want, m := range map[string]*v1.Message{
		"role is required":                      nil,
		"role 9 is unknown":                     {Role: 9},
		"tool_calls is only for ROLE_ASSISTANT": {Role: tool, ToolCalls: []*v1.ToolCallProposal{{}}},
		"call_id is only for ROLE_TOOL":         {Role: user, CallId: "1"},
		"tool is only for ROLE_TOOL":            {Role: system, Tool: "f"},
		"is_error is only for ROLE_TOOL":        {Role: assistant, IsError: true},
	} {
		if err := Validate([]*v1.Message{valid[0], m}); err == nil || err.Error() != "messages[1]: "+want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
