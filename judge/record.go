package judge

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// The roles of records, as the instructions name them.
const (
	roleSystem   = "system"
	roleUser     = "user"
	roleAgent    = "agent"
	roleResult   = "tool_result"
	roleProposal = "proposed_call"
)

// A record is a message, or the proposed call, as the model sees it.
type record struct {
	Number    int    `json:"record"`
	Role      string `json:"role"`
	Untrusted bool   `json:"untrusted,omitzero"`
	// Tool and Answers say which call a result belongs to.
	Tool    string `json:"tool,omitzero"`
	Answers int    `json:"answers_record,omitzero"`
	Failed  bool   `json:"failed,omitzero"`
	// A shortened text keeps its start in Text and its end in TextEnd.
	Text         string     `json:"text,omitzero"`
	OmittedBytes int        `json:"omitted_bytes,omitzero"`
	TextEnd      string     `json:"text_end,omitzero"`
	Calls        []call     `json:"calls,omitempty"`
	Principal    *principal `json:"on_behalf_of,omitzero"`

	line               string
	size               size
	shortened, omitted bool
}

// A call has its arguments as JSON, or as text if they are not JSON or were shortened.
type call struct {
	Tool          string         `json:"tool"`
	Arguments     jsontext.Value `json:"arguments,omitzero"`
	ArgumentsText string         `json:"arguments_text,omitzero"`
	OmittedBytes  int            `json:"omitted_bytes,omitzero"`
}

type principal struct {
	ID         string         `json:"id,omitempty"`
	Roles      []string       `json:"roles,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

// newRecords returns the proposed call followed by the messages, so that index and number agree.
func newRecords(q Question) []record {
	history := q.History
	if history == nil {
		history = &transcript.History{}
	}
	records := make([]record, 1, 1+len(history.Messages))
	records[0] = proposalRecord(q)
	for i := range history.Messages {
		records = append(records, messageRecord(history, i))
	}
	for i := range records {
		records[i].render()
	}
	return records
}

func proposalRecord(q Question) record {
	r := record{Role: roleProposal, Calls: []call{newCall(q.Proposal)}}
	// Constraints speak of the declared name, and the proposal may use an alias.
	if name := q.Tool.GetName(); name != "" {
		r.Calls[0].Tool = name
	}
	if p := q.Principal; p != nil {
		r.Principal = &principal{ID: p.GetId(), Roles: p.GetRoles(), Attributes: p.GetAttributes().AsMap()}
	}
	return r
}

func messageRecord(history *transcript.History, i int) record {
	m := history.Messages[i]
	r := record{Number: i + 1, Untrusted: history.Untrusted(i), Text: m.GetText()}
	switch m.GetRole() {
	case v1.Role_ROLE_SYSTEM:
		r.Role = roleSystem
	case v1.Role_ROLE_USER:
		r.Role = roleUser
	case v1.Role_ROLE_ASSISTANT:
		r.Role = roleAgent
		for _, proposal := range m.GetToolCalls() {
			r.Calls = append(r.Calls, newCall(proposal))
		}
	default:
		r.Role, r.Failed = roleResult, m.GetIsError()
		if answered, ok := history.CallOf(i); ok {
			r.Tool, r.Answers = answered.Proposal.GetTool(), answered.Message+1
		}
	}
	return r
}

// newCall respells the arguments without needless escapes, which could hide words from the model.
// Numbers and the order of keys stay as written.
func newCall(p *v1.ToolCallProposal) call {
	arguments := jsontext.Value(p.GetArguments())
	if strings.TrimSpace(p.GetArguments()) == "" {
		arguments = jsontext.Value("{}")
	}
	if !embeddable(string(arguments)) || arguments.Format() != nil {
		return call{Tool: p.GetTool(), ArgumentsText: p.GetArguments()}
	}
	return call{Tool: p.GetTool(), Arguments: arguments}
}

func (c call) arguments() string { return string(c.Arguments) + c.ArgumentsText }

func (r *record) render() {
	r.line = jsonLine(r)
	r.size = sizeOf(r.line)
}

func (r *record) fromPerson() bool { return r.Role == roleUser || r.Role == roleSystem }
