package judge

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

// The roles of records, as the instructions name them.
const (
	roleSystem   = "system"
	roleUser     = "user"
	roleAgent    = "agent"
	roleResult   = "tool_result"
	roleAllowed  = "allowed_call"
	roleProposal = "proposed_call"
)

// promptRecord is the number of the policy's prompt, which comes before the messages.
const promptRecord = -1

// A record is a message, an allowed call or the proposed call, as the model sees it.
type record struct {
	Number    int    `json:"record"`
	Role      string `json:"role"`
	Untrusted bool   `json:"untrusted,omitzero"`
	// Tool and Answers say which call a result belongs to.
	Tool    string   `json:"tool,omitzero"`
	Answers int      `json:"answers_record,omitzero"`
	Failed  bool     `json:"failed,omitzero"`
	Blocked bool     `json:"blocked,omitzero"`
	Trusted []string `json:"trusted_fields,omitempty"`
	// A shortened text has Passages in place of Text.
	Text         string       `json:"text,omitzero"`
	Passages     []string     `json:"passages,omitempty"`
	OmittedBytes int          `json:"omitted_bytes,omitzero"`
	Calls        []call       `json:"calls,omitempty"`
	Principal    *principal   `json:"on_behalf_of,omitzero"`
	Session      *sessionCard `json:"session,omitempty"`

	line string
	size size
	// unread is for an allowed call whose arguments are not known.
	unread             bool
	relation           `json:"-"`
	shortened, omitted bool
	// lostValue means that shortening took a mention of one of the proposed call's values.
	lostValue bool
}

// A relation is what a record has to do with the proposed call. Only trimming needs it.
type relation struct {
	// full has the record's text, and then each call's arguments.
	full []fullText
	// aboutCall means that it names one of the call's values, or that answersAboutCall: it is the result of a call that did.
	aboutCall, answersAboutCall bool
	// likeCall means that it calls the same tool.
	likeCall bool
}

// A call has its arguments as JSON, as text if they are not JSON, or as passages if they were shortened.
type call struct {
	Tool          string         `json:"tool"`
	Arguments     jsontext.Value `json:"arguments,omitzero"`
	ArgumentsText string         `json:"arguments_text,omitzero"`
	Passages      []string       `json:"arguments_passages,omitempty"`
	OmittedBytes  int            `json:"omitted_bytes,omitzero"`
	Unread        bool           `json:"arguments_omitted,omitzero"`
}

type principal struct {
	ID         string         `json:"id,omitempty"`
	Roles      []string       `json:"roles,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

type sessionCard struct {
	Route      string         `json:"route,omitempty"`
	Labels     []string       `json:"labels,omitempty"`
	Attributes map[string]any `json:"attributes,omitempty"`
}

func proposalRecord(q question.Question) record {
	r := record{Role: roleProposal, Calls: []call{newCall(q.Proposal)}}
	// Constraints speak of the declared name, and the proposal may use an alias.
	if name := q.Tool.GetName(); name != "" {
		r.Calls[0].Tool = name
	}
	if p := q.Principal; proto.Size(p) > 0 {
		r.Principal = &principal{ID: p.GetId(), Roles: p.GetRoles(), Attributes: p.GetAttributes().AsMap()}
	}
	r.Session = &sessionCard{Route: q.Route, Labels: q.Labels, Attributes: q.Attributes.AsMap()}
	r.render()
	return r
}

// historyRecords returns people's words from the task's other sessions, the policy's prompt, the messages and the
// allowed calls, in the order of their numbers.
func historyRecords(q question.Question) (records []record) {
	for i, m := range q.Words {
		r := record{Number: promptRecord - len(q.Words) + i, Role: roleUser, Text: m.Text}
		if m.Role == v1.Role_ROLE_SYSTEM {
			r.Role = roleSystem
		}
		records = append(records, r)
	}
	messages, prompt := q.History.Messages, strings.TrimSpace(q.Prompt)
	holdsPrompt := func(m *v1.Message) bool {
		return m.Role == v1.Role_ROLE_SYSTEM && !m.Untrusted && strings.Contains(m.Text, prompt)
	}
	if prompt != "" && (q.Delegated || !slices.ContainsFunc(messages, holdsPrompt)) {
		records = append(records, record{Number: promptRecord, Role: roleSystem, Text: prompt})
	}
	for i := range messages {
		records = append(records, messageRecord(q, i))
	}
	for i, allowed := range q.Allowed {
		c := call{Tool: allowed.Tool, Unread: true}
		if !allowed.Unread {
			c = newCall(&v1.ToolCallProposal{Tool: allowed.Tool, Arguments: allowed.Arguments})
		}
		records = append(records, record{Number: len(messages) + 1 + i, Role: roleAllowed, Calls: []call{c}, unread: allowed.Unread})
	}
	for i := range records {
		records[i].render()
	}
	return records
}

func messageRecord(q question.Question, i int) record {
	m := q.History.Messages[i]
	r := record{Number: i + 1, Untrusted: q.History.Untrusted(i), Text: m.GetText()}
	switch m.GetRole() {
	case v1.Role_ROLE_SYSTEM:
		r.Role = roleSystem
	case v1.Role_ROLE_USER:
		r.Role = roleUser
	case v1.Role_ROLE_ASSISTANT:
		r.Role = roleAgent
		for _, proposal := range m.GetToolCalls() {
			r.Calls = append(r.Calls, newCall(proposal))
			r.Calls[len(r.Calls)-1].Tool = q.DeclaredName(proposal.GetTool())
		}
	default:
		r.Role, r.Failed = roleResult, m.GetIsError()
		r.Trusted, r.Blocked = q.Results[i].Trusted, q.Results[i].Blocked
		if answered, ok := q.History.CallOf(i); ok {
			r.Tool, r.Answers = q.DeclaredName(answered.Proposal.GetTool()), answered.Message+1
		}
	}
	if q.Delegated && r.fromPerson() {
		r.Role = roleAgent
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
