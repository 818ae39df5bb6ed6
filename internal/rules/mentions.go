package rules

import (
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

// mentions is what an expression names, by itself or through the lets that it uses.
type mentions struct {
	// names has variables and lets. A function may share its name with a let.
	names, functions map[string]bool
	texts            map[string]bool // the literals
}

func (e *Env) mentionsIn(x *Expr) mentions {
	m := mentions{names: map[string]bool{}, functions: map[string]bool{}, texts: map[string]bool{}}
	m.add(e, x)
	return m
}

func (m mentions) add(env *Env, x *Expr) {
	ast.PostOrderVisit(x.tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		if variable, name, ok := env.outsideRead(n); ok && globalName(variable.AsIdent()) == lookupsVariable {
			m.addName(env, KeyOf(name))
		}
		switch n.Kind() {
		case ast.LiteralKind:
			if text, isText := n.AsLiteral().(types.String); isText {
				m.texts[string(text)] = true
			}
		case ast.CallKind:
			m.functions[globalName(n.AsCall().FunctionName())] = true
		case ast.IdentKind:
			m.addName(env, globalName(n.AsIdent()))
		default:
		}
	}))
}

func (m mentions) addName(env *Env, name string) {
	isNew := !m.names[name]
	m.names[name] = true
	if let := env.lets[name]; let != nil && isNew {
		m.add(env, let)
	}
}

func (m mentions) readsCalls() bool { return m.names["calls"] }

func (m mentions) readsTrustedFields() bool {
	for name := range m.functions {
		if TraitsOf(name).ReadsTrustedFields {
			return true
		}
	}
	return m.names["tainted"]
}

// ReadsHistory reports whether an expression parses any of the conversation, by itself or through a let.
func (e *Env) ReadsHistory(x *Expr) bool {
	m := e.mentionsIn(x)
	for name := range m.functions {
		if TraitsOf(name).ReadsHistory {
			return true
		}
	}
	return m.readsCalls()
}

// globalName drops the dot with which CEL lets a rule write .calls for calls.
func globalName(name string) string { return strings.TrimPrefix(name, ".") }
