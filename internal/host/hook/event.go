package hook

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient leaves repeated keys in a call's arguments for Interlock to refuse and record.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// The events that the hook answers.
const (
	preToolUse         = "PreToolUse"
	preSkillCommand    = "PreSkillShellCommand"
	postToolUse        = "PostToolUse"
	postToolUseFailure = "PostToolUseFailure"
	sessionEnd         = "SessionEnd"
)

// An Event is what a host writes to a hook, in Claude Code's terms.
type Event struct {
	Host           Host           `json:"-"`
	TurnID         string         `json:"turn_id"`
	Name           string         `json:"hook_event_name"`
	SessionID      string         `json:"session_id"`
	TranscriptPath string         `json:"transcript_path"`
	Cwd            string         `json:"cwd"`
	PermissionMode string         `json:"permission_mode"`
	Subagent       string         `json:"agent_type"`
	SubagentID     string         `json:"agent_id"`
	Tool           string         `json:"tool_name"`
	Input          jsontext.Value `json:"tool_input"`
	CallID         string         `json:"tool_use_id"`
	Response       jsontext.Value `json:"tool_response"`
	Error          string         `json:"error"`
	DurationMillis float64        `json:"duration_ms"`
	// hasFailed is for a host that has one event for every result.
	hasFailed bool
}

// Parse reads an event. One with no name is a PreToolUse, and so is the Event that comes with an error. host may be empty.
func Parse(text string, host Host) (Event, error) {
	var e Event
	if err := json.Unmarshal([]byte(text), &e, lenient); err != nil {
		return Event{Host: host}, fmt.Errorf("the input is not a hook event: %w", err)
	}
	if e.Host = cmp.Or(host, hostOf(e)); e.Host != Claude {
		e = e.asClaudes()
	}
	if e.IsProposal() && e.Tool == "" {
		return Event{Host: e.Host}, errors.New("the event has no tool_name")
	}
	return e, nil
}

func (e Event) kind() string { return cmp.Or(e.Name, preToolUse) }

// IsProposal reports whether a tool is waiting for the hook's answer.
func (e Event) IsProposal() bool { return e.kind() == preToolUse || e.kind() == preSkillCommand }

func (e Event) isResult() bool { return e.kind() == postToolUse || e.kind() == postToolUseFailure }
