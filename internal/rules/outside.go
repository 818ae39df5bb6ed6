package rules

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// Outside has the facts that are not in the request. It does no I/O.
type Outside interface {
	Data(name string) (*Value, error)
	// Lookup returns nil if the source has nothing for the key.
	Lookup(name, source string, key []string) (*Value, error)
}

// A rule that has no result for want of a fact returns the Outside's error, which may wrap one of these.
var (
	// ErrPending is for a fact that has yet to be fetched.
	ErrPending = errors.New("it has yet to be fetched")
	// ErrNoAnswer is for a look-up that failed.
	ErrNoAnswer = errors.New("got no answer")
)

const (
	dataVariable    = "data"
	lookupsVariable = "lookups"
)

// KeyOf is the name under which NewEnv reports the issues of a look-up's key. No rule can spell it.
func KeyOf(lookup string) string { return own + lookup }

var factName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,127}$`)

// CheckFactName says why a name cannot be that of data, of a look-up or of a source.
func CheckFactName(name string) error {
	if !factName.MatchString(name) {
		return fmt.Errorf("the name %+.140q must start with a letter or _, and have only letters, digits, _ and -, and at most 128 of them", name)
	}
	return nil
}

// outsideFacts is the variable data or lookups. Loading lets a rule do nothing with it but read one name.
type outsideFacts struct {
	traits.Mapper
	scope    *Scope
	variable string
}

var noFields = types.NewMap(nested{}, map[string]any{})

func (o outsideFacts) Find(key ref.Val) (ref.Val, bool) {
	name, _ := key.(types.String)
	value, err := o.read(string(name))
	switch {
	case err != nil:
		o.scope.noteMissing(err)
		return types.WrapErr(err), true
	case value == nil:
		o.scope.notFound = string(name)
		return nil, false
	}
	return value.root, true
}

func (o outsideFacts) read(name string) (*Value, error) {
	s := o.scope
	if s.facts.Outside == nil {
		return nil, fmt.Errorf("there are no %s here", o.variable)
	}
	if o.variable == dataVariable {
		return asFact(s.facts.Outside.Data(name))
	}
	key, isDeclared := s.let(KeyOf(name))
	if !isDeclared {
		return nil, fmt.Errorf("there is no look-up %q", name)
	}
	if fault, failed := key.(*types.Err); failed {
		return nil, fault.Unwrap()
	}
	parts, err := partsOfKey(key)
	if err != nil {
		return nil, err
	}
	return asFact(s.facts.Outside.Lookup(name, s.env.names.Lookups[name].GetSource(), parts))
}

func asFact(value *Value, err error) (*Value, error) {
	if err != nil {
		return nil, factError{err}
	}
	return value, nil
}

// A factError is one that an Outside gave.
type factError struct{ error }

func (e factError) Unwrap() error { return e.error }

// noteMissing keeps the first fact that a run lacked, and prefers one that may yet come. CEL itself
// keeps only the first error of `a || b`, though the second may be the one that can be mended.
func (s *Scope) noteMissing(err error) {
	if hopeOf(err) > hopeOf(s.missing) {
		s.missing = err
	}
}

// hopeOf is 0 for an error that is not for want of an outside fact.
func hopeOf(err error) int {
	switch _, isOfFact := errors.AsType[factError](err); {
	case !isOfFact:
		return 0
	case errors.Is(err, ErrPending):
		return 3
	case errors.Is(err, ErrNoAnswer):
		return 2
	}
	return 1
}

// explainAbsent returns nil unless CEL's error is for a look-up that found nothing.
func (s *Scope) explainAbsent(err error) error {
	if s.notFound == "" || !strings.HasSuffix(err.Error(), "no such key: "+s.notFound) {
		return nil
	}
	return fmt.Errorf("the look-up %q found nothing for its key", s.notFound)
}

// outsideRead returns the parts of data.name, has(data.name), data.?name or data["name"], and likewise for lookups.
func (e *Env) outsideRead(n ast.Expr) (variable ast.Expr, name string, ok bool) {
	switch call := n.AsCall(); {
	case n.Kind() == ast.SelectKind:
		variable, name = n.AsSelect().Operand(), n.AsSelect().FieldName()
	case slices.Contains([]string{operators.OptSelect, operators.Index, operators.OptIndex}, call.FunctionName()):
		literal, isText := call.Args()[1].AsLiteral().(types.String)
		if !isText {
			return nil, "", false
		}
		variable, name = call.Args()[0], string(literal)
	default:
		return nil, "", false
	}
	return variable, name, e.isOutside(variable.AsIdent())
}

func (e *Env) isOutside(name string) bool {
	name = globalName(name)
	_, isShadowed := e.lets[name]
	return !isShadowed && (name == dataVariable || name == lookupsVariable)
}

// outside reports false unless n reads data or a look-up.
func (f *frame) outside(n ast.Expr) (value, bool) {
	variable, name, ok := f.env.outsideRead(n)
	if !ok {
		return value{}, false
	}
	if _, isLocal := f.locals[variable.AsIdent()]; isLocal {
		return value{}, false
	}
	names := f.env.names
	switch isData := globalName(variable.AsIdent()) == dataVariable; {
	case isData && !slices.Contains(names.Data, name):
		f.failAt(n, "the policy does not list %q under data%s", name, spelling.Hint(name, names.Data))
	case isData:
	case names.Lookups[name] == nil:
		f.failAt(n, "the policy has no %q under lookups%s", name, spelling.Hint(name, slices.Sorted(maps.Keys(names.Lookups))))
	default:
		f.through(n, KeyOf(name), "lookups."+name)
	}
	function := n.AsCall().FunctionName()
	return value{isOutside: true, optional: function == operators.OptSelect || function == operators.OptIndex}, true
}
