package rules

import (
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// Facts are what the rules of one decision can read. They are not safe for concurrent use.
type Facts struct {
	Tool   string // the declared name
	Effect v1.Effect
	Args   map[string]any // nil if the arguments could not be parsed
	// Answer is set in place of the call for the rules of an output guard.
	Answer  string
	Now     time.Time
	Session *v1.SessionHistory
	// Route, Labels and Tainted come from the session's state.
	Route   string
	Labels  []string
	Tainted bool
	Past    *Past
	// Outside may be nil.
	Outside Outside
	// NoSession means that the request names no session, so its labels cannot be known.
	NoSession bool

	wholeSessionUses int // counted only with NoSession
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
	labelsShape   = listOf(stringShape)                // its values are the policy's labels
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
	"agent":  {cel.DynType, stringShape, func(f *Facts) any { return types.String(f.Session.GetAgent()) }},
	"answer": {text, stringShape, func(f *Facts) any { return types.String(f.Answer) }},
	"tool":   {text, toolNameShape, func(f *Facts) any { return types.String(f.Tool) }},
	"effect": {text, effectShape, func(f *Facts) any { return effectNames[f.Effect] }},
	"now":    {cel.TimestampType, nil, func(f *Facts) any { return types.Timestamp{Time: f.Now} }},
	"principal": {anyObject, record(fields{"id": stringShape, "roles": stringsShape, "attributes": objectShape, "verified": boolShape}), func(f *Facts) any {
		p := f.Session.GetPrincipal()
		return map[string]any{"id": p.GetId(), "roles": p.GetRoles(), "attributes": p.GetAttributes(), "verified": p.GetVerified()}
	}},
	"session": {anyObject, record(fields{
		"id": stringShape, "route": stringShape, "scopes": stringsShape, "attributes": objectShape, "labels": labelsShape,
	}), (*Facts).session},
	"messages": {anyList, listOf(record(fields{"role": roleShape, "text": stringShape, "untrusted": boolShape})), func(f *Facts) any {
		return f.Past.messageList()
	}},
	"calls": {anyList, listOf(record(fields{"tool": toolNameShape, "args": objectShape, "result": nil, "ok": boolShape})), func(f *Facts) any {
		return f.Past.callList()
	}},
	"tainted": {cel.BoolType, boolShape, func(f *Facts) any { return types.Bool(f.Tainted || f.Past.Tainted()) }},
}

func (f *Facts) session() any {
	s := f.Session
	session := map[string]any{"id": s.GetSessionId(), "route": f.Route, "scopes": s.GetScopes(), "attributes": s.GetAttributes(), "labels": f.Labels}
	if f.NoSession {
		return sessionless{Mapper: types.NewMap(nested{}, session), wholeUses: &f.wholeSessionUses}
	}
	return session
}
