package rules

import (
	"encoding/json"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/rules/schema"
	"github.com/interlock-pdp/interlock/transcript"
)

// Facts are what the rules of one decision can read. They are not safe for concurrent use.
type Facts struct {
	Tool    string // the declared name
	Effect  v1.Effect
	Args    map[string]any // nil if the arguments could not be parsed
	Now     time.Time
	Session *v1.SessionHistory
	History *transcript.History
	// DeclaredName resolves the aliases of past calls.
	DeclaredName func(tool string) string

	messages, calls ref.Val
}

type variable struct {
	celType *cel.Type
	shape   *schema.Shape
	value   func(*Facts) any
}

var (
	stringShape   = &schema.Shape{Kind: schema.String}
	boolShape     = &schema.Shape{Kind: schema.Bool}
	objectShape   = &schema.Shape{Kind: schema.Object}
	stringsShape  = listOf(stringShape)
	toolNameShape = &schema.Shape{Kind: schema.String} // its values are the policy's tools
	effectShape   = &schema.Shape{Kind: schema.String, Values: []string{"read", "write", "destructive"}}
	roleShape     = &schema.Shape{Kind: schema.String, Values: []string{"system", "user", "assistant", "tool"}}

	effectNames = map[v1.Effect]types.String{
		v1.Effect_EFFECT_UNSPECIFIED: "write", v1.Effect_EFFECT_READ: "read",
		v1.Effect_EFFECT_WRITE: "write", v1.Effect_EFFECT_DESTRUCTIVE: "destructive",
	}
	roleNames = map[v1.Role]types.String{
		v1.Role_ROLE_SYSTEM: "system", v1.Role_ROLE_USER: "user", v1.Role_ROLE_ASSISTANT: "assistant", v1.Role_ROLE_TOOL: "tool",
	}
)

type fields = map[string]*schema.Shape

func record(f fields) *schema.Shape {
	return &schema.Shape{Kind: schema.Object, Fields: f, Closed: true}
}

func listOf(item *schema.Shape) *schema.Shape { return &schema.Shape{Kind: schema.List, Item: item} }

var variables = map[string]variable{
	"args": {anyObject, nil, func(f *Facts) any {
		if f.Args == nil {
			return types.NewErr("the arguments are not valid")
		}
		return f.Args
	}},
	"tool":   {text, toolNameShape, func(f *Facts) any { return types.String(f.Tool) }},
	"effect": {text, effectShape, func(f *Facts) any { return effectNames[f.Effect] }},
	"now":    {cel.TimestampType, nil, func(f *Facts) any { return types.Timestamp{Time: f.Now} }},
	"principal": {anyObject, record(fields{"id": stringShape, "roles": stringsShape, "attributes": objectShape}), func(f *Facts) any {
		p := f.Session.GetPrincipal()
		return map[string]any{"id": p.GetId(), "roles": p.GetRoles(), "attributes": p.GetAttributes()}
	}},
	"session": {anyObject, record(fields{"id": stringShape, "route": stringShape, "scopes": stringsShape, "attributes": objectShape}), func(f *Facts) any {
		s := f.Session
		return map[string]any{"id": s.GetSessionId(), "route": s.GetRoute(), "scopes": s.GetScopes(), "attributes": s.GetAttributes()}
	}},
	"messages": {anyList, listOf(record(fields{"role": roleShape, "text": stringShape, "untrusted": boolShape})), (*Facts).messageList},
	"calls":    {anyList, listOf(record(fields{"tool": toolNameShape, "args": objectShape, "result": nil, "ok": boolShape})), (*Facts).callList},
}

func (f *Facts) messageList() any {
	if f.messages == nil {
		list := make([]any, len(f.History.Messages))
		for i, m := range f.History.Messages {
			list[i] = map[string]any{"role": roleNames[m.Role], "text": types.String(m.Text), "untrusted": types.Bool(f.History.Untrusted(i))}
		}
		f.messages = nested{}.NativeToValue(list)
	}
	return f.messages
}

func (f *Facts) callList() any {
	if f.calls == nil {
		list := make([]any, 0, len(f.History.Calls))
		for _, call := range f.History.Calls {
			if call.Result >= 0 {
				list = append(list, f.pastCall(call.Proposal, f.History.Messages[call.Result]))
			}
		}
		f.calls = nested{}.NativeToValue(list)
	}
	return f.calls
}

// pastCall parses nothing until a rule reads it.
func (f *Facts) pastCall(call *v1.ToolCallProposal, answer *v1.Message) map[string]any {
	result := &lazy{compute: func() any {
		if value, ok := schema.ParseValue(answer.Text); ok {
			return value
		}
		return answer.Text
	}}
	return map[string]any{
		"tool":   types.String(f.DeclaredName(call.Tool)),
		"result": result,
		"args": &lazy{compute: func() any {
			if args, fault := schema.ParseArguments(call.Arguments, len(call.Arguments), maxPastDepth); fault == nil {
				return args
			}
			return map[string]any{}
		}},
		"ok": &lazy{compute: func() any {
			mayHoldError := strings.Contains(answer.Text, `"error"`) || strings.Contains(answer.Text, `\u00`)
			return !answer.IsError && (!mayHoldError || !reportsError(result.get()))
		}},
	}
}

const maxPastDepth = 1000

// reportsError tells whether a result has a top-level `error` field that is not empty.
func reportsError(result any) bool {
	object, _ := result.(map[string]any)
	switch e := object["error"].(type) {
	case bool:
		return e
	case string:
		return e != ""
	case json.Number:
		return parseNumber(string(e)) != types.IntZero
	case []any:
		return len(e) > 0
	case map[string]any:
		return len(e) > 0
	}
	return false
}
