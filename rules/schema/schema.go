package schema

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Schema checks one tool's arguments. It is safe for concurrent use.
type Schema struct {
	shape    *Shape
	standard string
	document any
	shared   *validator      // set when the schema has no pattern
	idle     chan *validator // otherwise each validation needs a clock, and so a validator, of its own
}

type validator struct {
	schema *jsonschema.Schema
	clock  patternClock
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
	s = &Schema{shape: shaper{}.shape([]*jsonschema.Schema{v.schema}), shared: v, standard: standardText(text, root)}
	if v.clock.used {
		s.shared, s.document, s.idle = nil, root, make(chan *validator, 2*runtime.GOMAXPROCS(0))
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
	return v, err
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

// Validate returns one fault for each thing wrong with the arguments, ordered by path.
// A nil schema accepts anything.
func (s *Schema) Validate(args map[string]any) []Fault {
	if s == nil {
		return nil
	}
	var faults []Fault
	s.shape.findMiscased(args, nil, &faults)
	if s.shared != nil {
		return tidy(append(faults, s.shared.validate(args)...))
	}
	var v *validator
	select {
	case v = <-s.idle:
	default:
		var err error
		if v, err = newValidator(s.document); err != nil {
			return compileFaults(err)
		}
	}
	v.clock.deadline = time.Now().Add(patternTime)
	faults = append(faults, v.validate(args)...)
	select {
	case s.idle <- v:
	default:
	}
	return tidy(faults)
}

func (v *validator) validate(args map[string]any) (faults []Fault) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case patternTimeout:
			faults = []Fault{{Message: fmt.Sprintf("Matching the pattern %s took longer than the limit of %v.", r.pattern, patternTime)}}
		default:
			panic(r)
		}
	}()
	if err := v.schema.Validate(args); err != nil {
		for _, v := range violations(err) {
			faults = append(faults, *faultAt(v.Path, v.Message))
		}
	}
	return faults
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
