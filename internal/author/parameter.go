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
)

// mostParameters bounds those of one tool, whose schema may refer to itself.
const mostParameters = 200

// A parameter is an argument, or a field of one, as a common rule reads it.
type parameter struct {
	// steps lead to it from the arguments.
	steps []string
	// written is its schema as it stands, and item that of its value, or of each value if it is a list.
	written, item    *property
	isList, optional bool
}

// parameters lists a tool's, level by level as far as there is room, and then each object before its fields.
func (t *tool) parameters() (all []parameter) {
	for parents := []parameter{{item: t.declared.resolved(t.declared)}}; len(parents) > 0; parents = parents[1:] {
		parent := parents[0]
		for _, name := range slices.Sorted(maps.Keys(parent.item.Properties)) {
			if len(all) == mostParameters {
				break
			}
			p := t.fieldOf(parent, name)
			all = append(all, p)
			if !p.isList && len(p.steps) <= maxNesting {
				parents = append(parents, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b parameter) int { return slices.Compare(a.steps, b.steps) })
	return all
}

func (t *tool) fieldOf(parent parameter, name string) parameter {
	written := parent.item.child(name)
	p := parameter{steps: append(slices.Clip(parent.steps), name), written: written, item: written.resolved(t.declared)}
	p.optional = parent.optional || !slices.Contains(parent.item.Required, name) || p.isNullable()
	if p.item.is("array") {
		p.isList, p.item = true, cmp.Or(p.item.Items, &property{}).resolved(t.declared)
	}
	return p
}

func (p parameter) isNullable() bool {
	isNull := func(branch *property) bool { return branch != nil && branch.is("null") }
	return p.written.is("null") || slices.ContainsFunc(slices.Concat(p.written.AnyOf, p.written.OneOf), isNull)
}

// kind is the type of item, or "" if the schema does not say.
func (p parameter) kind() string {
	for _, kind := range []string{"string", "number", "boolean", "object"} {
		if p.item.is(kind) || kind == "number" && p.item.is("integer") {
			return kind
		}
	}
	return ""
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

// byDefault is CEL for what the tool uses if a call leaves it out, or "".
func (p parameter) byDefault() string {
	switch value := p.written.Default.(type) {
	case string:
		return literal(value)
	case float64, bool:
		text, _ := json.Marshal(value) // It was read from JSON.
		return string(text)
	}
	return ""
}

// mayLackValue reports whether a call can leave a rule with no value to go by.
func (p parameter) mayLackValue() bool { return p.optional && (p.byDefault() == "" || p.isNullable()) }

// value is CEL for its value. It is an error if a call gives none.
func (p parameter) value() string {
	if p.optional && p.byDefault() != "" {
		return p.in("args", "?") + ".orValue(" + p.byDefault() + ")"
	}
	return p.path()
}

// given is CEL for whether some arguments have a value for it.
func (p parameter) given(arguments string) string {
	switch {
	case p.isNullable():
		return p.in(arguments, "?") + ".orValue(null) != null"
	case len(p.steps) == 1 && strings.HasPrefix(selection("", p.steps[0]), "."):
		return "has(" + p.in(arguments, "") + ")"
	}
	return p.in(arguments, "?") + ".hasValue()"
}

// meets is CEL for a condition on its value, which a call that gives none does not meet.
func (p parameter) meets(condition string) string {
	switch {
	case !p.mayLackValue():
		return condition
	case p.byDefault() != "":
		return p.value() + " != null && " + condition
	}
	return p.given("args") + " && " + condition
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
				Path: p.path(), Description: fmt.Sprintf("%.300s", cmp.Or(p.written.Description, p.item.Description)), Type: p.kind(), List: p.isList, Optional: p.optional, Values: p.enum(),
			})
		}
		list = append(list, described)
	}
	return list
}
