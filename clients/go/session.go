package interlock

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// SessionOptions say who a session acts for. All are optional.
type SessionOptions struct {
	// ID names the conversation, so that another process can go on with it. The default is a new one.
	ID        string
	Principal Principal
	// Route selects the budget, and each scope narrows the tools.
	Route      string
	Scopes     []string
	Attributes map[string]any
	// Resumed means that the conversation may have a past that you did not see. If the server does not
	// know the session, it starts tainted.
	Resumed bool
	// Sessions with the same TaskID share what they have read, whatever their agents.
	TaskID string
	// Parent is the session that started this one. Both are then in one task, and this one spends the parent's budget too.
	Parent SessionName
	// Sent is what [Session.Sent] returned in an earlier process, if anything.
	Sent []byte
}

// A SessionName is that of one session of one agent.
type SessionName struct{ Agent, ID string }

// A Principal is the person or system that an agent acts for, as you have authenticated it.
type Principal struct {
	ID         string
	Roles      []string
	Attributes map[string]any
	// Token is theirs from the identity provider. The server then takes the fields above from its claims.
	Token string
}

// A Session is one conversation of one agent. The server holds its budgets and approvals.
type Session struct {
	client  *Client
	agent   string
	options SessionOptions
}

// Session makes no request.
func (c *Client) Session(agent string, o SessionOptions) *Session {
	o.ID = cmp.Or(o.ID, rand.Text())
	s := &Session{client: c, agent: agent, options: o}
	if o.Sent != nil {
		s.restore(o.Sent)
	}
	return s
}

// Name is for the Parent of a session that this one starts.
func (s *Session) Name() SessionName { return SessionName{s.agent, s.options.ID} }

// ID returns the session's ID.
func (s *Session) ID() string { return s.options.ID }

func (s *Session) who(h History) (who *v1.SessionHistory, err error) {
	o := s.options
	who = &v1.SessionHistory{
		Agent: s.agent, SessionId: o.ID, Route: o.Route, Scopes: o.Scopes, Principal: &v1.Principal{Id: o.Principal.ID, Roles: o.Principal.Roles, Token: o.Principal.Token},
		Resumed: o.Resumed, TaskId: o.TaskID,
	}
	if o.Parent != (SessionName{}) {
		who.Parent = &v1.SessionName{Agent: o.Parent.Agent, SessionId: o.Parent.ID}
	}
	if who.Attributes, err = asStruct(o.Attributes); err != nil {
		return nil, err
	}
	if who.Principal.Attributes, err = asStruct(o.Principal.Attributes); err != nil {
		return nil, err
	}
	return who, h.addTo(who)
}

// asStruct goes through JSON, since structpb refuses a []string and the like.
func asStruct(attributes map[string]any) (*structpb.Struct, error) {
	if len(attributes) == 0 {
		return nil, nil
	}
	text, err := asText("an attribute", attributes)
	if err != nil {
		return nil, err
	}
	s := new(structpb.Struct)
	return s, s.UnmarshalJSON([]byte(text))
}

// Tools returns the tools that the session may call. With a format, the reply's Declarations is
// the value of `tools` in that vendor's request.
func (s *Session) Tools(ctx context.Context, format v1.ToolFormat) (*v1.ResolveToolsResponse, error) {
	return s.resolve(ctx, &v1.ResolveToolsRequest{Format: format})
}

// Match is Tools for a caller with tools of its own. The reply has a match for each.
func (s *Session) Match(ctx context.Context, tools []*v1.Tool) (*v1.ResolveToolsResponse, error) {
	reply, err := s.resolve(ctx, &v1.ResolveToolsRequest{HostTools: tools})
	if err == nil && len(reply.Matches) != len(tools) {
		return nil, fmt.Errorf("interlock: the server matched %d tools of %d", len(reply.Matches), len(tools))
	}
	return reply, err
}

// BeforeModel is Match for a history that is about to go to a model. The session commits that it has read the history.
// Do not ask the model after an error, or if the reply has a Stop.
func (s *Session) BeforeModel(ctx context.Context, tools []*v1.Tool, h History) (reply *v1.ResolveToolsResponse, err error) {
	r := &v1.ResolveToolsRequest{HostTools: tools, ForModel: true}
	if r.History, err = s.who(h); err != nil {
		return nil, err
	}
	reply, err = sendHistory(ctx, s, s.client.decisions.ResolveTools, r, &r.History)
	if err == nil && (reply.Guarding == v1.Guarding_GUARDING_UNSPECIFIED || len(reply.Matches) != len(tools)) {
		return nil, errors.New("interlock: the server is too old to check a request to a model; upgrade it")
	}
	return reply, err
}

// Permitted returns those of the names that the session may call.
func (s *Session) Permitted(ctx context.Context, names ...string) (permitted []string, err error) {
	tools := make([]*v1.Tool, len(names))
	for i, name := range names {
		tools[i] = &v1.Tool{Name: name}
	}
	reply, err := s.Match(ctx, tools)
	for i, m := range reply.GetMatches() {
		if m.Permitted {
			permitted = append(permitted, names[i])
		}
	}
	return permitted, err
}

func (s *Session) resolve(ctx context.Context, r *v1.ResolveToolsRequest) (_ *v1.ResolveToolsResponse, err error) {
	if r.History, err = s.who(History{}); err != nil {
		return nil, err
	}
	return send(ctx, s.client, 0, s.client.decisions.ResolveTools, r)
}

// CheckOutput runs the policy's output guards on an answer. Show the reply's Text in its place,
// and after an error show neither.
func (s *Session) CheckOutput(ctx context.Context, answer string, h History) (*v1.CheckOutputResponse, error) {
	return s.check(ctx, &v1.CheckOutputRequest{Text: answer}, h)
}

// HandBack is for the answer of a session with a parent, if it goes to an agent and not to a person. It runs no guard.
// The task then knows all that the session has read, so the same text as a tool's result neither taints nor vouches.
func (s *Session) HandBack(ctx context.Context, answer string, h History) error {
	_, err := s.check(ctx, &v1.CheckOutputRequest{Text: answer, ToAgent: true}, h)
	return err
}

// CheckResult returns a tool's result as the model may read it. It makes a request only if the
// policy asks that this tool's results be redacted.
func (s *Session) CheckResult(ctx context.Context, d *Decision, result string) (string, error) {
	if !d.GetCheckResult() {
		return result, nil
	}
	reply, err := s.check(ctx, &v1.CheckOutputRequest{Text: result, Tool: d.Tool}, History{})
	return reply.GetText(), err
}

func (s *Session) check(ctx context.Context, r *v1.CheckOutputRequest, h History) (_ *v1.CheckOutputResponse, err error) {
	r.Text = strings.ToValidUTF8(r.Text, "\ufffd")
	if r.History, err = s.who(h); err != nil {
		return nil, err
	}
	return sendHistory(ctx, s, s.client.decisions.CheckOutput, r, &r.History)
}

// maxReported bounds the result in a report. A result that is cut counts as outside text.
const maxReported = 1 << 20

// ReportCall records what became of an allowed call. OUTCOME_NOT_EXECUTED gives back what it spent.
func (s *Session) ReportCall(ctx context.Context, auditID string, outcome v1.Outcome, result string, latency time.Duration) error {
	result = strings.ToValidUTF8(result[:min(len(result), maxReported)], "\ufffd")
	call := &v1.CallReport{AuditId: auditID, Outcome: outcome, Result: result, Latency: durationpb.New(latency)}
	return s.report(ctx, &v1.ReportRequest{Report: &v1.ReportRequest_Call{Call: call}})
}

// Usage describes one request to a model.
type Usage struct {
	// ID makes a report that is made twice count once. The default is a new one.
	ID string
	// Model is the model that answered.
	Model                     string
	InputTokens, OutputTokens int64
	Latency                   time.Duration
	// Provider, such as "openai", and the model that was asked for are for traces. By default they are told from Model.
	Provider, RequestModel string
	// Reply lets [Client.FindReplies] find the session.
	Reply *v1.Reply
}

// ReportModel counts a model's tokens towards the session's budget.
func (s *Session) ReportModel(ctx context.Context, u Usage) error {
	model := &v1.ModelReport{
		Id: cmp.Or(u.ID, rand.Text()), Provider: u.Provider, RequestModel: u.RequestModel, Model: u.Model,
		InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, Latency: durationpb.New(u.Latency), Reply: u.Reply,
	}
	return s.report(ctx, &v1.ReportRequest{Report: &v1.ReportRequest_Model{Model: model}})
}

// End ends the session. Its later calls are denied.
func (s *Session) End(ctx context.Context, state v1.EndState) error {
	return s.report(ctx, &v1.ReportRequest{Report: &v1.ReportRequest_End{End: &v1.EndReport{State: state}}})
}

func (s *Session) report(ctx context.Context, r *v1.ReportRequest) error {
	r.Agent, r.SessionId = s.agent, s.options.ID
	_, err := send(ctx, s.client, 0, s.client.decisions.Report, r)
	return err
}
