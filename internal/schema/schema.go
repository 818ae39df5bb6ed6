package schema

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Schema checks one tool's arguments. It is safe for concurrent use.
type Schema struct {
	shape         *Shape
	standard      string
	forVendors    func() string
	fillsDefaults bool

	document any
	shared   *validator      // set when a validation keeps no state
	idle     chan *validator // otherwise each needs a clock or a memo, and so a validator, of its own
}

type validator struct {
	schema *jsonschema.Schema
	all    []*jsonschema.Schema // schema and all that it uses
	kinds  map[*jsonschema.Schema]Kind
	clock  patternClock
	memo   *memo // nil unless the schema is recursive
}

const location = "mem:///parameters"

// Compile reads a JSON Schema (2020-12 or draft 7) or a Gemini schema. The paths of its
// faults and warnings point into the schema. With any fault the schema is nil.
func Compile(text string) (s *Schema, faults, warnings []Fault) {
	document, ok := ParseValue(text)
	root, isObject := document.(map[string]any)
	if !ok || !isObject {
		return nil, []Fault{{Message: "the schema must be one JSON object"}}, nil
	}
	if fault := unsafeJSON(text); fault != nil {
		return nil, []Fault{*fault}, nil
	}
	var t translator
	t.draft, _ = root["$schema"].(string)
	t.translate(root, "")

	v, err := newValidator(root)
	if err != nil {
		return nil, compileFaults(err), t.warnings
	}
	if kindsOf(v.schema)&Object == 0 {
		return nil, []Fault{{"/type", "the schema must describe an object, as arguments always are one"}}, t.warnings
	}
	s = &Schema{
		shape: shaper{}.shape([]*jsonschema.Schema{v.schema}), standard: standardText(text, root),
		fillsDefaults: mayFillDefaults(v.all), shared: v,
	}
	s.forVendors = sync.OnceValue(func() string { return vendorText(s.standard) })
	if v.clock.used || v.memo != nil {
		s.shared = nil
		s.document = root
		s.idle = make(chan *validator, 2*runtime.GOMAXPROCS(0))
		s.idle <- v
	}
	return s, nil, t.warnings
}

func newValidator(document any) (*validator, error) {
	v := new(validator)
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.AssertFormat()
	c.UseLoader(noLoader{})
	c.UseRegexpEngine(v.clock.compile)
	err := c.AddResource(location, document)
	if err == nil {
		v.schema, err = c.Compile(location)
	}
	if err != nil {
		return nil, err
	}
	var recursive bool
	v.all, recursive = reachable(v.schema)
	restoreDefaults(v.all, document)
	v.kinds = map[*jsonschema.Schema]Kind{}
	for _, s := range v.all {
		kindsWithin(s, v.kinds)
	}
	if recursive && !slices.ContainsFunc(v.all, isDynamic) {
		v.memo = new(memo)
		for _, s := range v.all {
			replaceInner(s, v.memo.wrap)
		}
	}
	return v, nil
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.ErrUnsupported }

// Shape returns what the schema says of the arguments' structure. A nil schema says nothing.
func (s *Schema) Shape() *Shape {
	if s == nil {
		return nil
	}
	return s.shape
}

// Standard returns the schema as JSON Schema text, for a model. A nil schema gives one that takes any object.
func (s *Schema) Standard() string {
	if s == nil {
		return `{"type":"object","properties":{}}`
	}
	return s.standard
}

// Validate returns one fault for each thing wrong with the arguments, ordered by path. An object
// whose schema lists properties takes no others, unless the schema says so. A nil schema accepts anything.
func (s *Schema) Validate(args map[string]any) []Fault {
	if s == nil {
		return nil
	}
	var miscased []Fault
	s.shape.findMiscased(args, nil, &miscased)
	return tidy(s.use(func(v *validator) []Fault {
		var broken []Fault
		if err := v.schema.Validate(args); err != nil {
			for _, f := range violations(err) {
				broken = append(broken, *faultAt(f.Path, f.Message))
			}
		}
		return firstAtEachPath(miscased, v.findUnlisted(parts{{Schema: v.schema}}, args), broken)
	}))
}

// use lends a validator to check, and returns its faults, or the one that kept it from ending.
func (s *Schema) use(check func(*validator) []Fault) (faults []Fault) {
	if s.shared != nil {
		return check(s.shared)
	}
	var v *validator
	select {
	case v = <-s.idle:
	default:
		var err error
		v, err = newValidator(s.document)
		if err != nil {
			return compileFaults(err)
		}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case patternTimeout:
			faults = []Fault{{Message: fmt.Sprintf("Matching the pattern %s took longer than the limit of %v.", r.pattern, patternTime)}}
		default:
			panic(r)
		}
		if v.memo != nil {
			v.memo.found = nil
		}
		select {
		case s.idle <- v:
		default:
		}
	}()
	if v.memo != nil {
		v.memo.found = map[memoKey][]Fault{}
	}
	v.clock.deadline = time.Now().Add(patternTime)
	return check(v)
}

func compileFaults(err error) []Fault {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return []Fault{{Message: fmt.Sprintf("the schema refers to %q, and nothing is fetched from a network or a file", withoutLocation(load.URL))}}
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		faults := tidy(violations(invalid.Err))
		for i, f := range faults {
			faults[i].Message = fmt.Sprintf("in the schema, %s %s", f.Path, f.Message)
		}
		return faults
	}
	return []Fault{{Message: "the schema cannot be used: " + withoutLocation(err.Error())}}
}
