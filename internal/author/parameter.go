package author

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// mostParameters bounds those of one tool, whose schema may refer to itself.
const mostParameters = 200

// A parameter is an argument, or a field of one, as a common rule reads it.
type parameter struct {
	// steps lead to it from the arguments.
	steps []string
	// shape is what the engine knows of its value. It is not nil.
	shape *schema.Shape
	// item has clues to its value, or to each if it is a list. written is its schema as it stands.
	written, item      *property
	optional, nullable bool
	// byDefault is CEL for what the tool is sure to use if a call leaves it out, or "". Even then, mayDefault means that it may use something.
	byDefault  string
	mayDefault bool
}

var anyShape = &schema.Shape{Kind: schema.Any}

// parameters lists a tool's, level by level as far as there is room, and then each object before its fields.
func (t *tool) parameters() (all []parameter) {
	root := parameter{shape: cmp.Or(t.schema.Shape(), anyShape), item: t.declared.resolved(t.declared)}
	for parents := []parameter{root}; len(parents) > 0; parents = parents[1:] {
		parent := parents[0]
		for _, name := range slices.Sorted(maps.Keys(parent.shape.Fields)) {
			if len(all) == mostParameters {
				break
			}
			p := t.fieldOf(parent, name)
			all = append(all, p)
			if p.shape.Kind == schema.Object && len(p.steps) <= maxNesting {
				parents = append(parents, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b parameter) int { return slices.Compare(a.steps, b.steps) })
	return all
}

func (t *tool) fieldOf(parent parameter, name string) parameter {
	written := parent.item.child(name)
	p := parameter{steps: append(slices.Clip(parent.steps), name), shape: cmp.Or(parent.shape.Fields[name], anyShape), written: written, item: written.resolved(t.declared)}
	isNull := func(branch *property) bool { return branch != nil && branch.is("null") }
	isUnclear := parent.item.isBranch || parent.item.Properties[name] == nil
	p.nullable = isUnclear || p.item.Type == nil || slices.ContainsFunc(slices.Concat(written.AnyOf, written.OneOf, []*property{written, p.item}), isNull)
	p.optional = parent.optional || p.nullable || !slices.Contains(parent.item.Required, name)

	value := t.schema.DefaultAt(p.steps)
	list, isList := value.([]any)
	p.mayDefault = parent.mayDefault || isUnclear || value != nil && (!isList || len(list) > 0)
	if len(p.steps) == 1 && !isUnclear { // That of a field holds only if its object is given.
		p.byDefault = scalarLiteral(value)
	}
	if p.shape.Kind == schema.List {
		p.item = cmp.Or(p.item.Items, &property{}).resolved(t.declared)
	}
	return p
}

// scalarLiteral is CEL for a text, a number, true or false. For anything else it is "".
func scalarLiteral(value any) string {
	switch value := value.(type) {
	case string:
		return literal(value)
	case json.Number, bool:
		return fmt.Sprint(value)
	}
	return ""
}

// ofAnyAgent returns it as the shared policy must read it. Another agent's tool of that name may have other types and defaults.
func (p parameter) ofAnyAgent() parameter {
	p.optional, p.nullable, p.byDefault, p.mayDefault = true, true, "", true
	if p.shape.Kind&(schema.String|schema.Number) != 0 {
		p.shape = &schema.Shape{Kind: p.shape.Kind | schema.String | schema.Number}
	}
	return p
}

func (p parameter) isList() bool { return p.shape.Kind&schema.List != 0 && p.shape.Kind != schema.Any }

// kinds are those of its value, or of its items.
func (p parameter) kinds() schema.Kind {
	if !p.isList() {
		return p.shape.Kind
	}
	return p.shape.Kind&^schema.List | cmp.Or(p.shape.Item, anyShape).Kind
}

// typeNames leaves out the unions that say too little.
var typeNames = map[schema.Kind]string{
	schema.String: "string", schema.Number: "number", schema.Number | schema.String: "number", schema.Bool: "boolean", schema.Object: "object",
}

// name is what a sentence calls it.
func (p parameter) name() string { return strings.Join(p.steps, ".") }

// in is CEL that reads it of some arguments. mark is as in selection.
func (p parameter) in(arguments, mark string) string {
	for _, step := range p.steps {
		arguments += selection(mark, step)
	}
	return arguments
}

func (p parameter) path() string { return p.in("args", "") }

// mayLackValue reports whether a call can leave a rule with no value to go by.
func (p parameter) mayLackValue() bool { return p.optional && (p.byDefault == "" || p.nullable) }

// value is CEL for its value. It is an error if a call gives none.
func (p parameter) value() string {
	if p.byDefault != "" {
		return p.in("args", "?") + ".orValue(" + p.byDefault + ")"
	}
	return p.path()
}

// given is CEL for whether a call has a value for it.
func (p parameter) given() string {
	switch {
	case p.nullable:
		return p.in("args", "?") + ".orValue(null) != null"
	case len(p.steps) == 1 && strings.HasPrefix(selection("", p.steps[0]), "."):
		return "has(" + p.path() + ")"
	}
	return p.in("args", "?") + ".hasValue()"
}

// meets is CEL for a condition on its value, which a call that gives none does not meet.
func (p parameter) meets(condition string) string {
	switch {
	case !p.mayLackValue():
		return condition
	case p.byDefault != "":
		return p.value() + " != null && " + condition
	}
	return p.given() + " && " + condition
}

func (p parameter) enum() (values []string) {
	for _, value := range p.item.Enum {
		if n, isNumber := value.(float64); isNumber {
			values = append(values, strconv.FormatFloat(n, 'f', -1, 64))
		} else if value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	return values
}

// A Declaration is a tool, and the agent whose policy has it.
type Declaration struct {
	Agent string
	Tool  *v1.Tool
}

// sampled returns the tool, ready to make up calls to. schemas gains its schema.
func (d Declaration) sampled(schemas engine.Schemas) *tool {
	t := newTool(d.Tool, schemas)
	t.arguments = argumentsOf(t)
	return t
}

// Arguments describes what rules can read of each tool. schemas may have some of theirs, and gains the rest.
func Arguments(tools []Declaration, schemas engine.Schemas) (list []*v1.ToolArguments) {
	for _, d := range tools {
		t := d.sampled(schemas)
		described := &v1.ToolArguments{
			Agent: d.Agent, Tool: t.Name, Description: fmt.Sprintf("%.300s", t.Description), Effect: cmp.Or(t.Effect, v1.Effect_EFFECT_WRITE), Example: t.sampleCall(nil, users),
		}
		for _, p := range t.parameters() {
			described.Arguments = append(described.Arguments, &v1.Argument{
				Path: p.path(), Description: fmt.Sprintf("%.300s", cmp.Or(p.written.Description, p.item.Description)),
				Type: typeNames[p.kinds()], List: p.isList(), Optional: p.optional, Values: p.enum(),
			})
		}
		list = append(list, described)
	}
	return list
}
