package rules

import (
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	fromUser = "from_user"
	trusted  = "trusted"
	planted  = "planted"
	// scopeVariable is how those three get at the decision's history. A macro adds it to each call.
	scopeVariable = own + "scope"
)

// scopeValue carries a Scope through CEL, which only hands it on.
type scopeValue struct {
	types.Null
	scope *Scope
}

func provenanceFunctions() []cel.EnvOption {
	options := []cel.EnvOption{cel.Variable(scopeVariable, cel.DynType)}
	for _, name := range []string{fromUser, trusted, planted} {
		options = append(options,
			cel.Macros(cel.GlobalMacro(name, 1, func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
				return f.NewCall(own+name, f.NewIdent(scopeVariable), args[0]), nil
			})),
			function(own+name, cel.BoolType, anyArity(func(args ...ref.Val) ref.Val {
				scope := args[0].(scopeValue).scope
				if name == planted {
					return scope.planted(args[1])
				}
				return scope.vouch(name, args[1])
			}), cel.DynType, cel.DynType))
	}
	return options
}

// vouch is from_user or trusted.
func (s *Scope) vouch(function string, value ref.Val) ref.Val {
	for item := range eachOf(value) {
		if item == types.NullValue {
			return types.False
		}
		text, ok := scalarText(item)
		if !ok {
			return types.WrapErr(mismatch("apply "+function+" to", item))
		}
		text = fold(text)
		past := s.facts.Past
		found := strings.TrimSpace(text) != "" && (past.fromUser(&s.search, text) || function == trusted && past.fromTrustedField(&s.search, text))
		if s.search.exhausted() {
			return types.NewErr("%s would pass the cost limit", function)
		}
		if !found {
			s.doubted = cmp.Or(s.doubted, text)
			return types.False
		}
	}
	return types.True
}

// eachOf yields the items of a list, or else the value itself.
func eachOf(value ref.Val) iter.Seq[ref.Val] {
	return func(yield func(ref.Val) bool) {
		list, ok := value.(traits.Lister)
		if !ok {
			yield(value)
			return
		}
		for it := list.Iterator(); it.HasNext() == types.True; {
			if !yield(it.Next()) {
				return
			}
		}
	}
}

// scalarText returns a text as it is, and a number in plain decimal.
func scalarText(value ref.Val) (string, bool) {
	if d := toDecimal(value); d != nil {
		return d.Text('f'), true
	}
	text, ok := value.(types.String)
	return string(text), ok
}

// Begin starts a new constraint, with a full search limit and no doubt.
func (s *Scope) Begin() { s.doubted, s.search = "", search{} }

// Doubt describes the first value since Begin that from_user, trusted or planted found wanting. It
// gives the argument that holds the value, if one does, and a sentence that does not repeat the value.
func (s *Scope) Doubt() (path, sentence string) {
	if strings.TrimSpace(s.doubted) == "" {
		return "", ""
	}
	subject := "The value "
	if at, ok := locate(s.facts.Args, s.doubted); ok {
		path = string(at)
		subject = "The value in " + path[:min(len(path), 200)] + " "
	}
	return path, strings.ToValidUTF8(subject, "") + s.facts.Past.origin(s.doubted) + "."
}

// locate finds a scalar in which a folded value stands, and prefers one that is just that value.
func locate(args map[string]any, value string) (path jsontext.Pointer, found bool) {
	var s search
	var steps []string
	var visit func(node any) (exact bool)
	within := func(step string, node any) bool {
		steps = append(steps, step)
		defer func() { steps = steps[:len(steps)-1] }()
		return visit(node)
	}
	visit = func(node any) (exact bool) {
		switch v := node.(type) {
		case map[string]any:
			return slices.ContainsFunc(slices.Sorted(maps.Keys(v)), func(key string) bool { return within(key, v[key]) })
		case []any:
			for i, item := range v {
				if within(strconv.Itoa(i), item) {
					return true
				}
			}
		case string, json.Number:
			var text strings.Builder
			writeAll(&text, v)
			if exact = text.String() == value+separator; exact || !found && s.stands(value, text.String()) {
				path, found = "", true
				for _, step := range steps {
					path = path.AppendToken(step)
				}
			}
		}
		return exact
	}
	visit(args)
	return path, found
}
