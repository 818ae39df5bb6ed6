package transcript

import (
	"errors"
	"fmt"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Validate checks messages that a caller built itself. A field on the wrong role is refused, not
// ignored: a result sent as ROLE_USER would otherwise pass for the user's own words.
func Validate(messages []*v1.Message) error {
	for i, m := range messages {
		if err := validate(m); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	return nil
}

func validate(m *v1.Message) error {
	role := m.GetRole()
	switch {
	case m.GetEarlier() != nil:
		return errors.New("earlier is only for the first message of a request, which then has no other field")
	case role == v1.Role_ROLE_UNSPECIFIED:
		return errors.New("role is required")
	case role != system && role != user && role != assistant && role != tool:
		return fmt.Errorf("role %d is unknown", role)
	case role != assistant && len(m.GetToolCalls()) > 0:
		return errors.New("tool_calls is only for ROLE_ASSISTANT")
	case role != tool && m.GetCallId() != "":
		return errors.New("call_id is only for ROLE_TOOL")
	case role != tool && m.GetTool() != "":
		return errors.New("tool is only for ROLE_TOOL")
	case role != tool && m.GetIsError():
		return errors.New("is_error is only for ROLE_TOOL")
	case m.GetRunning() && !m.GetIsError():
		return errors.New("running needs is_error, since a call that has not ended has not succeeded")
	}
	return nil
}
